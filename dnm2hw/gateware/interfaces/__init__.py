"""The ways to connect a classifier to a design, by the name that `--interface` takes."""

from dnm2hw.gateware.interfaces.axis import AxiStream
from dnm2hw.gateware.interfaces.comb import Combinational
from dnm2hw.gateware.interfaces.interface import Interface

INTERFACES: dict[str, Interface] = {"comb": Combinational(), "axis": AxiStream()}

__all__ = ["INTERFACES", "Interface"]
