"""The first stage: RDE, or another minimiser, evolves the papers' neuron."""

from dataclasses import replace

import numpy as np

from dnm2hw.neuron.evolve import evolve_neurons
from dnm2hw.progress import log
from dnm2hw.train.record import recorded
from dnm2hw.train.run import TrainingRun


def evolve(run: TrainingRun) -> None:
    """Sets `run.evolved`."""
    log.info("Evolving the neuron with %s", recorded(run.settings.optimizer))
    sample = run.sample.weighted(run.class_weights)
    table = sample.table
    if not table.classes:  # a neuron only fires or not, so it learns which numbers lie above the mean
        above = sample.labels > np.average(sample.labels, weights=sample.weights)
        table = replace(table, classes=("low", "high"), labels=above.astype(np.intp))
    run.evolved = evolve_neurons(table, sample.columns, sample.weights, run.settings)
