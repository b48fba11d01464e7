"""What the rest of the program asks of an interface."""

from abc import ABC, abstractmethod
from typing import NamedTuple, TypedDict, Unpack

from amaranth.hdl import Module, Value, ValueLike
from amaranth.lib import stream, wiring

from dnm2hw.model import Model
from dnm2hw.netlist import Netlist
from dnm2hw.netlist.ports import PortWidths
from dnm2hw.sim.checks import Driver

Modules = dict[str, wiring.Component]  # by name


class PortOptions(TypedDict):
    """The keywords of every core that decide which ports it has."""

    scores: bool
    saturate: PortWidths
    threshold_port: bool


class Header(NamedTuple):
    """An interface's part of the comment at the top of the emitted file."""

    summary: list[str]  # lines
    inputs: str  # the headings of the two lists of ports
    outputs: str
    connections: list[dict[str, str]]  # for each line of the instance to copy, what its ports are connected to


class Interface(ABC):
    """The ports and the timing of the emitted module."""

    title: str  # for people
    driver: Driver  # the module of sim/ that runs rows through it
    clock: str | None = None  # the port; with a clock there is a pipeline
    reset: str | None = None  # the port
    packed: bool = False  # the inputs and outputs are fields of a word, and not ports of their own
    has_registers: bool = False  # a CPU reaches the inputs and outputs at addresses, and no board can
    checked: tuple[str, ...] = ()  # what the driver checks besides the answers

    def port_widths(self, model: Model, saturate: PortWidths) -> PortWidths:
        """What the option `saturate` means here."""
        return saturate

    @abstractmethod
    def modules(self, name: str, model: Model, *, stages: int, **ports: Unpack[PortOptions]) -> Modules:
        """The module `name`, after any that it instantiates. Their members are in the order of their ports."""

    @abstractmethod
    def header(self, netlist: Netlist, latency: int, clamped: list[str]) -> Header:
        """How to use the module. `clamped` names the wire that the reader has for each input."""

    def connect(
        self, m: Module, netlist: Netlist, clock: Value, reset: Value, rows: stream.Interface, results: stream.Interface
    ) -> dict[str, ValueLike]:
        """The keywords of an `Instance` of the module between a board's two streams. Any glue goes into `m`."""
        raise NotImplementedError(f"a board cannot drive {self.title}")
