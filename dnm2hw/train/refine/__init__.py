"""Refinement: minimise loss + price x LUTs by annealed ruin and regrowth."""
