"""Finds free text, and the texts that are copies of others or stand inside them."""
