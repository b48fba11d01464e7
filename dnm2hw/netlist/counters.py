"""Counters that only tell which of a few thresholds they have reached.

A binary counter takes a LUT for each bit, and a comparator besides. A linear-feedback shift register (LFSR) takes one
LUT in all. Its states come in no useful order, so each threshold has a flag, which is set as the count gets there and
then stays. The LFSR may go round meanwhile: it need only span the largest gap between two thresholds.
"""

from collections.abc import Mapping, Sequence
from functools import cache, reduce
from itertools import combinations, count, pairwise
from operator import and_
from typing import NamedTuple

from dnm2hw.netlist.gates import FALSE, TRUE, Bit, invert
from dnm2hw.netlist.registers import Clocked, Register

# By width, the bits whose XNOR is shifted in. From zero, each then passes through every state but that of all ones.
TAPS: tuple[tuple[int, ...], ...] = (
    (), (0,), (1, 0), (2, 1), (3, 2), (4, 2), (5, 4), (6, 5), (7, 5, 4, 3), (8, 4), (9, 6), (10, 8), (11, 5, 3, 0),
    (12, 3, 2, 0), (13, 4, 2, 0), (14, 13),
)  # fmt: skip


class Control(NamedTuple):
    """A clock with `enable` counts one, unless it has `clear` too. The count then starts again, at `first`."""

    enable: Bit
    clear: Bit
    first: Bit = FALSE


def add_counter(logic: Clocked, name: str, flags: Mapping[int, str], control: Control, subject: object) -> None:
    """Add the register `flags[t]` for each threshold t, which is high once the count is at least t.

    `subject` says, for the registers' roles, what is counted.
    """
    gates, thresholds = logic.gates, sorted(flags)
    width = lfsr_width(thresholds)
    states = lfsr_states(width, thresholds[-1])
    state = (*gates.port(f"{name}_lfsr_in", min(width, 1)), *gates.port(f"{name}_lfsr", width - 1))

    def register(following: Sequence[Bit], role: tuple[object, ...], *, set_by_one: bool = False) -> Register:
        if set_by_one and control.first != FALSE:
            following = [gates.and_(control.first, gates.or_(control.clear, bit)) for bit in following]
            return Register(tuple(following), role, control.enable)
        return Register(tuple(following), role, control.enable, control.clear)

    feedback = [reduce(gates.xor, (state[tap] for tap in TAPS[width]), TRUE)][:width]
    logic.add(f"{name}_lfsr_in", register(feedback, ("table", subject, [at & 1 for at in states]), set_by_one=True))
    logic.add(f"{name}_lfsr", register(state[:-1], ("table", subject, [at >> 1 for at in states])))
    for before, threshold in pairwise([0, *thresholds]):
        # Each witness has a bit for each count below the threshold, which says if it is then as at the last of them.
        witnesses = {
            invert(bit, not states[threshold - 1] >> place & 1): _alike(states[:threshold], place)
            for place, bit in enumerate(state)
        }
        if before:
            witnesses[logic.pin(flags[before])] = (1 << threshold) - (1 << before)
        reached = gates.or_(logic.pin(flags[threshold]), gates.all(_fewest(witnesses, threshold)))
        role = "at least", subject, threshold
        logic.add(flags[threshold], register([reached], role, set_by_one=threshold == 1))


def lfsr_width(thresholds: Sequence[int]) -> int:
    """The fewest bits that tell apart the counts between any two of these rising `thresholds`."""
    gap = max(later - earlier for earlier, later in pairwise([0, *thresholds]))
    return gap - 1 if gap <= 2 else gap.bit_length()


@cache
def lfsr_states(width: int, length: int) -> tuple[int, ...]:
    """The state at each count below `length`."""
    states = [0]
    while len(states) < length:
        feedback = 1 ^ sum(states[-1] >> tap for tap in TAPS[width]) & 1
        states.append((states[-1] << 1 | feedback) % (1 << width))
    return tuple(states)


def _alike(states: Sequence[int], place: int) -> int:
    return int("".join("10"[(state ^ states[-1]) >> place & 1] for state in reversed(states)), 2)


def _fewest(witnesses: Mapping[Bit, int], threshold: int) -> tuple[Bit, ...]:
    """The fewest bits that first hold together at the count before `threshold`. All of them always do."""
    choices = (chosen for size in count() for chosen in combinations(witnesses, size))
    every_count, last_count = (1 << threshold) - 1, 1 << threshold - 1
    return next(bits for bits in choices if reduce(and_, map(witnesses.__getitem__, bits), every_count) == last_count)
