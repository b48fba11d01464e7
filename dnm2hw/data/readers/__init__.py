"""One module for each form of file."""
