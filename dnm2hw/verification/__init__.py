"""Holding the emitted files to the model: vectors, simulation and proof."""
