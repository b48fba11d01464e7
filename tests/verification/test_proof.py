"""The proof against exhaustive evaluation, on models whose inputs are few enough to try them all."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from faults import KINDS, with_fault
from hardware import model_of
from random_models import random_model

from dnm2hw.emission.backends.verilog import verilog_of
from dnm2hw.emission.design import Design
from dnm2hw.emission.manifest import manifest_of
from dnm2hw.model import AtLeast, Ballot, Below, Vote
from dnm2hw.netlist.vote import tallied
from dnm2hw.verification.circuit import read_circuit
from dnm2hw.verification.directed import decode, directed_rows
from dnm2hw.verification.proof import prove
from dnm2hw.verification.vectors import signed


def circuit_of(model):
    design = Design(model)
    return read_circuit(verilog_of(design).encode(), manifest_of(design))


def hint(model):
    return tallied(model.soma, scores=False)


def labels(model, codes):
    return model.decide(decode(model, codes), codes.shape[1])


def every_row(model):
    return np.array(list(product(*(range(port.format.least, port.format.most + 1) for port in model.inputs)))).T


def small_model(soma, classes):
    models = (
        random_model(seed, soma, dendrites=14, classes=classes, columns=4, synapses=(2, 3)) for seed in range(999)
    )
    return next(model for model in models if 11 <= sum(port.format.width for port in model.inputs) <= 13)


@pytest.fixture(scope="module", params=[("priority", 5), ("vote", 2), ("vote", 5)], ids=str)
def pair(request):
    model = small_model(*request.param)
    return model, circuit_of(model)


@pytest.mark.parametrize("named", [True, False], ids=["with hints", "without"])
def test_the_verdict_is_that_of_trying_every_row(pair, named):
    model, circuit = pair
    circuit, rows, rng = circuit if named else replace(circuit, wires={}), every_row(model), np.random.default_rng(0)
    right, verdicts = labels(model, rows), set()
    assert (circuit.simulate(rows)[0] == right).all()
    for other in [model, *(with_fault(model, kind, rng) for kind in KINDS * 8)]:
        verdict, bits = prove(circuit, other, hint(other), 60)
        assert verdict == ("proved" if (labels(other, rows) == right).all() else "counterexample")
        if bits:
            row = np.array(signed(bits, manifest_of(Design(model)).inputs))[:, None]
            assert labels(other, row) != labels(model, row)
        verdicts.add(verdict)
    assert verdicts == {"proved", "counterexample"}


def test_wrong_hints_prove_nothing():
    """The wires do count the hinted votes, but those are not the model's."""
    model = small_model("vote", 5)
    biased = model_of(
        Vote(model.soma.branches, (9, *model.soma.biases[1:])), model.classes, **{e.column: e for e in model.inputs}
    )
    assert prove(circuit_of(model), biased, hint(model), 60)[0] == "counterexample"


def test_no_time_is_no_proof(pair):
    model, circuit = pair
    assert prove(circuit, model, hint(model), 0)[0] == "not proved"


@pytest.mark.parametrize("classes", [2, 26])
def test_a_large_vote_is_proved_in_parts(classes):
    """As one question, SAT does not settle the adders of even a fraction of these votes."""
    model = random_model(1, "vote", dendrites=150, classes=classes, columns=30, synapses=(2, 3))
    assert prove(circuit_of(model), model, hint(model), 120)[0] == "proved"


def test_directed_rows_let_each_synapse_decide():
    """All six columns must be just so, which one random row in 10**14 is."""
    needle = tuple(test(f"x{at}", 100 + at + (test is Below)) for at in range(6) for test in (AtLeast, Below))
    model = model_of(Vote((Ballot((0, 1), (needle,)),), (0, 0)), **{f"x{at}": "u8" for at in range(6)})
    directed = directed_rows(model, np.random.default_rng(0))
    assert directed.decisive == 12
    assert labels(model, directed.codes).tolist() == [0, 1] * 12
    assert (np.abs(directed.codes[:, 0::2] - directed.codes[:, 1::2]).sum(axis=0) == 1).all()
