"""Finds rows that are copies in disguise."""
