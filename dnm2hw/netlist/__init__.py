"""The one lowering of a model to comparators, gates and adders."""
