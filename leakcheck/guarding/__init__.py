"""Watches fit, transform, predict and score calls, and follows rows from one to the next.

Nothing here imports NumPy before the watched code has, because a script may set its thread count first.
"""
