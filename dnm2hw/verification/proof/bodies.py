"""What each kind of body means, as logic. This is the only place in the proof that tells the kinds apart.

Nothing here comes from `netlist`, and thresholds become codes by a route of their own.
"""

import math
from collections.abc import Callable, Mapping
from functools import singledispatch
from typing import NamedTuple

from dnm2hw.model import AtLeast, Below, Body, CategoryInput, In, Input, Priority, RuleBody, Synapse, Vote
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


def _branches(body: RuleBody, context: Context) -> list[Literal]:
    aig = context.aig
    fired = [
        aig.some(aig.every(_holds(synapse, context) for synapse in dendrite) for dendrite in branch.dendrites)
        for branch in body.branches
    ]
    return [context.match(f"branch_{number}", fires) for number, fires in enumerate(fired, 1)]


def _holds(synapse: Synapse, context: Context) -> Literal:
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
