"""A link says that two rows belong together, and why. Each kind of link is one module here."""
