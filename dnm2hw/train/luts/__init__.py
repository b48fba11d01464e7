"""The search that learns the truth tables and the wiring of LUTs."""
