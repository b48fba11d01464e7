"""The search kernels: minimise loss + price x LUTs by annealed ruin and regrowth of dendrites."""
