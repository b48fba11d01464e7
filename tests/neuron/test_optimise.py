"""The kernels against the plain formulas, and pruning against the kernels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import plain_neuron
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_wine

from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.model import AtLeast, Below, Format, In, Model, NotIn, Priority, Rule, Vote
from dnm2hw.neuron.circuit_fitness import MOST_VOTES, CircuitFitness
from dnm2hw.neuron.continuous import membranes, tabulate
from dnm2hw.neuron.evolve import evolve_neurons
from dnm2hw.neuron.inputs import scaled, signals_of
from dnm2hw.neuron.neuron_fitness import NeuronFitness
from dnm2hw.neuron.parameters import Neurons, Shape, SynapseState, states
from dnm2hw.neuron.prune import prune
from dnm2hw.optim import OPTIMIZERS
from dnm2hw.sample.columns import describe, inputs_for
from dnm2hw.settings import Settings

seeds = st.integers(0, 2**32)


def table_of(features, labels):
    labels = np.asarray(labels, np.intp)
    return Table(pd.DataFrame(features), "class", tuple(map(str, range(labels.max() + 1))), labels)


def mixed_table(rng, rows):
    features = {
        "real": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows)),
        "skewed": rng.lognormal(0, 3, rows),
        "count": rng.integers(-3, 9, rows).astype(float),
        "flag": np.arange(rows) % 2.0,
        "constant": np.ones(rows),
        "colour": pd.Categorical(rng.choice(np.array(["red", "green", "blue", None]), rows)),
    }
    return table_of(features, rng.permutation(rows) % 2)


def signals_for(table, most_thresholds=None, **options):
    columns = describe(table.features, Settings(**options))
    return signals_of(columns, table.features, most_thresholds=most_thresholds, most_categories=64)


def answers(soma, table):
    inputs = inputs_for(soma, describe(table.features, Settings()), keep_unused=False)
    model = Model(label="class", classes=table.classes, features=tuple(table.features), inputs=inputs, soma=soma)
    return model.classify(table.features)


def run(table, weights=None, **options):
    chosen = Settings(**{"refine": False, "evaluations": 2000, **options})
    return evolve_neurons(
        table, describe(table.features, chosen), np.ones(len(table)) if weights is None else weights, chosen
    )


@pytest.fixture(scope="module")
def wine():
    features, labels = load_wine(return_X_y=True, as_frame=True)
    return table_of(features, labels)


@pytest.fixture(scope="module")
def corner():
    x, y = np.random.default_rng(0).integers(0, 10, (2, 300)).astype(float)
    return table_of({"x": x, "y": y}, (x >= 4) & (y < 7))


@settings(max_examples=25)
@given(seeds, st.integers(2, 400), st.integers(1, 12), st.integers(1, 60), st.booleans(), st.sampled_from([1, 5, 300]))
def test_neuron_kernel_equals_the_plain_formula(seed, rows, dendrites, count, weighted, steepness):
    rng = np.random.default_rng(seed)
    table, weights = mixed_table(rng, rows), rng.random(rows)
    signals = signals_for(table)
    shape = Shape(len(signals), dendrites, None if weighted else 0.4)
    points = (shape.sparse if seed % 2 else shape.uniform)(count, rng)
    x = scaled(signals, table.features).T
    with np.errstate(over="ignore"):
        y = np.array(
            [plain_neuron.output(x, *neuron, steepness) for neuron in zip(*shape.neurons(points), strict=True)]
        )
    for loss, outputs in ("squared-error", y), ("accuracy", y > 0.5):
        fitness = NeuronFitness(signals, table, weights, Settings(fitness="neuron", loss=loss, steepness=steepness))
        assert fitness.loss(shape, points, 1) == pytest.approx((outputs - table.labels) ** 2 @ weights, rel=1e-6)


def test_a_wide_neuron_keeps_faint_dendrites_only_where_they_matter():
    rng = np.random.default_rng(0)
    x, shape = rng.random((30, 50)), Shape(30, 10, 0.0)
    neurons = shape.neurons(np.vstack([shape.uniform(20, rng), shape.sparse(20, rng)]))
    z = plain_neuron.sigmoid(neurons.w[..., None] * x - neurons.q[..., None], 5).prod(axis=2)
    found, expected = membranes(tabulate(x), neurons, 5), z.sum(axis=1)
    assert expected[:20].max() < 1e-3 and expected.min() < 1e-15
    assert found[:20] == pytest.approx(expected[:20], rel=1e-6, abs=0)
    assert found == pytest.approx(expected, rel=1e-6, abs=1e-7)


@settings(max_examples=25)
@given(seeds, st.integers(2, 700), st.integers(1, 12), st.booleans())
def test_circuit_kernel_equals_the_plain_gates(seed, rows, dendrites, weighted):
    rng = np.random.default_rng(seed)
    table, weights = mixed_table(rng, rows), rng.choice([0.3, 1, 7], rows)
    signals = signals_for(table, most_thresholds=31)
    shape = Shape(len(signals), dendrites, None if weighted else 0.5)
    points = np.vstack([shape.sparse(8, rng), shape.uniform(2, rng)])
    x, expected = scaled(signals, table.features).T, []
    for w, q, v, theta in zip(*shape.neurons(points), strict=True):
        fired = plain_neuron.gates(x, w, q) @ np.rint(v * MOST_VOTES) > theta * MOST_VOTES
        expected.append(weights[fired != table.labels].sum())
    assert CircuitFitness(signals, table, weights).loss(shape, points, 1) == pytest.approx(expected)


@settings(max_examples=25)
@given(seeds, st.sampled_from([None, 15]))
def test_pruned_circuit_splits_the_training_rows_as_the_synapses_do(seed, most_thresholds):
    rng = np.random.default_rng(seed)
    table = mixed_table(rng, 200)
    signals = signals_for(table, most_thresholds)
    shape = Shape(len(signals), 4, 0.5)
    neurons = shape.neurons(shape.sparse(1, rng))
    neurons.q[0, 0] = rng.uniform(-1, 1, len(signals))
    expected = plain_neuron.gates(scaled(signals, table.features).T, neurons.w[0], neurons.q[0]).any(axis=1)
    assert (answers(prune(neurons, signals, table, np.ones(200), weighted=False), table) == expected).all()


@pytest.mark.parametrize("weighted", [False, True])
def test_gradient_equals_finite_differences(weighted):
    rng = np.random.default_rng(0)
    table = mixed_table(rng, 4000)
    signals = signals_for(table)
    shape = Shape(len(signals), 3, None if weighted else 0.5)
    fitness, point = NeuronFitness(signals, table, rng.random(4000), Settings()), shape.sparse(1, rng)[0]

    def half_squares(points):
        y = [plain_neuron.output(fitness.x.T, *neuron) for neuron in zip(*shape.neurons(points), strict=True)]
        return (y - table.labels) ** 2 @ fitness.weights / 2

    nudges = 1e-4 * np.eye(shape.size)
    slopes = (half_squares(point + nudges) - half_squares(point - nudges)) / 2e-4
    assert np.median(np.abs(slopes)) > 0.01
    assert fitness.gradient(shape, point, 1) == pytest.approx(slopes, rel=1e-4, abs=1e-7)


def test_the_loss_and_the_gradient_of_batches_add_up():
    rng = np.random.default_rng(0)
    table = mixed_table(rng, 100)
    signals = signals_for(table)
    shape = Shape(len(signals), 3, None)
    fitness, points = NeuronFitness(signals, table, rng.random(100), Settings()), shape.sparse(2, rng)
    batches = np.split(rng.permutation(100), [1, 40])
    assert sum(fitness.loss(shape, points, 1, rows) for rows in batches) == pytest.approx(
        fitness.loss(shape, points, 1)
    )
    slopes = sum(fitness.gradient(shape, points[0], 1, rows) for rows in batches)
    assert slopes == pytest.approx(fitness.gradient(shape, points[0], 1))


@pytest.mark.parametrize(
    ("w", "q", "state"),
    [
        *((w, -0.5, SynapseState.CONSTANT_1) for w in (-0.4, 0, 1)),
        *((w, q, SynapseState.CONSTANT_0) for w, q in [(0.4, 0.5), (-1, 0.5), (0.5, 0.5), (0, 0), (-1, 0)]),
        *((1, q, SynapseState.DIRECT) for q in (0, 0.5)),
        *((-1, q, SynapseState.INVERSE) for q in (-0.5, -1)),
    ],
)
def test_synapse_states_with_their_ties(w, q, state):
    assert states(np.array(w), np.array(q)) == state


@pytest.mark.parametrize(
    ("cut", "inverse", "synapse"),
    [(0, False, AtLeast("x", 1)), (0.5, False, AtLeast("x", 3)), (0.5, True, Below("x", 2)), (1, True, Below("x", 4))],
)
def test_a_cut_on_a_training_value_is_strict(cut, inverse, synapse):
    (signal,) = signals_for(table_of({"x": np.arange(5.0)}, [0, 1, 0, 1, 0]))
    assert signal.synapse(cut, inverse=inverse) == synapse


def test_a_cut_keeps_to_a_declared_grid():
    (signal,) = signals_for(table_of({"x": [0.1, 0.2, 1.1, 1.2]}, [0, 0, 1, 1]), formats={"x": Format.parse("u4")})
    assert {signal.synapse(cut, inverse=False) for cut in (0.01, 0.5, 0.99)} == {AtLeast("x", 1)}


def test_one_hot_synapses_merge_into_set_tests():
    table = table_of({"c": pd.Categorical(list("abcd"))}, [0, 0, 1, 1])
    w = np.array([[[-1, -1, 1, 1], [1, 1, 1, 1]]], float)
    q = np.array([[[-0.5, -0.5, -1, -1], [0.5, -1, -1, -1]]])
    soma = prune(Neurons(w, q, np.ones((1, 2)), np.ones(1)), signals_for(table), table, np.ones(4), weighted=False)
    assert soma == Priority((Rule(1, ((NotIn("c", ("a", "b")),), (In("c", ("a",)),))),), 0)


def test_many_classes_go_purest_first_and_the_rows_left_name_the_default():
    table = table_of({"x": np.arange(10.0)}, [2, 2, 2, 2, 0, 0, 0, 1, 1, 1])
    w, q = np.ones((3, 1, 1)), np.array([3.5 / 9, 6.5 / 9, 1]).reshape(3, 1, 1)
    soma = prune(Neurons(w, q, np.ones((3, 1)), np.ones(3)), signals_for(table), table, np.ones(10), weighted=False)
    assert soma == Priority((Rule(1, ((AtLeast("x", 7),),)), Rule(0, ((AtLeast("x", 4),),))), 2)


@pytest.mark.parametrize("soma", ["priority", "vote"])
def test_pruning_loses_nothing_under_circuit_fitness(soma):
    table = mixed_table(np.random.default_rng(0), 300)
    result = run(table, soma=soma)
    error = (answers(result.pruned(), table) != table.labels).mean()
    assert error <= result.convergence[-1][1] + 1e-6 < result.convergence[0][1]
    assert result.neuron is None and result.convergence[-1][0] == 2000


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimizer_trains_the_aldnm(optimizer, wine):
    result = run(wine, soma="vote", optimizer=optimizer, evaluations=1000)
    assert isinstance(result.pruned(), Vote)
    assert (answers(result.pruned(), wine) == wine.labels).mean() > 0.45  # the commonest class has 0.4


@pytest.mark.parametrize("soma", ["priority", "vote"])
def test_neuron_fitness_learns_two_classes_and_three(soma, corner, wine):
    for table in corner, wine:
        result = run(table, fitness="neuron", soma=soma, evaluations=4000)
        assert (result.neuron.classify(table.features) == table.labels).mean() > 0.88
    assert np.shape(result.record.w) == (3, 10, 13)


@pytest.mark.parametrize("soma", ["priority", "vote"])
@pytest.mark.parametrize("fitness", ["circuit", "neuron"])
def test_a_wide_table_is_learned_although_uniform_dendrites_are_dead(fitness, soma):
    x = np.random.default_rng(0).integers(0, 2, (200, 100)).astype(float)
    table = table_of({f"x{k}": x[:, k] for k in range(100)}, x[:, 7])
    result = run(table, fitness=fitness, soma=soma, refine=soma == "vote")  # where the ALDNM is evolved whole
    assert result.convergence[-1][1] < 0.15


def test_row_weights_decide(corner):
    table = table_of({"x": [0.0] * 10 + [1.0] * 10}, [0] * 10 + [0] * 7 + [1] * 3)
    assert not answers(run(table).pruned(), table).any()
    assert answers(run(table, np.where(table.labels, 5.0, 1)).pruned(), table).sum() == 10
    assert run(corner, 1.0 * corner.labels).convergence[-1][1] == 0


@pytest.mark.parametrize(("fitness", "kind"), [("circuit", CircuitFitness), ("neuron", NeuronFitness)])
def test_threads_do_not_change_the_result_and_blocks_add_up(fitness, kind, corner, monkeypatch):
    whole = run(corner, fitness=fitness, evaluations=200)
    monkeypatch.setattr(kind, "BLOCK", 70)
    one, three = (run(corner, fitness=fitness, evaluations=200, jobs=jobs) for jobs in (1, 3))
    assert one.record == three.record == whole.record
    assert one.record != run(corner, fitness=fitness, evaluations=200, seed=1).record


def test_before_refinement_a_large_table_is_sampled_with_its_rare_class():
    x = np.arange(50_000.0)
    table = table_of({"x": (x >= 49_990) * 1.0, "noise": x % 7}, x >= 49_990)
    result = run(table, refine=True, effort=0.1, evaluations=15_000)
    assert result.convergence[-1][0] < 15_000
    assert (answers(result.pruned(), table) == table.labels).all()


def test_constant_columns_give_the_commonest_class():
    table = table_of({"x": np.ones(5), "c": pd.Categorical(["a"] * 5)}, [0, 1, 1, 2, 1])
    result = run(table, fitness="neuron")
    assert result.pruned() == Priority((), 1)
    assert (result.neuron.classify(table.features) == 1).all()


def test_a_users_own_minimiser(corner):
    def climb(search):
        search.evaluate(search.start())
        while True:
            search.evaluate(search.best + search.rng.normal(0, 0.1, (20, len(search.best))))

    assert (answers(run(corner, optimizer=climb).pruned(), corner) == corner.labels).mean() > 0.95


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"optimizer": "rdee"}, "no optimizer 'rdee'; choose from rde, fg-ade"),
        ({"without": ("guidance",)}, "mechanism of fg-ade"),
        ({"optimizer": "fg-ade", "without": ("luck",)}, "'luck' is none"),
        ({"dendrites": 0}, "dendrites is a whole number from 1"),
        ({"population": 2}, "population is a whole number from 4"),
        ({"population": 31}, "must be even"),
        ({"evaluations": 10}, "from the population, 50"),
        ({"steepness": float("nan")}, "steepness lies above 0"),
        ({"soma_threshold": 10}, "could never change"),
        ({"loss": "accuracy"}, "--loss .* needs --fitness neuron"),
        ({"steepness": 9}, "--steepness .* needs --fitness neuron"),
        ({"soma_threshold": 2}, "--soma-threshold .* needs --fitness neuron"),
        ({"soma_threshold": 2, "fitness": "neuron", "soma": "vote"}, "learns its own"),
    ],
)
def test_impossible_settings_are_refused(options, message):
    with pytest.raises(UserError, match=message):
        replace(Settings(), **options)
