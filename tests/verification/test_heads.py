"""Alarms, detectors and regression are verified and proved, and a fault in any of their heads is caught."""

import json
import re

import numpy as np
import pytest
from hardware import QUICK_BOARD, fails, model_of, needs, succeeds
from msgspec.structs import replace
from random_models import random_head_model, random_values, with_head
from random_signals import random_signal_head_model

import dnm2hw
from dnm2hw.emission.backends.verilog import verilog_of
from dnm2hw.emission.design import Design, Options
from dnm2hw.emission.manifest import manifest_of
from dnm2hw.model import AtLeast, Ballot, Below, Detector, LutNetwork, Regression, Vote
from dnm2hw.netlist.vote import tallied
from dnm2hw.verification.circuit import read_circuit
from dnm2hw.verification.directed import directed_rows, results
from dnm2hw.verification.proof import prove
from dnm2hw.verification.vectors import signed

BALLOTS = ((AtLeast("x", 4),),), ((Below("x", -300),),)
ESTIMATE = replace(
    model_of(Vote(tuple(map(Ballot, [(7,), (-300,)], BALLOTS, strict=False)), (1,)), (), x="s12"), task=Regression(0.25)
)
DETECTOR = with_head(
    model_of(Vote(tuple(map(Ballot, [(0, 2), (0, 1)], BALLOTS, strict=False)), (1, 0)), x="s20"), "detector"
)
DETECTOR = replace(DETECTOR, task=replace(DETECTOR.task, fences=(Below("x", -77_777),)))


def edit(folder, pattern, replacement):
    text, count = re.subn(pattern, replacement, (folder / "model.v").read_text(), count=1)
    assert count, f"nothing matches {pattern}"
    (folder / "model.v").write_text(text)


def failure(folder, **checks):
    with pytest.raises(dnm2hw.VerificationFailed) as caught:
        dnm2hw.verify(folder, **checks)
    return caught.value.verification


def faulty(model):
    """Models that differ from it in one place."""
    soma, task = model.soma, model.task
    yield replace(model, soma=replace(soma, biases=(soma.biases[0] - 1, *soma.biases[1:])))
    for at, (first, *others) in enumerate(soma.tally.weights[:3]):
        weights = list(soma.tally.weights)
        weights[at] = first - int(np.sign(first) or 1), *others
        if isinstance(soma, LutNetwork):
            yield replace(model, soma=replace(soma, weights=tuple(weights)))
        else:
            ballots = (replace(ballot, weights=new) for ballot, new in zip(soma.branches, weights, strict=True))
            yield replace(model, soma=replace(soma, branches=tuple(ballots)))
    if model.head.fences:
        yield replace(model, task=replace(task, fences=task.fences[1:]))
    elif model.classes:
        yield replace(model, task=replace(task, positive=1 - task.positive))


def small_model(head, body):
    sizes = {"synapses": (1, 2)} if body == "vote" else {}
    models = (random_head_model(seed, head, body, columns=3, **sizes) for seed in range(999))
    small = (model for model in models if 9 <= sum(port.format.width for port in model.inputs) <= 11)
    return next(model for model in small if is_lively(model))


def is_lively(model):
    """Whether its answers vary, and any fences change some."""
    values = random_values(model, 200)
    answers, unfenced = model.decide(values, 200), model.soma.labels(model.signals(values, 200))
    return answers.std() > 0.3 and (answers != unfenced).any() == isinstance(model.task, Detector)


