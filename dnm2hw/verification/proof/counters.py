"""Shortening a sum along the counters of a LUT network's head.

The wire `tally_C_J_xW` is said to hold the bits of weight W that the J-th counter of sum C puts out. Where all cases
show that their weighted total is a linear function of a few terms, it can take those terms' place.
Any wire `tally_C_J_in` is said to hold those terms. Without one, they are searched for.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from dnm2hw.verification.aig import Aig, Number
from dnm2hw.verification.proof.specification import Term


def follow(
    aig: Aig, wires: Mapping[str, Number], index: int, terms: Sequence[Term], start: int, width: int
) -> tuple[list[Term], int]:
    """Fewer terms and a new start that always give the same sum modulo 2**width. Its `index` is C."""
    counters: dict[int, list[Term]] = {}
    for name, word in wires.items():
        if named := re.fullmatch(rf"tally_{index}_(\d+)_x(\d+)", name):
            counters.setdefault(int(named[1]), []).extend((int(named[2]), bit) for bit in word)
    weights: Counter[int] = Counter({0: start})  # by node, where node 0 stands for 1

    def add(terms: Sequence[Term]) -> None:
        for weight, literal in terms:
            weights[0] += weight * (literal & 1)
            if literal > 1:
                weights[literal >> 1] += -weight if literal & 1 else weight

    add(terms)
    for number, outputs in sorted(counters.items()):
        taken = {bit >> 1 for bit in wires.get(f"tally_{index}_{number}_in", ())}
        if not (tabulated := aig.tabulate([bit for _, bit in outputs], taken or weights)):
            continue
        leaves, cases, tables = tabulated
        totals = np.array([weight for weight, _ in outputs], object) @ tables
        slopes = totals[1 << np.arange(len(leaves))] - totals[0]
        if not ((totals - totals[0] - slopes @ cases) % (1 << width)).any():
            add([*outputs, (-totals[0], 1), *((-slope, 2 * leaf) for slope, leaf in zip(slopes, leaves, strict=True))])
    left = [(weight, node) for node, weight in weights.items() if node and weight % (1 << width)]
    # With positive weights, the bits of a finished sum add up without a carry, and so without a large diagram.
    start = weights[0] + sum(min(weight, 0) for weight, _ in left)
    return [(abs(weight), 2 * node + (weight < 0)) for weight, node in left], start
