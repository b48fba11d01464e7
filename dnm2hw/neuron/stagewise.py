"""The ALDNM of a wide table, evolved one dendrite at a time. This scheme is ours: see docs/papers.md."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import log_softmax, softmax

from dnm2hw.data.table import Table
from dnm2hw.neuron.inputs import Signal, read
from dnm2hw.neuron.parameters import Neurons, Shape, targets
from dnm2hw.neuron.sparse import RIDGE, SYNAPSES, Encoding, GateOutputs, ResidualFitness, Sigmoids, newton_terms
from dnm2hw.optim.search import Batches, Search
from dnm2hw.progress import log
from dnm2hw.sample.columns import Column, name_of
from dnm2hw.sample.image import ABSENT, pixel_places
from dnm2hw.settings import Settings

_SPARSITY = 15  # inputs for each synapse that a dendrite keeps, at least
_ROWS = 4096  # that one dendrite is evolved on, about
_BATCHES = 4  # of those rows; a smaller one would hold too few of the rows on which a dendrite fires
_MOST_STEP = 3.0  # in logits; Newton's step overshoots where a class is still thought unlikely
_LEAST_SCALE = 0.1  # in logits; where no dendrite helps, θ/v would outgrow any vote
_SATURATED = 20.0  # σ of this is 1, to eight digits


def is_wide(shape: Shape, settings: Settings) -> bool:
    """Whether the ALDNM is evolved a dendrite at a time.

    That is where it has more parameters than the budget has generations, and nearly all would have to learn to be
    idle. Refinement adds dendrites itself, and needs only a quick start. Accuracy as the loss has no residuals.
    """
    applies = shape.weighted and not settings.refine and settings.loss != "accuracy"
    generations = settings.evaluations / settings.population
    return applies and shape.size > generations and shape.inputs >= _SPARSITY * SYNAPSES


def layout_of(table: Table, columns: Sequence[Column], signals: Sequence[Signal], settings: Settings) -> np.ndarray:
    """The input at each place that a synapse can take: the pixels of an image, or else all inputs in a line."""
    if settings.image_shape is None:
        return np.arange(len(signals))
    places = {name_of(signal.column): place for place, signal in enumerate(signals)}
    inputs = np.array([places.get(name_of(column), ABSENT) for column in columns])
    pixels = pixel_places(table, columns, settings.image_shape)
    return np.where(pixels == ABSENT, ABSENT, inputs[pixels])


class Stagewise:
    """The neurons so far. Each class scores Σ v·z − θ, and the softmax of the scores is fitted to the labels."""

    def __init__(
        self, signals: Sequence[Signal], layout: np.ndarray, table: Table, weights: np.ndarray, settings: Settings
    ) -> None:
        self.table, self.weights, self.settings = table, weights, settings
        self.encoding = Encoding(layout)
        self.outputs: GateOutputs | Sigmoids
        if settings.fitness == "circuit":
            self.outputs = GateOutputs(np.array([signal.steps for signal in signals]))
            inputs = [signal.rank(values).astype(np.uint8) for signal, values in read(signals, table.features)]
        else:
            self.outputs = Sigmoids(settings.steepness)
            inputs = [signal.scale(values).astype(np.float32) for signal, values in read(signals, table.features)]
        self.x = np.stack(inputs, axis=1)  # by row, so that drawing rows is quick

        self.targets = targets(len(table.classes))
        # A dendrite needs at least its first population.
        self.dendrites = min(settings.dendrites, settings.evaluations // settings.population)
        priors = np.log(np.bincount(table.labels, weights, len(table.classes)) + RIDGE)
        priors -= priors[0]  # of two classes the first has no neuron, and scores nothing
        self.scores = np.repeat(priors[:, None], len(table), axis=1)
        w = np.zeros((len(self.targets), self.dendrites, len(signals)))
        q = np.full_like(w, -_SATURATED / settings.steepness)
        self.neurons = Neurons(w, q, np.zeros(w.shape[:2]), -priors[self.targets])

    def evolve(self, minimiser: Callable[[Search], object]) -> tuple[Neurons, list[tuple[int, float]]]:
        """The neurons, with the largest |v| at 1, and the evaluations and the cross-entropy after each round."""
        settings = self.settings
        log.info("The table is wide, so each neuron is evolved one dendrite at a time")
        rng = np.random.default_rng(settings.seed)
        spent = (settings.evaluations * np.arange(self.dendrites + 1) // self.dendrites).tolist()
        convergence = [(0, self._cross_entropy())]
        for dendrite in range(self.dendrites):
            for neuron, target in enumerate(self.targets):
                chances = softmax(self.scores, axis=0)[target]
                residuals = self.weights * ((self.table.labels == target) - chances)
                curvatures = self.weights * chances * (1 - chances)
                search = self._search(residuals, curvatures, spent[dendrite + 1] - spent[dendrite], *rng.spawn(1))
                self._add(neuron, dendrite, search.run(minimiser).best, residuals, curvatures)
            convergence.append((spent[dendrite + 1], self._cross_entropy()))
        w, q, v, theta = self.neurons
        largest = max(np.abs(v).max(), _LEAST_SCALE)
        return Neurons(w, q, v / largest, theta / largest), convergence

    def _search(self, residuals: np.ndarray, curvatures: np.ndarray, budget: int, rng: np.random.Generator) -> Search:
        """For one dendrite. Rows are drawn in proportion to their residuals, and weigh more the rarer their draw."""
        sizes = np.abs(residuals) + np.finfo(float).tiny
        chances = np.minimum(1, _ROWS * (sizes / sizes.sum())) if len(sizes) > _ROWS else np.ones(len(sizes))
        drawn = np.flatnonzero(rng.random(len(chances)) < chances)
        terms = ((values[drawn] / chances[drawn]).astype(np.float32) for values in (residuals, curvatures))
        fitness = ResidualFitness(self.encoding, self.outputs, self.x[drawn].T.copy(), *terms)
        bound = np.ones(len(self.encoding.cell))
        return Search(
            loss=fitness.loss,
            gradient=fitness.gradient,
            batches=Batches(len(drawn), _BATCHES, fitness.loss, fitness.gradient),
            low=-bound,
            high=bound,
            budget=budget,
            population=self.settings.population,
            rng=rng,
        )

    def _add(
        self, neuron: int, dendrite: int, point: np.ndarray, residuals: np.ndarray, curvatures: np.ndarray
    ) -> None:
        """Gives the dendrite its weight, and moves θ, by one Newton step on all rows."""
        synapses = self.encoding.synapses(point[None])
        z = self.outputs(synapses, self.x.T).astype(np.float64)
        slope, curvature = newton_terms(z, residuals, curvatures)
        weight = np.clip(slope[0] / curvature[0], -_MOST_STEP, _MOST_STEP)
        left = (residuals - weight * z[0] * curvatures).sum()
        shift = np.clip(left / (curvatures.sum() + RIDGE), -_MOST_STEP, _MOST_STEP)
        self.scores[self.targets[neuron]] += weight * z[0] + shift

        inputs, w, thresholds = (values[synapses.w != 0] for values in synapses)
        self.neurons.w[neuron, dendrite, inputs] = w
        self.neurons.q[neuron, dendrite, inputs] = w * thresholds
        self.neurons.v[neuron, dendrite] = weight
        self.neurons.theta[neuron] -= shift

    def _cross_entropy(self) -> float:
        right = log_softmax(self.scores, axis=0)[self.table.labels, np.arange(len(self.table))]
        return float(np.average(-right, weights=self.weights))
