"""For an alarm: validation judges each vote at the false-positive rate, and not at the biases that it has."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dnm2hw.model import Body
from dnm2hw.model.evaluate import Evaluation
from dnm2hw.sample.columns import inputs_for
from dnm2hw.sample.rows import Sample
from dnm2hw.train.objective import resolvable
from dnm2hw.train.run import TrainingRun


def judge_at_rate(run: TrainingRun) -> None:
    """Revises `run.folds` and `run.plan`. A vote too coarse to come near the rate then loses its recall."""
    if run.folds and run.settings.max_fpr:
        positive = run.table.classes.index(str(run.settings.positive))
        helds = [_AtRate(**_fields(held), positive=positive, rate=run.settings.max_fpr) for held in run.folds.helds]
        run.folds = replace(run.folds, helds=[*helds])
        masses = run.sample.weighted(run.class_weights).masses
        run.plan = replace(run.plan, at_stake=float(min(1, 2 * masses.min() / masses.sum())))


@dataclass(frozen=True)
class _AtRate(Sample):
    positive: int
    rate: float

    def answers(self, soma: Body) -> np.ndarray:
        """With the lowest threshold at which the share `rate` of the negative rows fire, or fewer."""
        negative = self.labels != self.positive
        if not soma.tally or not negative.any():
            return np.full(len(self), 1 - self.positive)
        scores = soma.scores(Evaluation(inputs_for(soma, self.columns, keep_unused=False), self._values, len(self)))
        margins = scores[self.positive] - scores[1 - self.positive]
        rate = resolvable(self.rate, int(negative.sum()))
        highest = np.quantile(margins[negative], 1 - rate, method="inverted_cdf", weights=self.weights[negative])
        return np.where(margins > highest, self.positive, 1 - self.positive)


def _fields(sample: Sample) -> dict[str, Any]:
    return {name: getattr(sample, name) for name in Sample.__dataclass_fields__}
