"""`predict` and `inspect`, on a model that is written out here."""

import csv
import io
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from dnm2hw.cli import main
from dnm2hw.data import source, stream_rows
from dnm2hw.model import AtLeast, CategoryInput, Format, In, Model, NumberInput, Priority, Rule, save
from dnm2hw.model.publish import published

MODEL = Model(
    label="y",
    classes=("007", "7", "NA"),
    features=("x", "colour", "unused"),
    inputs=(NumberInput("x", Format(4, False, 1.0), 9.0), CategoryInput("colour", ("blue", "red"))),
    soma=Priority((Rule(2, ((In("colour", ("red",)),),)), Rule(1, ((AtLeast("x", 5.0),),))), 0),
)
ONLY_X = replace(MODEL, inputs=MODEL.inputs[:1], soma=Priority(MODEL.soma.branches[1:], 0))


@pytest.fixture
def predict(tmp_path):
    def predict(text, *options, model=MODEL):
        save(model, tmp_path / "model.json")
        return CliRunner().invoke(main, ["predict", str(tmp_path / "model.json"), "-", *options], input=text)

    return predict


@pytest.mark.parametrize(
    "text",
    [
        "x,colour,unused\n4,blue,0\n5,blue,0\n5,red,0\n",
        "colour,x\nblue,4\nblue,5\nred,5\n",
        " X ;Colour;other;y\n4,9; BLUE ;?;a\n\n5,0;Blue;oops;a\n5;RED;;a\n",
        "4,blue,0\n5,blue,0\n5,red,0\n",
        "4 blue 0 7\n5 blue 0 7\n5 red 0 7\n",
    ],
)
def test_labels_are_spelled_as_in_training(predict, text):
    result = predict(text)
    assert (result.stdout, result.stderr) == ("y\n007\n7\nNA\n", "")


@pytest.mark.parametrize("numbers", [("-1", "1e9", "inf"), ("-inf", "99999999999999999999999", "16")])
def test_values_beyond_a_port_saturate_and_are_counted(predict, numbers):
    result = predict("x,colour\n{},blue\n{},blue\n{},red\n15.5,red\n".format(*numbers))
    assert result.stdout == "y\n007\n7\nNA\nNA\n" and "3 value(s) of the rows lie beyond a port" in result.stderr


def test_a_category_whose_name_is_withheld_is_not_called_unseen(predict):
    model = published(replace(MODEL, inputs=(MODEL.inputs[0], replace(MODEL.inputs[1], private=True))))
    result = predict("x,colour,unused\n1,blue,0\n1,red,0\n", model=model)
    assert (result.stdout, result.stderr) == ("y\n007\nNA\n", "")


def test_gaps_and_unseen_categories_follow_the_stored_rule_and_are_counted(predict):
    result = predict("x,colour\n,blue\n1,green\n,\n")
    assert result.stdout.split() == ["y", "7", "007", "7"]
    assert "3 missing" in result.stderr and "1 value(s) of an unseen category" in result.stderr


@pytest.mark.parametrize("options", [(), ("--no-header",), ("--skip-lines", "0")])
@pytest.mark.parametrize("sparse", [",,", ",,Lyon", "?,,", ",blue,", "9,,"])
@pytest.mark.parametrize("place", range(3))
def test_the_nth_label_is_the_nth_rows(predict, options, sparse, place):
    rows, labels = ["1,blue,Oslo", "2,red,Oslo"], ["007", "NA"]
    rows.insert(place, sparse)
    labels.insert(place, "7")
    result = predict("\n".join(rows), *options)
    if "--no-header" in result.stderr:
        assert "--no-header" not in options and place == 0 and result.stdout == ""
    else:
        assert result.stdout.split() == ["y", *labels]


def test_an_empty_row_gets_a_label_beside_the_label_column_too(predict):
    assert predict("x,colour,y\n1,blue,7\n,,\n1,red,7\n").stdout.split() == ["y", "007", "7", "NA"]


def test_a_line_that_may_be_a_title_or_a_row_is_not_guessed(predict):
    result = predict("Lyon,,\n1,blue,0\n2,red,0\n", "--no-header")
    assert result.stdout == "" and "line 1 may be a title or a row" in result.stderr


