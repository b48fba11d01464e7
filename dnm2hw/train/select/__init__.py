"""Validation: the folds, the sizes to try, and the choice among them."""
