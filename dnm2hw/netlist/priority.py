"""The priority soma: the first branch that fires names the class."""

from collections.abc import Sequence
from functools import reduce
from itertools import groupby

from dnm2hw.model import Priority
from dnm2hw.netlist.gates import FALSE, TRUE, Bit, Gates, Word, balanced, invert

Verdict = tuple[Bit, Bit]  # whether some rules set a bit of the label, and whether any that would clear it fires

# A chain reads each rule once, where a tree reads half of them twice. But the tools overflow on very long chains.
_LONGEST_CHAIN = 64


def first_to_fire(gates: Gates, soma: Priority, fired: Sequence[Bit], width: int) -> Word:
    """The label in `width` bits, given whether each of the soma's branches `fired`."""
    claims = [*zip((rule.label for rule in soma.branches), fired, strict=True), (soma.default, TRUE)]
    return tuple(_label_bit(gates, claims, position) for position in range(width))


def _label_bit(gates: Gates, claims: Sequence[tuple[int, Bit]], position: int) -> Bit:
    """Neighbours that agree on this bit need no order among themselves, so each run of them is one OR."""

    def overrule(late: Verdict, early: Verdict) -> Verdict:
        (early_sets, early_clears), (late_sets, late_clears) = early, late
        return gates.or_(early_sets, gates.and_(invert(early_clears), late_sets)), gates.or_(early_clears, late_clears)

    runs = []
    for value, run in groupby(reversed(claims), lambda claim: claim[0] >> position & 1):
        fires = gates.any(bit for _, bit in run)
        runs.append((fires, FALSE) if value else (FALSE, fires))
    chains = [reduce(overrule, runs[at : at + _LONGEST_CHAIN]) for at in range(0, len(runs), _LONGEST_CHAIN)]
    return balanced(overrule, chains)[0]
