import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from dnm2hw.model import Format
from dnm2hw.train.columns import describe
from dnm2hw.train.grid import thresholds
from dnm2hw.train.settings import Settings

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
        code = edge / port.format.step
        assert code == round(code)
        assert port.format.least < code <= port.format.most
        assert ((port.encode(column.distinct) >= code) == (column.distinct >= edge)).all()


@given(st.integers(-300, 300), st.integers(1, 300))
def test_no_threshold_in_a_gap_is_rounder(low, gap):
    [found] = column_of([low, low + gap]).roundest(np.array([low], float), np.array([low + gap], float))
    assert found == max(range(low + 1, low + gap + 1), key=lambda t: t & -t or 1 << 30)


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
