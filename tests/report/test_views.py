"""A body without dendrites needs one entry in VIEWS and nothing else."""

import jinja2
import pytest
from msgspec import Struct
from msgspec.structs import replace

from dnm2hw.model import Body, CurvePoint, annotate
from dnm2hw.report.bodies import VIEWS, BodyView
from dnm2hw.report.heads import head_view
from dnm2hw.report.html.page import page
from dnm2hw.report.subject import Subject
from dnm2hw.report.terminal.rules import decision_text
from dnm2hw.report.terminal.training import training_json, training_text
from dnm2hw.report.tile import Tile


class Lookup(Body, Struct):
    kind = "lookup"
    columns = frozenset({"age"})

    @property
    def size(self):
        return {"tables": 1}

    def labels(self, signals):
        return (signals.values["age"] >= 32).astype(int)

    def describe(self, label, classes):
        return [f"A table decides {label}."]


@pytest.fixture
def lookup(loans, table, monkeypatch):
    view = BodyView(
        "one table", "lookup.html", lambda _: Tile("Tables", "1", ""), lambda *_: {}, lambda *_: ["It is in the table."]
    )
    monkeypatch.setitem(VIEWS, "lookup", view)
    loaders = [jinja2.PackageLoader("dnm2hw.report.html"), jinja2.DictLoader({"lookup.html": "Its truth table"})]
    monkeypatch.setattr(jinja2, "PackageLoader", lambda _: jinja2.ChoiceLoader(loaders))
    model = annotate(replace(loans, soma=Lookup(), curve=(), training=None), table.features, table.labels)
    return replace(model, curve=(CurvePoint(1, True, 0.5, model),))


def test_the_terminal_shows_it(lookup, table):
    assert training_text(lookup, table, table).startswith("A table decides loan.\n\nTest accuracy")
    assert training_json(lookup, table, table)["test_accuracy"] == 4 / 6
    assert decision_text(lookup, lookup.values(table.features[:1])).endswith("It is in the table.")


def test_the_page_shows_it(lookup, table):
    html = page(Subject(lookup, tested=head_view(lookup).assess(table, "given rows"))).decode()
    assert all(part in html for part in ("one table", "Its truth table", "Tables", "66.67%", "Confusion matrix"))
    assert "endrite" not in html.partition("<body>")[2].partition("<script>")[0]
