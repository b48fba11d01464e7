"""`verify` on cores behind registers: sound ones pass with both proofs, and faults in the registers do not."""

import json
import re
import shutil

import pytest
from hardware import fails, model_of, needs, succeeds
from random_models import random_head_model, random_lut_model
from random_signals import random_signal_head_model

import dnm2hw
from dnm2hw.emission.build import read_build
from dnm2hw.model import AtLeast, Priority, Rule
from dnm2hw.verification.clocked import check_interface
from dnm2hw.verification.proof.registers import prove_registers

# Nearly every bit of `spare` has no effect on the answer, so no vector can tell how it is wired.
ROWS = model_of(
    Priority((Rule(1, ((AtLeast("wide", 2.0**33), AtLeast("spare", 128.0)),)),), 0),
    wide="s35",
    spare="u8",
    bit="u1",
    more="u2",
)
SIGNAL = random_signal_head_model(1, "alarm", window=7)
ESTIMATE = random_signal_head_model(2, "regression", window=7)


@pytest.mark.parametrize(
    ("model", "options", "checks"),
    [
        (random_lut_model(0, ballots=7), {"interface": "wishbone", "scores": True, "name": "net"}, {}),
        (random_head_model(3, "detector"), {"interface": "axi-lite", "threshold_port": True, "pipeline": 9}, {}),
        pytest.param(ESTIMATE, {"interface": "axi-lite"}, {"engine": "icarus"}, marks=needs("iverilog")),
    ],
    ids=["network", "detector", "regression of a signal"],
)
def test_a_sound_design_is_simulated_and_proved(tmp_path, model, options, checks):
    dnm2hw.emit(model, tmp_path, **options)
    result = dnm2hw.verify(tmp_path, require_proof=True, **{"engine": "yosys"} | checks)
    assert result.bus.vectors >= 4 and result.bus.proof == "proved" and "registers" in result.checked
    assert read_build(tmp_path).verification == result


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    dnm2hw.emit(ROWS, folder / "rows", interface="axi-lite", pipeline=2)
    dnm2hw.emit(SIGNAL, folder / "signal", interface="wishbone", threshold_port=True)
    return folder


def planted(builds, folder, design, pattern, replacement):
    """The fault goes into the module of the registers, which is the second."""
    shutil.copytree(builds / design, folder, dirs_exist_ok=True)
    core, mark, registers = (folder / "model.v").read_text().partition("\nmodule model (")
    faulty, count = re.subn(pattern, replacement, registers, count=1)
    assert count == 1
    (folder / "model.v").write_text(core + mark + faulty)


WIRING_FAULTS = {
    "one rare word": ("rows", r"(input_spare <= )(s_axi_wdata)", r"\1\2 == 32'h12345678 ? 8'h0 : \2", "core's spare"),
    "another byte's strobe": ("rows", r"(writing_input_wide)\[1\]\)", r"\1[0])", "core's wide"),
    "two bits exchanged": ("rows", r"(registers_input_more),", r"\1[0], \1[1],", "more"),
    "a threshold that is not connected": ("signal", r"\.threshold\((.*)\)", r".threshold(\1 & ~1)", "threshold"),
    "a result that is not held": ("rows", r"if \(m_axis_tvalid\) (registers_output)", r"\1", "label does not read"),
}
FAULTS = {
    "a stale valid": ("rows", r"registers_edited = .*;", "registers_edited = 1'b0;", "half written"),
    "a lost response": ("rows", r"~ ?s_axi_bready", "1'b0", "changed while it waited"),
    "a command by another strobe": ("rows", r"(writing_control = .*wstrb)\[0\]", r"\1[1]", "status|result"),
    "no SLVERR": ("rows", r"read_unmapped = .*;", "read_unmapped = 1'b0;", "SLVERR"),
    "no overrun": ("signal", r"else registers_overrun <= .*;", "else registers_overrun <= 1'b0;", "had no room"),
    "half a sample": ("signal", r"(registers_arrived\[0\] <= 1'h)0", r"\g<1>1", "half written|interrupt came"),
    "no TLAST": ("signal", r"\.s_axis_tlast\(.*\)", ".s_axis_tlast(1'b0)", "no interrupt"),
    "no restart of the core": ("signal", r"\.aresetn\(.*\)", ".aresetn(!wb_rst_i)", "window"),
    "another threshold": ("signal", r"(\) \w*threshold\w* <= )(?=\d)", r"\1~", "after a reset"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_bench_finds_a_fault_of_control(builds, tmp_path, fault):
    *where, symptom = FAULTS[fault]
    planted(builds, tmp_path, *where)
    build = read_build(tmp_path)
    rows = [int(line.split()[0], 16) for line in (tmp_path / "vectors.txt").read_text().splitlines()[:16]]
    with pytest.raises(AssertionError, match=symptom):
        check_interface(build.verilog, build.manifest, rows)


@pytest.mark.parametrize("fault", WIRING_FAULTS)
def test_the_proof_finds_a_fault_of_wiring(builds, tmp_path, fault):
    *where, symptom = WIRING_FAULTS[fault]
    planted(builds, tmp_path, *where)
    build = read_build(tmp_path)
    proof, found = prove_registers(build.verilog, build.manifest, 60)
    assert proof == "counterexample" and symptom in found


@needs("iverilog")
def test_icarus_catches_a_fault_and_claims_no_check(builds, tmp_path):
    planted(builds, tmp_path, *FAULTS["a stale valid"][:3])
    assert "half written" in fails("verify", tmp_path, "--engine", "icarus")
    assert read_build(tmp_path).verification.checked == ()


def test_only_the_proof_finds_a_rare_fault_and_a_skipped_one_is_not_claimed(builds, tmp_path):
    planted(builds, tmp_path, *WIRING_FAULTS["one rare word"][:3])
    printed = succeeds("verify", tmp_path, "--engine", "yosys", "--proof-seconds", 0)
    assert re.search("wiring +skipped", printed) and "proved" not in printed
    assert "the proof found that a write does not reach" in fails("verify", tmp_path, "--engine", "yosys")
    result = read_build(tmp_path).verification
    assert (result.passed, result.proof, result.bus.proof) == (False, "counterexample", "counterexample")


def test_the_registers_must_hold_the_core_that_is_proved(builds, tmp_path):
    planted(builds, tmp_path, "rows", "model_core core", "other core")
    verilog = (tmp_path / "model.v").read_text()
    copy = re.search(r"^module model_core .*?^endmodule\n", verilog, re.M | re.S)[0].replace("model_core", "other")
    (tmp_path / "model.v").write_text(verilog + copy)
    build = read_build(tmp_path)
    assert "has no instance of model_core" in prove_registers(build.verilog, build.manifest, 60)[1]


def test_a_manifest_with_another_map_is_refused(builds, tmp_path):
    shutil.copytree(builds / "rows", tmp_path, dirs_exist_ok=True)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    manifest["registers"]["inputs"].pop()
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    assert "does not describe the model's registers" in fails("verify", tmp_path)
