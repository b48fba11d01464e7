# amaranth: UnusedElaboratable=no
"""Readings beyond the training range, from training to the gates."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hardware import model_of, needs
from msgspec.structs import replace

import dnm2hw
from dnm2hw.emission.design import Design, Options
from dnm2hw.emission.manifest import manifest_of
from dnm2hw.model import AtLeast, CategoryInput, Format, In, Missing, NumberInput, Priority, Rule, Training
from dnm2hw.netlist.overflow import Overflow
from dnm2hw.sample.columns import describe
from dnm2hw.settings import Settings
from dnm2hw.verification.circuit import read_circuit
from dnm2hw.verification.directed import landmarks
from dnm2hw.verification.proof import prove

ADC = NumberInput("adc", Format.parse("u10"), 0.0, wide=Format.parse("s16"))
ALARM = model_of(Priority((Rule(1, ((AtLeast("adc", 512.0),),)),), 0), ("ok", "alarm"), adc=ADC)
BUDGETED = replace(ALARM, training=Training("refine", {"max_luts": 4}))
RNG = np.random.default_rng(0)
ROWS = pd.DataFrame({"adc": RNG.integers(0, 1000, 400), "volts": RNG.uniform(-1, 1, 400), "spare": RNG.random(400)})


def fit(labels, **settings):
    return dnm2hw.DendriticClassifier(effort=0.05, random_state=0, n_jobs=1, **settings).fit(ROWS, labels).model_


def ports(model, **options):
    return manifest_of(Design(model, Options(**options), int("pipeline" in options))).inputs


def shapes(model, **options):
    return [f"{'s' if port.signed else 'u'}{port.width}" for port in ports(model, **options)]


def test_a_reading_beyond_the_training_range_does_not_wrap(tmp_path):
    model = fit(np.where(ROWS.adc >= 512, "alarm", "ok"))
    build = dnm2hw.emit(model, tmp_path)
    codes = np.array([[1100, 3900, -5, 100]] * len(model.inputs))
    answers = read_circuit(build.verilog, build.manifest).simulate(codes)[0]
    assert [model.classes[answer] for answer in answers] == ["alarm", "alarm", "ok", "ok"]
    assert dnm2hw.verify(tmp_path, engine="yosys").proof == "proved"


@pytest.mark.parametrize(
    ("model", "saturate", "comb", "stream"),
    [
        (ALARM, None, "s16", "s16"),
        (ALARM, "none", "u10", "u10"),
        (ALARM, 12, "u12", "u12"),
        (BUDGETED, None, "u10", "s16"),
        (BUDGETED, "wide", "s16", "s16"),
        (BUDGETED, "s24", "s24", "s24"),
    ],
)
def test_the_ports_of_each_interface(model, saturate, comb, stream):
    assert shapes(model, saturate=saturate) + shapes(model, saturate=saturate, pipeline=1) == [comb, stream]
    assert len(dnm2hw.Core(model, saturate=saturate)["adc"]) == int(comb[1:])
    assert len(dnm2hw.StreamCore(model, stages=1, saturate=saturate).rows.payload.data["adc"]) == int(stream[1:])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "s4 u12 u2"),
        ({"pipeline": 1}, "s4 u12 u2"),
        ({"saturate": 8}, "s8 u12 u2"),
        ({"saturate": "s8"}, "s8 s13 u2"),
    ],
)
def test_a_model_of_format_1_keeps_its_ports(options, expected):
    model = dnm2hw.load(Path(__file__).parents[1] / "model" / "format1" / "vote.json")
    assert shapes(model, **options) == expected.split()
    assert [port.step for port in ports(model, **options)] == [1, 1, None]


def test_a_budget_is_kept_by_the_default_module_and_by_every_point_of_the_curve(tmp_path):
    model = fit((ROWS.adc >= 512) & (ROWS.volts >= 0), max_luts=2)
    dnm2hw.emit(model, tmp_path)
    assert model.inputs and dnm2hw.synth(tmp_path, place=False).luts <= 2
    for point_model in (point.model for point in model.curve):
        assert shapes(point_model) == shapes(point_model, saturate="none")


def test_retraining_keeps_the_ports_and_may_use_finer_thresholds(caplog):
    volts = NumberInput("volts", Format.parse("s1"), 0.0, wide=Format.parse("s16.13"))
    first = model_of(Priority((Rule(1, ((AtLeast("volts", 0.0),),)),), 0), ("0", "1"), adc=ADC, volts=volts)
    labels = (ROWS.volts >= 0.3).astype(int)
    second = fit(labels, ports_like=first)
    assert [(p.column, p.width, p.signed, p.step) for p in ports(second)] == [
        (p.column, p.width, p.signed, p.step) for p in ports(first)
    ]
    assert np.mean(second.predict(ROWS) == labels.astype(str)) > 0.95
    assert "none for 'spare'" in caplog.text


@pytest.mark.parametrize("first", [ALARM, BUDGETED])
def test_retraining_under_a_budget_keeps_the_ports_of_both_interfaces(first):
    [column] = describe(ROWS, Settings(ports_like=first, max_luts=4))
    second = replace(BUDGETED, inputs=(column.input([512.0]),))
    assert (shapes(second), shapes(second, pipeline=1)) == (shapes(first), shapes(first, pipeline=1))


def test_a_format_that_contradicts_the_kept_port_is_refused():
    with pytest.raises(dnm2hw.UserError, match="not that of the port to keep"):
        describe(ROWS, Settings(ports_like=ALARM, formats={"adc": Format.parse("u4")}))


def test_the_vectors_and_the_proof_see_a_high_bit_that_is_ignored(tmp_path):
    build = dnm2hw.emit(ALARM, tmp_path)
    assert {1 << bit for bit in range(9, 15)} <= set(landmarks(build.outside)[0])
    broken = build.verilog.replace(b"adc[13]", b"1'b0")
    assert prove(read_circuit(broken, build.manifest), build.outside, None, 60)[0] == "counterexample"
    (tmp_path / "model.v").write_bytes(broken)
    with pytest.raises(dnm2hw.UserError, match="differs from the model"):
        dnm2hw.verify(tmp_path, engine="yosys", proof_seconds=0)


def test_values_beyond_a_port_are_counted(tmp_path, caplog):
    values = {"adc": np.array([0, 1023.5, 1024, -1, 40000, np.nan])}
    assert [Overflow(model).add(values).counts for model in (ALARM, BUDGETED)] == [{"adc": 1}, {"adc": 3}]
    dnm2hw.verify(dnm2hw.emit(BUDGETED, tmp_path).folder, pd.DataFrame(values), engine="yosys")
    assert "3 in adc (0 to 1023)" in caplog.text


@needs("iverilog")
@pytest.mark.parametrize("options", [{}, {"saturate": "none", "name": "synthesis"}, {"pipeline": 1}], ids=str)
@pytest.mark.parametrize(
    ("signal", "readings"),
    [("signed [63:0]", [-(2**40), -65024, -1, 511, 512, 1100, 2**16, 2**40]), ("[11:0]", [0, 511, 1100, 4095])],
)
def test_the_headers_instantiation_compiles_and_clamps(tmp_path, options, signal, readings):
    soma = Priority((Rule(1, ((AtLeast("adc", 512.0), In("site", ("q",))),)),), 0)
    build = dnm2hw.emit(model_of(soma, adc=ADC, site=CategoryInput("site", ("p", "q"))), tmp_path, **options)
    copied = "\n".join(re.findall(r"^//     (.*)", build.verilog.decode(), re.MULTILINE))
    rows = [(reading, site) for reading in readings for site in (1, 5)]  # 5 would wrap to 1
    answer = "m_axis_tdata" if build.manifest.latency else "label"
    steps = "".join(f'adc = {"-" * (a < 0)}64\'d{abs(a)}; site = {s}; #20 $display("%0d", {answer});' for a, s in rows)
    bench = f"""module bench; reg {signal} adc; reg [7:0] site; wire label; wire [7:0] m_axis_tdata;
        reg aclk = 0, aresetn = 0, s_axis_tvalid = 1, s_axis_tlast = 0, m_axis_tready = 1;
        always #1 aclk = !aclk;
        {copied}
        initial begin #4 aresetn = 1; {steps} $finish(0); end endmodule"""
    printed = printed_by(bench, tmp_path / build.manifest.verilog)
    assert printed == [str(int(reading >= 512 and site == 1)) for reading, site in rows]


