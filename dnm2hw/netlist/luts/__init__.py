"""A LUT network and its head, lowered to explicit LUTs. Synthesis keeps them, so their count needs no synthesis."""
