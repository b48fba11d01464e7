import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from random_models import random_lut_model, random_model, random_values

from dnm2hw.errors import UserError
from dnm2hw.model import (
    Format,
    In,
    Lut,
    LutNetwork,
    Model,
    NumberBit,
    NumberInput,
    Origin,
    Training,
    annotate,
    dumps,
    load,
    published,
    save,
)
from dnm2hw.model.compiled import compiled_evaluator
from dnm2hw.model.evaluate import PLAIN
from dnm2hw.model.number_bits import Planes
from dnm2hw.model.validate import validate

NETWORKS = st.builds(
    random_lut_model,
    st.integers(0, 10_000),
    lut_inputs=st.sampled_from([4, 6]),
    classes=st.integers(2, 11),
    ballots=st.sampled_from([0, 0, 1, 12]),
    narrowed=st.booleans(),
)


def by_the_book(model, row):
    network, ports = model.soma, {port.column: port for port in model.inputs}
    signals = []
    for read in network.reads:
        if isinstance(read, In):
            signals.append(row[read.column] in map(ports[read.column].categories.index, read.categories))
        else:
            format = network.formats[read.column]
            signals.append(min(max(int(row[read.column] // format.step), format.least), format.most) >> read.place & 1)
    for lut in network.luts:
        signals.append(int(lut.table, 16) >> sum(signals[source] << at for at, source in enumerate(lut.inputs)) & 1)
    outputs = [int(signals[signal]) for signal in network.outputs]
    if network.biases:
        return int(np.argmax(np.dot(outputs, network.weights) + network.biases))
    code = sum(bit << at for at, bit in enumerate(outputs))
    return code if code < network.classes else code - (1 << len(outputs) - 1)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(NETWORKS)
def test_a_network_answers_by_the_book_and_simplifying_changes_nothing(model):
    validate(model)
    values = random_values(model, 50)
    expected = [by_the_book(model, {column: cells[row] for column, cells in values.items()}) for row in range(50)]
    assert model.decide(values, 50).tolist() == expected
    many = {column: np.tile(cells, 3) for column, cells in values.items()}
    assert model.decide(many, 150, compiled_evaluator(1)).tolist() == 3 * expected
    simpler = replace(model, soma=model.soma.simplified())
    validate(simpler)
    assert simpler.decide(values, 50).tolist() == expected


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64, np.int8, np.uint8, np.uint64, bool])
@pytest.mark.parametrize(
    "format", [Format(4, True, 1.0), Format(12, False, 1.0), Format(40, True, 0.25), Format(9, True, 8.0)]
)
@pytest.mark.parametrize("evaluator", [PLAIN, compiled_evaluator(1)], ids=["plain", "compiled"])
def test_bits_are_those_of_the_ports_code(dtype, format, evaluator):
    cells = np.random.default_rng(0).normal(0, 300, 100).astype(np.int64).astype(dtype)
    if np.dtype(dtype).kind == "f":
        cells[:7] = np.nan, np.inf, -np.inf, -0.3, 2.7, -np.finfo(dtype).smallest_subnormal, np.finfo(dtype).max
    bits = evaluator.slice_bits([Planes(cells, format, -3.0, range(format.width))])
    codes = NumberInput("x", format, -3.0).encode(cells)
    expected = [codes >> place & 1 for place in range(format.width)]
    assert (np.unpackbits(bits, axis=1, count=100, bitorder="little") == expected).all()


@pytest.mark.parametrize(("order", "places"), [("C", (3, 0, 4)), ("F", (3, 0, 4)), ("C", (3, 3, 3))])
def test_the_layout_of_an_array_changes_no_bit(order, places):
    table = np.random.default_rng(0).normal(0, 30, (150, 5)).copy(order)
    table[::7, 3] = np.nan
    formats = zip(places, [Format(9, True, 0.25), Format(4, False, 2.0), Format(31, True, 2.0**-20)], strict=True)
    columns = [Planes(table[:, at], format, 5.0, [format.width - 1, 0, 2]) for at, format in formats]
    quick, plain = (evaluator.slice_bits(columns) for evaluator in (compiled_evaluator(1), PLAIN))
    assert (np.unpackbits(quick ^ plain, axis=1, count=150, bitorder="little") == 0).all()


BYTE = Format(8, False, 1.0)
TOP_BIT = Model(
    label="y",
    classes=("c0", "c1", "c2"),
    features=("a", "b"),
    inputs=(NumberInput("a", BYTE, 0.0), NumberInput("b", BYTE, 0.0)),
    soma=LutNetwork(
        lut_inputs=4,
        formats={"a": BYTE, "b": BYTE},
        reads=(NumberBit("a", 7), NumberBit("b", 0)),
        luts=(Lut((0, 1), "a"), Lut((), "0")),
        outputs=(2, 3),
        classes=3,
    ),
)


def test_annotating_tells_what_matters():
    frame = pd.DataFrame({"a": np.arange(256.0), "b": np.arange(256.0)})
    model = annotate(TOP_BIT, frame, TOP_BIT.classify(frame))
    assert model.evidence.influence.columns == {"a": pytest.approx(0.5, abs=0.03), "b": 0}
    assert model.evidence.influence.reads == (pytest.approx(0.5, abs=0.03), 0)
    assert (model.predict_proba(frame).argmax(axis=1) == model.classify(frame)).all()


def test_the_origin_is_saved_but_never_published(tmp_path):
    model = replace(TOP_BIT, training=Training("refine", {}, origin=Origin(random_model(0), 0.9, 12, 0.8, None)))
    save(model, tmp_path / "model.json")
    assert load(tmp_path / "model.json") == model
    assert b"x0" in dumps(model)
    assert b"x0" not in dumps(published(model))


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"luts": (Lut((2,), "1"), Lut((), "0"))}, "not earlier"),
        ({"luts": (Lut((0,), "4"), Lut((), "0"))}, "of 2 bits"),
        ({"luts": (Lut((0,), "0x1"), Lut((), "0"))}, "hexadecimal"),
        ({"luts": (Lut((0,) * 5, "1"), Lut((), "0"))}, "more than 4 inputs"),
        ({"lut_inputs": 40}, "4 to 6"),
        ({"outputs": (2,)}, "needs 2 outputs"),
        ({"outputs": (2, 4)}, "no signal"),
        ({"classes": 4}, "4 classes"),
        ({"weights": ((1, 0, 0),)}, "no biases"),
        ({"reads": (NumberBit("a", 8), NumberBit("b", 0))}, "no bit 8"),
        ({"reads": (NumberBit("c", 0), NumberBit("b", 0))}, "no input"),
        ({"formats": {"a": BYTE}}, "no format"),
        ({"formats": {"a": BYTE, "b": Format(8, False, 0.5)}}, "finer steps"),
        ({"formats": {"a": BYTE, "b": Format(8, True, 1.0)}}, "wider range"),
    ],
)
def test_a_damaged_network_is_refused(change, complaint):
    with pytest.raises(UserError, match=complaint):
        validate(replace(TOP_BIT, soma=replace(TOP_BIT.soma, **change)))
