"""manifest.json: all that a program needs to drive the emitted module."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from dnm2hw.emission.board import Board, Megahertz, Word
from dnm2hw.emission.design import MOST_STAGES, Design
from dnm2hw.emission.vhdl_names import vhdl_ports
from dnm2hw.errors import UserError
from dnm2hw.fabrics import Target
from dnm2hw.gateware.bus.registers import RegisterMap, register_map
from dnm2hw.gateware.interfaces import INTERFACES, Interface
from dnm2hw.gateware.interfaces.cpu_bus import core_name
from dnm2hw.gateware.stream import FRONT_END_CLOCKS
from dnm2hw.model import AlarmHead, CategoryInput, Input, Model, OperatingPoint, ValueHead
from dnm2hw.netlist.ports import Port, beat_width, input_ports, output_ports, threshold_input
from dnm2hw.text import plain

# Names reach Yosys scripts and paths, and a folder may come from anyone.
Identifier = Annotated[str, Meta(pattern=r"\A[A-Za-z][A-Za-z0-9_]{0,99}\Z")]
FileName = Annotated[str, Meta(pattern=r"\A\w[\w.]{0,119}\.v\Z")]  # the bench would import a .py beside it


class InputPort(Struct, frozen=True, omit_defaults=True):
    """The port of one column. A number has a `step` and a `fill`, and a category has `categories`."""

    column: str
    port: Identifier
    width: int
    signed: bool
    offset: int  # of its lowest bit in a beat
    step: int | float | None = None
    fill: float | None = None
    categories: tuple[str, ...] | None = None
    float32: bool = False  # a reading is rounded to a float32 before it becomes a code
    missing: int | None = None  # the code of `fill`, where no reading may have it or a lower one


class ThresholdPort(Struct, frozen=True):
    """An input beside the row. The class `positive` is the answer when its margin is at least this port's number."""

    port: Identifier
    width: int
    signed: bool
    offset: int  # in a bench's rows, where it lies above the beat
    positive: str
    default: int  # what training chose
    settings: tuple[OperatingPoint, ...]


class OutputPort(Struct, frozen=True, omit_defaults=True):
    """The answer: an index into `classes`, or else a number of `step`s."""

    port: Identifier
    width: int
    signed: bool
    offset: int
    classes: tuple[str, ...] = ()
    step: int | float | None = None
    range: tuple[float, float] | None = None  # no value lies outside it; in the data's own units


class ScorePort(Struct, frozen=True):
    """The score of one class."""

    port: Identifier
    width: int
    signed: bool
    offset: int


class Vhdl(Struct, frozen=True):
    """The same design in VHDL."""

    file: Annotated[str, Meta(pattern=r"\A\w[\w.]{0,119}\.vhd\Z")]
    ports: dict[Identifier, Identifier]  # by the `port` of each input and output, its name in VHDL


