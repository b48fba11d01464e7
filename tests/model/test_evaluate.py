"""Evaluation, simplification and evidence, against a reading of the model one row at a time."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from random_models import random_model, random_values

from dnm2hw.errors import UserError
from dnm2hw.model import (
    AtLeast,
    Ballot,
    Below,
    CategoryInput,
    Format,
    In,
    Model,
    NumberInput,
    Priority,
    Rule,
    Support,
    Vote,
    annotate,
    comparisons,
    evaluate,
)
from dnm2hw.model.evaluate import Evaluator
from dnm2hw.model.row_major import compare_by_rows

models = st.builds(
    random_model,
    st.integers(0, 10**6),
    st.sampled_from(["priority", "vote"]),
    dendrites=st.integers(0, 12),
    classes=st.sampled_from([2, 3, 9, 300]),
    columns=st.integers(1, 5),
    synapses=st.sampled_from([(0, 2), (1, 4)]),
)


def answer(model, row):
    inputs = {port.column: port for port in model.inputs}

    def passes(synapse):
        value, port = row[synapse.column], inputs[synapse.column]
        if isinstance(synapse, AtLeast | Below):
            return ((port.fill if value != value else value) >= synapse.threshold) == isinstance(synapse, AtLeast)
        listed = value < len(port.categories) and port.categories[value] in synapse.categories
        return listed == isinstance(synapse, In)

    fired = [branch for branch in model.soma.branches if any(all(map(passes, terms)) for terms in branch.dendrites)]
    if isinstance(model.soma, Priority):
        return fired[0].label if fired else model.soma.default
    scores = [sum(terms) for terms in zip(model.soma.biases, *(branch.weights for branch in fired), strict=True)]
    return scores.index(max(scores))


def answers(model, values, rows):
    return [answer(model, {name: cells[row].item() for name, cells in values.items()}) for row in range(rows)]


def frame_of(model, values):
    return pd.DataFrame(
        {
            port.column: pd.Categorical.from_codes(np.where(cells < len(port.categories), cells, -1), port.categories)
            if isinstance(port, CategoryInput)
            else cells
            for port, cells in zip(model.inputs, values.values(), strict=True)
        }
    )


def on_x(soma, classes="ab", fill=0.0):
    port = NumberInput("x", Format(53, True, 2.0**-20), fill)
    return Model(label="y", classes=tuple(classes), features=("x",), inputs=(port,), soma=soma)


@given(models, st.integers(0, 70))
def test_evaluation_follows_the_definition(model, rows):
    values = random_values(model, rows)
    for cells in values.values():
        if cells.dtype.kind == "f":
            cells[::5] = np.nan
    assert model.decide(values, rows).tolist() == answers(model, values, rows)


@pytest.mark.parametrize("soma", ["priority", "vote"])
def test_blocks_and_strips_join_up(monkeypatch, soma):
    monkeypatch.setattr(evaluate, "_BLOCK", 9000)
    monkeypatch.setattr(comparisons, "_STRIP_BYTES", 1)
    model = random_model(1, soma)
    values = random_values(model, 9003)
    expected = answers(model, values, 9003)
    assert model.decide(values, 9003).tolist() == model.decide(values, 9003, Evaluator(threads=3)).tolist() == expected


LAYOUTS = [
    lambda table: table,
    np.asfortranarray,
    lambda table: np.repeat(table, 2, axis=0)[::2],
    lambda table: np.repeat(table, 2, axis=1)[:, ::2],
    lambda table: table[:, ::-1].copy()[:, ::-1],
    lambda table: table[::-1].copy()[::-1],
    lambda table: table.astype(table.dtype.newbyteorder()),
    lambda table: np.frombuffer(b" " + table.tobytes(), table.dtype, offset=1).reshape(table.shape),
]


@given(models, st.integers(60, 200), st.sampled_from(["f8", "f4", "f2", "i2"]), st.sampled_from(LAYOUTS))
def test_comparing_by_rows_follows_the_definition(model, rows, dtype, layout):
    values = random_values(model, rows)
    numbers = [port.column for port in model.inputs if isinstance(port, NumberInput)]
    table = np.column_stack([np.zeros(rows), *map(values.get, numbers)]).astype(dtype)
    if table.dtype.kind == "f":
        table[::5], table[1::17], table[2::19] = np.nan, np.inf, -np.inf
    values |= zip(numbers, layout(table).T[1:], strict=True)
    assert model.decide(values, rows, Evaluator(compare_by_rows)).tolist() == answers(model, values, rows)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int8, np.int64, np.float16, np.float32, np.float64])
@pytest.mark.parametrize("threshold", [-300, -0.5, 1, 1 + 2.0**-30, 127.5, 300, 16777217])
def test_comparisons_are_exact_in_every_type(dtype, threshold):
    with np.errstate(over="ignore"):
        cells = np.array([-128, -1, 0, 1, 2, 127, 255, 16777216, 16777217]).astype(dtype)
    model = on_x(Priority((Rule(1, ((AtLeast("x", float(threshold)),),)),), 0))
    assert model.predict(cells[:, None]).tolist() == ["ab"[cell >= threshold] for cell in cells.tolist()]


def test_the_order_of_an_array_in_memory_makes_no_difference():
    model = replace(on_x(Priority((Rule(1, ((AtLeast("x", 0.5),),)),), 0)), features=(*map(str, range(29)), "x"))
    rows = np.random.default_rng(0).random((10_001, 30))
    for array in (rows, np.asfortranarray(rows), rows[::-2], rows[:1]):
        assert np.array_equal(model.predict(array) == "b", array[:, -1] >= 0.5)


def test_ties_go_to_the_first_class_and_scores_do_not_overflow():
    always = ((),)
    assert on_x(Vote((Ballot((3, 3, 1), always),), (0, 0, 0)), "abc").predict([[0]]).tolist() == ["a"]
    assert on_x(Vote((), (0, 0, 0)), "abc").predict([[0]]).tolist() == ["a"]
    assert on_x(Vote((Ballot((-(2**20), 2**20), always),) * 5000, (0, 0))).predict([[0]]).tolist() == ["b"]


@given(models)
def test_simplifying_keeps_the_function(model):
    values = random_values(model, 3000)
    assert np.array_equal(replace(model, soma=model.soma.simplified()).decide(values, 3000), model.decide(values, 3000))


@settings(max_examples=40)
@given(models)
def test_probabilities_agree_with_predictions_whatever_the_labels(model):
    frame = frame_of(model, random_values(model, 200))
    rng = np.random.default_rng(0)
    model = annotate(model, frame, rng.integers(len(model.classes), size=200), rng.random(200))
    probabilities = model.predict_proba(frame)
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert np.array_equal(probabilities.argmax(axis=1), model.classify(frame))
    assert [model.classes[label] for label in model.classify(frame)] == model.predict(frame).tolist()


@pytest.mark.parametrize(
    "soma", [Priority((Rule(1, ((AtLeast("x", 1.0),),)),), 0), Vote((Ballot((0, 2), ((AtLeast("x", 1.0),),)),), (1, 0))]
)
def test_probabilities_are_calibrated_under_the_weights(soma):
    frame = pd.DataFrame({"x": [0.0, 0, 1, 1] * 500})
    model = annotate(on_x(soma), frame, np.array([0, 1, 0, 1] * 500), np.array([4.0, 1, 1, 4] * 500))
    np.testing.assert_allclose(model.predict_proba([[0], [1]]), [[0.8, 0.2], [0.2, 0.8]], atol=0.003)


def test_evidence_counts_rows():
    soma = Priority((Rule(2, ((AtLeast("x", 4.0),),)), Rule(1, ((AtLeast("x", 2.0),),))), 0)
    evidence = annotate(on_x(soma, "abc"), pd.DataFrame({"x": np.arange(6.0)}), np.array([0, 1, 1, 2, 2, 2])).evidence
    assert evidence.dendrites == (Support(2, 2, 2), Support(4, 2, 1))
    assert evidence.confusion == ((1, 0, 0), (1, 1, 0), (0, 1, 2))


def test_columns_that_were_named_are_never_taken_by_position():
    model = replace(on_x(Priority((), 0)), features=("col1", "col2"), inputs=(CategoryInput("col1", ("a",)),))
    assert len(model.predict(pd.DataFrame({"p": ["a"], "q": ["a"]}))) == 1
    with pytest.raises(UserError, match="needs 'col1'"):
        model.predict(pd.DataFrame({"col2": ["a"], "y": ["a"]}))
