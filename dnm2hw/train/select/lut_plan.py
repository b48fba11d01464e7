"""How much work the search for LUTs gets. Like that for rules, it follows from sizes and never from the clock."""

from dataclasses import dataclass

import numpy as np

from dnm2hw.train.schedule import Schedule
from dnm2hw.train.select.plan import Route, WorkPlan
from dnm2hw.train.softmax import Softmax, softmax_for

_LEAST_PRICE = 2e-5  # in loss; a LUT that earns less has learned the accidents of its rows
_MARGIN = 3.0  # the logit by which a regularised vote must win a row
_MOST_ROWS = 260_000


@dataclass(frozen=True)
class LutPlan:
    """The sizes to try, and the rows and steps that each search gets."""

    rules: WorkPlan
    lut_inputs: int

    def sizes(self, chosen: float, route: Route) -> list[float]:
        """Those around the size that was `chosen` for the rules. A network does with up to a quarter of their LUTs."""
        least = chosen / 4 if self.regularised(chosen, route) < 0.5 else chosen  # that vote gains from every LUT
        return [size for size in self.rules.sizes if least <= size <= min(2 * chosen, self.rules.ceiling)]

    def invented(self, luts: float, *, final: bool) -> int:
        """A table has more to learn than a threshold, so it needs more rows, and a wider one more still."""
        for_size = (24_000 + 7000 * np.sqrt(luts)) * self.lut_inputs / 4
        rows = min(for_size, 10_000 + 60 * self.rules.rows, _MOST_ROWS) / (1 if final else 2)
        if self.rules.regression:  # a number tells more than a class, and every row has a gain at every step
            rows /= 2
        return int(np.clip(rows * np.sqrt(self.rules.settings.effort), 256, 4 * _MOST_ROWS))

    def trial(self, luts: float, route: Route) -> Schedule:
        """The short search that one size gets in each fold."""
        return self._schedule(luts, 2500 + 8 * luts, 0.5, route)

    def final(self, luts: float, route: Route) -> Schedule:
        """The steps are for each of two searches, side by side."""
        regularised = self.regularised(luts, route)
        usual = 44_000 / (1 + luts / 300)  # a larger network's steps are slower, and its rules leave it less to gain
        steps = usual + regularised * (36_000 + 30 * luts - usual)  # but such a vote goes on gaining for much longer
        return self._schedule(luts, steps, 1.0 - 0.6 * regularised, route)

    def regularised(self, luts: float, route: Route) -> float:
        """As for rules. Shifted images keep their own labels, so a vote could learn those by heart too."""
        return float(route.vote) if self.rules.settings.image else self.rules.regularised(luts, route)

    def softmax(self, luts: float, route: Route, classes: int, *, afresh: bool) -> Softmax:
        """That of the rules which a vote starts from. A regularised one that starts `afresh` gets lighter ballots."""
        regularised = self.regularised(luts, route)
        softmax = softmax_for(luts, classes, regularised=regularised)._replace(margin=_MARGIN * regularised)
        if afresh and regularised:
            return softmax._replace(sharpness=0.6 * softmax.sharpness, most_weight=2.0)
        return softmax

    def _schedule(self, luts: float, steps: float, hot: float, route: Route) -> Schedule:
        steps *= self.rules.scale * self.rules.settings.effort
        taught_price = self.rules.at_stake * min(_LEAST_PRICE, 0.003 / luts)
        least_price = taught_price if route.taught else self.rules.least_price(route)
        return Schedule(float(luts), max(80, int(steps)), hot, 0.0, least_price)
