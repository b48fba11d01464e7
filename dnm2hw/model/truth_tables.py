"""Truth tables as whole numbers: bit i is the output where the inputs spell i, with the first input lowest."""

from collections.abc import Sequence
from functools import cache
from typing import Protocol, Self

MOST_INPUTS = 6

Wired = tuple[Sequence[int], int]  # the numbers of the signals that a LUT reads, and its table


class _Bitwise(Protocol):
    def __and__(self, other: Self, /) -> Self: ...

    def __xor__(self, other: Self, /) -> Self: ...

    def __invert__(self) -> Self: ...


def ones(inputs: int) -> int:
    """The table that is 1 everywhere."""
    return (1 << (1 << inputs)) - 1


@cache
def variable(place: int, inputs: int) -> int:
    """The table that copies the input at `place`."""
    return sum(1 << entry for entry in range(1 << inputs) if entry >> place & 1)


def support(table: int, inputs: int) -> list[int]:
    """The places of the inputs that `table` depends on."""
    return [at for at in range(inputs) if (table ^ table << (1 << at)) & variable(at, inputs)]


def restricted(table: int, places: Sequence[int]) -> int:
    """`table` over only the inputs at `places`, with the others at 0."""
    entries = [0]
    for place in places:
        entries += [entry | 1 << place for entry in entries]
    return sum((table >> entry & 1) << at for at, entry in enumerate(entries))


def look_up[Bits: _Bitwise](table: int, inputs: Sequence[Bits], zero: Bits) -> Bits:
    """The output on many rows at once, where each of `inputs` has a bit for each row.

    A table is its lower half, changed where the last input is 1 and the halves differ. Equal parts are made once.
    """
    made = {(0, 0): zero}

    def part(table: int, count: int) -> Bits:
        if not table:
            return zero
        if (table, count) not in made:
            if table & 1:
                made[table, count] = ~part(table ^ ones(count), count)
            else:
                low, last = table & ones(count - 1), inputs[count - 1]
                change = low ^ table >> (1 << count - 1)
                if not change:
                    return part(low, count - 1)
                changed = last if change == ones(count - 1) else last & part(change, count - 1)
                made[table, count] = changed ^ part(low, count - 1) if low else changed
        return made[table, count]

    return part(table, len(inputs))


def run_luts[Bits: _Bitwise](luts: Sequence[Wired], reads: Sequence[Bits], zero: Bits) -> list[Bits]:
    """The signals of a network: its `reads`, and then the output of each of its `luts`."""
    signals = list(reads)
    for sources, table in luts:
        signals.append(look_up(table, [signals[source] for source in sources], zero))
    return signals
