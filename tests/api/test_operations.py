import json
import pickle
from pathlib import Path

import pandas as pd
import pytest
from hardware import succeeds

import dnm2hw

ROWS = pd.DataFrame(
    [("low" if x < 5 else "mid" if y < 3 else "high", x, y, x * y % 7) for x in range(12) for y in range(8)],
    columns=["level", "x", "y", "noise"],
)
OPTIONS = {"label": "level", "ignore": "noise", "effort": 0.05}


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ROWS.to_csv("table.csv", index=False)


@pytest.fixture(scope="module")
def trained():
    return dnm2hw.train_model(ROWS, **OPTIONS)


def test_a_frame_trains_as_its_file_does_on_the_command_line(trained):
    printed = succeeds("train", "table.csv", "--label", "level", "--ignore", "noise", "--effort", 0.05, "--json")
    assert dnm2hw.load("model.json") == trained.model
    assert json.loads(printed) == json.loads(json.dumps(trained.summary())) | {"model": "model.json"}


def test_build_gives_the_result_of_every_step():
    result = dnm2hw.build(ROWS, "out", place=False, engine="yosys", name="levels", **OPTIONS)
    assert "the circuit: module levels" in str(result)
    assert result.verification.sources["data"] == len(ROWS) and result.summary()["luts"] == result.synthesis.luts > 0
    assert dnm2hw.load(result.model_file) == result.model and result.report.exists()

    verilog = Path("out/levels.v")
    verilog.write_text(verilog.read_text().replace(" & ", " | "))
    with pytest.raises(dnm2hw.VerificationFailed, match="On this input") as failure:
        dnm2hw.verify("out", engine="yosys")
    assert not pickle.loads(pickle.dumps(failure.value)).verification.passed  # as a pool of processes hands it on


def test_predict_and_inspect_take_a_file_or_a_frame(trained):
    ROWS.to_csv("tabs.txt", sep="\t", index=False)
    expected = trained.model.predict(ROWS).tolist()
    assert dnm2hw.predict(trained.model, "tabs.txt", separator="tab").tolist() == expected
    assert dnm2hw.predict(trained.model, ROWS).tolist() == expected
    assert dnm2hw.inspect(ROWS, label=1)["columns"] == dnm2hw.inspect("table.csv", label="level")["columns"]


def test_explain_gives_the_rules_or_one_decision(trained):
    model = trained.model
    assert dnm2hw.explain(model) == str(model)
    decision = dnm2hw.explain(model, {"x": 11, "y": 7})
    assert decision == dnm2hw.explain(model, 96, "table.csv") == dnm2hw.explain(model, 96, ROWS)
    assert decision != dnm2hw.explain(model, 1, ROWS)
    with pytest.raises(dnm2hw.UserError, match="the data has no row 97"):
        dnm2hw.explain(model, 97, ROWS)


def test_a_point_of_the_curve_keeps_the_curve(trained):
    points = trained.model.curve
    smallest = dnm2hw.take_point(trained.model, 1)
    assert (smallest.soma, smallest.curve) == (points[0].model.soma, points)
    with pytest.raises(dnm2hw.UserError, match="no point 0"):
        dnm2hw.take_point(trained.model, 0)


def test_bad_keywords_are_refused_before_anything_is_written():
    with pytest.raises(TypeError, match="'max_lut'"):
        dnm2hw.build(ROWS, max_lut=8)
    with pytest.raises(dnm2hw.UserError, match="not both"):
        dnm2hw.build(ROWS, test="table.csv", test_size=0.5)
    assert [path.name for path in Path().iterdir()] == ["table.csv"]