def test_a_table_of_one_column(predict):
    assert predict('x\n1\n\n""\n2\n\n', model=ONLY_X).stdout.split() == ["y", "007", "7", "7", "007"]
    assert predict("x\n4,5\n5,5\n", model=ONLY_X).stdout.split() == ["y", "007", "7"]


def test_a_constant_model_answers_each_row(predict):
    assert predict("a,b\n1,2\n3,4\n", model=replace(MODEL, inputs=(), soma=Priority((), 1))).stdout == "y\n7\n7\n"


def test_a_header_alone_gives_a_header_alone(predict):
    assert predict("x,colour\n").stdout == "y\n"


def test_columns_without_names_keep_the_places_that_they_had_in_training(predict):
    model = replace(MODEL, columns=("y", "id", "x", "colour", "unused"))
    assert predict("7,1,4,blue,9\n", model=model).stdout == predict("1,4,blue,9\n", model=model).stdout == "y\n007\n"


def test_a_first_row_of_known_categories_is_no_header(predict):
    soma = Priority((Rule(2, ((In("col1", ("red",)),),)),), 0)
    model = replace(MODEL, features=("col1", "col2"), inputs=(CategoryInput("col1", ("blue", "red")),), soma=soma)
    assert predict("red,p\nblue,q\n", model=model).stdout == "y\nNA\n007\n"
    assert "--header or --no-header" in predict("green,z\nred,p\n", model=model).stderr
    assert predict("shade,kind\nred,p\n", "--header", model=model).stdout == "y\nNA\n"


def test_labels_stay_text(predict):
    model = replace(MODEL, classes=('a,"b"', "two\nlines", "größe"))
    rows = csv.reader(io.StringIO(predict("x,colour\n4,blue\n5,blue\n5,red\n", model=model).stdout))
    assert [label for [label] in rows] == ["y", *model.classes]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("x,shade\n1,red\n", "needs 'colour'"),
        ("x,colour\n1,red\nfive,red\n", "row 2 (line 3) has 'five'"),
        ("x,x,colour\n1,2,red\n", "more than one column is called 'x'"),
        ("1,red\n2,red\n", "by position"),
    ],
)
def test_bad_input_gives_one_message_and_no_labels(predict, text, complaint):
    result = predict(text)
    assert (result.exit_code, result.stdout) == (1, "")
    assert complaint in result.stderr


def test_a_long_file_comes_in_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_CELLS", 600)
    (tmp_path / "long.csv").write_text("x,colour\n" + "1,blue\n6,blue\n" * 400)
    blocks = [MODEL.classify(rows.frame).tolist() for rows in stream_rows(tmp_path / "long.csv", MODEL.schema)]
    assert blocks == [[0, 1] * 150, [0, 1] * 150, [0, 1] * 100]


def test_predict_loads_nothing_slow(tmp_path):
    save(MODEL, tmp_path / "model.json")
    command = [sys.executable, "-X", "importtime", "-m", "dnm2hw", "predict", tmp_path / "model.json", "/dev/stdin"]
    done = subprocess.run(command, input="x,colour\n1,red\n", capture_output=True, text=True, check=True)
    assert done.stdout == "y\nNA\n"
    assert {"numba", "sklearn", "amaranth", "scipy"}.isdisjoint(done.stderr.split())


def test_inspect():
    text = "id;size;kind;y\n" + "5;1,5;\x1b[31m;a\n9;;p;b\n" * 3
    survey = json.loads(CliRunner().invoke(main, ["inspect", "-", "--json", "--classes", "b,a"], input=text).stdout)
    assert [column["kind"] for column in survey["columns"]] == ["left out", "number", "category", "label"]
    assert (survey["rows"], survey["classes"], survey["columns"][1]["missing"]) == (6, ["b", "a"], 3)
    shown = CliRunner().invoke(main, ["inspect", "-"], input=text, color=True).stdout
    assert "semicolons" in shown and "decimal comma" in shown and "as an ID" in shown and "\x1b" not in shown
