"""The parts of the pytest plugin that load only when they are used."""
