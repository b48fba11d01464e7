"""The rows that a search learns from, as the kernels read them."""

from typing import NamedTuple

import numpy as np

from dnm2hw.fabrics import Prices
from dnm2hw.train.bits import aligned, bits_of
from dnm2hw.train.rules.views import Views
from dnm2hw.train.squared_error import classes_and_targets

_ROW_BLOCK = 512  # rows are padded, with no weight, to whole cache lines of bits


class Problem(NamedTuple):
    """Labelled rows, and the comparators that a circuit may use. A set of rows is `rows // 64` words."""

    bins: np.ndarray  # uint8 (rows, views)
    first: np.ndarray  # int64 (views + 1,): each view's first comparator, and last their number
    owner: np.ndarray  # int64 (comparators,): the view of each
    luts: np.ndarray  # float32 (comparators,): the cost of each
    holds: np.ndarray  # uint64 (comparators, words): the rows on which each is true
    members: np.ndarray  # uint64 (classes, words): the rows of each
    labels: np.ndarray  # int16 (rows,): all 0 in regression
    targets: np.ndarray  # float32 (rows,) in regression, and else empty
    weights: np.ndarray  # float32 (rows,): they sum to 1
    noise: np.ndarray  # float32 (2 * rows,): uniform numbers for sampling rows, cheaper to read than to draw
    prices: Prices  # of the other parts


def make_problem(views: Views, bins: np.ndarray, labels: np.ndarray, weights: np.ndarray, classes: int) -> Problem:
    """`bins` go by view and row. The rows are shuffled, so that any run of them is a fair sample.

    With no `classes`, the `labels` are numbers for a sum to match.
    """
    rng = np.random.default_rng(0)
    order = np.resize(rng.permutation(len(labels)), -(-len(labels) // _ROW_BLOCK) * _ROW_BLOCK)
    codes, targets = classes_and_targets(labels[order], classes)
    problem = Problem(
        bins=aligned((len(order), len(bins)), np.uint8),
        first=views.first,
        owner=views.owner,
        luts=np.concatenate([view.luts for view in views.views]).astype(np.float32),
        holds=aligned((len(views.owner), len(order) // 64), np.uint64),
        members=bits_of(codes == np.arange(classes)[:, None]),
        labels=codes,
        targets=targets,
        weights=aligned(len(order), np.float32),
        noise=rng.random(2 * len(order), np.float32),
        prices=views.prices,
    )
    bins = bins.take(order, axis=1)
    problem.bins[:] = bins.T
    for view_bins, start, end in zip(bins, views.first, views.first[1:], strict=False):
        problem.holds[start:end] = bits_of(view_bins > np.arange(end - start, dtype=np.uint8)[:, None])
    problem.weights[: len(labels)] = weights[order[: len(labels)]] / weights.sum()
    return problem
