"""The priority soma: the first branch that fires names the class."""

from collections.abc import Sequence
from itertools import groupby

from dnm2hw.model import Priority
from dnm2hw.netlist.gates import FALSE, TRUE, Bit, Gates, Word, balanced, invert


def first_to_fire(gates: Gates, soma: Priority, fired: Sequence[Bit], width: int) -> Word:
    claims = [*zip((rule.label for rule in soma.branches), fired, strict=True), (soma.default, TRUE)]
    return tuple(_label_bit(gates, claims, position) for position in range(width))


def _label_bit(gates: Gates, claims: Sequence[tuple[int, Bit]], position: int) -> Bit:
    """Neighbours that agree on this bit need no order among themselves, so each run of them is one OR."""

    def join(early: tuple[Bit, Bit], late: tuple[Bit, Bit]) -> tuple[Bit, Bit]:
        (early_sets, early_clears), (late_sets, late_clears) = early, late
        return gates.or_(early_sets, gates.and_(invert(early_clears), late_sets)), gates.or_(early_clears, late_clears)

    runs = []
    for value, run in groupby(claims, lambda claim: claim[0] >> position & 1):
        fires = gates.any(bit for _, bit in run)
        runs.append((fires, FALSE) if value else (FALSE, fires))
    return balanced(join, runs)[0]
