import json
from pathlib import Path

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
    CategoryInput,
    CurvePoint,
    Format,
    In,
    Model,
    NumberInput,
    Priority,
    Rule,
    Vote,
    annotate,
    check_replaceable,
    dumps,
    load,
    save,
)

FRAME = pd.DataFrame({"x": [0.0, 2, 3], "k": pd.Categorical(["p", "q", "p"])})
RULES = Model(
    label="y",
    classes=("a", "b"),
    features=("x", "k"),
    inputs=(NumberInput("x", Format(4, False, 0.5), 1.0), CategoryInput("k", ("p", "q"))),
    soma=Priority((Rule(1, ((AtLeast("x", 1.5), In("k", ("p",))),)),), 0),
)
VOTES = annotate(replace(RULES, soma=Vote((), (1, 0))), FRAME, np.array([0, 0, 1]))
MODEL = replace(annotate(RULES, FRAME, np.array([0, 0, 1])), curve=(CurvePoint(0, False, 0.5, VOTES),))
SYNAPSE = ("soma", "branches", 0, "dendrites", 0, 0)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("models") / "model.json"


def load_changed(path, keys, value):
    root = node = json.loads(dumps(MODEL))
    for key in keys[:-1]:
        node = node[key]
    node[keys[-1]] = value
    path.write_text(json.dumps(root))
    return load(path)


def places(node, keys=()):
    if isinstance(node, dict | list):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield (*keys, key)
            yield from places(child, (*keys, key))


@settings(max_examples=50)
@given(st.integers(0, 10**6), st.sampled_from(["priority", "vote"]), st.integers(0, 20), st.text())
def test_saving_and_loading_keeps_the_model(path, seed, soma, dendrites, label):
    model = replace(random_model(seed, soma, dendrites=dendrites), label=label)
    save(model, path)
    assert load(path) == model


@pytest.mark.parametrize("soma", [Priority, Vote])
def test_models_of_the_first_release_predict_as_they_did(soma):
    """These files are never to be written again: they stand for the models that users have saved."""
    folder, name = Path(__file__).with_name("format1"), soma.__name__.lower()
    model, rows = load(folder / f"{name}.json"), pd.read_csv(folder / "rows.csv")
    assert isinstance(model.soma, soma)
    assert model.predict(rows).tolist() == rows[name].tolist()
    np.testing.assert_allclose(model.predict_proba(rows).max(axis=1), rows[f"{name} confidence"], atol=1e-6)


@pytest.mark.parametrize("name", ["priority", "vote"])
def test_a_model_of_format_1_is_migrated_whole(name, path):
    old = Path(__file__).with_name("format1") / f"{name}.json"
    save(load(old), path)
    assert json.loads(path.read_text()) == json.loads(old.read_text().replace('"format": 1,', '"format": 2,'))


@pytest.mark.parametrize(
    "content", [b"a,b\n1,2\n", b'{"format": 1}', b'{"a": 1}\n{"a": 2}\n', b"PAR1\xff", b" " * 999 + b"x"]
)
def test_only_a_model_is_replaced(tmp_path, content):
    (path := tmp_path / "mine").write_bytes(content)
    for attempt in lambda: save(MODEL, path), lambda: check_replaceable(path), lambda: save(MODEL, tmp_path):
        with pytest.raises(UserError, match="is no dnm2hw model"):
            attempt()
    assert path.read_bytes() == content


@pytest.mark.parametrize("content", [b"", dumps(VOTES), b"\xef\xbb\xbf" + dumps(replace(RULES, format=1))])
def test_a_model_or_an_empty_file_is_replaced(tmp_path, content):
    (path := tmp_path / "model.json").write_bytes(content)
    save(MODEL, path)
    assert load(path) == MODEL


@pytest.mark.parametrize(
    "change",
    [
        {"soma": Priority((Rule(1, ((AtLeast("x", 1.3),),)),), 0)},
        {"classes": (0, 1)},
        {"format": 7},
        {"inputs": (NumberInput("x", Format(4, False, 0.5), np.nan), RULES.inputs[1])},
        {"label": object()},
    ],
)
def test_what_could_not_be_loaded_is_not_saved(path, change):
    save(MODEL, path)
    with pytest.raises(UserError, match="cannot be saved"):
        save(replace(RULES, **change), path)
    assert load(path) == MODEL


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match="absent.json: No such file"):
        load(tmp_path / "absent.json")


def test_evidence_and_the_curve_are_kept_and_a_synapse_takes_one_line(path):
    save(MODEL, path)
    assert load(path) == MODEL
    assert '{"test": ">=", "column": "x", "threshold": 1.5}' in path.read_text()


@pytest.mark.parametrize(
    ("keys", "value", "complaint"),
    [
        (("format",), 3, "format 3.*newer release"),
        (("format",), "1", "damaged"),
        (("surplus",), 1, "unknown field"),
        (("classes", 1), "a", "class 'a' is listed twice"),
        (("inputs", 1, "column"), "x", "input 'x' is listed twice"),
        (("inputs", 0, "format", "step"), 0.3, "power of two"),
        (("inputs", 0, "wide"), {"width": 16, "signed": True, "step": 1}, "no multiple"),
        (("soma", "default"), 2, "names class 2"),
        (("soma", "branches", 0, "label"), -1, "names class -1"),
        ((*SYNAPSE, "column"), "z", "'z', which is no input"),
        ((*SYNAPSE, "column"), "k", "holds categories"),
        ((*SYNAPSE, "threshold"), 1.25, "no multiple"),
        ((*SYNAPSE, "threshold"), 0, "inside its port's range"),
        ((*SYNAPSE, "threshold"), 8, "inside its port's range"),
        ((*SYNAPSE, "threshold"), float("nan"), "damaged"),
        ((*SYNAPSE[:-1], 1, "categories"), ["r"], "'r', which is no category"),
        (("evidence", "dendrites"), [], "does not fit the dendrites"),
        (("curve", 0, "model", "soma", "biases"), [1], "point 1 of the curve, a vote has 1 weights"),
        (("curve", 0, "model", "soma", "biases", 0), 2**40, "weight lies beyond"),
    ],
)
def test_what_is_wrong_is_named(path, keys, value, complaint):
    with pytest.raises(UserError, match=complaint):
        load_changed(path, keys, value)


@settings(max_examples=400)
@given(
    st.sampled_from(list(places(json.loads(dumps(MODEL))))),
    st.sampled_from([None, [], [[]], {}, "x", "k", "\ud800", True, 10**30]) | st.integers(-2, 60) | st.floats(),
)
def test_a_changed_file_gives_a_working_model_or_a_clear_error(path, keys, value):
    try:
        loaded = load_changed(path, keys, value)
    except UserError as error:
        assert "\n" not in str(error)
        return
    for model in (loaded, *(point.model for point in loaded.curve)):
        assert model.decide(random_values(model, 9), 9).max() < len(model.classes)
        assert model.rule_lines()


@given(st.integers(0, len(dumps(MODEL)) - 2), st.binary(max_size=3))
def test_a_file_cut_short_is_refused(path, length, noise):
    path.write_bytes(dumps(MODEL)[:length] + noise.replace(b"}", b""))
    with pytest.raises(UserError, match="damaged"):
        load(path)
