# amaranth: UnusedElaboratable=no
"""The core of a model of signals: in Amaranth's own simulator, as emitted, and on a simulated board."""

import json
import subprocess
import sys
import time

import numpy as np
import pytest
from amaranth.hdl import ClockDomain, Module
from amaranth.sim import Simulator
from hardware import QUICK_BOARD, fails, needs, start_bench, succeeds
from hypothesis import given, settings
from hypothesis import strategies as st
from random_signals import random_signal_model, signal_model

import dnm2hw
from dnm2hw.model import AtLeast, Format, FrontEnd, NumberInput, Priority, Rule, save
from dnm2hw.model.front_end import Condition, Count, Level, Span, Trace
from dnm2hw.netlist import lower
from dnm2hw.synthesis.toolchain import Yosys

CHANNELS = [NumberInput(f"ch{number}", Format(8, True, 1.0), 0.0) for number in (1, 2)]


def rises(name, threshold, delay=1):
    trace = Trace(Level.whole("ch1", CHANNELS[0].format, 4), delay)
    return Count(name=name, span=Span(1, 16), conditions=(Condition(trace, threshold),))


def counting(features, *tests):
    return signal_model(CHANNELS, FrontEnd(16, features), Priority((Rule(1, (tests,)),), 0))


def label_of(model, samples):
    values = {port.column: port.decode(np.array([codes])) for port, *codes in zip(model.inputs, *samples, strict=True)}
    return int(model.decide(values, 1)[0])


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from(["priority", "vote"]), st.integers(1, 2), st.booleans())
def test_each_window_gets_its_label_under_gaps_stalls_early_ends_and_resets(seed, soma, stages, calm):
    model, rng = random_signal_model(seed, soma, features=3), np.random.default_rng(seed)
    top = Module()
    top.domains.sync = domain = ClockDomain()
    top.submodules.core = core = dnm2hw.StreamCore(model, stages=stages)
    answered = []

    async def bench(sim):
        window, owed = [], []
        for _ in range(8 * model.window + 60):
            sample = [int(rng.integers(port.format.least, port.format.most + 1)) for port in model.inputs]
            valid, ready, last, reset = (True, True, False, False) if calm else rng.random(4) < (0.8, 0.3, 0.1, 0.01)
            for port, code in zip(model.inputs, sample, strict=True):
                sim.set(core.rows.payload.data[port.column], code)
            for signal, level in zip(
                (core.rows.valid, core.results.ready, core.rows.payload.last, domain.rst),
                (valid, ready, last, reset),
                strict=True,
            ):
                sim.set(signal, bool(level))
            taken, result = valid and sim.get(core.rows.ready), sim.get(core.results.payload)
            assert taken or not calm
            if ready and sim.get(core.results.valid):
                answered.append((result.data.label, result.last))
                assert answered[-1] == owed.pop(0)
            window += [sample] if taken else []
            if taken and (last or len(window) == model.window):
                window, owed = [], [*owed, (label_of(model, window), last)]
            if reset:
                window, owed = [], []
            await sim.tick()

    simulator = Simulator(top)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    assert len(answered) >= (8 if calm else 2)


def test_only_what_the_body_reads_is_built_and_a_delay_line_is_shared():
    features = rises("a", 1), rises("b", 3, delay=2), rises("unread", 2, delay=9)
    front_end = lower(counting(features, AtLeast("a", 5), AtLeast("b", 2))).front_end
    assert [name for name in front_end.registers if "tap" in name] == ["delay_1_tap_1", "delay_1_tap_2"]
    assert not [name for name in front_end.registers if "feature_3" in name]
    assert front_end.sample_bits == {4, 5, 6, 7}


def test_emit_gives_a_stream_whose_size_is_what_a_budget_counts(tmp_path):
    model = random_signal_model(5, "vote", window=33)
    save(model, tmp_path / "model.json")
    assert "each window of 33 samples" in succeeds("emit", tmp_path / "model.json", "-o", tmp_path / "build")
    manifest = json.loads((tmp_path / "build" / "manifest.json").read_text())
    assert (manifest["interface"], manifest["window"]) == ("axis", 33)
    assert [port["column"] for port in manifest["inputs"]] == [port.column for port in model.inputs]
    result, measured = dnm2hw.synth(tmp_path / "build", place=False), Yosys().measure(model)
    assert (result.luts, result.flip_flops, result.carries) == (measured.luts, measured.flip_flops, 0)


def test_what_cannot_take_a_sample_on_every_clock_is_refused(tmp_path):
    model = random_signal_model(0, window=4)
    save(model, tmp_path / "model.json")
    emit = "emit", tmp_path / "model.json", "-o", tmp_path / "build"
    assert "use --interface axis" in fails(*emit, "--interface", "comb")
    assert "leaves time for 2 stages" in fails(*emit, "--pipeline", 3)
    with pytest.raises(dnm2hw.UserError, match="use StreamCore"):
        dnm2hw.Core(model)


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signals")
    (folder / "quick.toml").write_text(QUICK_BOARD)
    model = counting((rises("a", 1),), AtLeast("a", 7))
    return dnm2hw.emit(model, folder / "build", board=folder / "quick.toml")


@needs("iverilog")
def test_the_folders_bench_stands_alone(board):
    assert len((board.folder / "frames.txt").read_text().splitlines()) == 2
    subprocess.run([sys.executable, "bench.py"], cwd=board.folder, check=True, capture_output=True)


@needs("verilator")
def test_the_verilog_is_free_of_lint(board, tmp_path):
    for build in board, dnm2hw.emit(random_signal_model(3, "vote", features=9), tmp_path):
        subprocess.run(["verilator", "--lint-only", "-Wall", build.manifest.verilog], cwd=build.folder, check=True)


@needs("iverilog")
def test_run_agrees_with_the_simulated_board_even_if_a_window_is_damaged(board, caplog):
    windows = np.random.default_rng(0).integers(-128, 128, (8, 2, 16), np.int8)
    assert len(set(board.model.predict(windows))) == 2
    np.savez(board.folder / "windows.npz", X=windows)
    process = start_bench("uart", "serves_a_terminal", board, board.manifest.board_top)
    try:
        while not (board.folder / "port").exists():
            assert process.poll() is None, (board.folder / "serves_a_terminal.log").read_text()
            time.sleep(0.05)
        (board.folder / "noise").touch()
        options = "--port", board.folder / "port", "--build", board.folder, "--timeout", 4
        assert "8 windows: 0 mismatches" in succeeds("run", board.folder / "windows.npz", *options)
    finally:
        (board.folder / "stop").touch()
    assert process.wait() == 0
    assert "went again" in caplog.text
