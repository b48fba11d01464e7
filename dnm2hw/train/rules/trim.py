"""Fitting a finished circuit into a budget by dropping dendrites, for when there is no search to steer."""

from collections.abc import Callable, Container
from itertools import count as counter

import numpy as np
from msgspec.structs import replace

from dnm2hw.model import Soma
from dnm2hw.sample.rows import Sample


def trim(soma: Soma, sample: Sample, budget: int, count: Callable[[Soma], int]) -> tuple[Soma, int]:
    """Those dendrites go first whose loss alone costs the fewest rows."""
    luts = count(soma)
    if luts <= budget:
        return soma, luts
    few, dendrites = sample.at_most(5000), len(soma.dendrites)
    order = np.argsort([few.error(_without(soma, {index})) for index in range(dendrites)], kind="stable").tolist()

    smaller, kept = soma, dendrites
    while luts > budget:
        kept = min(kept - 1, round(0.98 * kept * budget / luts))  # in proportion, since each count takes seconds
        smaller = _without(soma, set(order[: dendrites - kept])).simplified()
        luts = count(smaller)
    return min((sample.constant, 0), (smaller, luts), key=lambda fit: few.error(fit[0]))


def _without(soma: Soma, dropped: Container[int]) -> Soma:
    index = counter()
    branches = [
        replace(branch, dendrites=tuple(dendrite for dendrite in branch.dendrites if next(index) not in dropped))
        for branch in soma.branches
    ]
    return replace(soma, branches=tuple(branches))
