"""Minimisers that know nothing of neurons."""
