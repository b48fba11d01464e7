"""The ways to connect a classifier to a design, by the name that `--interface` takes."""

from dnm2hw.gateware.interfaces.axi_lite import AxiLite
from dnm2hw.gateware.interfaces.axis import AxiStream
from dnm2hw.gateware.interfaces.comb import Combinational
from dnm2hw.gateware.interfaces.interface import Interface
from dnm2hw.gateware.interfaces.wishbone import Wishbone

INTERFACES: dict[str, Interface] = {
    "comb": Combinational(),
    "axis": AxiStream(),
    "axi-lite": AxiLite(),
    "wishbone": Wishbone(),
}

__all__ = ["INTERFACES", "Interface"]
