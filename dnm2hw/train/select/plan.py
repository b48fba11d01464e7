"""How much work a training run does. It follows from the table's size and the settings, never from the clock."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dnm2hw.settings import DEFAULT_CEILING, Settings, SomaChoice
from dnm2hw.train.fading import fade
from dnm2hw.train.schedule import Schedule

MOST_ROWS = 100_000  # a larger table is sampled
ROWS_EXPLAINED = 10  # by each LUT of an exact rule, or it may have learned them by heart
_LEAST_PRICE = 0.1  # of a LUT, in real rows set right
_LEAST_TAUGHT_PRICE = 6e-5  # in loss: a teacher shows finer gains than a few real rows can
_CROSS_VALIDATED = 4000  # rows; a larger table holds out one fifth
_FULLY_SEARCHED = 50_000  # rows, real and invented, up to which the last search takes all its steps
_SMALL = 30, 60  # LUTs, between which a circuit stops being so small that single bits and lucky starts matter
_LARGE = DEFAULT_CEILING, 700  # LUTs, between which a vote becomes able to learn the rows by heart


class Route(NamedTuple):
    """A way to train: a kind of soma, and the rows that it learns from."""

    vote: bool  # else priority
    taught: bool  # whether it also learns from rows that a teacher invents


@dataclass(frozen=True)
class WorkPlan:
    """The sizes to try, and the rows and steps that each search gets."""

    rows: int  # that refinement learns from
    settings: Settings
    needed: int = 0  # LUTs that the table's shape may call for
    at_stake: float = 1.0  # scales the least price, where little loss is worth removing

    @property
    def regression(self) -> bool:
        """Whether the answer is a number."""
        return self.settings.task == "regress"

    @property
    def soma(self) -> SomaChoice:
        """The user's choice. A number can only be a vote's sum."""
        return "vote" if self.regression else self.settings.soma

    @property
    def ceiling(self) -> float:
        """In estimated LUTs. A circuit that is a mere wire has a small estimate, and may fit a budget of none."""
        budget = self.settings.max_luts
        if budget is None:
            return max(DEFAULT_CEILING, self.needed)
        return min(max(budget, 0.9), 10 * DEFAULT_CEILING + self.rows / 4)

    @property
    def sizes(self) -> list[float]:
        """Those to try, doubling. Under a budget, the last lies beyond it, to show what more LUTs would buy."""
        sizes = [self.ceiling]
        while sizes[0] >= 1.5:
            sizes.insert(0, sizes[0] / 2)
        useful = [size for size in sizes if size <= max(128, self.needed, self.rows / self._rows_per_lut)]
        beyond = self.settings.max_luts is not None and useful == sizes
        return [*useful, self.ceiling + max(100, self.ceiling / 5)] if beyond else useful

    @property
    def cheap_thresholds(self) -> float:
        """The share of thresholds that may give up their margin to save a bit. It grows as the budget gets tight."""
        return fade(self.ceiling, *_SMALL)

    def folds(self, clusters: int) -> tuple[int, int]:
        """Into how many parts so many independent rows or groups are cut, and how many are held out in turn."""
        return (5, 1) if clusters >= _CROSS_VALIDATED else (4, 2) if clusters >= _CROSS_VALIDATED / 3 else (4, 4)

    def invented(self, *, final: bool) -> int:
        """A larger circuit needs more rows, or it learns their accidents."""
        for_size = 50 * self.ceiling
        if final and self.settings.max_luts is not None:
            for_size = max(for_size, 110 * min(self.ceiling, DEFAULT_CEILING))
        rows = min(self._generosity * (6000 + 4 * self.rows), 24_000 + for_size) / (1 if final else 2)
        return int(np.clip(rows * np.sqrt(self.settings.effort), 256, 400_000))

    def regularised(self, luts: float, route: Route) -> float:
        """From 0 to 1: how far a vote is so large that, with no teacher, it could learn the rows by heart."""
        asked = self.settings.max_luts is not None  # a ceiling that many classes have raised is for their rules
        if not asked or not route.vote or route.taught or self.regression:
            return 0.0
        return 1 - fade(min(luts, self.ceiling), *_LARGE)

    def trial(self, luts: float, route: Route) -> Schedule:
        """The short search that one size gets in the sweep."""
        return self._schedule(luts, (900 + 16 * luts) * max(0.5, self.scale), route)

    def restarts(self, luts: float, rows: int) -> int:
        """Small circuits end in very different optima. On few `rows` it is cheap to start again from nothing."""
        affordable = int(np.clip(6000 // rows - 1, 0, 7))
        return round(affordable * fade(luts, *_SMALL)) if luts >= 4 else 0

    def shrinking(self, luts: float) -> Schedule:
        """A search for a smaller circuit than an exact one. It takes about as long on many rows as on few."""
        return self._schedule(0.8 * luts, 1.5e7 / (self.rows + 500), Route(False, False))._replace(hot=2.0)

    def final(self, luts: float, route: Route, *, no_training_error: bool) -> Schedule:
        """The steps are for each of two searches, side by side. An exact circuit may need more LUTs on all rows."""
        luts = min(self.ceiling, 1.25 * luts + 8) if no_training_error else luts
        if self.settings.max_luts is None:
            steps = (10_000 + 150 * luts) * max(0.4, self.scale)
        else:
            share = luts / DEFAULT_CEILING  # below the ceiling, a smaller circuit's steps are quicker, so it gets more
            steps = min(10_000 + 6000 * luts, 90_000 * max(share, share**-0.3)) * self.scale
            if route.taught:  # on many rows each step is slower, and sees more
                steps *= np.clip(_FULLY_SEARCHED / (self.rows + self.invented(final=True)), 0.5, 1)
        return self._schedule(luts, steps, route)

    def least_price(self, route: Route) -> float:
        """The fall in loss that a LUT must bring to be worth having."""
        return self.at_stake * min(_LEAST_PRICE / self.rows, _LEAST_TAUGHT_PRICE if route.taught else 1)

    def _schedule(self, luts: float, steps: float, route: Route) -> Schedule:
        least_price = self.least_price(route)
        regularised = self.regularised(luts, route)
        quicker = min(4, 2 * luts / DEFAULT_CEILING)  # real rows are fewer than taught ones, so each step is quicker
        steps *= quicker**regularised
        return Schedule(float(luts), max(80, int(steps * self.settings.effort)), 0.8, 0.05, least_price, regularised)

    @property
    def _rows_per_lut(self) -> float:
        return 4 / self._generosity

    @property
    def _generosity(self) -> float:
        """Whoever sets a budget wants each LUT well spent, and waits longer for it."""
        return 1 if self.settings.max_luts is None else 3

    @property
    def scale(self) -> float:
        """The share of the full number of steps that so few rows are worth."""
        return float(np.clip(self._generosity * self.rows / 5000, 0.1, 1))
