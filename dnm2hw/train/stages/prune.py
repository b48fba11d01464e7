"""The second stage: the evolved neurons become the first circuit."""

import numpy as np

from dnm2hw.model import Ballot, Soma, Vote
from dnm2hw.sample.rows import Sample
from dnm2hw.train.outcome import Outcome, Point
from dnm2hw.train.run import TrainingRun

_FITTED_ROWS = 20_000


def prune(run: TrainingRun) -> None:
    """Sets `run.pruned`, and starts `run.outcome` with it."""
    pruned = run.evolved.pruned()
    run.pruned = pruned if run.sample.classes else _summed(pruned, run.sample.at_most(_FITTED_ROWS))
    run.outcome = Outcome(Point(run.pruned))


def _summed(soma: Soma, sample: Sample) -> Soma:
    """In regression, the dendrites become ballots, and least squares give their weights."""
    dendrites = list(dict.fromkeys(soma.dendrites))
    fired = [sample.answers(Vote((Ballot((1,), (dendrite,)),), (0,))) for dendrite in dendrites]
    root = np.sqrt(sample.weights)
    terms = np.column_stack([np.ones(len(sample)), *fired]) * root[:, None]
    bias, *weights = np.rint(np.linalg.lstsq(terms, sample.labels * root, rcond=1e-6)[0]).astype(int).tolist()
    ballots = (Ballot((weight,), (dendrite,)) for weight, dendrite in zip(weights, dendrites, strict=True))
    return Vote(tuple(ballots), (bias,)).simplified()
