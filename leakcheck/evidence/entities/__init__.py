"""Finds entities that nobody declared: candidates, a sample of each, and how far its rows agree."""
