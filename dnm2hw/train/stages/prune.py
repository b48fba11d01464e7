"""The second stage: the evolved neurons become the first circuit."""

from dnm2hw.train.outcome import Outcome, Point
from dnm2hw.train.run import TrainingRun


def prune(run: TrainingRun) -> None:
    """Sets `run.pruned`, and starts `run.outcome` with it."""
    run.pruned = run.evolved.pruned()
    run.outcome = Outcome(Point(run.pruned))
