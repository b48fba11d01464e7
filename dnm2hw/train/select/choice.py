"""The rules that choose a size, from how the trials did on the held-out rows."""

from collections.abc import Sequence

import numpy as np

from dnm2hw.sample.rows import Sample
from dnm2hw.train.select.folds import Folds
from dnm2hw.train.select.plan import ROWS_EXPLAINED, WorkPlan
from dnm2hw.train.select.trial import SizeTrial

_SLACK = 0.01  # the share by which an error may exceed the least
_OUTDONE = 3  # standard errors by which an untaught circuit must beat the teacher, for that to be ignored
_NOISE = 0.7  # standard errors, within which two errors count as equal


def exact_rule(trials: Sequence[SizeTrial], held: Sample, plan: WorkPlan) -> SizeTrial | None:
    """A small circuit that explains every row. It may miss the few held-out ones that mark its boundary."""
    exact = (
        trial
        for trial in trials
        if trial.no_training_error
        and trial.size <= plan.ceiling
        and trial.luts * ROWS_EXPLAINED <= plan.rows
        and np.count_nonzero(trial.answers != held.labels) <= max(2, plan.rows / (ROWS_EXPLAINED * (trial.luts + 1)))
    )
    return min(exact, key=lambda trial: trial.size, default=None)


def choose(
    trials: Sequence[SizeTrial], folds: Folds, probabilities: np.ndarray | None, weights: np.ndarray, plan: WorkPlan
) -> SizeTrial:
    """The smallest trial that is about as accurate as the best or, under a budget, cannot be told from it.

    Half of a row's error comes from its label, and half from what the teacher expects, which is less noisy. But a
    teacher that an untaught circuit clearly beats has missed something, so neither it nor its pupils count.
    "About" is a share of the error, so that a rare class counts for as much as it adds to that. Where rows come in
    groups or in time order, the luck of a few of those must not buy a larger circuit.

    `probabilities` are the teacher's for the held-out rows, and `weights` are those of the classes.
    """
    held = folds.judged
    clustered = len(np.unique(folds.clusters)) < len(held)

    def wrong(answers: np.ndarray) -> np.ndarray:
        return held.weights * weights[held.labels] * (answers != held.labels)

    def standard_error(excess: np.ndarray) -> float:
        return float(np.linalg.norm(np.bincount(folds.clusters, excess)))

    trials = [trial for trial in trials if trial.size <= plan.ceiling]
    stakes = None if probabilities is None else probabilities * weights
    if stakes is not None:
        untaught = [trial for trial in trials if not trial.route.taught]
        lead = wrong(stakes.argmax(axis=1)) - min((wrong(trial.answers) for trial in untaught), key=np.sum)
        if lead.sum() > _OUTDONE * np.linalg.norm(lead):
            trials, stakes = untaught, None

    def errors(answers: np.ndarray) -> np.ndarray:
        if stakes is None:
            return wrong(answers)
        return (wrong(answers) + held.weights * (stakes.max(axis=1) - stakes[np.arange(len(held)), answers])) / 2

    fitting = [(trial, errors(trial.answers)) for trial in trials]
    leader, least = min(fitting, key=lambda pair: pair[1].sum())
    budgeted = plan.settings.max_luts is not None
    slack = 0 if budgeted else _SLACK * wrong(leader.answers).sum()

    def will_do(excess: np.ndarray) -> bool:
        return excess.sum() <= max(slack, _NOISE * standard_error(excess) if budgeted or clustered else 0)

    good = [(trial, row_errors) for trial, row_errors in fitting if will_do(row_errors - least)]
    return min(good, key=lambda pair: (pair[0].size, pair[1].sum()))[0]
