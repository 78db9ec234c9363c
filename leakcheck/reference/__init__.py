"""Reference models, and the estimate of what a leak is worth.

Most modules here import scikit-learn, so rules import them inside their functions.
"""
