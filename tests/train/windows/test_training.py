"""Training on raw samples."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dnm2hw
from dnm2hw.data import Reading, read_table, table_from
from dnm2hw.errors import UserError
from dnm2hw.model import Format, NumberInput
from dnm2hw.model.front_end import Condition, Count, FrontEnd, Level, Peak, Span, Sum, Trace
from dnm2hw.model.front_end_wording import legend, named
from dnm2hw.sample.rows import Sample
from dnm2hw.train.windows.invent import Inventor
from dnm2hw.train.windows.proposals import Proposer
from dnm2hw.train.windows.teacher import WindowTeacher
from dnm2hw.train.windows.totals import Totals
from dnm2hw.train.windows.typical import typical_windows

BYTE = Format(8, True, 1.0)


def tones(count, seed):
    """The first channel is noise. In the second, the classes differ in pitch alone."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=count)
    X = rng.normal(0, 0.1, (count, 2, 32))
    X[:, 1] += np.sin(np.arange(32) * (0.3 + labels[:, None]) + rng.uniform(0, 7, (count, 1)))
    return X, np.array(["low", "high"])[labels]


@pytest.fixture(scope="module")
def classifier():
    return dnm2hw.DendriticClassifier(effort=0.1).fit(*tones(200, 0))


def test_features_mean_what_they_say():
    ax = Level.whole("ax", BYTE, 2)
    high = Condition(Trace(ax), 4)
    features = [
        Count(span=Span(0, 6), conditions=(high,)),
        Count(span=Span(0, 6), conditions=(high, Condition(Trace(ax), 4, below=True, ago=1))),
        Sum(span=Span(2, 6, 2), trace=Trace(Level("ax", 2, 3, -4), delay=2, magnitude=True)),
        Peak(span=Span(1, 4), trace=Trace(ax), lowest=True),
    ]
    front_end = FrontEnd(6, tuple(named(features, {"ax": BYTE}, 6)))
    values = front_end.values([NumberInput("ax", BYTE, 0)], {"ax": np.array([[16, 15, -9, 90, 17, 0]])})
    assert {name: total for name, (total,) in values.items()} == {
        "count(ax >= 16)": 3,
        "count(ax >= 16 & ax[n-1] < 16)": 1,
        "sum(|ax - ax[n-2]| step 2)": 4 * (5 + 6),  # the levels are 3, -3 and 3
        "min(ax at 1..3)": -12,
    }
    assert legend(front_end, {"ax": BYTE})[1] == "  count(ax >= 16) is how many times ax is at least 16"


@pytest.mark.parametrize("window", [4, 37])
def test_the_search_sees_the_totals_of_the_model(window):
    formats = {"a": Format(12, True, 0.5), "b": Format(10, False, 1.0), "c": Format(32, True, 1.0)}
    rng = np.random.default_rng(window)
    codes = {name: rng.integers(port.least, port.most + 1, (21, window)) for name, port in formats.items()}
    totals = Totals(list(formats), np.stack(list(codes.values()), axis=1))
    proposer, features = Proposer(totals, formats, 0), []
    for _ in range(300):
        if feature := proposer.fresh(features):
            features += filter(None, [feature, proposer.neighbour(feature, features)])
    assert {type(feature) for feature in features} == {Count, Sum, Peak}
    for feature in features:
        np.testing.assert_array_equal(totals.of(feature), feature.totals(codes))
        assert feature.bounds[0] <= totals.of(feature).min() <= totals.of(feature).max() <= feature.bounds[1]


def test_the_estimator_learns_from_the_channel_that_matters(classifier):
    X, y = tones(200, 1)
    assert classifier.score(X, y) > 0.9
    assert (classifier.classes_[classifier.predict_proba(X).argmax(axis=1)] == classifier.predict(X)).all()
    assert "ch2" in [port.column for port in classifier.model_.inputs]
    with pytest.raises(UserError, match="windows of 2 samples in 32 channels, but training had"):
        classifier.predict(X.transpose(0, 2, 1))


def test_every_form_of_the_same_windows_gets_the_same_labels(classifier, tmp_path):
    X, y = tones(30, 2)
    expected = classifier.predict(X).tolist()
    recording = pd.DataFrame({"ch2": X[:, 1].ravel(), "ch1": X[:, 0].ravel()})
    recording.to_csv(tmp_path / "samples.csv", index=False)
    np.savez(tmp_path / "windows.npz", X=X)
    classifier.save(tmp_path / "model.json")
    model = dnm2hw.load(tmp_path / "model.json")
    assert model == classifier.model_ and model.predict(recording).tolist() == expected
    for file in ("samples.csv", "windows.npz"):
        assert dnm2hw.predict(model, tmp_path / file).tolist() == expected
    assert f"answers {expected[4]}" in dnm2hw.explain(model, 5, tmp_path / "windows.npz")


