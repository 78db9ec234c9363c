"""Rows that are places on the globe."""
