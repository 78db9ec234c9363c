"""Rows that are vectors, and the search for near ones."""
