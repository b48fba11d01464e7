"""Proving that the Verilog equals the model for every input."""

from dnm2hw.flow.proof.sweep import prove

__all__ = ["prove"]
