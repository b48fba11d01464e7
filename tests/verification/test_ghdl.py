"""`verify` holds the VHDL, as it lies on disk, to the model."""

import re
import shutil

import pytest
from hardware import QUICK_BOARD, fails, model_of, needs, succeeds
from msgspec.structs import replace
from random_models import random_head_model, random_lut_model, random_model
from random_signals import random_signal_model

import dnm2hw
from dnm2hw import tools
from dnm2hw.emission.build import read_build
from dnm2hw.model import AtLeast, Below, Lut, Priority, Rule
from dnm2hw.verification import ghdl
from dnm2hw.verification.circuit import read_circuit

pytestmark = needs("ghdl")
RULE = model_of(Priority((Rule(1, ((AtLeast("x", 700_001), Below("y", -3)),)),), 0), x="u20", y="s20")
HALT = "\n-- pragma translate_off\nassert now = 0 ns or x(0) = '0' severity failure;\n-- pragma translate_on"


@pytest.fixture(scope="module")
def verified(tmp_path_factory):
    folder = tmp_path_factory.mktemp("verified")
    dnm2hw.emit(RULE, folder, language="vhdl")
    printed = succeeds("verify", folder, "--engine", "yosys")
    assert re.search(r"VHDL proof +proved", printed) and "in GHDL's simulator" in printed
    return folder


@pytest.fixture
def folder(verified, tmp_path):
    return shutil.copytree(verified, tmp_path / "build")


def edit(folder, pattern, replacement):
    text, count = re.subn(pattern, replacement, (folder / "model.vhd").read_text(), count=1)
    assert count, f"nothing matches {pattern}"
    (folder / "model.vhd").write_text(text)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (random_model(1, "vote"), {"pipeline": 2, "scores": True, "name": "Voter", "board": QUICK_BOARD}),
        (random_signal_model(1, features=3, window=7), {"pipeline": 2}),
        (random_head_model(1, "alarm", "vote"), {"interface": "axi-lite", "threshold_port": True, "name": "Core"}),
        (random_head_model(1, "regression", "luts", luts=8), {"interface": "wishbone", "pipeline": 1}),
    ],
    ids=["board", "signals", "axi-lite", "wishbone"],
)
def test_a_clocked_design_is_simulated_and_proved(model, options, tmp_path):
    if "board" in options:
        (tmp_path / "quick.toml").write_text(options["board"])
        options = options | {"board": tmp_path / "quick.toml"}
    dnm2hw.emit(model, tmp_path, language="vhdl", **{"pipeline": 1} | options)
    result = dnm2hw.verify(tmp_path, engine="yosys")
    assert result.proof == result.vhdl.proof == "proved"
    assert result.vhdl.simulated > 20


def test_a_network_keeps_its_luts_and_its_hints_through_ghdl(tmp_path):
    model = random_lut_model(2, lut_inputs=6, ballots=9)
    # GHDL 2 takes a constant of 64 bits for 0 if its lower half is.
    luts = [Lut.of(lut.inputs, int(lut.table, 16) >> 32 << 32 or int(lut.table, 16)) for lut in model.soma.luts]
    model = replace(model, soma=replace(model.soma, luts=tuple(luts)))
    build = dnm2hw.emit(model, tmp_path, language="vhdl", target="xilinx")
    assert b"00000000)) U_LUT" in build.verilog
    netlist = ghdl.synthesised(build).verilog
    assert b"model_lut #" in netlist and b">>" not in netlist
    hints = [read_circuit(verilog, build.manifest).wires.keys() for verilog in (build.verilog, netlist)]
    assert set() < hints[0] <= hints[1]
    assert dnm2hw.verify(tmp_path, engine="yosys").vhdl.proof == "proved"


@pytest.mark.parametrize(
    ("pattern", "replacement", "failure"),
    [
        (r"(dendrite_1 <= .*?) and ", r"\1 or ", "the VHDL differs from the model on"),
        (
            r"label_out <= (.*);",
            r"""label_out <= '1' when x & y = x"1234567890" else \1;""",
            "the proof found an input",
        ),
        (r"label_out <= (.*);", r"label_out <= \1 after 1 ms;", "as GHDL simulates it differs"),
        (r"label_out <= .*;", rf"\g<0>{HALT}", "simulating model.vhd failed"),
        (r"end architecture;", "", r"reading model.vhd as VHDL-2008 failed: model.vhd:\d+"),
        (r"end architecture;", "/* new */ end architecture;", "model.vhd as VHDL-93 failed"),
        (r"(dendrite_1 <= .*?) and ", r"\1 and branch_1 and ", "reading GHDL's netlist of model.vhd failed"),
    ],
    ids=["a gate", "one input of 2**40", "a delay", "a halt", "cut short", "VHDL-2008 only", "a loop"],
)
def test_an_edit_is_found(folder, pattern, replacement, failure):
    assert read_build(folder).verification.passed
    edit(folder, pattern, replacement)
    assert read_build(folder).verification is None
    with pytest.raises(dnm2hw.VerificationFailed, match=failure) as raised:
        dnm2hw.verify(folder, engine="yosys")
    assert "Verilog" not in str(raised.value)
    result = read_build(folder).verification
    assert not result.passed and result.proof != "proved"


def test_a_broken_handshake_is_found(tmp_path):
    dnm2hw.emit(RULE, tmp_path, language="vhdl", pipeline=2)
    edit(tmp_path, r"if aresetn = '0' then(\s+valid)", r"if false then\1")
    assert "in the VHDL, after a reset" in fails("verify", tmp_path, "--engine", "yosys", "--proof-seconds", 0)


def test_without_ghdl_nothing_passes_and_nothing_is_trained(folder, monkeypatch, tmp_path):
    find = tools.find
    monkeypatch.setattr(tools, "find", lambda program: None if program == "ghdl" else find(program))
    (folder / "verification.json").unlink()
    assert "apt install ghdl" in fails("verify", folder)
    assert read_build(folder).verification is None
    with pytest.raises(dnm2hw.UserError, match="apt install ghdl"):
        dnm2hw.build(tmp_path / "never read.csv", tmp_path / "other", language="vhdl")
