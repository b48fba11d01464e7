"""The gates of alarms, detectors and regression, evaluated node by node."""

import numpy as np
import pytest
from amaranth.sim import Simulator
from gates import outputs_of
from hardware import model_of
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from random_models import HEADS_AND_BODIES, random_head_model, random_values, with_head

from dnm2hw import Core, StreamCore
from dnm2hw.errors import UserError
from dnm2hw.model import AtLeast, Ballot, Below, Format, LutNetwork, NumberBit, Priority, Regression, Vote
from dnm2hw.netlist import lower
from dnm2hw.netlist.adders import signed_digits
from dnm2hw.netlist.ports import widened
from dnm2hw.synthesis.count import count_luts

ROWS = 200


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.sampled_from(HEADS_AND_BODIES), st.sampled_from(["none", "s12"]), st.data())
def test_the_gates_answer_as_the_model(seed, kind, saturate, data):
    model = random_head_model(seed, *kind)
    options = st.booleans() if model.classes and model.soma.tally else st.just(False)
    scores, threshold_port = data.draw(options), data.draw(options)
    netlist = lower(model, scores=scores, saturate=saturate, threshold_port=threshold_port)
    outside = widened(model, saturate)
    values = random_values(data.draw(st.sampled_from([model, outside])), ROWS, seed)
    codes = {port.column: port.encode(values[port.column]) for port in outside.inputs}
    if threshold_port:
        half = 1 << netlist.threshold.width - 1
        codes["threshold"] = np.random.default_rng(seed).integers(-half, half, ROWS)
    expected = model.results(values, ROWS, scores=scores, thresholds=codes.get("threshold"))
    assert (outputs_of(netlist, codes, ROWS) == expected).all()


def sum_of_bits(weights, bias, lut_inputs=None):
    """A regression with one ballot for each bit of x or, for rules, for each of its own one-bit columns."""
    weights, count = tuple((weight,) for weight in weights), len(weights)
    columns = [f"x{at}" for at in range(count)]
    soma = Vote(tuple(Ballot(w, ((AtLeast(c, 1),),)) for w, c in zip(weights, columns, strict=True)), (bias,))
    if lut_inputs:
        soma = LutNetwork(
            lut_inputs=lut_inputs,
            formats=dict.fromkeys(columns, Format(1, False, 1.0)),
            reads=tuple(NumberBit(column, 0) for column in columns),
            luts=(),
            outputs=tuple(range(count)),
            classes=0,
            weights=weights,
            biases=(bias,),
        )
    return replace(model_of(soma, (), **dict.fromkeys(columns, "u1")), task=Regression(1.0))


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(-9, 9) | st.integers(-(2**20), 2**20), max_size=6),
    st.builds(
        lambda sign, power, off: sign * 2**power + off, st.integers(-1, 1), st.integers(0, 52), st.integers(-9, 9)
    ),
    st.sampled_from([None, 4, 6]),
)
def test_a_value_fills_its_port_and_never_overflows(weights, bias, lut_inputs):
    netlist = lower(sum_of_bits(weights, bias, lut_inputs))
    bits = np.arange(64) >> np.arange(len(weights))[:, None] & 1
    sums = bias + np.array(weights, np.int64) @ bits
    assert (outputs_of(netlist, {f"x{at}": row for at, row in enumerate(bits)}, 64) == sums).all()
    (port,) = netlist.outputs
    least, most = int(sums.min()), int(sums.max())
    assert port.signed == (least < 0) and port.width == max(1, max(most, ~least).bit_length() + port.signed)


@given(st.integers(1, 2**30))
def test_signed_digits_are_the_fewest(weight):
    digits = list(signed_digits(weight))
    assert sum(digits) == weight and all(abs(digit).bit_count() == 1 for digit in digits)
    assert len(digits) == (3 * weight ^ weight).bit_count()  # as many as the non-adjacent form has


@pytest.mark.parametrize(("lut_inputs", "target", "luts_a_digit"), [(4, "ice40", 1.7), (6, "xilinx", 1.0)])
def test_what_a_sum_costs(lut_inputs, target, luts_a_digit):
    weights = [1, 2, 4, 8, 16, 32, 64, 255] * 12
    small, large = (count_luts(sum_of_bits(weights, bias, lut_inputs), target) for bias in (0, 2**50))
    assert small == large <= luts_a_digit * 9 * 12


def test_round_fences_share_luts():
    model = random_head_model(0, "detector", "luts", narrowed=False)
    ports = {f"y{at}": "s8" for at in range(6)}
    model = replace(model, inputs=(*model.inputs, *model_of(None, **ports).inputs), features=(*model.features, *ports))
    fences = tuple(fence for column in ports for fence in (Below(column, -64), AtLeast(column, 64)))
    bare, fenced = (count_luts(replace(model, task=replace(model.task, fences=chosen))) for chosen in ((), fences))
    assert fenced - bare == 4  # twelve bits and the alarm


def test_a_column_gives_way_to_a_port_of_the_head():
    model = model_of(Vote((Ballot((0, 1), ((AtLeast("value", 1),),)),), (0, 0)), value="u1", threshold="u1")
    names = [
        [port.name for port in netlist.ports]
        for netlist in (
            lower(model),
            lower(with_head(model, "alarm"), threshold_port=True),
            lower(with_head(model, "regression")),
        )
    ]
    assert names == [
        ["value", "threshold", "label"],
        ["value", "threshold_in", "threshold", "label"],
        ["value_in", "threshold", "value"],
    ]


@pytest.mark.parametrize(
    ("model", "options", "complaint"),
    [
        (model_of(Priority((), 0)), {"threshold_port": True}, "only an alarm or a detector"),
        (random_head_model(0, "alarm", "priority"), {"threshold_port": True}, "only a vote has a threshold"),
        (random_head_model(0, "regression"), {"scores": True}, "leave out --scores"),
    ],
)
def test_ports_that_a_model_cannot_have(model, options, complaint):
    with pytest.raises(UserError, match=complaint):
        lower(model, **options)


def test_in_amaranth_the_threshold_starts_as_trained():
    model = model_of(Vote((Ballot((0, 2), ((AtLeast("x", 1),),)),), (0, 0)), x="u1")
    model = with_head(model, "alarm")
    model = replace(model, task=replace(model.task, positive=1))
    core, stream = Core(model, threshold_port=True), StreamCore(model, stages=1, threshold_port=True)
    labels = []

    async def drive_core(ctx):
        for x, threshold in (0, None), (1, None), (1, 3), (0, 0):
            ctx.set(core.x, x)
            if threshold is not None:
                ctx.set(core.threshold, threshold)
            labels.append(ctx.get(core.label))

    async def drive_stream(ctx):
        for threshold in 1, 0:
            ctx.set(stream.threshold, threshold)
            await ctx.tick()
            labels.append(ctx.get(stream.results.payload.data.label))

    for component, bench in (core, drive_core), (stream, drive_stream):
        simulator = Simulator(component)
        if component is stream:
            simulator.add_clock(1e-6)
        simulator.add_testbench(bench)
        simulator.run()
    assert labels == [0, 1, 0, 1, 0, 1]
