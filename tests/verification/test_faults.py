"""Kinds of fault that users of similar tools report. To agree is to pass `verify` on the rows, with a proof."""

import json
import re
import tempfile
from pathlib import Path

import pandas as pd
import pytest
from hardware import dnm2hw as invoke
from hardware import model_of, succeeds
from random_models import random_model

import dnm2hw
from dnm2hw.model import AtLeast, Ballot, Below, CategoryInput, Format, In, NumberInput, Priority, Rule, Vote


def agrees(model, folder, rows=None, engine="yosys", **options):
    """An `engine` of None is Icarus, where its own reading of the file matters."""
    build = dnm2hw.emit(model, folder, **options)
    dnm2hw.verify(folder, rows, require_proof=True, engine=engine)
    return build


def trained(folder, table, *options):
    (folder / "train.csv").write_text(table, encoding="utf-8")
    arguments = "--test-size", 0, "--effort", 0.05, "-o", folder / "model.json", *options
    succeeds("train", folder / "train.csv", *arguments)
    return dnm2hw.load(folder / "model.json")


def repeated(header, *rows):
    return "\n".join([header, *rows * 12, ""])


@pytest.mark.parametrize(
    ("rows", "more"),
    [
        pytest.param({0: "a", 1: "b"}, {-1: "a", 2: "b"}, id="less or at most"),
        pytest.param({-0.75: "a", -0.25: "a", 0.25: "b", 0.75: "b"}, {-0.001: "a", -0.0: "b"}, id="negatives"),
        pytest.param({16777216: "a", 16777217: "b"}, {}, id="beyond float32"),
        pytest.param({0.001: "a", 0.002: "b"}, {}, id="small numbers"),
        pytest.param({-128: "a", -1: "a", 0: "b", 127: "b"}, {}, id="signedness"),
        pytest.param(
            {x: "ab"[x > 6] for x in range(11)}, {-1: "a", 16: "b", 1e9: "b", float("inf"): "b"}, id="out of range"
        ),
    ],
)
def test_numbers_are_exact(tmp_path, rows, more):
    model = trained(tmp_path, repeated("x,class", *(f"{x},{label}" for x, label in rows.items())))
    frame = pd.DataFrame({"x": [*rows, *more]})
    assert model.predict(frame).tolist() == [*rows.values(), *more.values()]
    agrees(model, tmp_path / "build", frame)


def test_gaps_unseen_categories_and_another_column_order(tmp_path):
    model = trained(tmp_path, repeated("x,job,class", "1,clerk,a", "9,clerk,b", "1,cook,b", "9,cook,b"))
    dnm2hw.emit(model, tmp_path / "build")
    (tmp_path / "rows.csv").write_text("job,x\nclerk,\n,1\npilot,1\nclerk,9\n")
    result = invoke("verify", tmp_path / "build", "--data", tmp_path / "rows.csv", "--engine", "yosys", "--json")
    assert result.exit_code == 0 and json.loads(result.stdout)["sources"]["data"] == 4
    assert "job" in result.stderr


def test_every_vote_at_once_at_the_largest_weights(tmp_path):
    big, names = 2**20, [f"x{at}" for at in range(12)]
    ballots = tuple(Ballot((big, -big, big - (name == "x0")), ((AtLeast(name, 1),),)) for name in names)
    model = model_of(Vote(ballots, (big, -big, big)), tuple("abc"), **dict.fromkeys(names, "u1"))
    build = agrees(model, tmp_path, pd.DataFrame([[1] * 12, [0] * 12], columns=names), scores=True)
    assert build.manifest.scores[0].width == 32


def test_a_tie_goes_to_the_first_class(tmp_path):
    ballots = Ballot((3, 3, 1), ((AtLeast("x", 1), Below("x", 2)),)), Ballot((0, 2, 2), ((AtLeast("x", 2),),))
    model, rows = model_of(Vote(ballots, (0, 0, 0)), tuple("abc"), x="u2"), pd.DataFrame({"x": [0, 1, 2]})
    assert model.predict(rows).tolist() == ["a", "a", "b"]
    agrees(model, tmp_path, rows)


