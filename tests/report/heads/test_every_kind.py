"""Each head with each body, on rows and on windows."""

import json

import pandas as pd
import pytest
from random_models import HEADS, HEADS_AND_BODIES, random_head_model, random_model, random_values
from random_signals import random_signal_head_model

from dnm2hw.data import Table
from dnm2hw.data.windows import frame_of
from dnm2hw.model import CategoryInput, annotate
from dnm2hw.report import bodies
from dnm2hw.report.html.page import page
from dnm2hw.report.record import record_of
from dnm2hw.report.subject import Subject
from dnm2hw.report.terminal.rules import decision_text
from dnm2hw.report.terminal.training import training_json, training_text

ROWS = 60
MODELS = {f"{head}, {body}": random_head_model(1, head, body) for head, body in HEADS_AND_BODIES}
MODELS |= {f"{head}, windows": random_signal_head_model(1, head, window=8) for head in HEADS}
MODELS["regression, many rules"] = random_head_model(1, "regression", dendrites=40)


def table_of(model):
    """The circuit is right on all of its rows."""
    if model.window:
        columns = {name: cells.reshape(ROWS, -1) for name, cells in random_values(model, ROWS * model.window).items()}
        frame = frame_of(columns, ROWS)
    else:
        frame = pd.DataFrame(random_values(model, ROWS))
        for port in (port for port in model.inputs if isinstance(port, CategoryInput)):
            frame[port.column] = pd.Categorical.from_codes(frame[port.column] % len(port.categories), port.categories)
    answers = model.classify(frame)
    return Table(frame, model.label, model.classes, answers if model.classes else model.head.names(answers))


@pytest.mark.parametrize("kind", MODELS)
def test_the_terminal_shows_it(kind):
    table = table_of(MODELS[kind])
    model = annotate(MODELS[kind], table.features, table.labels)
    figures = json.loads(json.dumps(training_json(model, table, table), allow_nan=False))
    assert not figures["test_fpr" if model.classes else "test_rmse"]
    assert "95% confidence" in training_text(model, table, table)
    assert "95% confidence intervals" not in training_text(model, table, None)
    row = model.values(table.features[:1])
    assert f"answers {model.head.answer_text(model.decide(row, 1)[0])} for" in decision_text(model, row)


@pytest.mark.parametrize(
    ("kind", "figures"),
    [
        ("alarm, label luts", "network roc thresholds"),
        ("detector, windows", "circuit fences thresholds"),
        ("regression, luts", "network estimates"),
        ("regression, many rules", "morphology circuit estimates"),
    ],
)
def test_the_page_shows_it(kind, figures):
    table = table_of(MODELS[kind])
    model = annotate(MODELS[kind], table.features, table.labels)
    html = page(Subject(model, record=record_of(model, table, table))).decode()
    assert all(f'id="{figure}"' in html for figure in figures.split())


def test_the_page_of_a_huge_model_says_what_it_leaves_out(monkeypatch):
    monkeypatch.setattr(bodies, "MOST_DRAWN", 5)
    monkeypatch.setattr(bodies, "MOST_LISTED", 7)
    html = page(Subject(random_model(0, "vote", dendrites=20))).decode()
    assert "first 5 of its 20 dendrites are drawn" in html and "first 7 of 20 dendrites" in html
    assert [html.count(f">d{number}<") for number in (5, 6, 7, 8)] == [3, 1, 1, 0]
