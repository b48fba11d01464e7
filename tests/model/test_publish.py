import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

import dnm2hw
from dnm2hw.api.reporting import add_page
from dnm2hw.data import Table
from dnm2hw.model import CategoryInput, CurvePoint, In, Model, NeuronRecord, Priority, Rule, Training, published
from dnm2hw.report.record import record_of
from dnm2hw.sample.columns import describe
from dnm2hw.settings import Settings

ROWS = pd.DataFrame({"secret column": 0, "who": ["ann@secret", "bob@shown", "cy@secret"]})
[WHO] = describe(ROWS[["who"]].astype("category"), Settings())


def listing(address):
    soma = Priority((Rule(1, ((In("who", (address,)),),)),), 0)
    return Model(label="y", classes=("n", "y"), features=tuple(ROWS), inputs=(WHO,), soma=soma)


MODEL = replace(
    listing("bob@shown"),
    curve=(CurvePoint(1, False, 0.5, listing("cy@secret")),),
    training=Training("prune", {}, neuron=NeuronRecord(("who=ann@secret",), (((1.0,),),), (((0.5,),),))),
)


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    return dnm2hw.emit(MODEL, tmp_path_factory.mktemp("build"))


def test_the_folder_names_only_what_the_circuit_uses(build):
    test = Table(ROWS.astype({"who": "category"}), "y", ("n", "y", "secret class"), np.arange(3), rows_read=3)
    add_page(build.folder, record_of(MODEL, None, test), MODEL.curve)
    assert b"1 = bob@shown" in build.verilog
    assert [path.name for path in build.folder.rglob("*.*") if path.is_file() and b"secret" in path.read_bytes()] == []


def test_the_folders_model_answers_alike_by_name_and_by_position(build):
    model = dnm2hw.load(build.folder / "model.json")
    assert model.predict(ROWS).tolist() == model.predict(ROWS.to_numpy()).tolist() == ["n", "y", "n"]
    assert model.inputs[0].format == WHO.format
    assert published(model) == model


def test_categories_that_are_not_private_are_all_listed():
    model = replace(MODEL, inputs=(CategoryInput("who", WHO.categories),))
    assert published(model).inputs == model.inputs


def test_the_notation_of_unused_columns_is_withheld():
    model = replace(MODEL, radix={"secret column": "hex"}, units={"secret column": "{} V", "y": "{} A"})
    assert (published(model).radix, published(model).units) == ({}, {"y": "{} A"})
