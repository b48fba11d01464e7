"""Finding the first of the largest sums."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from dnm2hw.netlist.gates import Word
from dnm2hw.netlist.luts.packing import Logic, Packer

_HASTY = 4


class _Contender(NamedTuple):
    total: list[Logic]
    label: list[Logic]


def winner(packer: Packer, seeded: Sequence[tuple[Word, Word]], heat: int) -> Word:
    """The label of the first of the largest sums. Each of `seeded` is a sum and its label.

    `heat` of them meet at once, and one more in the final, which chooses only a label.
    """
    # Three bits and the comparisons that choose among them fit six inputs, so that heats of two would save nothing.
    heat = max(heat, packer.size // 2)
    # The largest heats are for where depth is short. A chain of LUTs with five inputs or more is quick as it is.
    exceeds = packer.exceeds_quickly if heat >= _HASTY and packer.size < 5 else packer.exceeds
    contenders = [_Contender(*(list(map(Logic.of, word)) for word in words)) for words in seeded]
    while len(contenders) > heat + 1:
        contenders = [_heat(packer, contenders[at : at + heat], exceeds) for at in range(0, len(contenders), heat)]
    return packer.port(_heat(packer, contenders, exceeds).label)


def _heat(packer: Packer, group: Sequence[_Contender], exceeds: Callable[..., Logic]) -> _Contender:
    """Each is compared with each other at once, and the earlier takes a tie."""

    @cache
    def overtakes(late: int, early: int) -> Logic:
        result = exceeds(group[late].total, group[early].total)
        return packer.settled(result) if len(group) > 2 else result

    def best(members: range, value: Callable[[int], Logic]) -> Logic:
        """The `value` of the one that wins among `members`."""
        if len(members) == 1:
            return value(members[0])
        early, late = members[: (len(members) + 1) // 2], members[(len(members) + 1) // 2 :]
        return packer.mux(second_half_wins(early, late), best(late, value), best(early, value))

    @cache
    def second_half_wins(early: range, late: range) -> Logic:
        return best(early, lambda rival: best(late, lambda member: overtakes(member, rival)))

    def chosen(words: Sequence[Sequence[Logic]]) -> list[Logic]:
        return [best(range(len(group)), bits.__getitem__) for bits in zip(*words, strict=True)]

    low = chosen([member.total[:-1] for member in group])
    top = packer.any(member.total[-1] for member in group)  # it does not wait for the comparisons
    return _Contender([*map(packer.settled, (*low, top))], chosen([member.label for member in group]))
