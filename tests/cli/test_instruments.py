"""Files from instruments, from `inspect` through `train` to `predict`."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import dnm2hw
from dnm2hw.cli import main

QUICK = ("--effort", "0.05", "--jobs", "1")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for part, rows in ("train", 10), ("held", 3):
        Path(part).mkdir()
        Path(part, "tap.csv").write_text("level,volts\nHEX,DEC\n" + "0a1,1V\n1d4,2V\n" * rows)
        Path(part, "swirl.csv").write_text("level,volts\nHEX,DEC\n" + "a1c,1V\nfa0,2V\n" * rows + "fa")


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_inspect_says_what_it_passed_over_and_dropped():
    shown = run("inspect", "train").stdout
    assert "Passed over line 2 of train/tap.csv: HEX, DEC" in shown and "Dropped 1 damaged line" in shown
    assert "161 to 4000 (hex)" in shown and "1 to 2 (N V)" in shown and "40 rows" in shown


def test_several_files_go_to_every_command_and_the_model_keeps_the_radix():
    figures = json.loads(run("train", "train", "--test", "held/tap.csv", "held/swirl.csv", "--json", *QUICK).stdout)
    assert (figures["train_rows"], figures["test_rows"], figures["test_accuracy"]) == (40, 12, 1)
    Path("new.csv").write_text("level,volts\n123,1V\n")
    Path("newer.csv").write_text("level,volts\n1e1,1V\nf00,1V\n")
    assert run("predict", "model.json", "new.csv", "newer.csv").stdout.split() == ["class", "tap", "tap", "swirl"]
    assert dnm2hw.predict("model.json", ["newer.csv"], radix={"level": "hex"}).tolist() == ["tap", "swirl"]
    assert dnm2hw.load("model.json").predict({"level": [4000, 16], "volts": [1, 1]}).tolist() == ["swirl", "tap"]
    assert "swirl" in run("explain", "model.json", "--row", "3", "--data", "new.csv", "newer.csv").stdout
    dnm2hw.emit("model.json")
    assert run("verify", "build", "--data", "held", "new.csv", "--engine", "yosys").exit_code == 0


def test_files_after_test_are_never_trained_on_by_mistake():
    result = run("train", "--test", "held/tap.csv", "held/swirl.csv", "train")
    assert result.exit_code == 2 and "which files belong to --test" in result.stderr


def test_options_for_words_and_damage():
    Path("log.csv").write_text("word,y\n" + "0a1,a\nfa0,b\nBooting\n" * 9 + "0a1,a\n")
    assert "--skip-bad-lines" in run("inspect", "log.csv").stderr
    assert "--radix word=hex" in run("inspect", "log.csv", "--skip-bad-lines").stderr
    survey = json.loads(run("inspect", "log.csv", "--skip-bad-lines", "--radix", "word=hex", "--json").stdout)
    assert (survey["dropped_lines"], survey["columns"][0]["range"]) == (9, [161, 4000])
    assert run("inspect", "log.csv", "--radix", "hex").exit_code == 2


def test_windows_are_shown():
    np.savez("signal.npz", X=np.ones((6, 2, 4), np.int16), y=[0, 1] * 3)
    shown = run("inspect", "signal.npz").stdout
    assert "6 windows of 4 samples and 2 channels" in shown and "(s16)" in shown


@pytest.mark.parametrize(
    ("options", "kinds", "rows"),
    [
        (["--task", "regress"], ["number", "target"], 41),
        (["--task", "anomaly"], ["number", "number", "label"], 41),
        (["--task", "regress", "--window", "8"], ["channel", "target"], 5),
    ],
)
def test_inspect_reads_a_table_as_its_training_would(options, kinds, rows):
    Path("oven.csv").write_text("amps,heat\n" + "".join(f"{row % 7},{row * 1.5}\n" for row in range(41)))
    survey = json.loads(run("inspect", "oven.csv", "--json", *options).stdout)
    assert [column["kind"] for column in survey["columns"]] == kinds and survey["rows"] == rows
    assert kinds[-1] in run("inspect", "oven.csv", *options).stdout
