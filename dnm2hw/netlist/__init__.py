"""The one lowering of a model to comparators, gates and adders."""

from dnm2hw.netlist.lower import Netlist, lower

__all__ = ["Netlist", "lower"]
