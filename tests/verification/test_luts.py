"""Verifying LUT networks."""

from dataclasses import replace

import numpy as np
import pytest
from faults import LUT_KINDS, with_lut_fault
from hardware import QUICK_BOARD, needs
from random_models import random_lut_model

import dnm2hw
from dnm2hw import tools
from dnm2hw.verification.circuit import read_circuit
from dnm2hw.verification.directed import decode, directed_rows
from dnm2hw.verification.verifier import prove_build


@pytest.mark.parametrize(
    ("shape", "options", "checks"),
    [
        ({"classes": 5, "narrowed": True}, {"saturate": "s12"}, {"engine": "yosys"}),
        ({"ballots": 9}, {"pipeline": 3, "scores": True}, {"engine": "yosys"}),
        ({"luts": 70, "ballots": 60, "classes": 2}, {}, {"engine": "yosys"}),
        ({"luts": 70, "ballots": 60, "lut_inputs": 6}, {"target": "xilinx", "pipeline": 2}, {"engine": "yosys"}),
        pytest.param({"ballots": 9}, {"pipeline": 2}, {"gate_level": True}, marks=needs("iverilog")),
    ],
)
def test_a_network_is_proved(tmp_path, shape, options, checks):
    dnm2hw.emit(random_lut_model(2, **shape), tmp_path, **options)
    assert dnm2hw.verify(tmp_path, require_proof=True, **checks).sources["directed"]


@needs("verilator")
def test_a_network_reaches_a_board_and_passes_lint(tmp_path):
    (tmp_path / "board.toml").write_text(QUICK_BOARD)
    dnm2hw.emit(random_lut_model(2, ballots=9), tmp_path / "build", board=tmp_path / "board.toml")
    assert "UART" in dnm2hw.verify(tmp_path / "build", engine="yosys", require_proof=True).checked
    assert dnm2hw.synth(tmp_path / "build").bitstream
    tools.run(["verilator", "--lint-only", "-Wall", "model.v"], tmp_path / "build", "linting")


@pytest.mark.parametrize("ballots", [0, 6])
def test_a_planted_fault_is_caught_unless_it_changes_nothing(tmp_path, ballots):
    """The inputs are few enough to try them all."""
    model = random_lut_model(5, luts=8, columns=3, classes=3 if ballots else 11, ballots=ballots)
    build, rng = dnm2hw.emit(model, tmp_path), np.random.default_rng(0)
    ranges = [np.arange(port.format.least, port.format.most + 1) for port in model.inputs]
    codes = np.array(np.meshgrid(*ranges)).reshape(len(ranges), -1)
    directed, circuit = directed_rows(model, rng).codes, read_circuit(build.verilog, build.manifest)
    outcomes = []
    for kind in LUT_KINDS * 3:
        faulty = with_lut_fault(model, kind, rng)
        differs, on_directed = (
            (
                faulty.decide(decode(model, rows), rows.shape[1]) != model.decide(decode(model, rows), rows.shape[1])
            ).any()
            for rows in (codes, directed)
        )
        proof, _ = prove_build(replace(build, model=faulty), circuit, 60)
        assert proof == ("counterexample" if differs else "proved")
        outcomes += [on_directed] * int(differs)
    assert len(outcomes) >= 3 and np.mean(outcomes) > 0.7


def test_a_fault_in_the_module_of_the_luts_is_caught(tmp_path):
    build = dnm2hw.emit(random_lut_model(2), tmp_path)
    (tmp_path / "model.v").write_bytes(build.verilog.replace(b"LUT[A];", b"LUT[~A];"))
    with pytest.raises(dnm2hw.VerificationFailed):
        dnm2hw.verify(tmp_path, engine="yosys")
