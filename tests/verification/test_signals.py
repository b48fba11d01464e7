"""Verification from samples to label: what passes, what the vectors reach, and planted faults."""

import re

import numpy as np
import pytest
from hardware import needs, succeeds
from msgspec.structs import replace
from random_signals import random_signal_model, signal_model

import dnm2hw
from dnm2hw.model import AtLeast, Below, Format, FrontEnd, NumberInput, Priority, Rule
from dnm2hw.model.front_end import Condition, Count, Level, Peak, Span, Sum, Trace
from dnm2hw.verification.windows import directed_windows, lengths, random_windows

CHANNELS = [NumberInput(f"ch{number}", Format(8, True, 1.0), 0.0) for number in (1, 2, 3)]
HIGH = Condition(Trace(Level.whole("ch1", CHANNELS[0].format)), 37)
FEATURES = (
    Count(name="high", span=Span(1, 24), conditions=(HIGH,)),
    Count(name="crossings", span=Span(0, 24), conditions=(HIGH, replace(HIGH, below=True, ago=1))),
    Sum(name="length", span=Span(2, 24, 2), trace=Trace(Level("ch2", 2, 4, -8), 2, magnitude=True)),
    Peak(name="lowest", span=Span(4, 20), trace=Trace(Level.whole("ch3", CHANNELS[0].format)), lowest=True),
)
RULES = (
    Rule(1, ((AtLeast("high", 19),), (AtLeast("crossings", 7),))),
    Rule(2, ((AtLeast("length", 200), Below("lowest", -5)),)),
)
MODEL = signal_model(CHANNELS, FrontEnd(24, FEATURES), Priority(RULES, 0))


def with_feature(at, **changes):
    features = (*FEATURES[:at], replace(FEATURES[at], **changes), *FEATURES[at + 1 :])
    return replace(MODEL, front_end=FrontEnd(24, features))


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    return dnm2hw.emit(MODEL, tmp_path_factory.mktemp("signals"))


@pytest.fixture
def failure(build):
    """What `verify` says of the build with other Verilog."""

    def of(verilog):
        assert verilog != build.verilog
        (build.folder / "model.v").write_bytes(verilog)
        with pytest.raises(dnm2hw.VerificationFailed) as caught:
            dnm2hw.verify(build.folder, engine="yosys")
        return caught.value

    yield of
    (build.folder / "model.v").write_bytes(build.verilog)


def edited(build, pattern, replacement):
    return re.sub(pattern.encode(), replacement.encode(), build.verilog)


@pytest.mark.parametrize("seed", range(3))
def test_random_front_ends_are_proved(seed, tmp_path):
    model = random_signal_model(seed, ("priority", "vote", "luts")[seed % 3], features=8, dendrites=10)
    dnm2hw.emit(model, tmp_path, scores=seed == 1, saturate="s12" if seed == 2 else None)
    result = dnm2hw.verify(tmp_path, engine="yosys")
    assert (result.proof, result.front_end_proof, result.body_proof) == ("proved",) * 3


@pytest.mark.parametrize("engine", [pytest.param("icarus", marks=needs("iverilog")), "yosys"])
def test_recordings_run_from_samples_to_label(build, engine, tmp_path):
    np.savez(tmp_path / "windows.npz", X=np.random.default_rng(0).integers(-128, 128, (30, 3, 24), np.int8))
    printed = succeeds("verify", build.folder, "--data", tmp_path / "windows.npz", "--engine", engine)
    assert "30 data" in printed and "proved: each step" in printed and "handshakes, reset" in printed


def test_a_front_end_that_is_not_proved_is_said_to_be_simulated(build, failure):
    (build.folder / "model.v").write_bytes(edited(build, "front_end_feature_1_lfsr", "renamed"))
    assert "simulated, and not proved" in succeeds("verify", build.folder, "--engine", "yosys")
    with pytest.raises(dnm2hw.VerificationFailed, match="a proof is required"):
        dnm2hw.verify(build.folder, engine="yosys", require_proof=True)


def test_directed_windows_cross_each_threshold_and_reach_both_ends():
    directed, ends = directed_windows(MODEL, np.random.default_rng(0))

    def totals(windows):
        codes = {port.column: plane for port, plane in zip(CHANNELS, windows, strict=False)}
        return [total.reshape(-1, 2)[at].tolist() for at, total in enumerate(MODEL.front_end.codes(codes).values())]

    assert totals(ends) == [[0, 23], [0, 12], [0, 6 * 15 + 5 * 14], [-128, 127]]
    high, crossings, length, lowest = totals(directed.codes)
    assert (high, crossings) == ([18, 19], [6, 7])
    assert length[0] < 50 <= length[1] and lowest[0] < -5 <= lowest[1]
    assert {1, 23, 24} <= set(lengths(random_windows(MODEL, 400, np.random.default_rng(0))))


@pytest.mark.parametrize(
    "other",
    [
        with_feature(0, conditions=(replace(HIGH, threshold=38),)),
        with_feature(1, conditions=(HIGH, replace(HIGH, below=True, ago=2))),
        with_feature(2, trace=Trace(Level("ch2", 2, 4, 0), 2, magnitude=True)),
        with_feature(3, span=Span(4, 21)),
    ],
    ids=["threshold", "delay", "saturation", "span"],
)
def test_another_front_end_is_caught_by_the_vectors(other, failure, tmp_path):
    caught = failure(dnm2hw.emit(other, tmp_path).verilog)
    assert caught.verification.mismatches and "(samples)" in str(caught) and "crossings" in str(caught)


@pytest.mark.parametrize(
    ("pattern", "replacement", "said"),
    [
        (r"m_axis_tlast <= \w+", "m_axis_tlast <= 1'h0", "wrong TLAST"),
        (r"assign s_axis_tready = .*", "assign s_axis_tready = 1'h1;", "in the Verilog|differs from the model"),
        (r"(if \(\w+\) front_end_feature_3_total <= 8'h0)0", r"\g<1>1", "differs from the"),
        # Only when a sample of exactly these 24 bits is on the port, which no vector finds
        (r"(front_end_feature_1_hit <= front_end\w+)", r"\1 ^ (s_axis_tdata == 24'h5a3c71)", "feature_1_hit differs"),
    ],
    ids=["TLAST", "back-pressure", "clear", "rare"],
)
def test_planted_faults_are_caught(build, failure, pattern, replacement, said):
    assert re.search(said, str(failure(edited(build, pattern, replacement))))
