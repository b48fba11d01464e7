"""Keeping the promises of a budget and a depth, by the count of synthesis and not by an estimate."""

from typing import cast

from dnm2hw.model import Soma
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
    """The last resort, which needs no search: drop dendrites from rules until they fit the budget and the depth."""
    budget, depth, best = run.settings.max_luts, run.settings.max_depth, run.outcome.best
    if best.origin or (depth is None and (budget is None or best.counted)):
        return None
    sample, soma = run.sample.weighted(run.class_weights), cast(Soma, best.soma.simplified())
    while True:  # dropping for one limit can, rarely, break the other
        size = run.measure(soma)
        if budget is not None and size.luts > budget:
            soma, _ = trim(soma, sample, budget, run.count_luts)
        elif depth is not None and size.depth > depth:
            soma, _ = trim(soma, sample, depth, lambda rules: run.measure(rules).depth)
        else:
            return run.outcome.improve(soma, size.luts, counted=True)
