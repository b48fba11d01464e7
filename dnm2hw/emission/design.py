"""What a user asks of `emit`, checked before any work starts, and the design that it makes of a model."""

from dataclasses import dataclass, replace
from functools import cached_property

from dnm2hw import text
from dnm2hw.emission.board import Board
from dnm2hw.emission.vhdl_names import is_vhdl_name
from dnm2hw.errors import UserError
from dnm2hw.fabrics import DEFAULT_TARGET, FABRICS, Chip
from dnm2hw.gateware.identity import identity_of
from dnm2hw.gateware.interfaces import INTERFACES, Interface
from dnm2hw.gateware.luts import LutModule
from dnm2hw.gateware.stream import FRONT_END_CLOCKS, most_stages
from dnm2hw.model import AlarmHead, CategoryInput, Input, Model, ValueHead, wording
from dnm2hw.netlist import Netlist, lower
from dnm2hw.netlist.ports import LONGEST_NAME, PortWidths, check_widths, is_module_name, widened

MOST_STAGES = 64
LANGUAGES = "verilog", "vhdl"


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of `dnm2hw.emit`. Whatever is left at None follows from the rest."""

    target: str | None = None
    device: str | None = None
    board: Board | None = None
    interface: str | None = None
    pipeline: int | None = None
    clock_mhz: float | None = None
    name: str = "model"
    language: str = "verilog"
    scores: bool = False
    threshold_port: bool = False
    saturate: PortWidths = None

    def __post_init__(self) -> None:
        board, target = self.board, self.chosen_target
        timed = self.pipeline is not None or self.clock_mhz is not None
        if target not in FABRICS:
            raise UserError(f"the target is one of {', '.join(FABRICS)}, not {self.target!r}")
        if self.interface not in (None, *INTERFACES):
            raise UserError(f"the interface is one of {', '.join(INTERFACES)}, not {self.interface!r}")
        if not is_module_name(self.name):
            raise UserError(
                f"{self.name!r} cannot name a module; start with a letter, go on with at most {LONGEST_NAME} "
                "ASCII letters, digits and _, and use no Verilog keyword"
            )
        if self.language not in LANGUAGES:
            raise UserError(f"the language is {' or '.join(LANGUAGES)}, not {self.language!r}")
        if self.language == "vhdl" and not is_vhdl_name(self.name):
            raise UserError(
                f"{self.name!r} cannot name a VHDL entity; choose a --name with no two _ in a row and none at the end, "
                "which is no reserved word or library name, in any case"
            )
        if board and (target != board.target or self.device not in (None, board.device)):
            raise UserError(f"{board.name} is {board.target}, {board.device}; leave out --target and --device")
        if board and INTERFACES[self.chosen_interface].has_registers:
            raise UserError(
                f"a board's top level has no CPU to drive {self.interface}, only a UART; leave out --interface to try "
                "the core on the board, or give --target and --device in place of --board"
            )
        if board and self.threshold_port:
            raise UserError(
                "a board's serial link carries only rows, so it cannot set a threshold; leave out --threshold-port"
            )
        if timed and not INTERFACES[self.chosen_interface].clock:
            raise UserError("a comb module has no clock; use --interface axis with --pipeline or --clock-mhz")
        if self.pipeline is not None and not 1 <= self.pipeline <= MOST_STAGES:
            raise UserError(f"a pipeline has 1 to {MOST_STAGES} stages, not {self.pipeline}")
        if self.clock_mhz is not None and not 0.1 <= self.clock_mhz <= 2000:
            raise UserError(f"the clock lies between 0.1 and 2000 MHz, not at {self.clock_mhz}")
        if board and self.clock_mhz is not None and self.clock_mhz < board.clock_mhz:
            raise UserError(f"{board.name} runs at {board.clock_mhz:g} MHz, so --clock-mhz cannot be lower")
        if not self.chip and (self.device or self.clock_mhz):
            raise UserError(f"--device and --clock-mhz need place and route, which the {target} target has not")
        check_widths(self.saturate)

    @property
    def chosen_target(self) -> str:
        """The option, or the board's target, or the default."""
        return self.target or (self.board.target if self.board else DEFAULT_TARGET)

    @property
    def chosen_interface(self) -> str:
        """The option, or else a stream if another option implies a clock."""
        clocked = any(option is not None for option in (self.board, self.pipeline, self.clock_mhz))
        return self.interface or ("axis" if clocked else "comb")

    @property
    def chip(self) -> Chip | None:
        """What to place the design on; None for a target without open place and route."""
        if self.board:
            return Chip(self.board.device, self.board.package)
        target = self.chosen_target
        if not (placer := FABRICS[target].placer):
            return None
        for chip in placer.chips:
            if self.device is None or self.device.lower() == chip.device.lower():
                return chip
        known = ", ".join(chip.device for chip in placer.chips)
        raise UserError(f"the {target} devices are {known}, not {self.device!r}; a board file can name another")


