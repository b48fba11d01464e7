"""What the cores on a CPU's bus have in common: a stream core behind a `RegisterFile`."""

from abc import abstractmethod
from typing import Any

from amaranth.build import Platform
from amaranth.hdl import Module, ResetInserter
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from dnm2hw.gateware.bus.register_file import RegisterFile
from dnm2hw.gateware.bus.registers import Register, register_map
from dnm2hw.gateware.identity import identity_of
from dnm2hw.gateware.stream import pipeline
from dnm2hw.model import Model, published
from dnm2hw.netlist import lower
from dnm2hw.netlist.ports import PortWidths


class Peripheral(wiring.Component):
    """A classifier that a CPU reaches through registers, in the `sync` domain. A subclass adds the bus's protocol.

    The parameters are those of `StreamCore`. `registers` is the map, which is also that of a build with these options,
    so that build's C driver fits. `core["age (years)"]` gives the register of a column.

    Members:
        bus: What the CPU drives.
        irq: High while the status's `valid` flag is.
    """

    def __init__(
        self,
        model: Model,
        *,
        stages: int,
        scores: bool = False,
        saturate: PortWidths = None,
        threshold_port: bool = False,
    ) -> None:
        model = published(model)  # as a build has it, so that the identities agree
        self._netlist = lower(model, scores=scores, saturate=saturate, threshold_port=threshold_port)
        self._stages = stages
        identity = identity_of(model, scores=scores, saturate=saturate, threshold_port=threshold_port)
        self.registers = register_map(self._netlist, identity)
        self._columns = dict(zip((input_.column for input_ in model.inputs), self.registers.inputs, strict=True))
        super().__init__({"bus": In(self.bus_signature(self.registers.address_bits)), "irq": Out(1)})

    def __getitem__(self, column: str) -> Register:
        return self._columns[column]

    @staticmethod
    @abstractmethod
    def bus_signature(address_bits: int) -> wiring.Signature:
        """The bus as its master sees it, if a byte's address has `address_bits`."""

    @staticmethod
    @abstractmethod
    def serve(m: Module, bus: Any, registers: RegisterFile) -> None:
        """Turn the accesses on `bus`, which has the signals of that signature, into those of `registers`."""

    def elaborate(self, platform: Platform | None) -> Module:
        """The registers and the pipeline."""
        m = Module()
        m.submodules.registers = registers = RegisterFile(self.registers, self._netlist)
        self.serve(m, self.bus, registers)
        m.d.comb += self.irq.eq(registers.valid)
        streams = registers.rows, registers.results
        core = pipeline(self._netlist, self._stages, *streams, registers.beside, restart=registers.restart)
        m.submodules.core = ResetInserter(registers.restart)(core)
        return m
