"""Choosing the features: adding, exchanging and dropping them, by their gain on held-out groups and their price.

Whatever the front end takes of the budget is lost to the body, whose error falls as a small power of its size. So the
search minimises log(loss) - _BODY_POWER * log(room left for the body), and that divides the budget between the two.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import inf, log
from typing import NamedTuple

import numpy as np

from dnm2hw.model.front_end import Feature
from dnm2hw.train.windows.boosting import binned
from dnm2hw.train.windows.judge import FeatureJudge, Verdict
from dnm2hw.train.windows.prices import Parts, PriceList, Size
from dnm2hw.train.windows.proposals import Proposer
from dnm2hw.train.workers import WorkerPool

_BODY_POWER = 0.35
_BODY_FLIP_FLOPS = 0.5  # for each of its LUTs: the flags of its thresholds, and its pipeline
_LOSS_FLOOR = 0.01  # below this, a smaller loss is hardly worth paying for
_USE = 3.0  # LUTs that the body needs, to make any use of a feature
_FIRST_POOL = 2500
_FRESH, _RECALLED, _LEADERS, _NEIGHBOURS = 30, 250, 80, 40  # candidates of each kind in a move
_DEAL = 5  # moves, after which the judge gets new folds
_TRIED = 4  # of those, the ones that the judge fits


@dataclass(frozen=True, eq=False)
class FeatureCandidate:
    """A feature with its binned totals, and the parts that it needs."""

    feature: Feature
    bins: np.ndarray
    parts: Parts


class Choice(NamedTuple):
    """A set of features, as judged."""

    candidates: tuple[FeatureCandidate, ...]
    verdict: Verdict
    size: Size
    energy: float

    @property
    def features(self) -> list[Feature]:
        """Those of its candidates."""
        return [candidate.feature for candidate in self.candidates]


class FeatureSearch:
    """A search for the front end of a core of `budget` LUTs and as many flip-flops. `best` is usable at any moment.

    It starts from as many random features as the `moves` that it will get can make use of.
    """

    def __init__(
        self, proposer: Proposer, judge: FeatureJudge, prices: PriceList, budget: int, workers: WorkerPool, moves: int
    ) -> None:
        self.workers = workers
        self.proposer, self.judge, self.prices, self.budget = proposer, judge.dealt(proposer.rng), prices, budget
        self.random = proposer.random
        self.pool: dict[Feature, FeatureCandidate] = {}
        self.leaders = self._drawn(lambda: proposer.fresh([]), min(_FIRST_POOL, 25 * moves))
        self.first_draw = self.leaders
        self.best = self._judged(())

    def run(self, moves: int) -> None:
        """Grow the set while that pays, and exchange its features in between."""
        growth = 1.0  # the chance of trying to add a feature, which follows how often that has paid
        turn = 0
        for move in range(1, moves + 1):
            if move % _DEAL == 0:
                self._deal(self.judge)
            before, candidates = self.best, self.best.candidates
            if not candidates or self.random.random() < growth:
                self._extend(before, None)
                growth = max(0.15, 0.7 * growth + 0.3 * (self.best is not before))
            else:
                turn = (turn + 1) % len(candidates)
                self._extend(self._judged(candidates[:turn] + candidates[turn + 1 :]), candidates[turn])

    def judge_by(self, judge: FeatureJudge) -> None:
        """Go on under another judge of the same windows, which gives the random features a new chance."""
        self._deal(judge)
        self.leaders = self.leaders + self.first_draw

    def variety(self, count: int) -> list[Feature]:
        """The best set so far, and up to `count` random features."""
        return self.best.features + [candidate.feature for candidate in self.first_draw[:count]]

    def room(self, size: Size) -> float:
        """The LUTs that a front end of this `size` leaves for the body. Scarce flip-flops leave it fewer."""
        luts, flip_flops = self.budget - size.luts, (self.budget - size.flip_flops) / _BODY_FLIP_FLOPS
        return (luts**-4 + flip_flops**-4) ** -0.25 if min(luts, flip_flops) > 0 else 0.0

    def _deal(self, judge: FeatureJudge) -> None:
        self.judge = judge.dealt(self.proposer.rng)
        self.best = self._judged(self.best.candidates)

    def _extend(self, base: Choice, replaced: FeatureCandidate | None) -> None:
        """Try `base` with each of a few promising features, and keep the best."""
        chosen = self.best.features
        known = list(self.pool.values())
        field = self.leaders + self.random.sample(known, min(len(known), _RECALLED))
        field += self._drawn(lambda: self.proposer.fresh(chosen), _FRESH)
        field += self._near([replaced] if replaced else base.candidates)
        ranked = self._ranked(base, field)[:_LEADERS]
        self.leaders = self._ranked(base, ranked + self._near(ranked[:6]))[:_LEADERS]
        tried = self._unlike(self.leaders, _TRIED - bool(replaced))
        choices = self.workers.map(self._judged, [(*base.candidates, candidate) for candidate in tried])
        self.best = min(self.best, base, *choices, key=lambda choice: choice.energy)

    def _ranked(self, base: Choice, field: list[FeatureCandidate]) -> list[FeatureCandidate]:
        """Those that fit beside `base`, by promise for price. The price's weight varies, to give dear ones a turn."""
        built = {key: size for candidate in base.candidates for key, size in candidate.parts.items()}
        room = self.room(base.size)
        prices = {}
        for candidate in dict.fromkeys(field):
            luts, flip_flops = base.size
            for key, size in candidate.parts.items():
                if key not in built:
                    luts, flip_flops = luts + size.luts, flip_flops + size.flip_flops
            if candidate not in self.best.candidates and (left := self.room(Size(luts, flip_flops))):
                prices[candidate] = _USE + room - left
        if not prices:
            return []
        promises = self.judge.promises(base.verdict, [candidate.bins for candidate in prices])
        merits = promises / np.array(list(prices.values())) ** self.random.uniform(0.2, 1)
        candidates = list(prices)
        return [candidates[place] for place in np.argsort(-merits, kind="stable")]

    def _unlike(self, ranked: list[FeatureCandidate], count: int) -> list[FeatureCandidate]:
        """The first few, without near copies of earlier ones."""
        kept: list[FeatureCandidate] = []
        for candidate in ranked:
            if len(kept) < count and all(abs(np.corrcoef(candidate.bins, other.bins)[0, 1]) < 0.93 for other in kept):
                kept.append(candidate)
        return kept

    def _near(self, candidates: Iterable[FeatureCandidate]) -> list[FeatureCandidate]:
        features, chosen = [candidate.feature for candidate in candidates], self.best.features
        count = _NEIGHBOURS if features else 0
        return self._drawn(lambda: self.proposer.neighbour(self.random.choice(features), chosen), count)

    def _drawn(self, propose: Callable[[], Feature | None], count: int) -> list[FeatureCandidate]:
        """What `count` proposals give, but for those that are the same in every window."""
        drawn = []
        for feature in filter(None, (propose() for _ in range(count))):
            if feature not in self.pool:
                bins = binned(self.proposer.totals.of(feature))
                if bins.min() == bins.max():
                    continue
                self.pool[feature] = FeatureCandidate(feature, bins, self.prices.parts(feature))
            drawn.append(self.pool[feature])
        return drawn

    def _judged(self, candidates: tuple[FeatureCandidate, ...]) -> Choice:
        verdict = self.judge.verdict([candidate.bins for candidate in candidates])
        size = self.prices.total(candidate.parts for candidate in candidates)
        room = self.room(size)
        energy = log(verdict.loss + _LOSS_FLOOR) - _BODY_POWER * log(room) if room else inf
        return Choice(candidates, verdict, size, energy)
