"""Make a soma smaller without changing its answer to any input."""

import math
from collections.abc import Iterable, Sequence

from dnm2hw.model.soma import Ballot, Priority, Rule, Soma, Vote
from dnm2hw.model.synapse import AtLeast, Below, Dendrite, In, NotIn, Synapse


def simplify(soma: Soma) -> Soma:
    return _priority(soma) if isinstance(soma, Priority) else _vote(soma)


def _priority(soma: Priority) -> Priority:
    rules: list[Rule] = []
    default = soma.default
    for rule in soma.branches:
        dendrites = rule.dendrites
        joined = bool(rules) and rules[-1].label == rule.label
        if joined:
            dendrites = rules.pop().dendrites + dendrites
        dendrites = _branch(dendrites, [dendrite for earlier in rules for dendrite in earlier.dendrites])
        if () in dendrites:
            default = rule.label
            break
        if dendrites:
            rules.append(Rule(rule.label, dendrites))
    if rules and rules[-1].label == default:
        rules.pop()
    return Priority(tuple(rules), default)


def _vote(soma: Vote) -> Soma:
    totals: dict[tuple[Dendrite, ...], tuple[int, ...]] = {((),): soma.biases}
    for ballot in soma.branches:
        if dendrites := _branch(ballot.dendrites, []):
            before = totals.get(dendrites, (0,) * len(soma.biases))
            totals[dendrites] = tuple(a + b for a, b in zip(before, ballot.weights, strict=True))
    biases = totals.pop(((),))
    ballots = tuple(Ballot(weights, dendrites) for dendrites, weights in totals.items() if len(set(weights)) > 1)
    return Vote(ballots, biases) if ballots else Priority((), biases.index(max(biases)))


def _branch(dendrites: Iterable[Dendrite], earlier: Sequence[Dendrite]) -> tuple[Dendrite, ...]:
    """Those of `dendrites` that can fire when no other one of them, and no `earlier` one, does."""
    kept: list[Dendrite] = []
    for dendrite in map(_merge, dendrites):
        if dendrite is not None and not any(_implies(dendrite, other) for other in (*earlier, *kept)):
            kept = [other for other in kept if not _implies(other, dendrite)] + [dendrite]
    return tuple(kept)


def _merge(dendrite: Dendrite) -> Dendrite | None:
    """At most one interval or set for each column, or None if the synapses contradict each other."""
    merged: list[Synapse] = []
    for column in sorted({synapse.column for synapse in dendrite}):
        own = [synapse for synapse in dendrite if synapse.column == column]
        low = max((s.threshold for s in own if isinstance(s, AtLeast)), default=-math.inf)
        high = min((s.threshold for s in own if isinstance(s, Below)), default=math.inf)
        barred = {name for s in own if isinstance(s, NotIn) for name in s.categories}
        wanted = [set(s.categories) - barred for s in own if isinstance(s, In)]
        if low >= high or (wanted and not set.intersection(*wanted)):
            return None
        if low > -math.inf:
            merged.append(AtLeast(column, low))
        if high < math.inf:
            merged.append(Below(column, high))
        if wanted:
            merged.append(In(column, tuple(sorted(set.intersection(*wanted)))))
        elif barred:
            merged.append(NotIn(column, tuple(sorted(barred))))
    return tuple(merged)


def _implies(narrow: Dendrite, wide: Dendrite) -> bool:
    return all(any(a.column == b.column and _within(a, b) for a in narrow) for b in wide)


def _within(narrow: Synapse, wide: Synapse) -> bool:
    match narrow, wide:
        case (AtLeast(_, a), AtLeast(_, b)) | (Below(_, b), Below(_, a)):
            return a >= b
        case (In(_, few), In(_, many)) | (NotIn(_, many), NotIn(_, few)):
            return set(few) <= set(many)
        case In(_, wanted), NotIn(_, barred):
            return set(wanted).isdisjoint(barred)
    return False
