"""The one interface of all minimisers, and the budget that they share."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np

from dnm2hw.errors import UserError
from dnm2hw.jit import compiled
from dnm2hw.optim import OPTIMIZERS


class Batches(NamedTuple):
    """A loss that comes from rows of data, for a minimiser that looks at some of them at a time."""

    rows: int
    most: int  # the batches that an epoch may be cut into
    loss: Callable[[np.ndarray, np.ndarray], np.ndarray]  # of each point, as a mean over the rows at the given places
    gradient: Callable[[np.ndarray, np.ndarray], np.ndarray]  # of that mean, at one point


class BudgetSpent(Exception):
    """Ends a minimiser, so that none has to count its own evaluations."""


@dataclass(kw_only=True)
class Search:
    """A minimiser is any function of a Search that calls `evaluate` until the budget stops it, or until it returns.

    Points are the rows of an array, and lie between `low` and `high`. The best one evaluated is the result.
    """

    loss: Callable[[np.ndarray], np.ndarray]
    low: np.ndarray
    high: np.ndarray
    budget: int
    population: int
    rng: np.random.Generator
    first: np.ndarray | None = None  # a population to start from, where a uniform one would not do
    gradient: Callable[[np.ndarray], np.ndarray] | None = None  # at one point
    batches: Batches | None = None

    spent: int = field(default=0, init=False)
    best: np.ndarray = field(init=False)
    best_loss: float = field(default=np.inf, init=False)
    trace: list[tuple[int, float]] = field(default_factory=list, init=False)  # `spent` and `best_loss` as they grew

    @property
    def progress(self) -> float:
        """The share of the budget that is spent."""
        return self.spent / self.budget

    def uniform(self, count: int) -> np.ndarray:
        """`count` points, drawn evenly within the bounds."""
        return self.low + (self.high - self.low) * self.rng.random((count, len(self.low)))

    def redraw(self, coordinates: np.ndarray) -> np.ndarray:
        """A uniform value for each of the given coordinates."""
        return self.rng.uniform(self.low[coordinates], self.high[coordinates])

    def start(self) -> np.ndarray:
        """The first population."""
        return self.uniform(self.population) if self.first is None else self.first.copy()

    def clip(self, points: np.ndarray) -> np.ndarray:
        """The nearest points within the bounds."""
        return np.minimum(np.maximum(points, self.low), self.high)

    def evaluate(self, points: np.ndarray) -> np.ndarray:
        """The loss at each point. A point beyond the bounds counts as the nearest one within them."""
        points = np.ascontiguousarray(points, np.float64)
        if points.ndim != 2 or points.shape[1] != len(self.low) or not len(points):
            raise UserError(f"evaluate takes rows of {len(self.low)} numbers, not an array of shape {points.shape}")
        if self.spent >= self.budget:
            raise BudgetSpent
        if not _inside(points, self.low, self.high):
            if np.isnan(points).any():
                raise UserError("the minimiser asked for the loss at a point that holds NaN")
            points = self.clip(points)
        losses = self.loss(points[: self.budget - self.spent])
        self.spent += len(losses)
        leader = losses.argmin()
        if losses[leader] <= self.best_loss:
            self.best, self.best_loss = points[leader].copy(), float(losses[leader])
        self.trace.append((self.spent, self.best_loss))
        if len(losses) < len(points):
            raise BudgetSpent
        return losses

    def charge(self, evaluations: int) -> None:
        """Spends budget on other work, such as a gradient."""
        self.spent = min(self.budget, self.spent + evaluations)

    def run(self, minimiser: Callable[[Search], object]) -> Search:
        """Let `minimiser` work until the budget is spent."""
        with suppress(BudgetSpent):
            minimiser(self)
        if self.best_loss == np.inf:
            raise UserError("the minimiser ended without evaluating a point that has a finite loss")
        return self

    def best_by(self, evaluations: np.ndarray) -> np.ndarray:
        """The best loss after each number of evaluations."""
        spent, losses = np.transpose(self.trace)
        return losses[np.maximum(0, np.searchsorted(spent, evaluations, "right") - 1)]


@compiled()
def _inside(points: np.ndarray, low: np.ndarray, high: np.ndarray) -> bool:
    outside = 0
    for i in range(len(points)):
        for d in range(len(low)):
            outside += 2 - (low[d] <= points[i, d]) - (points[i, d] <= high[d])
    return outside == 0


def minimiser_named(name: str) -> Callable[..., None]:
    """The function behind a name in `OPTIMIZERS`."""
    return resolve_name(f"dnm2hw.optim.{OPTIMIZERS[name]}")
