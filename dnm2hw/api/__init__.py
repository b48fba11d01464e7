"""The estimator and the public functions."""
