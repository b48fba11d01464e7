"""The refine stage: teach, survey sizes on held-out rows, choose, and search again on all rows."""
