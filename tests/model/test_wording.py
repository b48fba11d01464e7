import pytest
from random_models import random_model

from dnm2hw.model import AtLeast, Below, In, NotIn
from dnm2hw.model.wording import dendrite_text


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


@pytest.mark.parametrize("soma", ["priority", "vote"])
def test_a_printed_model_has_a_line_for_each_dendrite(soma):
    lines = str(random_model(0, soma, dendrites=12)).splitlines()
    assert [line.split()[0] for line in lines[1:]] == [*(f"d{n}" for n in range(1, 13)), "-"]
