"""Known findings, recorded so that only new ones fail."""
