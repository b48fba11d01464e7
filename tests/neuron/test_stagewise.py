"""The ALDNM of a wide table, evolved one dendrite at a time."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from dnm2hw.data.table import Table
from dnm2hw.model import Vote, load, save
from dnm2hw.neuron import stagewise
from dnm2hw.neuron.continuous import membranes, tabulate
from dnm2hw.neuron.inputs import scaled, signals_of
from dnm2hw.neuron.parameters import Shape
from dnm2hw.neuron.sparse import THRESHOLDS, Encoding, newton_terms
from dnm2hw.neuron.stagewise import Stagewise, is_wide, layout_of
from dnm2hw.optim import OPTIMIZERS
from dnm2hw.optim.evolution import DE
from dnm2hw.sample.columns import describe
from dnm2hw.sample.image import ABSENT
from dnm2hw.settings import Settings
from dnm2hw.train.pipeline import train

ALDNM = Settings(soma="vote", refine=False, dendrites=6, evaluations=3000)


def table_of(features, labels):
    return Table(pd.DataFrame(features), "class", tuple(map(str, range(labels.max() + 1))), labels)


def images(rows, classes=3, seed=0):
    """12 wide and 7 high. The class says which band of lines is brighter, and the first pixel is always dark."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(classes, size=rows)
    pixels = rng.integers(0, 160, (rows, 7, 12)) + 90.0 * (np.arange(7) // 2 == labels[:, None])[..., None]
    pixels[:, 0, 0] = 0
    return table_of({f"p{k}": column for k, column in enumerate(pixels.reshape(rows, -1).T)}, labels)


def accuracy(classifier, table):
    return (classifier.classify(table.features) == table.labels).mean()


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimizer_learns_an_image(optimizer):
    model = train(images(300), replace(ALDNM, optimizer=optimizer, image="12x7")).model
    assert isinstance(model.soma, Vote) and max(map(len, model.soma.dendrites)) <= 4
    assert accuracy(model, images(300, seed=1)) > 0.8


@pytest.mark.parametrize("fitness", ["circuit", "neuron"])
@pytest.mark.parametrize("classes", [2, 3])
def test_without_an_image_and_on_drawn_rows(fitness, classes, monkeypatch, tmp_path):
    monkeypatch.setattr(stagewise, "_ROWS", 150)
    trained = train(images(600, classes), replace(ALDNM, fitness=fitness))
    assert accuracy(trained.neuron or trained.model, images(300, classes, seed=1)) > 0.85
    save(trained.model, tmp_path / "model.json")
    assert load(tmp_path / "model.json") == trained.model


def test_every_minimiser_gets_the_same_short_searches_within_the_budget():
    searches = []

    def minimiser(search):
        searches.append(search)
        DE.minimise(search)

    for image, dendrites, coordinates, grown in ("12x7", 7, 12, 7), (None, 100, 8, 20):
        searches.clear()
        settings = replace(ALDNM, optimizer=minimiser, image=image, dendrites=dendrites, evaluations=1000)
        convergence = train(images(60), settings).model.training.convergence
        assert [len(search.low) for search in searches] == [coordinates] * 3 * grown
        assert sum(search.spent for search in searches) == 3 * 1000 == 3 * convergence[-1][0]


def test_the_seed_decides():
    first, again, other = (train(images(100), replace(ALDNM, seed=seed, evaluations=600)).model for seed in (0, 0, 1))
    assert first.soma == again.soma != other.soma


def test_only_an_unrefined_aldnm_with_many_inputs_and_too_few_generations_is_wide():
    shape = Shape(100, 10, None)
    assert is_wide(shape, ALDNM)
    assert not is_wide(shape, replace(ALDNM, evaluations=50 * shape.size))
    assert not is_wide(Shape(30, 1000, None), ALDNM)
    assert not is_wide(Shape(100, 10, 0.5), replace(ALDNM, soma="auto"))
    assert not is_wide(shape, replace(ALDNM, refine=True))
    assert not is_wide(shape, replace(ALDNM, fitness="neuron", loss="accuracy"))


def test_a_synapse_is_off_near_a_cut_of_zero_on_a_constant_pixel_and_on_an_input_that_is_taken():
    table, settings = images(20), replace(ALDNM, image="12x7")
    columns = describe(table.features, settings)
    signals = signals_of(columns, table.features, most_thresholds=THRESHOLDS, most_categories=1)
    layout = layout_of(table, columns, signals, settings)
    assert layout[0, 0] == ABSENT and signals[layout[2, 5]].name == "p29"
    points = [
        [[1, 1, 0.4], [1, 1, -0.9], [-1, -1, 0.9], [-1, 1, -0.4]],
        [[1, -1, 0.1], [1, -1, -1], [0, 0, -0.1], [0, 0, 0]],
    ]
    inputs, w, thresholds = Encoding(layout).synapses(np.reshape(points, (2, -1)))
    assert w.tolist() == [[1, 0, 0, -1], [0, -1, 0, 0]]
    assert [signals[k].name for k in inputs[w != 0]] == ["p83", "p11", "p72"]
    assert thresholds[w != 0] == pytest.approx([0.25, 0.75, 0], abs=0.002)


def test_the_newton_step_is_that_of_weighted_least_squares():
    rng = np.random.default_rng(0)
    z, curvatures = rng.random((2, 500)), 1e6 * rng.random(500)  # so large that the ridge does not count
    residuals = curvatures * (2 * z[0] + rng.normal(1, 1, 500))
    slopes = [np.polyfit(outputs, residuals / curvatures, 1, w=curvatures**0.5)[0] for outputs in z]
    assert np.divide(*newton_terms(z, residuals, curvatures)) == pytest.approx(slopes, abs=1e-5)


@pytest.mark.parametrize("fitness", ["circuit", "neuron"])
def test_the_neurons_give_the_scores_that_were_fitted(fitness):
    table, settings = images(200), replace(ALDNM, fitness=fitness, evaluations=600)
    table.features["p1"] = pd.Categorical(np.where(table.labels == 1, "a", "b"))
    most = THRESHOLDS if fitness == "circuit" else None
    signals = signals_of(describe(table.features, settings), table.features, most_thresholds=most, most_categories=4)
    fitted = Stagewise(signals, np.arange(len(signals)), table, np.ones(200), settings)
    _, convergence = fitted.evolve(DE.minimise)
    x, (w, q, v, theta) = scaled(signals, table.features), fitted.neurons
    if fitness == "circuit":
        scores = np.einsum("nd,ndr->nr", v, (w[..., None] * x > q[..., None]).all(axis=2)) - theta[:, None]
    else:
        scores = membranes(tabulate(x), fitted.neurons, settings.steepness)
    assert scores == pytest.approx(fitted.scores, abs=1e-4)
    right = softmax(scores, axis=0)[table.labels, np.arange(200)]
    assert -np.log(right).mean() == pytest.approx(convergence[-1][1], abs=1e-4)
    assert convergence[-1][1] < convergence[0][1] / 2


def test_class_weights_decide_where_no_input_helps():
    table = images(40)
    thrice = table_of(pd.concat([table.features] * 3, ignore_index=True), np.repeat([0, 0, 1], 40))
    for class_weight, answer in (None, 0), ({"1": 5.0}, 1):
        model = train(thrice, replace(ALDNM, class_weight=class_weight, evaluations=600)).model
        assert (model.classify(table.features) == answer).all()
