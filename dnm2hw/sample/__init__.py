"""Training rows and their columns, as the searches see them."""
