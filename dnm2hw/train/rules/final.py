"""The last search, on all rows, and fitting it into a budget that synthesis checks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from dnm2hw.model import Soma
from dnm2hw.progress import log
from dnm2hw.train.rules.circuit import to_soma
from dnm2hw.train.rules.problem import Problem
from dnm2hw.train.rules.search import Candidate, anneal
from dnm2hw.train.rules.views import Views
from dnm2hw.train.schedule import Schedule
from dnm2hw.train.workers import WorkerPool

_ROUNDS = 4
_COUNTED_LUTS = 2000  # in all the rounds that only fill a budget better


@dataclass(frozen=True)
class FinalSearch:
    """Searches of one problem, which run side by side in the pool."""

    problem: Problem
    views: Views
    schedule: Schedule
    pool: WorkerPool

    def soma(self, candidate: Candidate) -> Soma:
        """The candidate as a simplified soma."""
        return to_soma(candidate.circuit, self.views).simplified()

    def successive_halving(self, starts: Sequence[Candidate]) -> Iterator[Candidate]:
        """The leader after each round. Searches cool side by side, and the better half takes over from the worse.

        Small circuits end in very different optima, and settle quickly, so they get more searches with fewer steps.
        """
        schedule = self.schedule
        count = 2 * int(np.clip(schedule.steps // (6000 + 240 * schedule.luts), 1, 4))
        field = [starts[index % len(starts)] for index in range(count)]
        for one_round in schedule.rounds(_ROUNDS, 1 + 2 * schedule.steps // (count * _ROUNDS)):
            field = sorted(self._anneal(field, [one_round] * count), key=schedule.energy)[: count // 2] * 2
            yield field[0]

    def fit_budget(self, candidate: Candidate, budget: int, count: Callable[[Soma], int]) -> tuple[Soma, int] | None:
        """The best circuit that synthesis finds to fit. Each count corrects the estimate for the next attempts."""
        fitting: list[tuple[float, int, Soma]] = []
        filling = self.schedule.luts >= budget and candidate.luts > 0.9 * budget - 2
        # Counting should take less than searching, and a large circuit takes long to count.
        rounds = min(4, self.schedule.steps // (70 * (100 + budget)), _COUNTED_LUTS // (1 + budget))
        cool = self.schedule._replace(steps=1 + self.schedule.steps // 12, hot=0.25)
        attempts = (
            [candidate, *self._anneal([candidate], [cool._replace(luts=0.94 * candidate.luts)])]
            if filling
            else [candidate]
        )
        for done in range(1, 9):
            somas = [self.soma(attempt) for attempt in attempts]
            counts = self.pool.map(count, somas)
            log.info("Synthesis counts %s LUTs", " and ".join(map(str, counts)))
            for attempt, soma, luts in zip(attempts, somas, counts, strict=True):
                if luts <= budget:
                    fitting.append((attempt.loss, luts, soma))
            if fitting and (not filling or done >= rounds or max(luts for _, luts, _ in fitting) > 0.98 * budget):
                _, luts, soma = min(fitting, key=lambda fit: fit[:2])
                return soma, luts
            candidate, luts = min(zip(attempts, counts, strict=True), key=lambda pair: abs(pair[1] - budget))
            aim = max(0.4, candidate.luts * min(1.5, (budget + 0.5) / (luts + 0.5)))
            caution = 0.04 if fitting else 0.04 * 1.6**done
            attempts = self._anneal(
                [candidate] * 2, [cool._replace(luts=aim * (1 - less)) for less in (caution / 6, caution)]
            )
        return None

    def _anneal(self, starts: Sequence[Candidate], schedules: Sequence[Schedule]) -> list[Candidate]:
        search = partial(anneal, self.problem, stop=self.pool.stop)
        return self.pool.map(search, starts, schedules, self.pool.rngs(len(starts)))
