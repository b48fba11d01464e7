import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dnm2hw.data import table_from
from dnm2hw.errors import UserError
from dnm2hw.model import Format, FrontEnd, In, Model, Priority, Rule, published
from dnm2hw.sample.columns import describe, parse_formats
from dnm2hw.sample.grid import thresholds
from dnm2hw.settings import Settings

NUMBERS = st.one_of(
    st.lists(st.integers(-(2**40), 2**40), min_size=2, max_size=30),
    st.lists(st.floats(-1e6, 1e6), min_size=2, max_size=30),
    st.lists(st.floats(allow_nan=True, allow_infinity=True), min_size=2, max_size=30),
)


def column_of(values, **settings):
    return describe(pd.DataFrame({"x": np.array(values, float)}), Settings(**settings))[0]


@given(NUMBERS, st.integers(1, 40))
def test_the_port_decides_each_threshold_as_the_real_numbers_do(values, most):
    column = column_of(values)
    edges = thresholds(column, most)
    port = column.input(edges.tolist())
    assert len(edges) <= most
    for edge in edges:
        for variant in port, replace(port, format=port.wide):
            code = edge / variant.format.step
            assert code == round(code)
            assert variant.format.least < code <= variant.format.most
            assert ((variant.encode(column.distinct) >= code) == (column.distinct >= edge)).all()


@given(NUMBERS, st.integers(0, 40))
def test_a_wide_port_is_signed_in_bytes_and_has_headroom(values, most):
    column = column_of(values)
    wide = column.input(thresholds(column, most).tolist() if most else []).wide
    largest = float(np.abs(column.distinct).max())
    assert wide.signed and np.isfinite(2.0**wide.width * wide.step)
    assert wide.width == 53 or wide.width % 8 == 0 and wide.most * wide.step >= min(4 * largest, 2.0**1020)
    assert wide.step == 1 or not column.whole


@pytest.mark.parametrize("offset", [0, 1e5])
def test_a_real_column_gets_fine_steps_whatever_its_thresholds(offset):
    port = column_of(offset + np.linspace(-1, 1, 99)).input([offset + 0.5])
    assert port.format.step == 0.5 and port.wide.step <= 1 / 256


def test_a_star_declares_every_other_column_of_numbers():
    table = table_from(pd.DataFrame({"a": [1, 2] * 9, "b": [3, 5] * 9, "k": ["p", "q"] * 9}), [0, 1] * 9)
    formats = parse_formats({"b": "s4", "*": "u8"}, table)
    assert formats == {"a": Format.parse("u8"), "b": Format.parse("s4")}
    assert describe(table.features, Settings(formats=formats))[0].input([2.0]).wide is None


@given(st.integers(-300, 300), st.integers(1, 300))
def test_no_threshold_in_a_gap_is_rounder(low, gap):
    [roundest] = column_of([low, low + gap]).roundest(np.array([low], float), np.array([low + gap], float))
    assert roundest == max(range(low + 1, low + gap + 1), key=lambda t: t & -t or 1 << 30)


def test_a_threshold_keeps_a_margin():
    for below in ([127], np.linspace(100, 127.9, 500)):
        [edge] = [t for t in thresholds(column_of([*below, 250]), 20) if t > max(below)]
        assert edge == 192


def test_nearly_equal_values_cost_no_wide_port():
    column = column_of([0.1 + 0.2, 0.3, 0.7, 0.9])
    assert column.input(thresholds(column).tolist()).format.width <= 4


def test_a_declared_format_fixes_the_grid():
    column = column_of(np.linspace(-3, 3, 999), formats={"x": Format.parse("s6.2")})
    edges = thresholds(column)
    assert len(edges) > 10
    assert (edges % 0.25 == 0).all()
    assert column.input(edges.tolist()).format == Format(6, True, 0.25)


def listing_bob(rows):
    soma = Priority((Rule(1, ((In("who", ("bob",)),),)),), 0)
    return Model(label="y", classes=("n", "y"), features=("who",), inputs=tuple(describe(rows, Settings())), soma=soma)


def test_categories_that_a_kept_port_has_no_code_for_are_named(caplog):
    rows = pd.DataFrame({"who": ["ann", "bob", None]}, dtype="category")
    model = listing_bob(rows)
    describe(rows, Settings(ports_like=model))
    assert not caplog.text
    describe(pd.DataFrame({"who": ["ann", "cyril"]}, dtype="category"), Settings(ports_like=model))
    assert "cyril" in caplog.text and "whole model" not in caplog.text
    describe(rows, Settings(ports_like=published(model)))
    assert "'ann'" in caplog.text and "whole model" in caplog.text


def test_the_ports_of_a_model_of_signals_are_not_kept_for_rows():
    rows = pd.DataFrame({"who": ["ann", "bob"]}, dtype="category")
    model = replace(listing_bob(rows), front_end=FrontEnd(window=64, features=()))
    with pytest.raises(UserError, match="--window 64"):
        describe(rows, Settings(ports_like=model))
