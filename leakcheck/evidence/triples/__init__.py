"""Rows that are themselves the edges of a graph."""