@needs("iverilog")
def test_the_headers_clamp_makes_no_reading_missing(tmp_path):
    """A port that `saturate` has widened has codes below the one for missing, and those mean missing too."""
    port = NumberInput("x", Format.parse("s4"), -8.0, gap_code=True)
    model = model_of(Priority((Rule(1, ((Missing("x", -7.0),),)),), 0), x=port)
    dnm2hw.emit(model, tmp_path, saturate="s8", language="vhdl")
    assert 'else x"f9" when x < -8 else' in (tmp_path / "model.vhd").read_text()
    copied = "\n".join(re.findall(r"^//     (.*)", (tmp_path / "model.v").read_text(), re.MULTILINE))
    steps = "".join(f'x = {code}; #1 $display("%0d", label);' for code in (-7, -8, -9, -128, -999))
    bench = f"module bench; integer x; wire label;\n{copied}\ninitial begin {steps} end endmodule"
    assert printed_by(bench, tmp_path / "model.v") == list("01000")


def printed_by(bench, verilog):
    verilog.with_name("bench.v").write_text(bench)
    subprocess.run(["iverilog", "-g2005", "-o", "bench", "bench.v", verilog], cwd=verilog.parent, check=True)
    return subprocess.check_output(["vvp", "bench"], cwd=verilog.parent, text=True).split()