@dataclass(frozen=True)
class Design:
    """A model with the options for its hardware, and the stages of its pipeline."""

    model: Model
    options: Options = Options()
    stages: int = 0  # none for a comb module

    def __post_init__(self) -> None:
        if self.model.front_end and not self.interface.clock:
            if self.options.interface:
                raise UserError(
                    f"a model of signals takes one sample on each clock, and a {self.options.interface} module has no "
                    "clock; use --interface axis, or leave the option out"
                )
            object.__setattr__(self, "options", replace(self.options, interface="axis"))

    @property
    def latency(self) -> int:
        """The clocks from a row, or from a window's last sample, to its result."""
        return self.stages + (FRONT_END_CLOCKS if self.model.front_end else 0)

    @property
    def most_stages(self) -> int:
        """The most that its pipeline can have."""
        return min(MOST_STAGES, most_stages(self.model.window)) if self.model.window else MOST_STAGES

    @property
    def interface(self) -> Interface:
        """How the module is connected."""
        return INTERFACES[self.options.chosen_interface]

    @property
    def saturate(self) -> PortWidths:
        """The option, or the interface's default."""
        return self.interface.port_widths(self.model, self.options.saturate)

    @cached_property
    def netlist(self) -> Netlist:
        """The model as gates."""
        return lower(
            self.model, scores=self.options.scores, saturate=self.saturate, threshold_port=self.options.threshold_port
        )

    @property
    def lut_module(self) -> LutModule | None:
        """What keeps the mapping of a LUT network, unless the target's LUTs are too small for that to be of use."""
        size = self.netlist.gates.lut_inputs
        fits = size and size <= FABRICS[self.options.chosen_target].lut_inputs
        return LutModule(self.options.name) if fits else None

    @cached_property
    def outside(self) -> Model:
        """The model as the ports show it."""
        return widened(self.model, self.saturate)

    @cached_property
    def identity(self) -> bytes:
        """Equal for designs that give the same bytes for the same bytes."""
        scores, threshold_port = self.options.scores, self.options.threshold_port
        return identity_of(self.model, scores=scores, saturate=self.saturate, threshold_port=threshold_port)


def meanings(model: Model, outside: Model) -> list[str]:
    """For each input port, what it carries, in words."""
    return list(map(_meaning, model.inputs, outside.inputs, strict=True))


def output_meanings(model: Model) -> list[str]:
    """The same for the answer's port, and then for each port that a score would have."""
    if isinstance(head := model.head, ValueHead):
        least, most = map(head.answer_text, head.codes(model.soma))
        carried = text.name(model.label) + f" / {text.number(head.step)}" * (head.step != 1)
        return [f"{carried}, for estimates from {least} to {most}"]
    classes = list(map(text.name, model.classes))
    return [", ".join(f"{code} = {name}" for code, name in enumerate(classes)), *map("the score of {}".format, classes)]


def threshold_meaning(model: Model) -> str:
    """And for an alarm's threshold port."""
    head = model.head
    assert isinstance(head, AlarmHead)
    positive, other = head.answer_text(head.task.positive), head.answer_text(1 - head.task.positive)
    return f"the answer is {positive} if its score less that of {other} is at least this; as trained, {head.threshold}"


def _meaning(inside: Input, outside: Input) -> str:
    column = text.name(inside.column)
    if isinstance(inside, CategoryInput):
        named = ((code, category) for code, category in enumerate(inside.categories) if not text.is_withheld(category))
        codes = ", ".join(f"{code} = {text.name(category)}" for code, category in named)
        return f"{column}: {codes}; any other code = other or missing" if codes else f"{column}: any code"
    step = outside.format.step
    reading = f"float32({column})" if inside.float32 else column
    carried = reading if step == 1 else f"floor({reading} / {text.number(step)})"
    if inside.gap_code:
        readings = f"{text.number(inside.lowest * step)} to {text.number(outside.format.most * step)}"
        return f"{carried}, for values from {readings}; code {inside.lowest - 1} or lower = missing"
    return f"{carried}, for values from {wording.range_text(outside.format)}"
