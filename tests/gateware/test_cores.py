"""The public components in Amaranth's own simulator. It needs no outside tool, so many models can be tried."""

import numpy as np
import pytest
from amaranth.sim import Simulator
from hardware import model_of
from hypothesis import given, settings
from hypothesis import strategies as st
from random_models import random_model

from dnm2hw.gateware.core import Core
from dnm2hw.gateware.stream import StreamCore
from dnm2hw.model import AtLeast, Format, NumberInput, Priority, Rule
from dnm2hw.netlist.ports import input_ports, widened
from dnm2hw.verification.directed import decode
from dnm2hw.verification.vectors import random_codes

models = st.builds(
    random_model,
    st.integers(0, 10**6),
    st.sampled_from(["priority", "vote"]),
    dendrites=st.integers(0, 14),
    classes=st.integers(2, 9),
)


def simulate(component, *benches, clocked=False):
    simulator = Simulator(component)
    if clocked:
        simulator.add_clock(1e-6)
    for bench in benches:
        simulator.add_testbench(bench)
    simulator.run()


def rows_for(model, count):
    """Each row's codes, and the model's signals on all of them."""
    codes = random_codes(model, count, np.random.default_rng(0))
    return codes.T.tolist(), model.signals(decode(model, codes), count)


@settings(max_examples=25)
@given(models, st.sampled_from([None, None, 12, "s11"]), st.booleans())
def test_the_core_equals_the_model(model, saturate, scores):
    scores &= not isinstance(model.soma, Priority)
    core = Core(model, scores=scores, saturate=saturate)
    rows, signals = rows_for(widened(model, saturate), 60)
    expected = np.vstack([model.soma.labels(signals), *(model.soma.scores(signals) if scores else ())])
    outputs = [core.label, *(getattr(core, f"score_{index}") for index in range(len(expected) - 1))]

    async def bench(ctx):
        for row, answer in zip(rows, expected.T.tolist(), strict=True):
            for input_, code in zip(model.inputs, row, strict=True):
                ctx.set(core[input_.column], code)
            assert [ctx.get(output) for output in outputs] == answer

    simulate(core, bench)


@pytest.mark.parametrize(
    ("text", "saturate"), [("u4", None), ("s4", None), ("s1", None), ("u3", "s5"), ("s3", 5), ("u2", 5), ("s1", 4)]
)
def test_every_threshold_on_every_code(text, saturate):
    format = model_of(Priority((), 0), x=text).inputs[0].format
    for threshold in range(format.least + 1, format.most + 1):
        model = model_of(Priority((Rule(1, ((AtLeast("x", threshold),),)),), 0), x=text)
        core, bus = Core(model, saturate=saturate), widened(model, saturate).inputs[0].format

        async def bench(ctx, core=core, bus=bus, threshold=threshold):
            for code in range(bus.least, bus.most + 1):
                ctx.set(core["x"], code)
                assert ctx.get(core.label) == (code >= threshold)

        simulate(core, bench)


def test_thresholds_of_both_signs_share_a_wide_port():
    rules = tuple(Rule(label, ((AtLeast("x", limit),),)) for label, limit in enumerate([2.5, 0.5, 0, -0.5, -4]))
    port = NumberInput("x", Format.parse("s5.1"), 0.0, wide=Format.parse("s8.2"))
    model = model_of(Priority(rules, 5), tuple("abcdef"), x=port)
    core, codes = Core(model), np.arange(-128, 128)

    async def bench(ctx):
        for code, label in zip(codes.tolist(), model.decide({"x": codes / 4}, 256), strict=True):
            ctx.set(core["x"], code)
            assert ctx.get(core.label) == label

    simulate(core, bench)


@settings(max_examples=10)
@given(models, st.integers(1, 9), st.randoms(use_true_random=False))
def test_the_stream_keeps_order_under_any_stalls(model, stages, rng):
    core, names = StreamCore(model, stages=stages), [port.name for port in input_ports(model)]
    rows, signals = rows_for(model, 25)

    async def send(ctx):
        for at, row in enumerate(rows):
            ctx.set(core.rows.payload, {"data": dict(zip(names, row, strict=True)), "last": at % 3 == 0})
            ctx.set(core.rows.valid, 1)
            await ctx.tick().until(core.rows.ready)
            ctx.set(core.rows.valid, 0)
            if rng.random() < 0.3:
                await ctx.tick()

    async def receive(ctx):
        received = []
        for clock in range(40 * len(rows)):
            ready = clock % 4 == 0 or rng.random() < 0.5
            ctx.set(core.results.ready, ready)
            _, _, valid, payload = await ctx.tick().sample(core.results.valid, core.results.payload)
            received += [(payload.data.label, payload.last)] if valid and ready else []
            if len(received) == len(rows):
                break
        assert received == [(label, at % 3 == 0) for at, label in enumerate(model.soma.labels(signals))]

    simulate(core, send, receive, clocked=True)
