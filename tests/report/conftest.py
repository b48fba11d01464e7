import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from dnm2hw.cli import main
from dnm2hw.data import Table
from dnm2hw.model import (
    DETECTOR_CLASSES,
    AtLeast,
    Ballot,
    Below,
    CategoryInput,
    CurvePoint,
    Detector,
    Format,
    In,
    Model,
    NeuronRecord,
    NotIn,
    NumberInput,
    OperatingPoint,
    Priority,
    Regression,
    Rule,
    Training,
    Vote,
    annotate,
    save,
)

OLD, YOUNG, CLERK = AtLeast("age", 32.0), Below("age", 16.0), In("job", ("clerk",))


@pytest.fixture
def table():
    """`loans` answers no, no, yes, yes, maybe and yes."""
    features = pd.DataFrame(
        {
            "age": [8.0, 20.0, 40.0, 50.0, 20.0, 60.0],
            "job": pd.Categorical(["clerk", "farmer", "clerk", "farmer", "clerk", "clerk"]),
        }
    )
    return Table(features, "loan", ("no", "yes", "maybe"), np.array([0, 0, 1, 0, 2, 1]))


@pytest.fixture
def loans(table):
    bare = Model(
        label="loan",
        classes=table.classes,
        features=("age", "job"),
        inputs=(NumberInput("age", Format(7, False, 1.0), 20.0), CategoryInput("job", ("clerk", "farmer"))),
        soma=Priority((Rule(0, ((YOUNG,),)), Rule(1, ((OLD,),)), Rule(2, ((CLERK,),))), 0),
    )
    constant = replace(bare, soma=Priority((), 0))
    return replace(
        annotate(bare, table.features, table.labels),
        training=Training("refine", {"seed": 0}, ((50, 0.4), (100, 0.2))),
        curve=(CurvePoint(0, False, 0.5, constant), CurvePoint(4, True, 0.75, bare)),
    )


@pytest.fixture
def votes(loans):
    ballots = (Ballot((0, 2, 0), ((OLD,), (CLERK,))), Ballot((0, -1, 3), ((YOUNG, CLERK),)))
    return replace(loans, soma=Vote(ballots, (2, 0, 0)), evidence=None, curve=())


@pytest.fixture
def hostile():
    """Every name is one that could become code."""
    texts = ("*/ endmodule", "<b>x</b>", "[red]", r"$\x$", "a\nb\x1b[31m", "年齢", "</svg><script>ran=1</script>")
    inputs = (*(NumberInput(text, Format(4, False, 1.0), 0.0) for text in texts), CategoryInput("kind", texts))
    rules = tuple(Rule(label, ((AtLeast(text, 8.0), NotIn("kind", (text,))),)) for label, text in enumerate(texts))
    features = (*texts, "kind")
    bare = Model(label="</title><b>", classes=texts, features=features, inputs=inputs, soma=Priority(rules, 0))
    frame = pd.DataFrame({text: [9.0] * 7 for text in texts} | {"kind": pd.Categorical(texts)})
    w, q = ((((value,) * 7,),) * 7 for value in (1.0, 0.5))
    return replace(
        annotate(bare, frame, np.arange(7)),
        training=Training("prune", {"metric": texts[3], texts[1]: texts[6]}, (), NeuronRecord(texts, w, q)),
        curve=(CurvePoint(9, False, 0.5, bare),),
    )


@pytest.fixture
def run(tmp_path, monkeypatch, loans):
    """The command line, in a folder that holds model.json and rows.csv."""
    monkeypatch.chdir(tmp_path)
    save(loans, "model.json")
    (tmp_path / "rows.csv").write_text("age,job,loan\n77.125,clerk,yes\n,pilot,no\n41.375,farmer,never\n")
    return lambda *words: CliRunner().invoke(main, words, catch_exceptions=False)


@pytest.fixture
def gauge(loans, table):
    """A regression. Its estimates for `table` are 0.5, 2, 4.5, 4.5, 2 and 4.5."""
    soma = Vote((Ballot((5,), ((OLD,),)), Ballot((-3,), ((YOUNG,),))), (4,))
    bare = replace(loans, classes=(), task=Regression(0.5), soma=soma, evidence=None, curve=(), training=None)
    return annotate(bare, table.features, np.array([1.0, 2.0, 4.0, 5.0, 3.0, 3.0]))


@pytest.fixture
def detector(loans):
    """Its margins for `table` are 3, 0, -3, -2, 0 and -3, and the last row lies beyond a fence."""
    ballots = Ballot((0, 3), ((YOUNG,),)), Ballot((2, 0), ((OLD,),)), Ballot((1, 0), ((OLD, CLERK),))
    settings = tuple(OperatingPoint(at, fpr, 2 * fpr, None) for at, fpr in [(0, 0.1), (1, 0.004), (4, 0.0)])
    task = Detector(1, 0.01, settings, 500, 0, fences=(AtLeast("age", 56.0),))
    soma = Vote(ballots, (0, 0))
    return replace(loans, classes=DETECTOR_CLASSES, task=task, soma=soma, evidence=None, curve=(), training=None)
