"""Rows that are images, and the search for copies among them. Pillow is imported only where it is used."""
