"""What a user would pick instead for a number: a regression tree, and boosted trees with quantised leaves.

They are lowered as in peers.py, and swept over size, input precision and the bits of their leaves. Their output may
have any step and offset, at no cost. Each family yields (setting, estimated LUTs, predictions, a function that gives
the Verilog with its output's step and offset).
"""

import itertools
import json
from functools import partial

import numpy as np
import xgboost
from peers import Module, coarse, leaf_bit, leaves_of
from sklearn.tree import DecisionTreeRegressor

LARGEST = 4200  # estimated LUTs: eight times the largest budget
INPUT_BITS = 2, 3, 4, 5, 6, 8
ROUNDS = 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96


def verilog(widths, trees, step, offset):
    """The sum of the `trees`' leaves, each counted in steps above its tree's least."""
    module = Module(widths)
    terms = [term for tree in trees for term in leaf_terms(module, tree, step)]
    width = max(1, sum(1 << power for _, power in terms).bit_length())
    return module.verilog(module.total(terms, 0, width), 1 << width), width, step, offset


def leaf_terms(module, tree, step):
    root, least, most, _ = tree
    bits = (
        (leaf_bit(module, root, least, step, power), power)
        for power in range(round((most - least) / step).bit_length())
    )
    return [(bit, power) for bit, power in bits if bit != "1'b0"]


def ensembles(name, trees, counts, leaf_bits, targets, widths):
    """The first few of `trees`. Their values cover the training rows and then the test rows."""
    for bits in leaf_bits:
        step = max(most - least for _, least, most, _ in trees) / ((1 << bits) - 1) or 1.0
        module, terms, sums = Module(widths), 0, 0
        for count, tree in enumerate(trees, 1):
            terms += len(leaf_terms(module, tree, step))
            sums = sums + np.round((tree[3] - tree[1]) / step) * step
            cost = module.cost + 2 * max(0, terms - bits)
            if cost > LARGEST:
                break
            if count in counts:
                offset = np.mean(targets - sums[: len(targets)])
                lowered = partial(verilog, widths, trees[:count], step, offset)
                yield f"{name} rounds={count} leaf_bits={bits}", cost, sums[len(targets) :] + offset, lowered


def cart(train, targets, test, widths):
    for bits, leaves in itertools.product(INPUT_BITS, sorted({round(1.4**i) for i in range(3, 23)})):
        rough, shifts = coarse(np.vstack([train, test]), widths, bits)
        model = DecisionTreeRegressor(max_leaf_nodes=leaves, min_samples_leaf=3, random_state=0)
        values = model.fit(rough[: len(train)], targets).predict(rough)
        tree = nested(model.tree_, shifts, 0), values.min(), values.max(), values
        yield from ensembles(f"cart bits={bits} leaves={leaves}", [tree], [1], range(2, 8), targets, widths)


def nested(tree, shifts, at):
    if tree.feature[at] < 0:
        return float(tree.value[at, 0, 0])
    column, sides = int(tree.feature[at]), (tree.children_left[at], tree.children_right[at])
    return column, (int(tree.threshold[at]) + 1) << shifts[column], *(nested(tree, shifts, side) for side in sides)


def boosted(train, targets, test, widths):
    both = np.vstack([train, test])
    for bits, depth, rate in itertools.product(INPUT_BITS, (2, 3, 4, 5, 6), (0.3, 0.6, 0.9)):
        rough, shifts = coarse(train, widths, bits)
        settings = {"max_depth": depth, "eta": rate, "nthread": 1}
        booster = xgboost.train(settings, xgboost.DMatrix(rough, targets), ROUNDS[-1] * 4 // max(4, 1 << depth - 1))
        trees = [leaves_of(json.loads(dump), shifts, both) for dump in booster.get_dump(dump_format="json")]
        name = f"boosted bits={bits} depth={depth} rate={rate}"
        yield from ensembles(name, trees, ROUNDS, range(2, 8), targets, widths)