class Ports(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What goes in and what comes out, whatever the interface."""

    inputs: tuple[InputPort, ...]
    output: OutputPort
    scores: tuple[ScorePort, ...]
    input_bytes: int  # in a beat
    output_bytes: int
    window: int | None = None  # for a model of signals, whose inputs are channels: the beats that give one result
    threshold: ThresholdPort | None = None

    @property
    def fields(self) -> tuple[InputPort | ThresholdPort, ...]:
        """All that a result depends on: the inputs, and then any threshold."""
        return (*self.inputs, self.threshold) if self.threshold else self.inputs

    @property
    def field_bytes(self) -> int:
        """Their size in a bench's rows."""
        return self.input_bytes + (-(-self.threshold.width // 8) if self.threshold else 0)

    @property
    def outputs(self) -> tuple[OutputPort | ScorePort, ...]:
        """The label or the value, and then any scores."""
        return self.output, *self.scores


class Manifest(Ports, frozen=True, kw_only=True):
    """The ports, and how and for what the module was made. docs/hardware.md explains the keys."""

    top: Identifier
    verilog: FileName
    identity: Annotated[str, Meta(pattern=r"\A[0-9a-f]{8}\Z")]
    interface: str
    latency: Annotated[int, Meta(ge=0, le=MOST_STAGES + FRONT_END_CLOCKS)]  # in clocks
    saturate: str | None
    target: Target
    device: Word | None
    package: Word | None
    clock_mhz: Megahertz | None  # that `synth` demands
    board: Board | None
    board_top: Identifier | None
    registers: RegisterMap | None = None  # on a CPU's bus
    vhdl: Vhdl | None = None
    c_header: Annotated[str, Meta(pattern=r"\A\w{1,100}\.h\Z")] | None = None  # a folder from release 0.1.0 has none

    def __post_init__(self) -> None:
        if self.interface not in INTERFACES:
            raise UserError(f"{self.interface!r} is no interface")
        if bool(self.wiring.clock) != (self.latency > 0) or bool(self.board) != bool(self.board_top):
            raise UserError("its interface, latency and board contradict each other")
        if self.wiring.has_registers != bool(self.registers) or (self.registers and self.board):
            raise UserError("its interface, registers and board contradict each other")
        if self.window and self.latency <= FRONT_END_CLOCKS:
            raise UserError("its window and latency contradict each other")

    @property
    def wiring(self) -> Interface:
        """The interface that `interface` names."""
        return INTERFACES[self.interface]

    @property
    def core(self) -> Manifest:
        """That of the module which holds the logic. On a bus, this is the `axis` module inside the registers."""
        if not self.registers:
            return self
        return msgspec.structs.replace(self, top=core_name(self.top), interface="axis", registers=None)


def ports_of(outside: Model, *, scores: bool, threshold_port: bool = False) -> Ports:
    """`outside` is the model as the ports show it."""
    inputs, outputs = input_ports(outside), output_ports(outside, scores=scores)
    return Ports(
        inputs=tuple(map(_input_port, outside.inputs, inputs, strict=True)),
        output=_output_port(outside, outputs[0]),
        scores=tuple(ScorePort(*port) for port in outputs[1:]),
        input_bytes=beat_width(inputs) // 8,
        output_bytes=beat_width(outputs) // 8,
        window=outside.window,
        threshold=_threshold_port(outside) if threshold_port else None,
    )


def _output_port(model: Model, port: Port) -> OutputPort:
    if not isinstance(head := model.head, ValueHead):
        return OutputPort(*port, model.classes)
    least, most = head.codes(model.soma)
    return OutputPort(*port, step=_plain_step(head.step), range=(least * head.step, most * head.step))


def _threshold_port(model: Model) -> ThresholdPort:
    port, head = threshold_input(model), model.head
    assert isinstance(head, AlarmHead)
    return ThresholdPort(*port, model.classes[head.task.positive], head.threshold, head.task.settings)


def _plain_step(step: float) -> int | float:
    return int(step) if 1 <= step < 2**53 else step


def _input_port(input_: Input, port: Port) -> InputPort:
    if isinstance(input_, CategoryInput):
        return InputPort(input_.column, *port, categories=input_.categories)
    return InputPort(
        input_.column,
        *port,
        step=_plain_step(input_.format.step),
        fill=input_.fill,
        float32=input_.float32,
        missing=input_.lowest - 1 if input_.gap_code else None,
    )


def manifest_of(design: Design) -> Manifest:
    """It refuses a module that has the name of one of its ports."""
    options, chip, board = design.options, design.options.chip, design.options.board
    if any(port.name == options.name for port in design.netlist.ports):
        raise UserError(f"{options.name!r} names a port already; give the module another --name")
    fields = msgspec.structs.asdict(
        ports_of(design.outside, scores=options.scores, threshold_port=options.threshold_port)
    )
    return Manifest(
        **fields,
        top=options.name,
        verilog=f"{options.name}.v",
        identity=design.identity.hex(),
        interface=options.chosen_interface,
        latency=design.latency,
        saturate=None if design.saturate is None else str(design.saturate),
        target=options.chosen_target,  # type: ignore[arg-type]
        device=chip.device if chip else None,
        package=chip.package if chip else None,
        clock_mhz=options.clock_mhz or (board.clock_mhz if board else None),
        board=board,
        board_top=f"{options.name}_top" if board else None,
        registers=register_map(design.netlist, design.identity) if design.interface.has_registers else None,
        vhdl=_vhdl(design) if options.language == "vhdl" else None,
        c_header=f"{options.name}.h",
    )


def _vhdl(design: Design) -> Vhdl:
    name, netlist = design.options.name, design.netlist
    ports = vhdl_ports(
        [port.name for port in netlist.inputs], [port.name for port in netlist.ports[len(netlist.inputs) :]]
    )
    if name.lower() in ports.values():
        raise UserError(f"{name!r} names a port already, since VHDL ignores case; give the entity another --name")
    return Vhdl(f"{name}.vhd", ports)


def parse_manifest(content: bytes, source: str = "the file") -> Manifest:
    """`source` names the file in an error."""
    try:
        return msgspec.json.decode(content, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UserError(f"{source} is damaged, or is no dnm2hw manifest: {plain(str(error))}") from error


def to_json(value: object) -> bytes:
    """As the build folder's files have it."""
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"
