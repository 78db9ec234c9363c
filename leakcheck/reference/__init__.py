"""Reference models, and the estimate of what a leak is worth.

Rules import `study` and `impact` only, since the rest reaches scikit-learn.
"""