@pytest.mark.parametrize("body", ["vote", "luts"])
@pytest.mark.parametrize(
    ("head", "options"),
    [
        ("regression", {}),
        ("detector", {}),
        ("detector", {"threshold_port": True, "scores": True}),
        ("alarm", {"threshold_port": True, "pipeline": 3}),
    ],
)
def test_the_verdict_is_that_of_trying_every_row_and_threshold(head, options, body):
    model, scores = small_model(head, body), "scores" in options
    design = Design(model, Options(**options), options.get("pipeline", 0))
    manifest = manifest_of(design)
    circuit = read_circuit(verilog_of(design).encode(), manifest)
    ranges = (np.arange(1 << port.width) - (port.signed << port.width - 1) for port in manifest.fields)
    every = np.array(np.meshgrid(*ranges)).reshape(len(manifest.fields), -1)
    right, verdicts = results(model, every, scores=scores), []
    assert not ((circuit.simulate(every) ^ right) % [[1 << port.width] for port in manifest.outputs]).any()
    for other in model, *faulty(model):
        if other.head.outputs(other.soma, scores=scores) == model.head.outputs(model.soma, scores=scores):
            verdict, bits = prove(circuit, other, tallied(other.soma, scores=scores), 60)
            verdicts.append(verdict)
            assert verdict == ("proved" if (results(other, every, scores=scores) == right).all() else "counterexample")
            if bits:
                row = np.array(signed(bits, manifest.fields))[:, None]
                assert (results(other, row, scores=scores) != results(model, row, scores=scores)).any()
    assert verdicts[0] == "proved" and "counterexample" in verdicts


@pytest.mark.parametrize("bias", [1, 1000])
def test_a_sum_on_a_wider_port_that_was_kept_is_proved(bias):
    model = replace(ESTIMATE, task=Regression(0.25, 20, True), soma=replace(ESTIMATE.soma, biases=(bias,)))
    manifest = manifest_of(design := Design(model))
    assert [(port.width, port.signed) for port in manifest.outputs] == [(20, True)]
    assert prove(read_circuit(verilog_of(design).encode(), manifest), model, None, 60)[0] == "proved"


@pytest.mark.parametrize("body", ["vote", "luts"])
def test_a_sum_of_many_large_weights_is_proved(body):
    model = random_head_model(0, "regression", body, **({"dendrites": 60} if body == "vote" else {"ballots": 40}))
    soma = model.soma
    weights = [(weight,) for weight in np.random.default_rng(0).integers(-(2**20), 2**20, 60).tolist()]
    if body == "vote":
        soma = replace(
            soma, branches=tuple(map(Ballot, weights, (ballot.dendrites for ballot in soma.branches), strict=False))
        )
    else:
        soma = replace(soma, weights=tuple(weights[:40]))
    design = Design(replace(model, soma=soma))
    circuit = read_circuit(verilog_of(design).encode(), manifest_of(design))
    assert prove(circuit, design.model, None, 600)[0] == "proved"


@pytest.mark.parametrize("body", ["vote", "luts"])
def test_directed_rows_lie_on_both_sides_of_a_fence(body):
    model = random_head_model(0, "detector", body, columns=1, **({"ballots": 1} if body == "luts" else {}))
    soma = replace(model.soma, biases=(99, 0))  # it never fires
    fence = AtLeast("y", 77_777)
    inputs = *model.inputs, *model_of(None, y="s20").inputs
    model = replace(model, inputs=inputs, soma=soma, task=replace(model.task, fences=(fence,)))
    pair = directed_rows(model, np.random.default_rng(0)).codes[:, -2:]
    assert pair[1].tolist() == [77_776, 77_777] and results(model, pair).tolist() == [[0, 1]]


@needs("iverilog")
def test_a_regression_on_a_board(tmp_path):
    (tmp_path / "quick.toml").write_text(QUICK_BOARD)
    (tmp_path / "rows.csv").write_text("x,class\n0,0.3\n4,2.1\n-301,-70\n")
    dnm2hw.save(ESTIMATE, tmp_path / "model.json")
    assert succeeds("predict", tmp_path / "model.json", tmp_path / "rows.csv").split() == [
        "class",
        "0.25",
        "2",
        "-74.75",
    ]
    assert dnm2hw.predict(ESTIMATE, tmp_path / "rows.csv").tolist() == [0.25, 2, -74.75]

    folder = tmp_path / "build"
    printed = succeeds("emit", tmp_path / "model.json", "--board", tmp_path / "quick.toml", "-o", folder)
    assert "class / 0.25, for estimates from -74.75 to 2" in printed
    output = json.loads((folder / "manifest.json").read_text())["output"]
    assert output == {"port": "value", "width": 10, "signed": True, "offset": 0, "step": 0.25, "range": [-74.75, 2]}
    result = dnm2hw.verify(folder, tmp_path / "rows.csv", require_proof=True)
    assert "UART" in result.checked and result.sources["data"] == 3


