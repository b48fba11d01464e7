import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from faults import KINDS, with_fault
from hardware import QUICK_BOARD, fails, model_of, needs, succeeds
from random_models import random_model

import dnm2hw
from dnm2hw.emission.backends.verilog import verilog_of
from dnm2hw.emission.design import Design
from dnm2hw.model import AtLeast, Below, Priority, Rule
from dnm2hw.verification import simulate

ENGINES = [pytest.param("icarus", marks=needs("iverilog")), "yosys"]
RULE = model_of(Priority((Rule(1, ((AtLeast("x", 700_001), Below("y", -3)),)),), 0), x="u20", y="s20")


@pytest.fixture(scope="module")
def emitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("emitted")
    (folder / "quick.toml").write_text(QUICK_BOARD)
    dnm2hw.emit(RULE, folder / "comb")
    dnm2hw.emit(RULE, folder / "axis", pipeline=3, board=folder / "quick.toml")
    return folder


@pytest.fixture
def comb(emitted, tmp_path):
    return shutil.copytree(emitted / "comb", tmp_path / "build")


@pytest.fixture
def axis(emitted, tmp_path):
    return shutil.copytree(emitted / "axis", tmp_path / "build")


def edit(folder, pattern, replacement):
    text, count = re.subn(pattern, replacement, (folder / "model.v").read_text(), count=1)
    assert count, f"nothing matches {pattern}"
    (folder / "model.v").write_text(text)


def wrap(folder, label):
    """Put a module around the emitted one, whose `label` is an expression of x, y and the `right` answer."""
    edit(folder, r"module model \(", "module inner(")
    with (folder / "model.v").open("a") as file:
        file.write("module model(input [19:0] x, input [19:0] y, output label); wire right;\n")
        file.write(f"inner inner(.x(x), .y(y), .label(right)); assign label = {label}; endmodule\n")


@pytest.mark.parametrize(
    ("soma", "classes", "options"),
    [
        ("priority", 12, {"pipeline": 5, "saturate": "s12"}),
        ("vote", 2, {"pipeline": 1}),
        ("vote", 7, {"saturate": "s12", "scores": True}),
    ],
)
def test_the_verilog_of_a_random_model_is_proved(tmp_path, soma, classes, options):
    dnm2hw.emit(random_model(classes, soma, dendrites=15, classes=classes), tmp_path, **options)
    assert dnm2hw.verify(tmp_path, engine="yosys").proof == "proved"


@pytest.mark.parametrize("engine", ENGINES)
def test_an_inverted_output_is_shown(comb, engine):
    wrap(comb, "~right")
    assert re.search(
        r"model gives a and the Verilog gives b\n.*\n +x +0 .*\n +y +0", fails("verify", comb, "--engine", engine)
    )
    assert not json.loads((comb / "verification.json").read_text())["passed"]


@pytest.mark.parametrize("engine", ENGINES)
def test_an_undriven_output_is_no_pass(comb, engine):
    wrap(comb, "1'bx")
    assert "the Verilog gives X" in fails("verify", comb, "--engine", engine)


@pytest.mark.parametrize("kind", KINDS)
def test_the_vectors_alone_show_a_small_fault(comb, kind):
    (comb / "model.v").write_text(verilog_of(Design(with_fault(RULE, kind, np.random.default_rng(0)))))
    assert "On this input" in fails("verify", comb, "--engine", "yosys", "--proof-seconds", 0)


def test_the_proof_finds_what_no_vector_does(comb):
    wrap(comb, "right ^ (x == 123456 && y == 20'hfff00)")
    assert "the proof found an input" in fails("verify", comb, "--engine", "yosys")
    result = json.loads((comb / "verification.json").read_text())
    assert result["proof"] == "counterexample"
    assert result["mismatch"]["row"] == {"x": "123456", "y": "-256"}


def test_an_unfinished_proof_is_never_shown_as_proved(comb):
    arguments = "verify", comb, "--engine", "yosys", "--proof-seconds", 1e-9
    assert "not proved" in succeeds(*arguments)
    assert "a proof is required" in fails(*arguments, "--require-proof")


def test_without_icarus_yosys_runs_the_vectors(comb, monkeypatch):
    monkeypatch.setattr("dnm2hw.verification.checks.missing_icarus", lambda: "Icarus Verilog is not installed")
    assert re.search("engine +Yosys", succeeds("verify", comb))
    assert "Icarus Verilog is not installed" in fails("verify", comb, "--gate-level")


