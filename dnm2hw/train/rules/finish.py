"""The last search, on all rows, and landing it within a budget that synthesis checks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from dnm2hw.model import Soma, simplify
from dnm2hw.progress import log
from dnm2hw.train.rules.circuit import to_soma
from dnm2hw.train.rules.problem import Problem
from dnm2hw.train.rules.search import Found, Schedule, anneal
from dnm2hw.train.rules.views import Views
from dnm2hw.train.workers import Crew

_STAGES = 4


@dataclass(frozen=True)
class Finish:
    problem: Problem
    views: Views
    schedule: Schedule
    crew: Crew

    def soma(self, found: Found) -> Soma:
        return simplify(to_soma(found.circuit, self.views))

    def race(self, starts: Sequence[Found]) -> Iterator[Found]:
        """The leader after each stage. Searches cool side by side, and the better half takes over from the worse.

        Small circuits end in very different optima, and settle quickly, so they get more searches with fewer steps.
        """
        schedule = self.schedule
        count = 2 * int(np.clip(schedule.steps // (6000 + 240 * schedule.luts), 1, 4))
        field = [starts[index % len(starts)] for index in range(count)]
        temperatures = np.linspace(schedule.hot, schedule.cold, _STAGES + 1).tolist()
        for hot, cold in zip(temperatures, temperatures[1:], strict=False):
            stage = schedule._replace(steps=1 + 2 * schedule.steps // (count * _STAGES), hot=hot, cold=cold)
            field = sorted(self._anneal(field, [stage] * count), key=schedule.energy)[: count // 2] * 2
            yield field[0]

    def land(self, found: Found, budget: int, count: Callable[[Soma], int]) -> tuple[Soma, int] | None:
        """The best circuit that synthesis finds to fit. Each count corrects the estimate for the next tries."""
        fitting: list[tuple[float, int, Soma]] = []
        filling = self.schedule.luts >= budget and found.luts > 0.9 * budget - 2
        rounds = min(4, self.schedule.steps // (70 * (100 + budget)))  # counting should take less than searching
        cool = self.schedule._replace(steps=1 + self.schedule.steps // 12, hot=0.25)
        tries = [found, *self._anneal([found], [cool._replace(luts=0.94 * found.luts)])] if filling else [found]
        for done in range(1, 9):
            somas = [self.soma(each) for each in tries]
            counts = self.crew.each(count, somas)
            log.info("Synthesis counts %s LUTs", " and ".join(map(str, counts)))
            for each, soma, luts in zip(tries, somas, counts, strict=True):
                if luts <= budget:
                    fitting.append((each.loss, luts, soma))
            if fitting and (not filling or done >= rounds or max(luts for _, luts, _ in fitting) > 0.98 * budget):
                _, luts, soma = min(fitting, key=lambda fit: fit[:2])
                return soma, luts
            found, luts = min(zip(tries, counts, strict=True), key=lambda pair: abs(pair[1] - budget))
            aim = max(0.4, found.luts * min(1.5, (budget + 0.5) / (luts + 0.5)))
            caution = 0.04 if fitting else 0.04 * 1.6**done
            tries = self._anneal([found] * 2, [cool._replace(luts=aim * (1 - less)) for less in (caution / 6, caution)])
        return None

    def _anneal(self, starts: Sequence[Found], schedules: Sequence[Schedule]) -> list[Found]:
        search = partial(anneal, self.problem, stop=self.crew.stop)
        return self.crew.each(search, starts, schedules, self.crew.rngs(len(starts)))