def test_a_wrong_value_is_shown_in_the_datas_units(tmp_path):
    dnm2hw.emit(ESTIMATE, tmp_path)
    edit(tmp_path, r"module model \(", "module inner(")
    with (tmp_path / "model.v").open("a") as file:
        file.write("module model(input [11:0] x, output [9:0] value); wire [9:0] right;\n")
        file.write("inner inner(.x(x), .value(right)); assign value = right - 1; endmodule\n")
    mismatch = failure(tmp_path, engine="yosys").mismatch
    assert (mismatch.row, mismatch.expected, mismatch.got) == ({"x": "0"}, "0.25", "0")


def test_a_fault_at_one_threshold_and_one_row_is_found_by_the_proof(tmp_path):
    manifest = dnm2hw.emit(DETECTOR, tmp_path, threshold_port=True).manifest
    assert (manifest.threshold.default, manifest.threshold.settings) == (1, DETECTOR.task.settings)
    edit(tmp_path, r"module model \(", "module inner(")
    with (tmp_path / "model.v").open("a") as file:
        file.write("module model(input [19:0] x, input signed [2:0] threshold, output label); wire right;\n")
        file.write("inner inner(.x(x), .threshold(threshold), .label(right));\n")
        file.write("assign label = right ^ (x == 123456 && threshold == -3); endmodule\n")
    result = failure(tmp_path, engine="yosys")
    assert result.proof == "counterexample" and result.mismatch.ports == {"x": 123456, "threshold": -3}
    assert (result.mismatch.expected, result.mismatch.got) == ("anomaly", "normal")


@needs("iverilog")
def test_a_windows_threshold_is_that_of_its_last_sample(tmp_path):
    model = random_signal_head_model(3, "detector", window=7, features=2, dendrites=3)
    dnm2hw.emit(model, tmp_path, threshold_port=True)
    assert dnm2hw.verify(tmp_path, require_proof=True).proof == "proved"
    edit(tmp_path, r"result_threshold <= sample_threshold", "result_threshold <= threshold")  # a clock too late
    assert "threshold" in failure(tmp_path, engine="yosys").mismatch.ports


def test_a_board_cannot_move_the_threshold(tmp_path):
    dnm2hw.save(DETECTOR, tmp_path / "model.json")
    printed = fails(
        "emit", tmp_path / "model.json", "--board", "icestick", "--threshold-port", "-o", tmp_path / "build"
    )
    assert "cannot set a threshold" in printed and not (tmp_path / "build").exists()


@pytest.mark.parametrize("options", [("--threshold-port",), ("--task", "regress", "--scores")])
def test_build_refuses_a_port_before_it_reads_the_table(tmp_path, options):
    (tmp_path / "empty.csv").touch()
    assert f"leave out {options[-1]}" in fails("build", tmp_path / "empty.csv", *options, "-o", tmp_path / "build")


def test_the_identity_covers_the_task():
    designs = [
        Design(ESTIMATE),
        Design(replace(ESTIMATE, task=Regression(0.5))),
        Design(DETECTOR),
        Design(DETECTOR, Options(threshold_port=True)),
        Design(replace(DETECTOR, task=replace(DETECTOR.task, fences=()))),
        Design(replace(DETECTOR, task=None)),
    ]
    assert len({design.identity for design in designs}) == len(designs)
