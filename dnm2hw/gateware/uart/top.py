"""A board's top level: the UART bridge around the emitted module, so that what is proved is what runs."""

from collections.abc import Mapping

from amaranth.build import Platform
from amaranth.hdl import ClockDomain, Instance, Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from dnm2hw.gateware.interfaces import Interface
from dnm2hw.gateware.uart.bridge import UartBridge
from dnm2hw.netlist import Netlist


class BoardTop(wiring.Component):
    """An instance of `module`, which has that `netlist` and `interface`, behind a `UartBridge`.

    `ties` gives the level of each further output. It has no reset: an FPGA starts with its registers at their initial
    values, and every frame starts afresh.
    """

    def __init__(
        self,
        module: str,
        netlist: Netlist,
        *,
        interface: Interface,
        divisor: int,
        identity: bytes,
        ties: Mapping[str, bool] | None = None,
    ) -> None:
        self._ties = ties or {}
        self._module = module
        self._netlist = netlist
        self._interface = interface
        self._bridge = UartBridge(netlist, divisor=divisor, identity=identity)
        super().__init__({"clk": In(1), "rx": In(1, init=1), "tx": Out(1, init=1), **dict.fromkeys(self._ties, Out(1))})

    def elaborate(self, platform: Platform | None) -> Module:
        """The bridge and the instance, on the board's clock."""
        m = Module()
        m.domains.sync = domain = ClockDomain(reset_less=True)
        m.submodules.bridge = bridge = self._bridge
        m.d.comb += [domain.clk.eq(self.clk), bridge.rx.eq(self.rx), self.tx.eq(bridge.tx)]
        m.d.comb += [getattr(self, port).eq(level) for port, level in self._ties.items()]
        ports = self._interface.connect(m, self._netlist, self.clk, bridge.restart, bridge.rows, bridge.results)
        m.submodules.core = Instance(self._module, **ports)
        return m
