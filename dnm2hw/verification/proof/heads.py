"""What each kind of head means, as logic. This is the only place in the proof that tells the kinds apart.

Nothing here comes from `netlist`.
"""

from collections.abc import Sequence
from functools import singledispatch
from typing import NamedTuple

from dnm2hw.model import AlarmHead, ClassHead, DetectorHead, Head, Tally, ValueHead
from dnm2hw.verification.aig import Number
from dnm2hw.verification.proof.bodies import Context, holds
from dnm2hw.verification.proof.sums import Sums


class Ends(NamedTuple):
    """What lies on the two sides of a head."""

    tally: Tally | None
    body_bits: Number  # the ballots, or else the label's bits
    threshold: Number | None  # the bits of that port, if there is one
    outputs: Sequence[Number]  # the circuit's; they take the specification's place where they are proved to equal it


@singledispatch
def specify_head(head: Head, ends: Ends, context: Context, sums: Sums) -> Sequence[Number]:
    """What the outputs must be."""
    raise NotImplementedError(f"a {type(head).__name__} has no specification")


@specify_head.register
def _classes(head: ClassHead, ends: Ends, context: Context, sums: Sums) -> Sequence[Number]:
    if not ends.tally:
        return [ends.body_bits]
    label, *scores = ends.outputs
    if len(head.classes) == 2 and not scores:
        return [sums.second_wins(0, label, ends.tally, ends.body_bits)]
    return sums.vote(label, scores, ends.tally, ends.body_bits)


@specify_head.register
def _alarm(head: AlarmHead, ends: Ends, context: Context, sums: Sums) -> Sequence[Number]:
    """The threshold is added to the negative class's score. Ties must go to the positive class, so that is raised."""
    if not (ends.threshold and ends.tally):
        return _classes(head, ends, context, sums)
    label, *scores = ends.outputs
    places = [1 << place for place in range(len(ends.threshold))]
    places[-1] *= -1
    first, second = ends.tally.biases
    if head.task.positive == 1:
        moved = Tally((*ends.tally.weights, *((weight, 0) for weight in places)), (first, second + 1))
    else:
        moved = Tally((*ends.tally.weights, *((0, weight) for weight in places)), (first, second))
    expected = sums.second_wins(2, label, moved, [*ends.body_bits, *ends.threshold])
    return [expected, *(sums.vote(None, scores, ends.tally, ends.body_bits) if scores else ())]


@specify_head.register
def _detector(head: DetectorHead, ends: Ends, context: Context, sums: Sums) -> Sequence[Number]:
    label, *scores = ends.outputs
    unfenced = ends._replace(outputs=[sums.wires.get("tally_alarm", label)[:1], *scores])
    (alarm,), *expected_scores = _alarm(head, unfenced, context, sums)
    return [[context.aig.some([*(holds(fence, context) for fence in head.fences), alarm])], *expected_scores]


@specify_head.register
def _value(head: ValueHead, ends: Ends, context: Context, sums: Sums) -> Sequence[Number]:
    assert ends.tally
    return [sums.value(ends.outputs[0], ends.tally, ends.body_bits)]
