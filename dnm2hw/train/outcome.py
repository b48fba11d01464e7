"""What training has found so far. It is usable at any moment, so that an interruption loses little."""

from dataclasses import dataclass, field
from math import ceil

import numpy as np

from dnm2hw.model import Soma


@dataclass(frozen=True)
class Point:
    soma: Soma
    luts: float = 0
    counted: bool = False  # by synthesis; otherwise `luts` is an estimate
    validation: float | None = None


@dataclass
class Outcome:
    best: Point
    class_weights: np.ndarray
    others: list[Point] = field(default_factory=list)

    def improve(self, soma: Soma, luts: float, *, counted: bool = False) -> None:
        """With a circuit of the same route and size, whose validation therefore stands."""
        self.best = Point(soma, luts, counted, self.best.validation)

    def curve(self) -> list[Point]:
        """By size: `best`, and each other point that validates better than all smaller ones."""
        best, curve = self.best, []
        reached = -1.0
        for point in sorted([best, *self.others], key=lambda point: (ceil(point.luts), -(point.validation or 0))):
            if point is best or (point.validation or 0) > reached:
                curve.append(point)
                reached = max(reached, point.validation or 0)
        return curve
