"""A LUT network's lowering, evaluated node by node and in Amaranth's simulator."""

import numpy as np
import pytest
from amaranth.sim import Simulator
from gates import outputs_of
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from random_models import random_lut_model, random_values

from dnm2hw import Core
from dnm2hw.netlist import lower
from dnm2hw.netlist.ports import widened
from dnm2hw.synthesis.count import measure_logic


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.builds(
        random_lut_model,
        st.integers(0, 10_000),
        luts=st.sampled_from([0, 5, 40]),
        lut_inputs=st.integers(4, 6),
        classes=st.integers(2, 27),
        ballots=st.sampled_from([0, 0, 1, 12, 90]),
        narrowed=st.booleans(),
    ),
    st.sampled_from(["none", 12, "s12"]),
    st.integers(2, 4),
)
def test_the_lowering_answers_as_the_model_does_on_any_port(model, saturate, heat):
    model = replace(model, soma=replace(model.soma, heat=heat))
    netlist, outside = lower(model, saturate=saturate), widened(model, saturate)
    near, far = random_values(model, 200), random_values(outside, 200)
    values = {column: np.concatenate([near[column][:150], far[column][:50]]) for column in near}
    codes = {
        port.name: input_.encode(values[input_.column])
        for port, input_ in zip(netlist.inputs, outside.inputs, strict=True)
    }
    assert (outputs_of(netlist, codes, 200)[0] == model.decide(values, 200)).all()


@pytest.mark.parametrize(("target", "lut_inputs", "most"), [("xilinx", 6, 345), ("ice40", 4, 570)])
def test_a_large_head_stays_small(target, lut_inputs, most):
    model = random_lut_model(0, luts=0, lut_inputs=lut_inputs, classes=10, columns=300, ballots=300)
    reads = [at for at, read in enumerate(model.soma.reads) if read.column in model.soma.formats]
    model = replace(model, soma=replace(model.soma, outputs=tuple(reads[:300])))
    assert 250 < measure_logic(model, target).luts <= most


def test_the_core_runs_in_amaranth_s_simulator():
    model = random_lut_model(1, ballots=8)
    core, values = Core(model), random_values(model, 40)
    answers = []

    async def bench(context):
        for row in range(40):
            for port in model.inputs:
                context.set(core[port.column], int(port.encode(values[port.column])[row]))
            answers.append(context.get(core.label))

    simulator = Simulator(core)
    simulator.add_testbench(bench)
    simulator.run()
    assert answers == model.decide(values, 40).tolist() and len(set(answers)) > 1
