"""One module for each command. Every click command defined here is registered."""
