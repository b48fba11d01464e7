"""A board's top level: the UART bridge around the emitted module, so that what is proved is what runs."""

from collections.abc import Mapping

from amaranth.build import Platform
from amaranth.hdl import ClockDomain, Instance, Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from dnm2hw.gateware.uart.bridge import UartBridge
from dnm2hw.netlist import Netlist


class BoardTop(wiring.Component):
    """It has no reset: an FPGA starts with its registers at their initial values, and every frame starts afresh."""

    def __init__(
        self,
        module: str,
        netlist: Netlist,
        *,
        streams: bool,
        divisor: int,
        identity: bytes,
        ties: Mapping[str, bool] | None = None,
    ) -> None:
        self._ties = ties or {}
        self._module, self._netlist, self._streams = module, netlist, streams
        self._bridge = UartBridge(netlist, divisor=divisor, identity=identity)
        super().__init__({"clk": In(1), "rx": In(1, init=1), "tx": Out(1, init=1), **dict.fromkeys(self._ties, Out(1))})

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        m.domains.sync = domain = ClockDomain(reset_less=True)
        m.submodules.bridge = bridge = self._bridge
        m.d.comb += [domain.clk.eq(self.clk), bridge.rx.eq(self.rx), self.tx.eq(bridge.tx)]
        m.d.comb += [getattr(self, port).eq(level) for port, level in self._ties.items()]
        rows, results = bridge.rows, bridge.results
        if self._streams:
            ports = {"i_aclk": self.clk, "i_aresetn": 1}
            for side, end, forward, back in ("s", rows, "i", "o"), ("m", results, "o", "i"):
                ports[f"{forward}_{side}_axis_tdata"] = end.payload.data.as_value()
                ports[f"{forward}_{side}_axis_tlast"] = end.payload.last
                ports[f"{forward}_{side}_axis_tvalid"] = end.valid
                ports[f"{back}_{side}_axis_tready"] = end.ready
        else:
            ports = {f"i_{port.name}": rows.payload.data[port.name] for port in self._netlist.inputs}
            ports |= {f"o_{port.name}": results.payload.data[port.name].as_unsigned() for port in self._netlist.outputs}
            m.d.comb += [rows.ready.eq(1), results.valid.eq(1)]
        m.submodules.core = Instance(self._module, **ports)
        return m
