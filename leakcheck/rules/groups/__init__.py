"""Is one entity on both sides?"""
