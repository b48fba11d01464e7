import pytest
from hypothesis import given
from hypothesis import strategies as st

from dnm2hw.text import is_formula, listed, name, number, plain, rate, starts_like_formula


@given(st.floats(allow_nan=False))
def test_numbers_are_exact(value):
    assert float(number(value)) == value


@given(st.text())
def test_any_text_becomes_one_printable_line(text):
    assert name(text).isprintable()
    assert name(text).strip()


def test_only_the_invisible_is_escaped():
    assert plain("größe 年齢 $\\x$\n\x1b[31m\u202e") == "größe 年齢 $\\x$\\n\\x1b[31m\\u202e"


def test_a_long_list_is_cut_and_counted():
    assert listed(["a", "b\n", "c", "d"], most=2) == "'a', 'b\\n' and 2 more"


@pytest.mark.parametrize(
    ("text", "starts", "acts"),
    [("=1+1", True, True), (" @SUM(A1)", True, True), ("-1", True, False), ("a=b", False, False)],
)
def test_what_a_spreadsheet_would_compute(text, starts, acts):
    assert (starts_like_formula(text), is_formula(text)) == (starts, acts)


def test_a_rate_needs_no_exponent():
    assert [*map(rate, (0, 1e-52, 1e-6, 0.001234))] == ["0%", "<0.0001%", "0.0001%", "0.123%"]
