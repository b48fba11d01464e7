"""Keeping the promise of a budget, by the count of synthesis and not by an estimate."""

from dnm2hw.train.rules.trim import trim
from dnm2hw.train.run import TrainingRun


def fit_budget(run: TrainingRun) -> None:
    """Under a budget, leaves a counted circuit that fits as the best of `run.outcome`."""
    budget = run.settings.max_luts
    if budget is not None and run.search and run.winner:
        fitting = run.search.fit_budget(run.winner, budget, run.count_luts)
        if fitting:
            run.outcome.improve(*fitting, counted=True)
    trim_to_budget(run)


def trim_to_budget(run: TrainingRun) -> None:
    """The last resort, which needs no search: drop dendrites from a circuit that is not yet known to fit."""
    budget, best = run.settings.max_luts, run.outcome.best
    if budget is not None and not best.counted:
        sample = run.sample.weighted(run.class_weights)
        run.outcome.improve(*trim(best.soma.simplified(), sample, budget, run.count_luts), counted=True)
