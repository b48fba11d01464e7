"""Kinds of fault that lie between a user's table and a label, from `train` through to `predict` and the ports."""

import csv
import io

import numpy as np
import pytest
from click.testing import CliRunner

from dnm2hw import DendriticClassifier, load
from dnm2hw.cli import main
from dnm2hw.data import read_rows


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def train(header, rows, *options):
    arguments = ["train", "-", "--effort", "0.05", "--test-size", "0", *options]
    return CliRunner().invoke(main, arguments, input=as_csv([header, *rows * 20]), catch_exceptions=False)


def predict(header, rows):
    """The labels and the warnings, after checking that the ports' codes lead to the same labels."""
    with open("new.csv", "w", encoding="utf-8", newline="") as file:  # noqa: PTH123
        file.write(as_csv([header, *rows]))
    result = CliRunner().invoke(main, ["predict", "model.json", "new.csv"], catch_exceptions=False)
    labels = [label for [label] in csv.reader(io.StringIO(result.stdout))][1:]
    model = load("model.json")
    values = model.values(read_rows("new.csv", model.schema).frame)
    carried = {port.column: port.decode(port.encode(values[port.column])) for port in model.inputs}
    assert np.take(model.classes, model.decide(carried, len(rows))).tolist() == labels
    return labels, result.stderr


@pytest.mark.parametrize(
    ("trained", "probed"),
    [
        ({0: "a", 1: "b"}, {}),
        ({-0.75: "a", -0.25: "a", 0.25: "b", 0.75: "b"}, {-0.001: "a", "-0.0": "b"}),
        ({16777216: "a", 16777217: "b"}, {}),
        ({0.001: "a", 0.002: "b"}, {}),
        ({-128: "a", -1: "a", 0: "b", 127: "b"}, {}),
        ({x: "ab"[x > 5] for x in range(11)}, {-1: "a", "1e9": "b", "inf": "b", "-inf": "a"}),
        ({0: "10", 1: "2", 2: "-1"}, {}),
        ({0: "007", 1: "7"}, {}),
        ({0: "NA", 1: "EU"}, {}),
        ({0: "*/ endmodule", 1: "[red]", 2: "two\nlines", 3: "$\\x$"}, {}),
    ],
    ids=["strict", "negatives", "float32", "small", "signed", "beyond", "numbers", "zeros", "region", "code"],
)
def test_a_separable_column_is_learned_perfectly(trained, probed):
    assert train(["x", "y"], list(trained.items())).exit_code == 0
    expected = trained | probed
    assert predict(["x"], [[x] for x in expected])[0] == list(expected.values())


def test_nothing_to_learn():
    result = train(["x", "k", "y"], [[1, "p", "a"], [1, "p", "b"], [1, "p", "b"]])
    assert result.exit_code == 0 and "nothing to learn" in result.stderr
    assert predict(["x", "k"], [[2, "q"]])[0] == ["b"]


def test_one_class(folder):
    result = train(["x", "outcome"], [[1, "a"], [2, "a"]], "--label", "outcome")
    assert result.exit_code == 1 and "'outcome' has only one class" in result.stderr
    assert not list(folder.iterdir())


def test_missing_values_column_order_and_colliding_names():
    header = ["age (years)", "age-years", "label", "class"]
    rows = [[x, k, 0, "ab"[x > 1 and k == "p"]] for x in (1, 2, 3) for k in "pq"]
    assert train(header, rows, "--label", "class").exit_code == 0
    labels, warnings = predict(header[1::-1], [["p", 1], ["p", 3], ["q", 3], ["p", ""]])
    assert labels == ["a", "b", "a", "b"] and "1 missing" in warnings
    assert "1 value(s) of an unseen category" in predict(header[:2], [[3, "new"]])[1]


def test_a_declared_spelling_of_a_gap_stays_with_the_model():
    assert train(["x", "y"], [[1, "a"], [5, "b"], [6, "b"], [-999, "b"]], "--missing", "-999").exit_code == 0
    assert predict(["x"], [["-999.0"], [-998]])[0] == ["b", "a"]
    assert load("model.json").predict(np.array([[-999], [-998]])).tolist() == ["b", "a"]


def test_test_rows_do_not_reach_the_model_file(folder):
    def model_with(last):
        rows = [["x", "k", "y"], *([x % 7, "pq"[x % 2], "ab"[x % 7 > 2]] for x in range(60)), *[last] * 20]
        arguments = ["train", "-", "--effort", "0.05", "--split-by-order", "--test-size", "0.25"]
        assert CliRunner().invoke(main, arguments, input=as_csv(rows)).exit_code == 0
        return (folder / "model.json").read_bytes()

    assert model_with([1, "p", "a"]) == model_with([1e6, "new", "0 other"])


@pytest.mark.parametrize("scale", [1e-320, 1e308])
def test_the_scale_of_the_weights_does_not_matter(scale):
    X, y = np.arange(40.0)[:, None] % 4, np.arange(40) % 4 > 1
    fitted = DendriticClassifier(effort=0.05, n_jobs=1).fit(X, y, np.full(40, scale))
    assert fitted.model_ == DendriticClassifier(effort=0.05, n_jobs=1).fit(X, y).model_


def test_classes_may_be_listed_on_several_lines():
    assert train(["x", "y"], [[0, "a"], [1, "b"], [2, "c"]], "--classes", "c,b\na").exit_code == 0
    assert load("model.json").classes == ("c", "b", "a")


def test_a_column_of_truth_values_may_come_back_as_numbers():
    assert train(["open", "y"], [[False, "a"], [True, "b"]]).exit_code == 0
    assert predict(["open"], [[0], [1], ["1.0"], ["FALSE"]]) == (["a", "b", "b", "a"], "")
    assert load("model.json").predict(np.array([[0.0], [1.0]])).tolist() == ["a", "b"]
