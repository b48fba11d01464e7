"""The papers' training: a minimiser evolves one neuron for each class, and pruning turns them into a circuit."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from joblib import effective_n_jobs

from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.metrics import majority
from dnm2hw.model import NeuronRecord, Priority, Soma
from dnm2hw.neuron.circuit_fitness import CircuitFitness
from dnm2hw.neuron.inputs import Signal, signals_of
from dnm2hw.neuron.neuron_fitness import NeuronFitness, TrainedNeuron
from dnm2hw.neuron.parameters import Neurons, Shape, targets
from dnm2hw.neuron.prune import prune
from dnm2hw.neuron.sparse import THRESHOLDS
from dnm2hw.neuron.stagewise import Stagewise, is_wide, layout_of
from dnm2hw.optim.search import Batches, Search, minimiser_named
from dnm2hw.progress import log
from dnm2hw.sample.columns import Column
from dnm2hw.sample.rows import Sample
from dnm2hw.settings import Settings

_BIT_SET_BITS = 1 << 31  # of all thresholds on all rows
_INPUTS = 2048  # what one-hot categories may widen a table to
_COORDINATES = 1 << 26  # of a population
_CONVERGENCE_POINTS = 60
_BATCHES = 16  # of an epoch, at most
_FLAT = 1e-14  # losses that differ by less give a minimiser nothing to follow

# Before refinement, the circuit is only a start. It gets this many rows, and about this many nanoseconds.
_SAMPLE = 4096
_NANOSECONDS = {"circuit": 1.5e8, "neuron": 1e10}


@dataclass(frozen=True)
class Evolved:
    """The best neurons that a minimiser found, and the rows that they learned from."""

    neurons: Neurons
    shape: Shape
    signals: Sequence[Signal]
    table: Table
    weights: np.ndarray  # of the table's rows
    neuron: TrainedNeuron | None  # under neuron fitness
    record: NeuronRecord | None  # None where no column varies
    convergence: tuple[tuple[int, float], ...]  # evaluations of each neuron, and the mean of their best losses

    def pruned(self) -> Soma:
        """The gates that the neurons become."""
        if not self.signals:
            return Priority((), majority(self.table.labels, self.weights))
        return prune(self.neurons, self.signals, self.table, self.weights, weighted=self.shape.weighted)


def evolve_neurons(table: Table, columns: list[Column], weights: np.ndarray, settings: Settings) -> Evolved:
    """Each neuron is evolved whole, as in the papers, unless it is the ALDNM of a wide table."""
    table, weights = _rows(table, columns, weights, settings)
    width = max(1, len(columns))
    most_thresholds = int(np.clip(_BIT_SET_BITS // (len(table) * width), 3, 255))
    most_categories = int(np.clip(_INPUTS // width, 1, 16 if settings.refine else 64))
    signals_with = partial(signals_of, columns, table.features, most_categories=most_categories)
    signals = signals_with(most_thresholds=most_thresholds if settings.fitness == "circuit" else None)
    shape = Shape(len(signals), settings.dendrites, None if settings.soma == "vote" else settings.soma_threshold)
    if not signals:
        return _constant(table, weights, shape, settings)
    if shape.size * settings.population > _COORDINATES:
        raise UserError(
            f"{settings.population} neurons of {shape.dendrites} dendrites and {shape.inputs} inputs would not fit in "
            "memory; lower --dendrites or --population"
        )

    if is_wide(shape, settings):
        if settings.fitness == "circuit":
            signals = signals_with(most_thresholds=THRESHOLDS)
        stagewise = Stagewise(signals, layout_of(table, columns, signals, settings), table, weights, settings)
        neurons, convergence = stagewise.evolve(_minimiser(settings))
    else:
        neurons, convergence = _evolve_whole(shape, signals, table, weights, settings)
    return Evolved(
        neurons,
        shape,
        signals,
        table,
        weights,
        TrainedNeuron(signals, neurons, settings.steepness) if settings.fitness == "neuron" else None,
        NeuronRecord(tuple(signal.name for signal in signals), _nested(neurons.w), _nested(neurons.q)),
        tuple((spent, float(np.round(loss, 6))) for spent, loss in convergence),
    )


def _evolve_whole(
    shape: Shape, signals: Sequence[Signal], table: Table, weights: np.ndarray, settings: Settings
) -> tuple[Neurons, list[tuple[int, float]]]:
    """The neurons learn apart, each its class against the rest, since their losses only add up."""
    budget = _budget(shape, table, settings)
    streams = np.random.default_rng(settings.seed).spawn(len(table.classes))
    with ThreadPoolExecutor(effective_n_jobs(settings.jobs or -1)) as threads:
        task = _Task(shape, signals, table, weights, settings, threads)
        searches = [task.search(target, budget, streams[target]) for target in targets(len(table.classes))]
    spent = np.unique(np.linspace(settings.population, budget, _CONVERGENCE_POINTS, dtype=int))
    losses = np.mean([search.best_by(spent) for search in searches], axis=0)
    neurons = shape.neurons(np.array([search.best for search in searches]))
    return neurons, list(zip(spent.tolist(), losses.tolist(), strict=True))


def _minimiser(settings: Settings) -> Callable[[Search], object]:
    if callable(settings.optimizer):
        return settings.optimizer
    named = minimiser_named(settings.optimizer)
    return partial(named, without=settings.without) if settings.without else named


@dataclass
class _Task:
    """The rows are scored in fixed blocks, whose sums no number of threads can change."""

    shape: Shape
    signals: Sequence[Signal]
    table: Table
    weights: np.ndarray
    settings: Settings
    threads: Executor

    @cached_property
    def circuit_blocks(self) -> list[CircuitFitness]:
        return [CircuitFitness(self.signals, *block) for block in self._blocks(CircuitFitness.BLOCK)]

    @cached_property
    def neuron_blocks(self) -> list[NeuronFitness]:
        return [NeuronFitness(self.signals, *block, self.settings) for block in self._blocks(NeuronFitness.BLOCK)]

    @cached_property
    def all_rows(self) -> NeuronFitness:
        return NeuronFitness(self.signals, self.table, self.weights, self.settings)

    def loss(self, target: int, points: np.ndarray) -> np.ndarray:
        blocks = self.circuit_blocks if self.settings.fitness == "circuit" else self.neuron_blocks
        return self._sum(lambda block: block.loss(self.shape, points, target), blocks) / len(self.table)

    def gradient(self, target: int, point: np.ndarray) -> np.ndarray:
        """Gates have no slope, so under either fitness this is the continuous neuron's."""
        return self._sum(lambda block: block.gradient(self.shape, point, target), self.neuron_blocks)

    def batches(self, target: int) -> Batches:
        """These too are the continuous neuron's."""
        return Batches(
            len(self.table),
            _BATCHES,
            lambda points, rows: self.all_rows.loss(self.shape, points, target, rows) / len(rows),
            lambda point, rows: self.all_rows.gradient(self.shape, point, target, rows) / len(rows),
        )

    def search(self, target: int, budget: int, rng: np.random.Generator) -> Search:
        settings = self.settings
        if not settings.refine and len(self.table) * self.shape.synapses > 1e7:
            log.info("Evolving the neuron for class %r", self.table.classes[target])
        loss, gradient = partial(self.loss, target), partial(self.gradient, target)
        first = self._start(loss, rng)
        low, high = self.shape.bounds()
        search = Search(
            loss=loss,
            gradient=gradient,
            batches=self.batches(target),
            low=low,
            high=high,
            budget=budget,
            population=len(first),
            first=first,
            rng=rng,
        )
        return search.run(_minimiser(settings))

    def _start(self, loss: Callable[[np.ndarray], np.ndarray], rng: np.random.Generator) -> np.ndarray:
        """Uniform as in the paper, where its faint dendrites can be followed. Gates hide them, as a learned θ does."""
        if self.settings.fitness == "neuron" and not self.shape.weighted:
            first = self.shape.uniform(self.settings.population, rng)
            if np.ptp(loss(first)) > _FLAT:
                return first
        return self.shape.sparse(self.settings.population, rng)

    def _blocks(self, most: int) -> list[tuple[Table, np.ndarray]]:
        parts = np.array_split(np.arange(len(self.table)), -(-len(self.table) // most))
        return [(self.table.take(rows), self.weights[rows]) for rows in parts]

    def _sum(self, part: Callable[..., np.ndarray], blocks: Sequence[object]) -> np.ndarray:
        return part(blocks[0]) if len(blocks) == 1 else np.sum(list(self.threads.map(part, blocks)), axis=0)


def _rows(table: Table, columns: list[Column], weights: np.ndarray, settings: Settings) -> tuple[Table, np.ndarray]:
    """Those to learn from, and their weights, whose mean is 1."""
    sample = Sample.of(replace(table, weights=weights), columns).take(np.flatnonzero(weights))
    if settings.refine:
        sample = sample.at_most(_SAMPLE)
    return table if len(sample) == len(table) else table.take(sample.rows), sample.weights / sample.weights.mean()


def _budget(shape: Shape, table: Table, settings: Settings) -> int:
    """Evaluations for each neuron. Before refinement they shrink with a rough cost, and never with the clock."""
    if not settings.refine:
        return settings.evaluations
    nanoseconds = 4000 + 5 * shape.size + (0.2 * shape.synapses if settings.fitness == "neuron" else 0.3) * len(table)
    affordable = settings.effort * _NANOSECONDS[settings.fitness] / nanoseconds / len(targets(len(table.classes)))
    return max(settings.population, int(settings.evaluations * min(1, affordable / Settings.evaluations)))


def _constant(table: Table, weights: np.ndarray, shape: Shape, settings: Settings) -> Evolved:
    """With no input, only the commonest class's neuron fires."""
    commonest = majority(table.labels, weights)
    silent = np.array(targets(len(table.classes))) != commonest
    none = np.empty((len(silent), shape.dendrites, 0))
    neurons = Neurons(none, none, np.zeros(none.shape[:2]), silent - 0.5)
    neuron = TrainedNeuron([], neurons, settings.steepness) if settings.fitness == "neuron" else None
    return Evolved(neurons, shape, [], table, weights, neuron, None, ())


def _nested(values: np.ndarray) -> tuple[tuple[tuple[float, ...], ...], ...]:
    return tuple(tuple(map(tuple, neuron)) for neuron in values.round(6).tolist())
