"""Which dendrites of a body of rules decided one row."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple

from dnm2hw.model import AtLeast, Below, Dendrite, In, Missing, Model, NotIn, Present, RuleBody, Synapse, Values
from dnm2hw.model.wording import dendrite_name, dendrite_text, synapse_text
from dnm2hw.text import aligned, counted

_SHOWN_MISSES = 12
_SHOWN_REASONS = 6
_OPPOSITES = {AtLeast: Below, Below: AtLeast, In: NotIn, NotIn: In, Missing: Present, Present: Missing}


class _Firing(NamedTuple):
    """What one dendrite does on the row."""

    name: str
    branch: int  # the index of its branch
    outcome: str  # of that branch
    dendrite: Dendrite
    unmet: list[Synapse]

    @property
    def fired(self) -> bool:
        return not self.unmet

    @property
    def rule(self) -> tuple[str, str, str]:
        return self.name, self.outcome, f"if {dendrite_text(self.dendrite)}"

    @property
    def instead(self) -> Dendrite:
        """What holds in the place of the unmet synapses."""
        return tuple(_OPPOSITES[type(synapse)](*astuple(synapse)) for synapse in self.unmet)

    @property
    def needs(self) -> tuple[str, str, str]:
        return self.name, self.outcome, "needs " + " and ".join(map(synapse_text, self.unmet))


def priority_reasons(model: Model, body: RuleBody, row: Values) -> Iterator[str]:
    """The dendrites that decided, those before them that did not fire, and those after them that did."""
    firings = _firings(model, body, row)
    first = next((firing.branch for firing in firings if firing.fired), len(firings))
    deciding = [firing.rule for firing in firings if firing.fired and firing.branch == first]
    default, _ = body.fallback(model.head)
    yield paragraph("Decided by", deciding or [("-", default, "the default, since no dendrite fires")])
    if missed := [firing.needs for firing in firings if firing.branch < first]:
        hidden = len(missed) - _SHOWN_MISSES
        more = f"\n  ... and {counted(hidden, 'other')}" if hidden > 0 else ""
        yield paragraph("Earlier in the order, but not firing", missed[:_SHOWN_MISSES]) + more
    if overruled := [firing.rule for firing in firings if firing.fired and firing.branch > first]:
        yield paragraph("Firing, but later in the order", overruled)


def vote_reasons(model: Model, body: RuleBody, row: Values) -> Iterator[str]:
    """The dendrites that fired, and where the scores start."""
    fired = [firing for firing in _firings(model, body, row) if firing.fired]
    rules = [
        # A branch votes once, however many of its dendrites fire.
        (firing.name, "", f"or {dendrite_text(firing.dendrite)}")
        if previous and previous.branch == firing.branch
        else firing.rule
        for previous, firing in zip((None, *fired), fired, strict=False)
    ]
    yield paragraph("Decided by", [*rules, ("-", *body.fallback(model.head))])


def reasons_for(model: Model, body: RuleBody, row: Values, label: int) -> list[tuple[str, str, str]]:
    """The plainest few things that speak for one of two classes.

    They are dendrites for it that fired or, if none did, what kept those for the other class from firing.
    """
    favours = [branch.favours(np.array([label]))[0] for branch in body.branches]
    best: dict[int, _Firing] = {}  # of each branch, the shortest dendrite that fired, or else the nearest miss
    for firing in sorted(_firings(model, body, row), key=lambda firing: (len(firing.unmet), len(firing.dendrite))):
        best.setdefault(firing.branch, firing)
    reasons = [
        (firing.name, dendrite_text(firing.dendrite), f"counts {firing.outcome}")
        for firing in best.values()
        if firing.fired and favours[firing.branch]
    ] or [
        (firing.name, dendrite_text(firing.instead), f"misses {firing.outcome}")
        for firing in best.values()
        if not (firing.fired or favours[firing.branch])
    ]
    return reasons[:_SHOWN_REASONS]


def paragraph(heading: str, rows: Sequence[Sequence[str]]) -> str:
    """`rows` as a left-aligned table under `heading`."""
    return f"{heading}\n{aligned(rows, '<' * len(rows[0]))}"


def _firings(model: Model, body: RuleBody, row: Values) -> list[_Firing]:
    signals = model.signals(row, 1)
    signals.prepare(body.synapses)
    holds = {synapse: signals.synapse(synapse)[0] for synapse in body.synapses}
    firings: list[_Firing] = []
    for index, branch in enumerate(body.branches):
        outcome = branch.outcome(model.head)
        for dendrite in branch.dendrites:
            unmet = [synapse for synapse in dendrite if not holds[synapse]]
            firings.append(_Firing(dendrite_name(len(firings)), index, outcome, dendrite, unmet))
    return firings
