"""A front end as gates and registers.

A sample passes two registers. On the clock that takes it, its tests are made and noted, as a hit or as an operand. On
the next they enter the totals. So a window's totals are whole two clocks after its last sample, and the body reads them
then, where they stand. On that same clock, which has `clear`, they start again with the next window's first sample.
"""

from collections.abc import Iterable, Sequence, Set

from dnm2hw.model import Model
from dnm2hw.model.front_end import Condition, Count, Peak, Span
from dnm2hw.netlist.counters import Control, add_counter
from dnm2hw.netlist.features import FeatureColumn
from dnm2hw.netlist.gates import FALSE, TRUE, Bit, Pin, Word, invert
from dnm2hw.netlist.ports import Port
from dnm2hw.netlist.registers import Clocked, Register
from dnm2hw.netlist.traces import Traces, add, extended, subtract

# Its inputs
SAMPLE, LAST, TAKE, RESET = "sample", "last", "take", "reset"
FINISH = "finish"  # high for one clock, after a window's last sample and no later than the next window's first


class FrontEndNetlist(Clocked):
    """The logic that keeps the registers `read`, which a body reads through `columns`. `ports` carry the channels.

    Attributes:
        window: The samples in a window.
        outputs: The registers that the body reads.
        closes: Whether a sample that is taken now is the last of its window.
    """

    def __init__(self, model: Model, ports: Sequence[Port], columns: Iterable[FeatureColumn], read: Set[str]) -> None:
        super().__init__()
        assert model.front_end
        gates, reset = self.gates, self.pin(RESET)
        self.window = model.front_end.window
        self._read = read
        used = [column for column in columns if not read.isdisjoint([column.total, *column.flags])]

        self._positions: dict[int, str] = {}
        self._phase = gates.port(
            "phase", max((column.feature.span.step for column in used), default=1).bit_length() - 1
        )
        self.closes = gates.or_(self.pin(LAST), self._from(self.window - 1))
        self._taken = gates.and_(self.pin(TAKE), invert(reset))
        self._moving = Control(gates.or_(self.pin(TAKE), reset), gates.or_(self.closes, reset))
        self._flush = gates.or_(self.pin(FINISH), reset)
        (self._clear,) = self.add("clear", Register((self._flush,), ("clear",)))

        beat = gates.port(SAMPLE, ports[-1].end if ports else 0)
        channels = {
            channel.column: (beat[port.offset : port.offset + port.width], channel.format)
            for channel, port in zip(model.inputs, ports, strict=True)
        }
        self._traces = Traces(self, channels, self._line_moves, self._moving.clear)
        for column in used:
            self._add_feature(column)
        self._add_position()
        self.outputs = [name for name in self.registers if name in read]

    @property
    def live(self) -> list[object]:
        """The nodes that its registers depend on."""
        registers = self.registers.values()
        bits = (bit for register in registers for bit in (*register.following, register.enable, register.clear))
        return [self.gates.nodes[index] for index in self.gates.cone(bits)]

    @property
    def sample_bits(self) -> set[int]:
        """The bits of a beat that matter."""
        return {node.position for node in self.live if isinstance(node, Pin) and node.port == SAMPLE}

    # Where in its window the sample is

    def _from(self, position: int) -> Bit:
        """Whether it is at `position` or later."""
        if not 0 < position < self.window:
            return TRUE if position <= 0 else FALSE
        return self.pin(self._positions.setdefault(position, f"position_reached_{position}"))

    def _on_step(self, step: int) -> Bit:
        return self.gates.all(map(invert, self._phase[: step.bit_length() - 1]))

    def _takes(self, span: Span) -> Bit:
        """Whether a sample of `span` is taken now."""
        stop = span.start + len(span) * span.step
        return self.gates.all([self._taken, self._on_step(span.step), self._from(span.start), invert(self._from(stop))])

    def _line_moves(self, step: int) -> Bit:
        return self.gates.and_(self._moving.enable, self.gates.or_(self._on_step(step), self._moving.clear))

    def _add_position(self) -> None:
        following = add(self.gates, self._phase, (FALSE,) * len(self._phase), TRUE)
        self.add("phase", Register(following, ("phase",), self._moving.enable, self._moving.clear))
        add_counter(self, "position", self._positions, self._moving, None)

    # The features. One that leaves out a window's first sample never has to clear and to count on the same clock, so
    # the flip-flops' own clear is enough for it.

    def _add_feature(self, column: FeatureColumn) -> None:
        feature = column.feature
        flags = {name: flag for name, flag in column.flags.items() if name in self._read}
        if column.total in self._read:
            self._add_total(column)
        if not flags:
            return
        if isinstance(feature, Count):
            control = self._add_hit(f"{column.name}_hit", feature.conditions, feature.span, (feature, 1, False))
            add_counter(self, column.name, {flag.threshold: name for name, flag in flags.items()}, control, feature)
        else:
            for name, flag in flags.items():
                condition = Condition(feature.trace, *flag)
                enable, clear, first = self._add_hit(f"{name}_hit", [condition], feature.span, (feature, *flag))
                role = "below" if flag.below else "at least", feature, flag.threshold
                self.add(name, Register((first or invert(clear),), role, enable))

    def _add_hit(self, name: str, conditions: Iterable[Condition], span: Span, test: tuple[object, ...]) -> Control:
        """Note whether a sample passed, and give the control of a counter of those."""
        gates = self.gates
        passes = self._passes(conditions, span)
        if span.start:
            hit = gates.and_(self._takes(span), passes)
            (enable,) = self.add(name, Register((hit,), ("hit or clear", *test), clear=self._flush, cleared=1))
            return Control(enable, self._clear)
        (hit,) = self.add(name, Register((passes,), ("hit", *test), clear=invert(self._takes(span))))
        return Control(gates.or_(hit, self._clear), self._clear, hit)

    def _passes(self, conditions: Iterable[Condition], span: Span) -> Bit:
        return self.gates.all(self._traces.holds(condition, span.step) for condition in conditions)

    def _add_total(self, column: FeatureColumn) -> None:
        """Its register holds the feature's bounds, so it cannot overflow. An operand of zero leaves it as it is."""
        gates, feature, format = self.gates, column.feature, column.input.format
        span = feature.span
        if isinstance(feature, Count):
            word: Word = (self._passes(feature.conditions, span),)
            signed = False
        else:
            word, signed = self._traces.word(feature.trace, span.step)
        noted = Register(column.flipped(word), ("operand", feature), clear=invert(self._takes(span)))
        operand = extended(self.add(f"{column.name}_operand", noted), format.width, signed=signed)
        total = gates.port(column.total, format.width)
        kept = total if span.start else tuple(gates.and_(bit, invert(self._clear)) for bit in total)
        if isinstance(feature, Peak):
            old, new = column.flipped(kept), column.flipped(operand)
            further = subtract(gates, *((new, old) if feature.lowest else (old, new)), signed=signed)[-1]
            following = tuple(gates.mux(further, *bits) for bits in zip(operand, kept, strict=True))
        else:
            following = add(gates, kept, operand)
        self.add(column.total, Register(following, ("total", feature), clear=self._clear if span.start else FALSE))
