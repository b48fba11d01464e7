"""Distillation: a large model labels invented rows, so that a small circuit has more to learn from."""
