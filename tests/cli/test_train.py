import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from random_models import random_model

from dnm2hw import load
from dnm2hw.cli import main
from dnm2hw.model import Format, save


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"adc": rng.integers(0, 900, 300), "volts": rng.normal(size=300), "site": rng.choice([*"abc"], 300)}
    )
    frame["class"] = np.where((frame.adc > 400) & (frame.volts > -0.5) | (frame.site == "c"), "on", "off")
    frame.to_csv("t.csv", index=False)
    return frame


def run(*arguments, code=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == code, result.stderr
    return result


def train(*arguments, **expected):
    return run("train", "--effort", "0.1", *arguments, **expected)


def test_json_is_one_object_with_the_contract_s_keys():
    facts = json.loads(train("t.csv", "--json", "--fitness", "neuron", "--evaluations", "500").stdout)
    assert (facts["rows"], facts["features"], facts["classes"]) == (300, ["adc", "volts", "site"], ["off", "on"])
    assert facts["test_accuracy"] > 0.9 > facts["baseline_accuracy"]
    assert 0 < facts["neuron_test_accuracy"] <= 1
    assert json.loads(train("t.csv", "--json", "--test-size", "0").stdout)["test_accuracy"] is None


def test_the_accuracy_printed_is_that_of_predict(table):
    table[:200].to_csv("a.csv", index=False)
    table[200:].to_csv("b.csv", index=False)
    printed = train("a.csv", "--test", "b.csv").stdout
    answers = run("predict", "model.json", "b.csv").stdout.split()[1:]
    assert f"{np.mean(answers == table['class'][200:]):.2%}" in printed.split("circuit")[1].splitlines()[0]


def test_test_rows_leave_no_trace(table):
    table.assign(adc=table.adc * 50, site="z").to_csv("other.csv", index=False)
    train("t.csv", "--test", "other.csv", "-o", "a.json")
    train("t.csv", "--test-size", "0", "-o", "b.json")
    assert Path("a.json").read_bytes() == Path("b.json").read_bytes()


def test_formats_and_ports_like_fix_the_ports(table):
    train("t.csv", "--format", "adc=u12", "--format", "volts=s8.4", "--classes", "on,off", "-o", "old.json")
    table.assign(**{"class": np.where(table.volts > 1, "on", "off")}).to_csv("new.csv", index=False)
    train("new.csv", "--ports-like", "old.json")
    old, new = load("old.json"), load("model.json")
    assert [port.format for port in old.inputs[:2]] == [Format(12, False, 1), Format(8, True, 1 / 16)]
    assert [(port.column, port.format) for port in new.inputs] == [(port.column, port.format) for port in old.inputs]
    assert new.classes == ("on", "off")
    assert new.soma != old.soma


def test_another_point_of_the_curve_can_be_taken_and_given_back():
    train("t.csv")
    first = load("model.json")
    chosen = [point.model.soma for point in first.curve].index(first.soma) + 1
    assert run("curve").stdout.count("this model") == 1
    assert "this model" in run("curve", "--take", "1").stdout.splitlines()[2]
    assert not load("model.json").inputs
    run("curve", "--take", str(chosen))
    assert load("model.json") == first
    assert "no point 99" in run("curve", "--take", "99", code=1).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["none.csv"], "none.csv"),
        (["t.csv", "--label", "nope"], "nope"),
        (["t.csv", "--max-luts", "-1"], "negative"),
        (["t.csv", "--format", "adc=12"], "u12"),
        (["t.csv", "--format", "site=u4"], "no numeric"),
        (["t.csv", "-o", "t.csv"], "t.csv"),
        (["t.csv", "--steepness", "9"], "--fitness neuron"),
        (["t.csv", "-o", "t.csv/model.json"], "t.csv/model.json"),
    ],
)
def test_a_failure_names_its_cause_and_damages_nothing(arguments, cause):
    save(random_model(0), "model.json")
    before = [Path(name).read_bytes() for name in ("model.json", "t.csv")]
    assert cause in train(*arguments, code=1).stderr.splitlines()[-1]
    assert [Path(name).read_bytes() for name in ("model.json", "t.csv")] == before


@pytest.mark.parametrize("content", ["a,b\n1,2\n", '{"format": 1}'])
def test_only_a_model_is_replaced(content):
    Path("mine").write_text(content)
    refused = train("t.csv", "-o", "mine", code=1).stderr
    assert "mine" in refused and "Evolving" not in refused
    save(random_model(0), "model.json")
    train("t.csv")
    assert "mine" in run("curve", "--take", "1", "-o", "mine", code=1).stderr
    assert (Path("mine").read_text(), load("model.json").label) == (content, "class")


def test_a_star_declares_every_number_and_values_beyond_a_port_are_counted(table):
    table.assign(adc=np.where(table.index < 7, 5000, table.adc)).to_csv("later.csv", index=False)
    result = train("t.csv", "--test", "later.csv", "--format", "*=s12", "--format", "volts=s8.4", "--json")
    assert [port.format for port in load("model.json").inputs[:2]] == [Format(12, True, 1), Format(8, True, 1 / 16)]
    assert json.loads(result.stdout)["beyond_ports"] == 7


def test_a_count_that_fails_keeps_the_trained_model(table, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device", "/scratch/model.v")

    monkeypatch.setattr("dnm2hw.synthesis.count.measure_logic", full)
    assert "/scratch/model.v" in train("t.csv", "--max-luts", "20", code=1).stderr.splitlines()[-1]
    kept = load("model.interrupted-1.json")
    assert np.mean(kept.predict(table) == table["class"]) > 0.9
    assert kept.training.settings["max_luts"] is None


def test_repeated_rows_are_set_apart(table):
    table[:200].to_csv("a.csv", index=False)
    table[150:].to_csv("b.csv", index=False)
    facts = json.loads(train("a.csv", "--test", "b.csv", "--json").stdout)
    assert facts["repeated_test_rows"] == 50
    assert facts["new_test_accuracy"] == np.mean(load("model.json").predict(table[200:]) == table["class"][200:])


def test_ctrl_c_keeps_the_best_model_under_a_new_name(table):
    save(random_model(0), "model.json")
    Path("model.interrupted-1.json").write_text("mine")
    command = [sys.executable, "-m", "dnm2hw", "train", "t.csv", "--effort", "1000"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        next(line for line in process.stderr if line.startswith("Trying"))
        process.send_signal(signal.SIGINT)
        rest = process.stderr.read()
    assert process.returncode == 130
    assert "Traceback" not in rest
    assert (load("model.json"), Path("model.interrupted-1.json").read_text()) == (random_model(0), "mine")
    assert np.mean(load("model.interrupted-2.json").predict(table) == table["class"]) > 0.8
