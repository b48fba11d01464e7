"""A LUT network in words and on the page."""

import numpy as np
import pandas as pd
import pytest
from hardware import model_of
from msgspec.structs import replace
from random_models import random_lut_model

import dnm2hw
from dnm2hw.data import table_from
from dnm2hw.model import (
    AtLeast,
    CurvePoint,
    Format,
    Lut,
    LutNetwork,
    NumberBit,
    Origin,
    Priority,
    Rule,
    Training,
    annotate,
)
from dnm2hw.report.html.page import page
from dnm2hw.report.subject import Subject
from dnm2hw.report.terminal.training import training_json, training_text

ROWS = pd.DataFrame([(x, y) for x in range(4) for y in range(4)], columns=["<x>", "y"], dtype=float)
TABLE = table_from(ROWS, np.where((ROWS["<x>"] >= 2) & (ROWS.y % 2 == 1), "b", "a"))


@pytest.fixture(scope="module")
def model():
    """It answers b where x is 2 or more and y is odd. The rules ignore y."""
    formats = {"<x>": "u2", "y": "u2"}
    rules = model_of(Priority((Rule(1, ((AtLeast("<x>", 3),),)),), 0), **formats)
    network = LutNetwork(
        lut_inputs=4,
        formats=dict.fromkeys(formats, Format.parse("u2")),
        reads=(NumberBit("<x>", 1), NumberBit("y", 0)),
        luts=(Lut((0, 1), "8"),),
        outputs=(2,),
        classes=2,
    )
    rules, model = (annotate(bare, ROWS, TABLE.labels) for bare in (rules, model_of(network, **formats)))
    model = replace(model, training=Training("refine", {"target": "gowin"}, origin=Origin(rules, 0.75, 7, 0.7, 0.9)))
    return replace(model, curve=(CurvePoint(7, True, 0.7, rules), CurvePoint(1, True, 0.9, model)))


def test_explain_gives_the_bits_and_marks_the_rules_as_an_approximation(model):
    network, _, rules = dnm2hw.explain(model).partition("An approximation")
    assert "bit 1 (2" in network and "bit 0 (2" in network and ">=" not in network
    assert "75.00%" in rules and "if <x> >= 3" in rules
    assert "reads y: bit 0" in str(model)


def test_explain_gives_the_bits_on_which_a_row_hangs(model):
    text = dnm2hw.explain(model, {"<x>": 2, "y": 0})
    assert "bit 0 of y  is 0  otherwise b" in text and "bit 1 of" not in text
    assert "No single bit" in dnm2hw.explain(model, {"<x>": 0, "y": 0})
    assert dnm2hw.explain(model, {"<x>": 3, "y": 0}).endswith("only approximate it, answer b.")


def test_training_says_what_the_rules_would_have_scored(model):
    lines = [line.split() for line in training_text(model, TABLE, TABLE).splitlines()]
    assert ["this", "network", "1", "90.00%", "100.00%"] in lines
    assert ["the", "rules", "7", "70.00%", "75.00%"] in lines
    summary = training_json(model, TABLE, TABLE)
    assert summary["form"] == "luts" and summary["rules"]["test_accuracy"] == 0.75
    assert [point["form"] for point in summary["curve"]] == ["rules", "luts"]


def test_the_page_draws_the_network(model):
    html = page(Subject(model)).decode()
    assert all(part in html for part in ('id="network"', "An approximation", "LUT networks, counted", "on gowin"))
    assert "<x>" not in html


@pytest.mark.parametrize("shape", [{"luts": 0}, {"luts": 300, "columns": 90, "ballots": 150, "lut_inputs": 6}])
def test_a_network_of_any_size_is_shown_without_evidence(shape):
    model = random_lut_model(0, **shape)
    assert b'id="network"' in page(Subject(model))
    assert model.inputs[0].column in dnm2hw.explain(model)
