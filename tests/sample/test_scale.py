import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from random_models import random_head_model, random_values

from dnm2hw.model import AtLeast, Ballot, Regression, Vote
from dnm2hw.sample.scale import Scale, on_port_of

targets = st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=20).map(np.array)
weights = st.lists(st.integers(-5000, 5000).filter(bool), min_size=1, max_size=5)


@given(targets)
def test_any_targets_become_modest_numbers_of_steps(targets):
    scale = Scale.of(targets, np.ones(len(targets)))
    assert np.abs(scale.steps(targets)).max() < 2**11 * (1 + np.sqrt(len(targets)))
    assert abs(scale.offset) <= 2**50


@given(weights, st.integers(0, 8), st.integers(-(2**20), 2**20), st.integers(-1000, 1000))
def test_restoring_keeps_the_weights_and_nearly_the_bias(weights, shift, offset, bias):
    ballots = tuple(Ballot((weight << shift,), ((AtLeast("x", place),),)) for place, weight in enumerate(weights))
    body, task = Scale(0.125, offset).restored(Vote(ballots, (bias,)))
    restored = np.array(body.tally.weights_for(0)) * task.step
    assert restored.tolist() == [0.125 * (weight << shift) for weight in weights]
    assert abs(body.biases[0] * task.step - 0.125 * (bias + offset)) <= np.abs(restored).min() / 8


@pytest.mark.parametrize("body", ["vote", "luts"])
@pytest.mark.parametrize("coarser", [0.25, 1, 4, 1024])
def test_on_a_kept_port_each_weight_moves_by_half_a_step_at_most(body, coarser):
    model = random_head_model(1, "regression", body)
    kept = replace(model, task=Regression(model.task.step * coarser))
    soma, task = on_port_of(kept, model.soma, model.task)
    moved, values = replace(model, soma=soma, task=task), random_values(model, 200)
    before, after = (each.head.names(each.decide(values, 200)) for each in (model, moved))
    assert task.step == kept.task.step and all(soma.tally.weights_for(0))
    assert np.abs(after - before).max() <= (coarser > 1) * task.step * (len(model.soma.tally.weights) + 2) / 4
