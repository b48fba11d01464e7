"""The first stage: RDE, or another minimiser, evolves the papers' neuron."""

from dnm2hw.neuron.evolve import evolve_neurons
from dnm2hw.progress import log
from dnm2hw.train.record import recorded
from dnm2hw.train.run import TrainingRun


def evolve(run: TrainingRun) -> None:
    """Sets `run.evolved`."""
    log.info("Evolving the neuron with %s", recorded(run.settings.optimizer))
    sample = run.sample.weighted(run.class_weights)
    run.evolved = evolve_neurons(sample.table, sample.columns, sample.weights, run.settings)