def test_the_report_draws_windows_that_are_nobodys_recording(classifier, tmp_path):
    page = dnm2hw.write_report(classifier, tmp_path / "report.html").read_text()
    assert "A typical window of each class" in page and "Front end and body" in page
    X, _ = tones(200, 0)
    for window in classifier.model_.training.windows.typical["ch2"]:
        assert 0.8 < max(window) < 1.4 and np.abs(X[:, 1] - window).max(axis=1).min() > 0.02


def test_overlapping_windows_do_not_blend_back_into_their_recording():
    noise = np.random.default_rng(0).normal(size=4000)
    table = read_table(pd.DataFrame({"x": noise, "label": np.repeat(["a", "b"], 2000)}), Reading(window=64))
    features = replace(table, features=pd.DataFrame({"when": table.windows.starts}))  # neighbours rank alike
    stretches = np.lib.stride_tricks.sliding_window_view(noise, 64)
    for blend in typical_windows(table, features)["x"]:
        assert max(np.corrcoef(blend, stretch)[0, 1] for stretch in stretches) < 0.65


def test_a_budget_too_small_for_any_core_is_refused():
    with pytest.raises(UserError, match="just to count the samples"):
        dnm2hw.DendriticClassifier(effort=0.1, max_luts=5).fit(*tones(40, 0))


def test_a_lut_network_learns_from_windows_within_the_budget(tmp_path):
    fitted = dnm2hw.DendriticClassifier(effort=0.1, max_luts=80, form="luts").fit(*tones(200, 0))
    assert fitted.model_.form == "luts"
    assert fitted.score(*tones(200, 1)) > 0.9
    dnm2hw.emit(fitted, tmp_path)
    synthesis = dnm2hw.synth(tmp_path, place=False)
    assert max(synthesis.luts, synthesis.flip_flops) <= 80


def test_a_number_is_estimated_from_windows():
    rng = np.random.default_rng(0)
    swings = rng.uniform(1, 3, 400)
    X = swings[:, None, None] * np.sin(np.arange(32) * 0.7 + rng.uniform(0, 7, (400, 1, 1)))
    fitted = dnm2hw.DendriticRegressor(effort=0.1).fit(X[:300], 100 + swings[:300])
    assert fitted.score(X[300:], 100 + swings[300:]) > 0.8


@pytest.mark.parametrize("aligned", [True, False])
def test_only_aligned_windows_take_on_the_traits_of_other_groups(aligned):
    """Each group has a spike in a place of its own, on a hum whose phase is common to all, or its own too."""
    groups, time = np.repeat(np.arange(8), 20), np.arange(32)
    phases = groups * (0 if aligned else np.pi / 4)
    codes = np.rint(1000 * np.sin(time * np.pi / 8 + phases[:, None]) + 400 * (time == 4 * groups[:, None]))
    inventor = Inventor(codes[:, None].astype(np.int32), np.zeros(160, np.intp), groups)
    invented = inventor.invent(np.arange(20), 1.0, np.random.default_rng(0))[:, 0]
    assert (np.abs(invented - codes[:20])[:, 4::4].max() > 150) == aligned


def test_the_teacher_corrects_only_labels_that_it_is_clearly_against():
    levels = np.repeat([-100, 0, 0, 100], 50)
    labels = np.repeat([0, 0, 1, 1], 50)
    table = table_from(np.tile(levels[:, None, None], 4), labels)
    windows = Totals(["ch1"], table.windows.samples)
    feature = Peak(span=Span(0, 4), trace=Trace(Level.whole("ch1", BYTE)))
    teacher = WindowTeacher([feature], windows, Sample.of(table, []), 0)
    assert teacher.corrected(windows, 1 - labels).tolist() == np.repeat([0, 1, 0, 1], 50).tolist()


def test_windows_that_say_nothing_give_a_constant():
    fitted = dnm2hw.DendriticClassifier(effort=0.1).fit(np.zeros((30, 1, 8)), ["a", "a", "b"] * 10)
    assert fitted.predict(np.ones((2, 1, 8))).tolist() == ["a", "a"]
