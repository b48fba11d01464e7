"""What each kind of body means, as logic. This is the only place in the proof that tells the kinds apart.

Nothing here comes from `netlist`, and thresholds become codes by a route of their own.
"""

import math
from collections.abc import Callable, Mapping
from functools import singledispatch
from typing import NamedTuple

from dnm2hw.model import (
    AtLeast,
    Below,
    Body,
    CategoryInput,
    Format,
    In,
    Input,
    LutNetwork,
    NumberBit,
    Priority,
    RuleBody,
    Synapse,
    Vote,
)
from dnm2hw.verification.aig import Aig, Literal, Number
from dnm2hw.verification.proof.specification import constant, less, select


class Context(NamedTuple):
    """What a body's specification is built from."""

    aig: Aig
    columns: Mapping[str, tuple[Input, Number]]  # by name: each one's format or categories, and its bits
    label_width: int
    # Takes a wire's name and what that wire should be. Gives the wire if it is proved so, else the specification.
    match: Callable[[str, Literal], Literal]


@singledispatch
def specify(body: Body, context: Context) -> Number:
    """The ballots of the body's tally, each of them from `context.match`, or else the label's bits."""
    raise NotImplementedError(f"a {body.kind} body has no specification")


@specify.register
def _priority(body: Priority, context: Context) -> Number:
    label = constant(body.default, context.label_width)
    for rule, fires in reversed(list(zip(body.branches, _branches(body, context), strict=True))):
        label = select(context.aig, fires, constant(rule.label, context.label_width), label)
    return label


@specify.register
def _vote(body: Vote, context: Context) -> Number:
    return _branches(body, context)


@specify.register
def _luts(body: LutNetwork, context: Context) -> Number:
    aig = context.aig
    codes = {column: _code(aig, *context.columns[column], format) for column, format in body.formats.items()}
    signals: list[Literal] = []
    for read in body.reads:
        bit = codes[read.column][read.place] if isinstance(read, NumberBit) else holds(read, context)
        signals.append(context.match(f"READ_{len(signals)}", bit))
    for lut in body.luts:
        entries = constant(int(lut.table, 16), 1 << len(lut.inputs))
        for source in lut.inputs:
            entries = select(aig, signals[source], entries[1::2], entries[::2])
        signals.append(context.match(f"LUT_{len(signals)}", entries[0]))
    outputs = [signals[signal] for signal in body.outputs]
    if body.tally:
        return outputs
    is_class = less(aig, [*outputs, 0, 0], constant(body.classes, len(outputs) + 2))
    return select(aig, is_class, outputs, [*outputs[:-1], 0])


def _code(aig: Aig, port: Input, word: Number, format: Format) -> Number:
    """The number on `port`, floored to the step of `format` and then held between its ends."""
    if port.format == format:
        return word
    sign, dropped = word[-1] if port.format.signed else 0, int(math.log2(format.step / port.format.step))
    width = max(len(word), format.width) + 1
    number: Number = [*word[dropped:], *[sign] * width][:width]
    least, most = constant(format.least, width), constant(format.most, width)
    number = select(aig, less(aig, most, number), most, select(aig, less(aig, number, least), least, number))
    return number[: format.width]


def _branches(body: RuleBody, context: Context) -> list[Literal]:
    aig = context.aig
    fired = [
        aig.some(aig.every(holds(synapse, context) for synapse in dendrite) for dendrite in branch.dendrites)
        for branch in body.branches
    ]
    return [context.match(f"branch_{number}", fires) for number, fires in enumerate(fired, 1)]


def holds(synapse: Synapse, context: Context) -> Literal:
    """Whether `synapse` holds."""
    aig = context.aig
    port, word = context.columns[synapse.column]
    if isinstance(synapse, AtLeast | Below):
        number = [*word, word[-1] if port.format.signed else 0]
        below = less(aig, number, constant(math.ceil(synapse.threshold / port.format.step), len(number)))
        return below if isinstance(synapse, Below) else below ^ 1
    assert isinstance(port, CategoryInput)
    codes = (code for code, name in enumerate(port.categories) if name in synapse.categories)
    listed = aig.some(aig.unequal(word, constant(code, len(word))) ^ 1 for code in codes)
    return listed if isinstance(synapse, In) else listed ^ 1
