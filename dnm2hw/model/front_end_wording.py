"""A front end's features in words, in the channels' own names and units."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from dnm2hw.model.front_end import Condition, Count, Feature, FrontEnd, Level, Peak, Span, Trace
from dnm2hw.model.inputs import Format
from dnm2hw.text import counted, name, number


def named(features: Iterable[Feature], formats: Mapping[str, Format], window: int) -> list[Feature]:
    """Each with a name of its own that says what it is, such as `count(ax >= 512)`."""
    by_name: dict[str, Feature] = {}
    for feature in features:
        text = _formula(feature, formats, window)
        while text in by_name:  # they differ in precision alone
            text += "'"
        by_name[text] = replace(feature, name=text)
    return list(by_name.values())


def legend(front_end: FrontEnd, formats: Mapping[str, Format]) -> list[str]:
    """A heading, and a line of harmless text that says what each feature means."""
    window = front_end.window
    lines = [f"  {name(feature.name)} is {meaning(feature, formats, window)}" for feature in front_end.features]
    heading = f"In each window of {window:,} samples, numbered from 0:"
    return [heading, *lines] if lines else []


def meaning(feature: Feature, formats: Mapping[str, Format], window: int) -> str:
    """As in `how many times ax is at least 512`."""
    if isinstance(feature, Count):
        tests = " and ".join(_condition_text(condition, formats) for condition in feature.conditions)
        text = f"how many times {tests}"
    elif isinstance(feature, Peak):
        text = f"the {'lowest' if feature.lowest else 'highest'} value of {_trace_text(feature.trace)}"
    else:
        text = f"the {'value' if len(feature.span) == 1 else 'sum'} of {_trace_text(feature.trace)}"
    coarse = [trace.level for trace in feature.traces if trace.delay or not isinstance(feature, Count)]
    precisions = dict.fromkeys(_precision_text(level, formats[level.channel]) for level in coarse)
    return "; ".join(filter(None, [text + _span_text(feature.span, window), *precisions]))


def threshold_of(condition: Condition, formats: Mapping[str, Format]) -> float:
    """In the data's own units."""
    level = condition.trace.level
    return (condition.threshold << level.shift) * formats[level.channel].step


def _formula(feature: Feature, formats: Mapping[str, Format], window: int) -> str:
    span = feature.span
    where = "" if _is_whole(span, window) else f" at {span.start}" + f"..{_last(span)}" * (len(span) > 1)
    where += f" step {span.step}" * (span.step > 1 and len(span) > 1)
    if isinstance(feature, Count):
        tests = (
            f"{_trace_formula(test.trace, test.ago)} {'<' if test.below else '>='} "
            + number(threshold_of(test, formats))
            for test in feature.conditions
        )
        return f"count({' & '.join(tests)}{where})"
    if isinstance(feature, Peak):
        return f"{'min' if feature.lowest else 'max'}({_trace_formula(feature.trace)}{where})"
    return f"{'sum' * (len(span) > 1)}({_trace_formula(feature.trace)}{where})"


def _trace_formula(trace: Trace, ago: int = 0) -> str:
    def sample(back: int) -> str:
        return f"{trace.level.channel}[n-{back}]" if back else trace.level.channel

    text = f"{sample(ago)} - {sample(ago + trace.delay)}" if trace.delay else sample(ago)
    return f"|{text}|" if trace.magnitude else text


def _condition_text(condition: Condition, formats: Mapping[str, Format]) -> str:
    verb, when = ("was", f" ({counted(condition.ago, 'sample')} earlier)") if condition.ago else ("is", "")
    test = f"{'below' if condition.below else 'at least'} {number(threshold_of(condition, formats))}"
    return f"{_trace_text(condition.trace)} {verb} {test}{when}"


def _trace_text(trace: Trace) -> str:
    text = name(trace.level.channel)
    if trace.delay:
        text = f"the change of {text} over {counted(trace.delay, 'sample')}"
    return f"the size of {text}" if trace.magnitude else text


def _span_text(span: Span, window: int) -> str:
    if len(span) == 1:
        return f" at sample {span.start}"
    every = f", taking one sample in {span.step}" * (span.step > 1)
    return every if _is_whole(span, window) else f", in samples {span.start} to {_last(span)}{every}"


def _precision_text(level: Level, format: Format) -> str:
    step = format.step * (1 << level.shift)
    steps = f" in steps of {number(step)}" * (level.shift > 0)
    saturates = level != Level.whole(level.channel, format, level.shift)
    limits = f" from {number(level.least * step)} to {number(level.most * step)}" * saturates
    return f"{name(level.channel)} is read{steps}{limits}" if steps or limits else ""


def _is_whole(span: Span, window: int) -> bool:
    """But for the first sample, which most features pass over."""
    return len(span) > 1 and span.start <= span.step and span.stop == window


def _last(span: Span) -> int:
    return span.start + (len(span) - 1) * span.step
