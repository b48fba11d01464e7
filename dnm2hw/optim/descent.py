"""Gradient descent: the RDE paper's back-propagation, and a fair form for the FG-ADE paper's baseline."""

import numpy as np

from dnm2hw.errors import UserError
from dnm2hw.optim.search import Batches, Search

_RATE = 0.05
_EVALUATIONS_AN_EPOCH = 15  # so that the papers' budget of 15,000 buys their 1,000 epochs
_RATES = 0.01, 0.1, 1.0, 10.0  # to choose from
_TRYING = 0.4  # the share of the budget that goes into that choice
_HELD_OUT = 5  # one row in this many judges the rates
_LEAST_BATCH = 32


def descend(search: Search) -> None:
    """Follow the gradient from one point."""
    if search.gradient is None:
        raise UserError("back-propagation needs a gradient, and this search has none")
    point = search.start()[0]
    while True:
        search.evaluate(point[None])
        search.charge(_EVALUATIONS_AN_EPOCH - 1)
        point = search.clip(point - _RATE * search.gradient(point))


def descend_in_batches(search: Search) -> None:
    """Follow the mean gradient of mini-batches, from the best first point, at the rate that held-out rows prefer."""
    batches = search.batches
    if batches is None:
        raise UserError("mini-batch descent needs the gradient on some of the rows, and this search has none")
    search.evaluate(search.start())
    rows = search.rng.permutation(batches.rows)
    held_out, kept = np.split(rows, [max(1, len(rows) // _HELD_OUT)])
    ends = np.tile(search.best, (len(_RATES), 1))
    for _ in range(int(_TRYING * search.budget / _EVALUATIONS_AN_EPOCH / len(_RATES))):
        ends = np.array([_epoch(search, batches, end, rate, kept) for end, rate in zip(ends, _RATES, strict=True)])
        search.charge(_EVALUATIONS_AN_EPOCH * len(_RATES))
    chosen = batches.loss(ends, held_out).argmin()
    point = ends[chosen]
    while True:
        search.evaluate(point[None])
        search.charge(_EVALUATIONS_AN_EPOCH - 1)
        point = _epoch(search, batches, point, _RATES[chosen], rows)


def _epoch(search: Search, batches: Batches, point: np.ndarray, rate: float, rows: np.ndarray) -> np.ndarray:
    count = max(1, min(batches.most, len(rows) // _LEAST_BATCH))
    for batch in np.array_split(search.rng.permutation(rows), count):
        point = search.clip(point - rate * batches.gradient(point, batch))
    return point
