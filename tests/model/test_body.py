"""A body that has no dendrites passes through everything that surrounds a body."""

import numpy as np
import pandas as pd
import pytest
from msgspec import Struct
from msgspec.structs import replace

from dnm2hw.emission.backends.verilog import verilog_of
from dnm2hw.emission.design import Design
from dnm2hw.emission.manifest import manifest_of
from dnm2hw.model import Body, CategoryInput, Format, Model, NumberInput, Tally, annotate, published
from dnm2hw.model.validate import validate
from dnm2hw.netlist.bodies import lower_body
from dnm2hw.netlist.vote import tallied
from dnm2hw.verification.circuit import read_circuit
from dnm2hw.verification.directed import directed_rows
from dnm2hw.verification.proof import prove
from dnm2hw.verification.proof.bodies import specify


class TwoBits(Body, Struct, frozen=True):
    """Two bits of x, which are the label's bits or else ballots."""

    places: tuple[int, int]
    vote: Tally | None

    kind = "bits"
    columns = frozenset({"x"})
    size = {"bits": 2}
    tally = property(lambda self: self.vote)

    def ballots(self, signals):
        codes = signals.inputs["x"].encode(signals.values["x"])
        return [codes >> place & 1 == 1 for place in self.places]

    def labels(self, signals):
        low, high = self.ballots(signals)
        return super().labels(signals) if self.vote else low + 2 * high

    def validate(self, columns, classes):
        assert max(self.places) < columns["x"].format.width

    def describe(self, label, terms):
        return [f"Bits {self.places} of x decide."]


@lower_body.register(TwoBits)
def _(body, gates, columns, label_width):
    return tuple(columns["x"].word[place] for place in body.places)


@specify.register(TwoBits)
def _(body, context):
    _, word = context.columns["x"]
    return [context.match(f"bit_{place}", word[place]) for place in body.places]


FRAME = pd.DataFrame({"x": np.arange(8.0), "k": pd.Categorical(["p", "q"] * 4)})
LABELS = np.array([0, 1, 0, 1, 2, 3, 2, 3])


@pytest.fixture(params=[None, Tally(((0, 2, 0, 2), (0, 0, 2, 2)), (0, -1, -1, -2))], ids=["label bits", "ballots"])
def model(request):
    inputs = NumberInput("x", Format(3, False, 1.0), 0.0), CategoryInput("k", ("p", "q"), private=True)
    soma = TwoBits((0, 2), request.param)
    return Model(label="y", classes=tuple("abcd"), features=("x", "k"), inputs=inputs, soma=soma)


def test_it_answers_with_probabilities(model):
    model = annotate(model, FRAME, LABELS)
    validate(model)
    assert model.classify(FRAME).tolist() == model.predict_proba(FRAME).argmax(axis=1).tolist() == LABELS.tolist()


def test_its_categories_stay_named(model):
    assert published(model).inputs == model.inputs


def test_its_gates_are_proved(model):
    design = Design(model)
    circuit = read_circuit(verilog_of(design).encode(), manifest_of(design))
    hint = tallied(model.soma, scores=False)
    miswired = replace(model, soma=replace(model.soma, places=(0, 1)))
    assert prove(circuit, model, hint, 60)[0] == "proved"
    assert prove(circuit, miswired, hint, 60)[0] == "counterexample"
    assert directed_rows(model, np.random.default_rng(0)).codes.shape == (2, 0)
