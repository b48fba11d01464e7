"""The classifier behind registers: the one register map, and the logic that every bus shares."""
