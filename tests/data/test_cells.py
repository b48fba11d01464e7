import math

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dnm2hw.data.cells import Notation, find


@given(st.lists(st.floats(allow_nan=False), min_size=1), st.sampled_from(["{!r}", "{:.17e}", " {!r} "]))
def test_floats_are_read_exactly_on_every_path(floats, spelling):
    texts = [spelling.format(number) for number in floats]
    commas = [text.replace(".", ",") for text in texts]
    assert [Notation().number(text) for text in texts] == floats
    for notation, cells in ((Notation(), texts), (Notation(), [*texts, "?"]), (Notation(","), commas)):
        assert notation.numbers(pa.array(cells))[0][: len(floats)].tolist() == floats


@given(st.text("0123456789.,+-eExn af_", max_size=6), st.sampled_from([None, ".", ","]))
def test_a_cell_means_the_same_alone_and_among_others(text, decimal):
    notation = Notation(decimal)
    expected = notation.number(text.strip())
    for cells in ([text], [text, "?"]):
        numbers, words = notation.numbers(pa.array(cells))
        np.testing.assert_equal(None if len(words) else numbers[0], expected)


@pytest.mark.parametrize(
    ("text", "decimal", "number"),
    [
        (".28", None, 0.28),
        ("1,234.5", ".", 1234.5),
        ("1.234,5", ",", 1234.5),
        ("1\u202f234,5", ",", 1234.5),
        ("1,234", None, None),
        ("1,5", ".", None),
        ("1_000", None, None),
        ("12.3%", None, 0.123),
        ("-$5", None, -5),
        ("0x1F", None, 31),
        ("-Inf", None, -math.inf),
        (str(2**53 + 3), None, 2**53 + 2),  # the nearest is above, and could cross a threshold
    ],
)
def test_spellings(text, decimal, number):
    assert Notation(decimal).number(text) == number


def test_names_match_regardless_of_case_where_that_is_unambiguous():
    assert find(["RED", "ab", "Ab", "1.0", "blue"], ["red", "ab", "AB", "1"]) == [0, 1, -1, 3, -1]
