"""The papers' DNM and ALDNM: fitness, evolving and pruning."""
