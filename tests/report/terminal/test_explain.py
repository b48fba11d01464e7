import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from random_models import random_model, random_values

from dnm2hw.model import Priority, save
from dnm2hw.report.terminal.rules import decision_text


def words(result):
    assert result.exit_code == 0, result.output
    return [" ".join(line.split()) for line in result.stdout.splitlines() if line]


def test_the_rules(run):
    assert words(run("explain")) == [
        "The first rule that holds decides loan.",
        "d1 no if age < 16",
        "d2 yes if age >= 32",
        "d3 maybe if job is clerk",
        "- no otherwise",
    ]


def test_explain_loads_nothing_heavy(run):
    loaded = subprocess.run([sys.executable, "-X", "importtime", "-m", "dnm2hw", "explain"], capture_output=True)
    assert b"d1" in loaded.stdout
    assert not re.search(rb"numba|sklearn|amaranth|pandas|matplotlib", loaded.stderr)


def test_a_row_of_a_file(run):
    assert words(run("explain", "--row", "1", "--data", "rows.csv")) == [
        "The circuit answers yes for loan.",
        "Inputs",
        "age 77.125",
        "job clerk",
        "Decided by",
        "d2 yes if age >= 32",
        "Earlier in the order, but not firing",
        "d1 no needs age < 16",
        "Firing, but later in the order",
        "d3 maybe if job is clerk",
    ]


@pytest.mark.parametrize("row", [("2", "--data", "rows.csv"), ('Age=, "job=pilot, retired"',)])
def test_gaps_and_the_default(run, row):
    assert words(run("explain", "--row", *row))[2:6] == [
        "age missing, taken as 20",
        "job missing, or not seen in training",
        "Decided by",
        "- no the default, since no dendrite fires",
    ]


def test_a_branch_votes_once_and_a_tie_goes_to_the_first(run, votes):
    save(votes, "votes.json")
    assert words(run("explain", "votes.json", "--row", "age=40,job=clerk"))[4:] == [
        "Decided by",
        "d1 +2 to yes if age >= 32",
        "d2 or job is clerk",
        "- +2 to no always",
        "Scores",
        "no 2 <- the first of the largest",
        "yes 2",
        "maybe 0",
    ]


def test_a_constant_circuit(run, loans):
    save(replace(loans, inputs=(), soma=Priority((), 1), evidence=None), "model.json")
    assert words(run("explain")) == ["No column affects loan.", "- yes always"]
    assert words(run("explain", "--row", "1", "--data", "rows.csv"))[0] == "The circuit answers yes for loan."


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--row", "4", "--data", "rows.csv"), "has no row 4"),
        (("--row", "0", "--data", "rows.csv"), "count from 1"),
        (("--row", "1"), "with --data"),
        (("--data", "rows.csv"), "--row N"),
        (("--row", "age=3"), "needs 'job'"),
        (("--row", "age=3,age=4,job=clerk"), "once for each column"),
        (("--row", "3,clerk"), "COL=VALUE"),
        (("--row", "age=old,job=clerk"), "holds numbers"),
        (("rows.csv",), "no dnm2hw model"),
    ],
)
def test_bad_input_names_its_cause(run, arguments, message):
    result = run("explain", *arguments)
    assert result.exit_code != 0
    assert message in result.stderr


@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_the_votes_shown_add_up_to_the_answer(seed):
    model = random_model(seed, "vote", synapses=(1, 2))
    row = random_values(model, 1, seed)
    text = decision_text(model, row)
    scores = np.zeros(len(model.classes), int)
    for weight, label in re.findall(r"([+-]\d+) to c(\d)", text):
        scores[int(label)] += int(weight)
    assert scores.argmax() == model.decide(row, 1)[0]
    assert re.findall(r"^  c\d +(-?\d+)", text, re.MULTILINE) == list(map(str, scores))


def test_names_stay_text(run, hostile):
    save(hostile, "model.json")
    row = decision_text(hostile, random_values(hostile, 1))
    for text in (run("explain").stdout, row):
        assert text.replace("\n", "").isprintable()
        assert all(name in text for name in ("[red]", "<b>x</b>", r"a\nb\x1b[31m", "年齢"))