def test_nothing_to_learn_still_builds(tmp_path):
    (tmp_path / "flat.csv").write_text(repeated("x,y,class", "1,k,a", "1,k,b", "1,k,b"))
    result = invoke("build", tmp_path / "flat.csv", "--effort", 0.05, "-o", tmp_path / "build", "--json")
    assert result.exit_code == 0 and "Warning" in result.stderr
    assert json.loads(result.stdout).items() >= {"luts": 0, "inputs": 0, "mismatches": 0}.items()


def each_column_decides(columns, classes=("a", "b")):
    inputs = {f"i{at}": NumberInput(column, Format.parse("u2"), 0.0) for at, column in enumerate(columns)}
    rules = tuple(Rule(at % len(classes), ((AtLeast(column, 3),),)) for at, column in enumerate(columns))
    return model_of(Priority(rules, 1), classes, **inputs)


@pytest.mark.parametrize("interface", ["comb", "axis"])
def test_names_that_collide(tmp_path, interface):
    columns = ["age (years)", "age-years", "clk", "reg", "2x", "größe", "label", "signature", "dendrite_1", "tally_0"]
    build = agrees(each_column_decides(columns), tmp_path, engine=None, interface=interface)
    ports = ["age_years", "age_years_v2", "clk_in", "reg_in", "in_2x", "grosse", "label_in", "signature_in"]
    assert [port.port for port in build.manifest.inputs][:8] == ports


def test_a_column_called_label_is_an_input_beside_the_label_column(tmp_path):
    model = trained(tmp_path, repeated("class,label", "a,0", "b,1"), "--label", "class")
    assert [port.port for port in dnm2hw.emit(model, tmp_path / "build").manifest.inputs] == ["label_in"]


def test_text_stays_text(tmp_path):
    texts = ("*/ endmodule", "<b>x</b>", "[red]", "$\\x$", "two\nlines\r", "/* synthesis translate_off */", "`x \\")
    model = each_column_decides(texts, texts)
    dnm2hw.save(model, tmp_path / "model.json")
    assert "[red]" in succeeds("emit", tmp_path / "model.json", "-o", tmp_path / "build")
    dnm2hw.verify(tmp_path / "build", require_proof=True)
    header = (tmp_path / "build" / "model.v").read_bytes().decode("ascii").partition("\n\n")[0]
    assert all(line.startswith("//") for line in header.splitlines())
    assert not any(mark in header for mark in ("*/", "/*", "`", "\\\n"))


def test_a_name_in_the_header_is_no_directive(tmp_path):
    column = CategoryInput("synthesis", ("full_case", "translate_off"))
    model = model_of(Priority((Rule(1, ((In("synthesis", ("full_case",)),),)),), 0), column=column)
    header = agrees(model, tmp_path, name="synopsys").verilog.decode()
    assert not re.search(r"^//\s*(synthesis|synopsys)", header, re.M)


@pytest.mark.parametrize(
    ("soma", "dendrites"), [("priority", 0), ("vote", 0), ("vote", 1), ("priority", 3), ("priority", 1000)]
)
def test_sizes_at_the_edge(tmp_path, soma, dendrites, monkeypatch):
    """The first vector is all zeros and the bench's bus starts so: an output that waits for a change would be X."""
    monkeypatch.setattr("dnm2hw.verification.directed._MANY_DENDRITES", 10)  # so that few probes get directed rows
    agrees(
        random_model(dendrites, soma, dendrites=dendrites, columns=12, synapses=(2, 3)),
        tmp_path,
        engine="yosys" if dendrites > 3 else None,
    )
    assert int((tmp_path / "vectors.txt").read_text().split()[0], 16) == 0


def test_a_column_with_one_category(tmp_path):
    model = model_of(Priority((Rule(1, ((In("k", ("only",)),),)),), 0), k=CategoryInput("k", ("only",)))
    agrees(model, tmp_path, pd.DataFrame({"k": ["only", "other", None]}))


@pytest.mark.parametrize("folder", ["../my dir/", "absolute"])
def test_paths(tmp_path, monkeypatch, folder):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    dnm2hw.save(random_model(1), "model.json")
    with tempfile.TemporaryDirectory() as absolute:
        folder = absolute if folder == "absolute" else folder
        succeeds("emit", "-o", folder)
        succeeds("verify", folder)
        succeeds("synth", folder, "--no-place")
        assert (Path(folder) / "synthesis.json").exists()
