"""Finding the synapses and dendrites that change no answer."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

from dnm2hw.model.synapse import AtLeast, Below, Dendrite, In, NotIn, Synapse

_THRESHOLD = attrgetter("threshold")


def essential(dendrites: Iterable[Dendrite], earlier: Sequence[Dendrite] = ()) -> tuple[Dendrite, ...]:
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
        tests = [synapse for synapse in dendrite if synapse.column == column]
        low = max((test for test in tests if isinstance(test, AtLeast)), key=_THRESHOLD, default=None)
        high = min((test for test in tests if isinstance(test, Below)), key=_THRESHOLD, default=None)
        barred = {name for test in tests if isinstance(test, NotIn) for name in test.categories}
        wanted = [set(test.categories) - barred for test in tests if isinstance(test, In)]
        if (low and high and low.threshold >= high.threshold) or (wanted and not set.intersection(*wanted)):
            return None
        merged += [bound for bound in (low, high) if bound]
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
