"""Proving that the Verilog equals the model for every input."""

from dnm2hw.verification.proof.sweep import prove

__all__ = ["prove"]
