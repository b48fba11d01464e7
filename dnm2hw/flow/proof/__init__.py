"""Proving that the Verilog equals the model for every input."""
