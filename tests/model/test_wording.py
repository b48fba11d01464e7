import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_models import random_model

from dnm2hw.model import AtLeast, Below, In, NotIn
from dnm2hw.model.wording import dendrite_text, name, number, plain, rule_lines


@pytest.mark.parametrize(
    ("dendrite", "text"),
    [
        ((), "always"),
        ((AtLeast("age (years)", 30.0), Below("age (years)", 40.0)), "30 <= age (years) < 40"),
        ((AtLeast("a", -0.25), Below("b", 16777217.0)), "a >= -0.25 and b < 16777217"),
        ((In("job", ("clerk",)), NotIn("town", ("Ulm",))), "job is clerk and town is not Ulm"),
        ((NotIn("fish and chips", ("a, b", "c")),), '"fish and chips" not in {"a, b", c}'),
    ],
)
def test_dendrites_read_as_sentences(dendrite, text):
    assert dendrite_text(dendrite) == text


@given(st.floats(allow_nan=False))
def test_numbers_are_exact(value):
    assert float(number(value)) == value


@given(st.text())
def test_any_text_becomes_one_printable_line(text):
    assert name(text).isprintable()
    assert name(text).strip()


def test_only_the_invisible_is_escaped():
    assert plain("größe 年齢 $\\x$\n\x1b[31m\u202e") == "größe 年齢 $\\x$\\n\\x1b[31m\\u202e"


@pytest.mark.parametrize("soma", ["priority", "vote"])
def test_each_dendrite_has_a_line(soma):
    lines = rule_lines(random_model(0, soma, dendrites=12))
    assert [line.split()[0] for line in lines[1:]] == [*(f"d{n}" for n in range(1, 13)), "-"]
