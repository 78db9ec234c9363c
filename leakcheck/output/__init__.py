"""Renderings of an outcome. Nothing here judges data."""
