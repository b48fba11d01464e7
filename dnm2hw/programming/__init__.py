"""Loading a board, and talking to it."""
