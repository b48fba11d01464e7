"""An interval must hold the truth about 95 times in 100, also where rows come in groups that differ."""

from dataclasses import replace

import numpy as np
import pytest
from random_signals import random_signal_model
from scipy.stats import binomtest

from dnm2hw.data import Table
from dnm2hw.data.windows import Windows
from dnm2hw.report.sampling import Basis, Sampling, sampling_of

TRIALS = 400


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


@pytest.mark.parametrize(("hits", "rows"), [(0, 50), (1, 3000), (41, 45), (7, 7)])
def test_independent_rows_get_the_exact_interval(hits, rows):
    interval = Sampling("row", np.arange(rows)).share(np.arange(rows) < hits)
    assert interval == pytest.approx(tuple(binomtest(hits, rows).proportion_ci()), abs=1e-9)


@pytest.mark.parametrize("groups", [3, 10, 40])
def test_groups_that_differ_widen_the_interval_enough(groups):
    rng, clusters = np.random.default_rng(0), np.arange(groups).repeat(100)
    samples = [rng.random(len(clusters)) < rng.beta(8, 2, groups)[clusters] for _ in range(TRIALS)]
    assert coverage(map(Sampling("group", clusters).share, samples), 0.8) > 0.9
    assert coverage(map(Sampling("row", np.arange(len(clusters))).share, samples), 0.8) < 0.6


def test_groups_that_are_alike_cost_little():
    hits = np.random.default_rng(0).random(4000) < 0.8
    grouped, apart = (np.ptp(Sampling(*how).share(hits)) for how in [("group", np.arange(4000) % 40), ("row", hits)])
    assert apart <= grouped < 1.4 * apart


def test_groups_without_an_error_count_once_each():
    perfect = Sampling("group", np.arange(5000) % 5).share(np.ones(5000, bool))
    assert perfect == pytest.approx(tuple(binomtest(5, 5).proportion_ci()))


@pytest.mark.parametrize("size", [1, 50])
def test_a_mean_square_is_covered_despite_long_tails(size):
    rng, clusters = np.random.default_rng(0), np.arange(1500) // size
    scales = np.sqrt(rng.gamma(4, 1 / 4, (TRIALS, 1500)))[:, clusters]
    squares = np.square(rng.laplace(size=scales.shape) * scales)
    intervals = [Sampling("group", clusters).ratio(terms, np.ones(1500)) for terms in squares]
    assert 0.92 < coverage(intervals, 2) < 0.99


def test_what_counts_as_independent(loans, table):
    rows = table.take(np.arange(100) % 6)
    assert sampling_of(loans, rows).basis == Basis("row", 100)
    assert sampling_of(loans, rows, ordered=True).basis == Basis("stretch", 10)
    assert sampling_of(loans, replace(rows, groups=np.arange(100) % 7 * 3)).basis == Basis("group", 7)


def test_windows_go_by_recording_or_by_stretches_much_longer_than_their_overlap():
    model = random_signal_model(0, window=32)
    channels = tuple(port.column for port in model.inputs)
    signal = np.random.default_rng(0).normal(size=(len(channels), 400 * 32))

    def basis(hop, **more):
        cut = np.lib.stride_tricks.sliding_window_view(signal, 32, axis=1)[:, ::hop][:, :400].transpose(1, 0, 2)
        frame = Windows(cut, channels).frame
        return sampling_of(model, Table(frame, model.label, model.classes, np.arange(400) // 200, **more)).basis

    assert basis(32) == Basis("stretch", 20)
    assert basis(2) == Basis("stretch", 3)
    assert basis(32, recordings=np.arange(400) // 50) == Basis("recording", 8)
    assert basis(32, recordings=np.arange(400) // 200).unit == "stretch"  # one recording of a class shows no spread
