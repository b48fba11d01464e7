import re

import pytest
from hardware import model_of
from hypothesis import given
from hypothesis import strategies as st
from random_models import random_model

from dnm2hw import UserError
from dnm2hw.model import Format, NumberInput, Priority
from dnm2hw.netlist.ports import KEYWORDS, beat_width, input_ports, output_ports, widened

AWKWARD = ["a", "A", "a_v2", "reg", "reg_in", "label", "branch_1", "score 0", "", "温度", "湿度", "2x", "x" * 200]


@given(st.lists(st.sampled_from(AWKWARD) | st.text(max_size=8), unique=True, max_size=12))
def test_any_columns_get_distinct_legal_names(columns):
    inputs = {f"i{at}": NumberInput(column, Format.parse("u3"), 0.0) for at, column in enumerate(columns)}
    names = [port.name for port in input_ports(model_of(Priority((), 0), **inputs))]
    assert len({*names, "label", "branch_1", "score_0"}) == len(columns) + 3
    assert all(re.fullmatch("[a-z][a-z0-9_]{0,79}", name) and name not in KEYWORDS for name in names)


def test_each_port_starts_on_a_byte():
    ports = input_ports(model_of(Priority((), 0), a="u1", b="s9", c="u8", d="u17"))
    assert [port.offset for port in ports] == [0, 8, 24, 32]
    assert beat_width(ports) == 56


def test_the_layout_of_scores_survives_retraining():
    small, large = (random_model(0, "vote", dendrites=count) for count in (2, 200))
    assert output_ports(small, scores=True) == output_ports(large, scores=True)


@pytest.mark.parametrize(
    ("bus", "expected"), [(8, [(8, False), (8, True), (12, False)]), ("s8", [(8, True), (8, True), (13, True)])]
)
def test_a_bus_never_narrows_a_port(bus, expected):
    wide = widened(model_of(Priority((), 0), a="u3", b="s4", c="u12"), bus)
    assert [(port.format.width, port.format.signed) for port in wide.inputs] == expected


def test_a_priority_soma_has_no_scores():
    with pytest.raises(UserError, match="only a vote model"):
        output_ports(random_model(0), scores=True)