@needs("iverilog")
def test_a_bench_that_checks_nothing_is_a_failure(comb, monkeypatch):
    monkeypatch.setattr(simulate, "bench_source", lambda manifest: b"")
    assert "only 0 of" in fails("verify", comb)


def test_values_beyond_a_port_are_counted(comb):
    assert dnm2hw.verify(comb, pd.DataFrame({"x": [1, 1e12], "y": [-1e12, 0]}), engine="yosys").beyond_ports == 2


def test_a_table_without_rows_is_a_failure(comb):
    with pytest.raises(dnm2hw.UserError, match="no rows"):
        dnm2hw.verify(comb, pd.DataFrame({"x": [], "y": []}))


@pytest.mark.parametrize("engine", ENGINES)
def test_broken_verilog_gives_one_message(comb, engine):
    edit(comb, "endmodule", "assign ; endmodule")
    assert re.search(r"Error: .* failed: .*(syntax error|ERROR)", fails("verify", comb, "--engine", engine))


def test_a_second_driver_is_no_pass_without_icarus(comb):
    wrap(comb, "right; assign label = x[0] & x[1]")
    assert "reading model.v failed" in fails("verify", comb, "--engine", "yosys")


def test_the_users_rows_stay_out_of_the_folder(comb):
    wrap(comb, "right ^ (x == 987654)")
    with pytest.raises(dnm2hw.UserError, match="987654 .*\n.*424242"):
        dnm2hw.verify(comb, pd.DataFrame({"x": [987654], "y": [424242]}), engine="yosys")
    kept = b"".join(path.read_bytes() for path in comb.rglob("*") if path.is_file())
    assert b"424242" not in kept and f"{424242:x}".encode() not in kept


@needs("iverilog")
def test_the_synthesised_netlist_is_simulated(axis):
    result = dnm2hw.verify(axis, gate_level=True, require_proof=True)
    assert (result.gate_level, result.engine, result.proof) == (True, "icarus", "proved")
    assert result.checked == ("handshakes", "reset", "UART")


def test_a_pass_says_what_was_checked(axis):
    assert re.search("also checked +handshakes, reset, UART", succeeds("verify", axis, "--engine", "yosys"))


FAULTS = {
    "TLAST": (r"assign m_axis_tlast = .*;", "assign m_axis_tlast = 1'b0;", "TLAST"),
    "skid": (r"if \(s_axis_tready\) skid <=", "skid <=", "differs|changed while it waited"),
    "TREADY": (r"else s_axis_tready <= .*;", "else s_axis_tready <= 1'b1;", "changed while it waited|TLAST"),
    "reset": (r"if \(!aresetn\) valid <=", "if (1'b0) valid <=", "after a reset"),
    "board's reset": (r"\.aresetn\(1'h1\)", ".aresetn(1'h0)", "over the UART"),
    "tx": (r" tx <= ", " tx <= ~", "over the UART"),
    "clock": (r"\.aclk\(clk\)", ".aclk(1'b0)", "over the UART|rising edge of clk"),
}


@pytest.mark.parametrize(
    ("fault", "engine"),
    [
        *((fault, "yosys") for fault in FAULTS),
        *(pytest.param(fault, "icarus", marks=needs("iverilog")) for fault in ("reset", "clock")),
    ],
)
def test_faults_around_the_datapath_are_caught(axis, fault, engine):
    """Both engines run the same checks, so Icarus gets one fault of the stream and one of the board."""
    pattern, replacement, message = FAULTS[fault]
    edit(axis, pattern, replacement)
    assert re.search(message, fails("verify", axis, "--engine", engine))


def test_without_cocotb_the_uart_of_a_comb_module_is_still_checked(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "cocotb", None)
    dnm2hw.emit(RULE, tmp_path, board="tangnano9k", interface="comb")
    result = dnm2hw.verify(tmp_path)
    assert (result.engine, result.checked) == ("yosys", ("UART",))


def test_a_wrong_latency_is_not_proved(axis):
    manifest = json.loads((axis / "manifest.json").read_text())
    (axis / "manifest.json").write_text(json.dumps(manifest | {"latency": 2}))
    assert "FAILED" in fails("verify", axis, "--engine", "yosys")


@needs("iverilog")
def test_the_folder_checks_itself_without_dnm2hw(comb, tmp_path, monkeypatch):
    (tmp_path / "dnm2hw.py").write_text("raise ImportError('the bench must not need dnm2hw')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    make = ["make", "-C", comb, f"PYTHON={sys.executable}"]
    assert subprocess.run(make, capture_output=True).returncode == 0
    wrap(comb, "right & x != 700001")
    assert subprocess.run(make, capture_output=True).returncode != 0
