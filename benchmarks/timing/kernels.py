"""The training kernels: two cores against one, in wall time."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import perf_counter

import numpy as np
from timing.clock import best_of, call
from timing.tables import Size, classes

from dnm2hw import DendriticClassifier, Settings, table_from
from dnm2hw.fabrics import FABRICS
from dnm2hw.neuron.circuit_fitness import CircuitFitness
from dnm2hw.neuron.inputs import signals_of
from dnm2hw.neuron.neuron_fitness import NeuronFitness
from dnm2hw.neuron.parameters import Shape
from dnm2hw.sample.columns import describe
from dnm2hw.sample.rows import Sample
from dnm2hw.train.distill.space import Space
from dnm2hw.train.rules.search import anneal
from dnm2hw.train.schedule import Schedule
from dnm2hw.train.select.fold_data import FoldData

FITS = {
    "fit": {},
    "fit, no refinement": {"refine": False},
    "fit, no refinement, neuron fitness": {"refine": False, "fitness": "neuron", "evaluations": 3000},
}


def kernels(table):
    """Calls of the kernels, of which training runs several side by side."""
    columns, settings, rng = describe(table.features, Settings()), Settings(), np.random.default_rng(0)
    sample = Sample.of(table, columns)
    fold = FoldData(sample, Space(sample), FABRICS["ice40"], cheap_thresholds=False)
    problem, schedule = fold.real_problem(np.ones(sample.classes)), Schedule(128.0, 5000, 0.8, 0.05, 1e-5)

    def search(vote):
        anneal(problem, fold.blanks(vote=vote)[0], schedule, np.random.default_rng(0), np.zeros(1, np.uint8))

    signals = signals_of(columns, table.features, most_thresholds=255, most_categories=64)
    shape, weights = Shape(len(signals), settings.dendrites, settings.soma_threshold), np.ones(len(table))
    circuit, neuron = CircuitFitness(signals, table, weights), NeuronFitness(signals, table, weights, settings)
    points = shape.sparse(settings.population, rng)
    return {
        "annealing, priority": (partial(search, False), 4),
        "annealing, vote": (partial(search, True), 4),
        "circuit fitness": (partial(circuit.loss, shape, points, 1), 1000),
        "neuron fitness": (partial(neuron.loss, shape, points, 1), 10),
    }


def side_by_side(kernel, calls, threads):
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(threads):
            pool.submit(lambda: [kernel() for _ in range(calls // threads)])


def cores(options):
    X = classes(Size(rows=20_000, columns=16))
    y, wall = X.pop("label"), partial(call, clock=perf_counter)
    yield "20,000 × 16", "One core", "Two cores", "Ratio"

    def row(name, one, two):
        return name, f"{one:.2f} s", f"{two:.2f} s", f"{one / two:.2f}"

    for name, (kernel, calls) in kernels(table_from(X, y)).items():
        kernel()
        yield row(name, *(best_of(2, wall, side_by_side, kernel, calls, threads) for threads in (1, 2)))
    for name, settings in FITS.items():
        yield row(name, *(wall(DendriticClassifier(n_jobs=jobs, **settings).fit, X, y) for jobs in (1, 2)))
