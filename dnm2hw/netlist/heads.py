"""The gates of each kind of head. This is the only place in the lowering that tells the kinds apart."""

from collections.abc import Sequence
from functools import singledispatch
from typing import NamedTuple

from dnm2hw.model import AlarmHead, Body, ClassHead, DetectorHead, Head, ValueHead
from dnm2hw.netlist.columns import Columns
from dnm2hw.netlist.fences import fenced
from dnm2hw.netlist.gates import Gates, Word
from dnm2hw.netlist.ports import Port
from dnm2hw.netlist.value import value
from dnm2hw.netlist.vote import decision, elect, places


class Context(NamedTuple):
    """What a head's gates are built from."""

    gates: Gates
    columns: Columns
    body: Body
    body_bits: Word  # its ballots, or else the label's bits
    outputs: Sequence[Port]
    threshold: Port | None


@singledispatch
def lower_head(head: Head, context: Context) -> list[Word]:
    """A word for each of the outputs."""
    raise NotImplementedError(f"a {type(head).__name__} has no lowering")


@lower_head.register
def _classes(head: ClassHead, context: Context) -> list[Word]:
    if not (tally := context.body.tally):
        return [context.body_bits]
    label, *scores = context.outputs
    return elect(context.gates, tally, context.body_bits, label.width, scores[0].width if scores else None)


@lower_head.register
def _alarm(head: AlarmHead, context: Context) -> list[Word]:
    """The threshold's bits enter the margin's own adders, so it needs no comparator."""
    if not context.threshold:
        return _classes(head, context)
    margin = head.margin(context.body)
    *low, (top, sign) = places(context.gates.port(context.threshold.name, context.threshold.width))
    terms = [*zip(margin.weights_for(0), context.body_bits, strict=True), (top, sign)]
    terms += [(-weight, bit) for weight, bit in low]
    # The second class wins where the margin reaches the threshold or, if that class is the negative one, falls short.
    if head.task.positive:
        label = decision(context.gates, "tally_2", terms, margin.biases[0] + 1)
    else:
        label = decision(context.gates, "tally_2", [(-weight, bit) for weight, bit in terms], -margin.biases[0])
    return [label, *(_classes(head, context)[1:] if context.outputs[1:] else ())]


@lower_head.register
def _detector(head: DetectorHead, context: Context) -> list[Word]:
    label, *scores = _alarm(head, context)
    if head.fences:
        (alarm,) = context.gates.name("tally_alarm", label, "soma")  # where the proof parts the sum from the fences
        label = fenced(context.gates, head.fences, context.columns, alarm)
    return [label, *scores]


@lower_head.register
def _value(head: ValueHead, context: Context) -> list[Word]:
    assert context.body.tally
    return [value(context.gates, context.body.tally, context.body_bits, context.outputs[0].width)]
