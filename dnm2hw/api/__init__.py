"""Every operation that the command line offers, and the scikit-learn estimator.

A module imports what is slow to load inside the function that needs it, so that a quick command stays quick.
"""
