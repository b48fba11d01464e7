"""What a front end means, as logic: its state in plain numbers, and the step from one clock to the next.

It keeps the sample's position, the earlier levels and each feature's total. Nothing here comes from `netlist`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dnm2hw.model import Model
from dnm2hw.model.front_end import Condition, Count, Feature, Level, Peak, Sum, Trace
from dnm2hw.verification.aig import Aig, Literal, Number
from dnm2hw.verification.proof.specification import add, constant, less, select

Line = tuple[Level | Condition, int]  # a delay line's source, and the step at which it moves


class Pending(NamedTuple):
    """A sample on its way into a total: whether the feature takes it, and its value, which for a count is 0 or 1."""

    taken: Literal
    value: Number


@dataclass
class State:
    """What the specification remembers between two clocks."""

    position: Number  # of the next sample in its window
    closed: Literal  # a window has had its last sample, and has not been handed on
    clear: Literal  # the totals are those of a window that has been handed on
    lines: dict[Line, list[Number]] = field(default_factory=dict)  # the latest first
    pending: dict[Feature, Pending] = field(default_factory=dict)
    totals: dict[Feature, Number] = field(default_factory=dict)


class Specification:
    """The front end of `model`. Its numbers are signed and have one width, too large for any to overflow."""

    def __init__(self, aig: Aig, model: Model) -> None:
        assert model.front_end
        self.aig, self.window, self.channels = aig, model.front_end.window, model.inputs
        self.features = model.front_end.features
        widths = [port.format.width for port in (*model.inputs, *model.body_inputs)]
        self.width = 3 + max([self.window.bit_length(), *widths])
        self.taps: dict[Line, int] = {}
        for feature in self.features:
            step = feature.span.step
            delays: list[tuple[Level | Condition, int]] = [(trace.level, trace.delay) for trace in feature.traces]
            delays += [
                (_undelayed(test), test.ago) for test in (feature.conditions if isinstance(feature, Count) else ())
            ]
            for source, delay in delays:
                self.taps[source, step] = max(self.taps.get((source, step), 0), delay // step)

    # Arithmetic

    def of(self, value: int) -> Number:
        """A constant."""
        return constant(value, self.width)

    def widened(self, word: Number, *, signed: bool = False) -> Number:
        """The number that `word` holds."""
        return [*word, *[word[-1] if signed else 0] * (self.width - len(word))]

    def below(self, number: Number, bound: int) -> Literal:
        """Whether `number` is less than `bound`."""
        return less(self.aig, number, self.of(bound))

    def within(self, number: Number, least: int, most: int) -> Literal:
        """Whether `number` lies from `least` to `most`."""
        return self.aig.both(self.below(number, least) ^ 1, self.below(number, most + 1))

    def clipped(self, number: Number, least: int, most: int) -> Number:
        """The nearest to `number` from `least` to `most`."""
        raised = select(self.aig, self.below(number, least), self.of(least), number)
        return select(self.aig, self.below(number, most + 1), raised, self.of(most))

    def any_number(self, least: int, most: int) -> Number:
        """Free bits, enough for this range."""
        bits = max(most, ~least).bit_length() + (least < 0)
        return self.widened([self.aig.input() for _ in range(bits)], signed=least < 0)

    # States

    def any_state(self) -> State:
        """Free bits, which `consistent` and `bounded` narrow down."""
        aig = self.aig
        state = State(self.any_number(0, self.window), aig.input(), aig.input())
        for (source, step), taps in self.taps.items():
            bounds = (source.least, source.most) if isinstance(source, Level) else (0, 1)
            state.lines[source, step] = [self.clipped(self.any_number(*bounds), *bounds) for _ in range(taps)]
        for feature in self.features:
            state.pending[feature] = Pending(aig.input(), self.any_number(*_value_bounds(feature)))
            state.totals[feature] = self.any_number(*feature.bounds)
        return state

    def bounded(self, state: State) -> Literal:
        """Whether each total lies within its feature's bounds."""
        return self.aig.every(self.within(total, *feature.bounds) for feature, total in state.totals.items())

    def consistent(self, state: State) -> Literal:
        """What holds in every state that follows a reset."""
        aig, position = self.aig, state.position

        def implies(given: Literal, then: Literal) -> Literal:
            return aig.either(given ^ 1, then)

        facts = [self.within(position, 0, self.window - 1), implies(state.closed, self.within(position, 0, 0))]
        for feature, (taken, value) in state.pending.items():
            start = feature.span.start
            facts.append(implies(taken, self.within(value, *_value_bounds(feature))))
            facts.append(implies(state.clear, taken ^ 1) if start else 1)
            if isinstance(feature, Sum) and len(feature.span) == 1:  # it is still zero when its one sample comes
                yet_to_come = aig.both(state.closed ^ 1, self.below(position, start + 1))
                facts.append(implies(aig.either(taken, yet_to_come), self.within(self._kept(state, feature), 0, 0)))
                facts.append(implies(taken, yet_to_come ^ 1))
        return aig.every(facts)

    def after_reset(self, state: State) -> State:
        """The totals are cleared on the clock after it."""
        lines = {line: [self._empty(line[0])] * taps for line, taps in self.taps.items()}
        pending = dict.fromkeys(self.features, Pending(0, self.of(0)))
        return State(self.of(0), 0, 1, lines, pending, state.totals)

    def step(self, state: State, sample: Sequence[Number], taken: Literal, last: Literal, room: Literal) -> State:
        """The state a clock later, if `sample` is `taken`. `room` lets a closed window be handed on."""
        aig, position = self.aig, state.position
        codes = {
            port.column: self.widened(word, signed=port.format.signed)
            for port, word in zip(self.channels, sample, strict=True)
        }
        ends = aig.both(taken, aig.either(last, self.below(position, self.window - 1) ^ 1))
        following = State(
            position=select(aig, ends, self.of(0), add(aig, position, self.of(0), taken)),
            closed=aig.either(ends, aig.both(state.closed, room ^ 1)),
            clear=aig.both(state.closed, room),
        )

        def due(step: int) -> Literal:
            return aig.both(taken, aig.some(position[: step.bit_length() - 1]) ^ 1)

        for (source, step), line in state.lines.items():
            now = self._level(source, codes) if isinstance(source, Level) else self._holds(source, step, state, codes)
            following.lines[source, step] = [
                select(aig, ends, self._empty(source), select(aig, due(step), later, kept))
                for later, kept in zip([now, *line], line, strict=False)
            ]
        for feature in self.features:
            span = feature.span
            if isinstance(feature, Count):
                holds = (self._holds(test, span.step, state, codes)[0] for test in feature.conditions)
                value = self.widened([aig.every(holds)])
            else:
                value = self._trace(feature.trace, span.step, state, codes)
            in_span = aig.both(due(span.step), self.within(position, span.start, span.stop - 1))
            following.pending[feature] = Pending(in_span, value)
            following.totals[feature] = self._total(state, feature)
        return following

    def _empty(self, source: Level | Condition) -> Number:
        return self.of(source.middle if isinstance(source, Level) else 0)

    def _level(self, level: Level, codes: Mapping[str, Number]) -> Number:
        return self.clipped(self.widened(codes[level.channel][level.shift :], signed=True), level.least, level.most)

    def _trace(self, trace: Trace, step: int, state: State, codes: Mapping[str, Number]) -> Number:
        value = self._level(trace.level, codes)
        if trace.delay:
            earlier = state.lines[trace.level, step][trace.delay // step - 1]
            value = add(self.aig, value, [bit ^ 1 for bit in earlier], 1)
        return select(self.aig, value[-1], [bit ^ 1 for bit in value], value) if trace.magnitude else value

    def _holds(self, condition: Condition, step: int, state: State, codes: Mapping[str, Number]) -> Number:
        if condition.ago:
            return state.lines[_undelayed(condition), step][condition.ago // step - 1]
        below = self.below(self._trace(condition.trace, step, state, codes), condition.threshold)
        return self.widened([below if condition.below else below ^ 1])

    def _first(self, feature: Feature) -> Number:
        return self.of(feature.bounds[feature.lowest] if isinstance(feature, Peak) else 0)

    def _kept(self, state: State, feature: Feature) -> Number:
        """The total that the pending sample joins."""
        return select(self.aig, state.clear, self._first(feature), state.totals[feature])

    def _total(self, state: State, feature: Feature) -> Number:
        aig, kept, (taken, value) = self.aig, self._kept(state, feature), state.pending[feature]
        if isinstance(feature, Peak):
            further = less(aig, value, kept) if feature.lowest else less(aig, kept, value)
            return select(aig, aig.both(taken, further), value, kept)
        return select(aig, taken, add(aig, kept, value), kept)

    # Registers

    def held(self, role: tuple[Any, ...], state: State) -> tuple[Number, Literal]:
        """What a register with this `role` holds in `state`, and whether that matters there."""
        aig = self.aig
        match role:
            case ("closed" | "clear" as name,):
                return [getattr(state, name)], 1
            case ("phase",):
                return state.position, 1
            case "earlier", source, step, tap:
                empty = [bit ^ 1 for bit in self._empty(source)]
                return add(aig, state.lines[source, step][tap - 1], empty, 1), 1
            case "hit" | "hit or clear" as kind, feature, threshold, below:
                taken, value = state.pending[feature]
                hit = aig.both(taken, self.below(value, threshold) ^ (not below))
                return [hit if kind == "hit" else aig.either(hit, state.clear)], 1
            case "operand" | "total" as kind, feature:
                first = self._first(feature)
                number = state.totals[feature] if kind == "total" else select(aig, *state.pending[feature], first)
                return list(map(aig.differ, number, first, strict=False)), 1
            case "at least" | "below" as kind, feature, threshold:
                count = state.totals[feature] if feature else state.position
                return [self.below(count, threshold) ^ (kind == "at least")], 1
            case "table", feature, table:
                count = state.totals[feature] if feature else state.position
                return self._look_up(table, count), self.below(count, len(table))
        raise ValueError(f"no register holds {role}")

    def _look_up(self, table: Sequence[int], index: Number) -> Number:
        words = [constant(entry, max(table).bit_length()) for entry in table]
        for bit in index[: (len(table) - 1).bit_length()]:
            pairs = zip(words[::2], [*words[1::2], words[-1]], strict=False)
            words = [select(self.aig, bit, odd, even) for even, odd in pairs]
        return words[0]


def _undelayed(condition: Condition) -> Condition:
    return Condition(condition.trace, condition.threshold, condition.below)


def _value_bounds(feature: Feature) -> tuple[int, int]:
    return (0, 1) if isinstance(feature, Count) else feature.traces[0].bounds
