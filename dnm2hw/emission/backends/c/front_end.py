"""The front end as C that takes one sample at a time. `n` is that sample's position in its window."""

from functools import singledispatch
from textwrap import indent
from typing import NamedTuple

from dnm2hw import text
from dnm2hw.emission.backends.c.readers import CodeReader
from dnm2hw.emission.backends.c.syntax import INDENT, bare, comment, integer_bits, joined
from dnm2hw.model import FrontEnd
from dnm2hw.model.front_end import Condition, Count, Feature, Level, Peak, Span, Sum, Trace


class Step(NamedTuple):
    """What a window keeps, and what one sample does to it."""

    members: list[str]
    statements: list[str]


def member_of(index: int) -> str:
    """What holds the total of the feature at `index`."""
    return f"feature_{index + 1}"


def step_of(front_end: FrontEnd, reader: CodeReader) -> Step:
    """`reader` reads the sample."""
    samples, code = _Samples(reader.name, front_end), f"{reader.name}_code"
    members, levels, starts, updates = [], [], [], []
    for index, feature in enumerate(front_end.features):
        total, words = f"window->{member_of(index)}", comment(f"{member_of(index)}: {text.name(feature.name)}")
        start, update = _total(feature, total, samples)
        members.append(f"{code} {member_of(index)};")
        starts.append(f"{INDENT}{total} = {start};")
        updates += [words, _during(feature.span, front_end.window, update)]
    for level, name in samples.levels.items():
        levels.append(f"const {code} {name} = {reader.level(level.channel, level.shift, level.least, level.most)};")
    for (level, step), line in samples.lines.items():
        kind = f"int{integer_bits([level.least, level.most], 8)}_t"
        members.append(f"{kind} {line.name}[{line.size}];")
        store = f"{line.at('n')} = ({kind}){samples.levels[level]};"
        levels.append(_during(Span(0, front_end.window, step), front_end.window, store))
    return Step(members, [*levels, "if (n == 0) {", *starts, "}", *updates])


class _DelayLine(NamedTuple):
    """A ring that holds a level at every `step`-th sample."""

    name: str
    step: int
    size: int

    def at(self, position: str) -> str:
        return f"window->{self.name}[{position}{f' / {self.step}' * (self.step > 1)} % {self.size}]"


class _Samples:
    """Writes expressions on this sample and on earlier ones."""

    def __init__(self, name: str, front_end: FrontEnd) -> None:
        self.name = name
        self.levels: dict[Level, str] = {}
        self.lines: dict[tuple[Level, int], _DelayLine] = {}  # by level and step
        for feature in front_end.features:
            agos = [test.ago for test in feature.conditions] if isinstance(feature, Count) else [0]
            for trace, ago in zip(feature.traces, agos, strict=True):
                self._provide(trace.level, feature.span.step, ago + trace.delay)

    def _provide(self, level: Level, step: int, ago: int) -> None:
        name = self.levels.setdefault(level, f"level_{len(self.levels) + 1}")
        if ago:
            line = _DelayLine(f"{name}_every_{step}", step, 1 << (ago // step).bit_length())
            self.lines[level, step] = max(line, self.lines.get((level, step), line))

    def condition(self, condition: Condition, span: Span) -> str:
        trace = self.trace(condition.trace, span, condition.ago)
        test = f"({trace} {'<' if condition.below else '>='} {condition.threshold})"
        return f"(n >= {condition.ago} && {test})" if condition.ago else test

    def trace(self, trace: Trace, span: Span, ago: int = 0) -> str:
        value = self._level(trace.level, span, ago)
        if trace.delay:
            earlier = self._level(trace.level, span, ago + trace.delay)
            value = f"({value} - (n >= {ago + trace.delay} ? {earlier} : {trace.level.middle}))"
        return f"{self.name}_magnitude({bare(value)})" if trace.magnitude else value

    def _level(self, level: Level, span: Span, ago: int) -> str:
        if not ago:
            return self.levels[level]
        return f"(({self.name}_code){self.lines[level, span.step].at(f'(n - {ago})')})"


@singledispatch
def _total(feature: Feature, total: str, samples: _Samples) -> tuple[int, str]:
    """Where a feature's `total` starts, and the statement that takes a sample into it."""
    raise NotImplementedError(f"{type(feature).__name__} has no C")


@_total.register
def _count(feature: Count, total: str, samples: _Samples) -> tuple[int, str]:
    tests = [samples.condition(condition, feature.span) for condition in feature.conditions]
    return 0, f"{total} += {bare(joined('&&', tests, '1'))};"


@_total.register
def _sum(feature: Sum, total: str, samples: _Samples) -> tuple[int, str]:
    return 0, f"{total} += {bare(samples.trace(feature.trace, feature.span))};"


@_total.register
def _peak(feature: Peak, total: str, samples: _Samples) -> tuple[int, str]:
    least, most = feature.bounds
    start, keep = (most, "smaller") if feature.lowest else (least, "larger")
    return start, f"{total} = {samples.name}_{keep}({total}, {bare(samples.trace(feature.trace, feature.span))});"


def _during(span: Span, window: int, statement: str) -> str:
    tests = {
        f"n >= {span.start}": span.start > 0,
        f"n < {span.stop}": span.stop < window,
        f"n % {span.step} == 0": span.step > 1,
    }
    condition = " && ".join(test for test, needed in tests.items() if needed)
    return f"if ({condition}) {{\n{indent(statement, INDENT)}\n}}" if condition else statement
