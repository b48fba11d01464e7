"""Training on normal rows alone."""

import numpy as np
import pandas as pd
import pytest

import dnm2hw
from dnm2hw import UserError
from dnm2hw.data import Reading, Splitting, read_split, read_test
from dnm2hw.model import AtLeast, load
from dnm2hw.synthesis.toolchain import Yosys

QUICK = {"task": "anomaly", "effort": 0.05, "jobs": 1}


def pumps(rows, seed, faulty=False):
    """In a sound pump the flow follows the speed."""
    rng = np.random.default_rng(seed)
    speed = rng.integers(1000, 2000, rows)
    flow = (3000 - speed if faulty else speed) / 100 + rng.normal(0, 0.3, rows)
    return pd.DataFrame({"speed": speed, "flow": flow, "mode": rng.choice(["auto", "manual"], rows)})


def labelled(rows, sound="ok"):
    return pd.concat([pumps(rows, 1).assign(state=sound), pumps(rows, 2, True).assign(state="leak")], ignore_index=True)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("detector")
    labelled(3000).to_csv(folder / "test.csv", index=False)
    options = {"test": folder / "test.csv", "normal": "ok", "max_luts": 60, "max_fpr": 0.02}
    return dnm2hw.train_model(pumps(2000, 0), folder / "m.json", **options, **QUICK), load(folder / "m.json")


def test_it_finds_what_it_never_saw_within_its_rate_and_budget(trained):
    result, model = trained
    assert model.classes == ("normal", "anomaly") and model.form == "rules"
    assert result.summary()["test_fpr"] < 0.03 and result.summary()["test_recall"] > 0.3
    assert Yosys().measure(model).luts <= 60
    assert read_test(labelled(2), model.schema).labels.tolist() == [0, 0, 1, 1]


def test_a_far_out_value_always_fires(trained):
    rows = pumps(50, 3)
    for model in (point.model for point in trained[1].curve):
        for column in model.soma.columns - {"mode"}:
            for value in -1e30, rows[column].min() - 2 * np.ptp(rows[column]), 2 * rows[column].max(), np.inf:
                assert set(model.predict(rows.assign(**{column: value}))) == {"anomaly"}
    assert {"speed", "flow"} <= trained[1].soma.columns


def test_a_declared_port_stays_and_is_fenced_at_its_ends():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"adc": rng.integers(0, 200, 600)})
    model = dnm2hw.train_model(frame, formats={"adc": "u8"}, max_fpr=0.05, **QUICK).model
    assert model.inputs[0].format == dnm2hw.Format.parse("u8")
    assert [type(fence) for fence in model.task.fences] == [AtLeast]
    assert model.predict({"adc": [100, 255, 9999]}).tolist() == ["normal", "anomaly", "anomaly"]


def test_too_few_rows_are_an_error_only_for_a_rate_that_was_given(caplog):
    with pytest.raises(UserError, match="needs 328 training rows of class 'normal'"):
        dnm2hw.train_model(pumps(200, 0), max_fpr=0.01, **QUICK)
    model = dnm2hw.train_model(pumps(200, 0), **QUICK).model
    assert "too few to confirm" in caplog.text and model.task.max_fpr == model.head.setting.fpr_bound > 0.01


def test_windows_of_a_signal_at_a_rate_that_they_can_barely_confirm():
    """False alarms then weigh hundreds of misses, and the circuit with the least loss would be a constant."""

    def tones(count, amplitude, seed):
        rng = np.random.default_rng(seed)
        waves = amplitude * np.sin(0.5 * np.arange(32) + rng.uniform(0, 7, (count, 1, 1)))
        return (waves + rng.normal(0, 2, waves.shape)).astype(np.int16)

    detector = dnm2hw.DendriticDetector(max_fpr=0.01, effort=0.05, n_jobs=1).fit(tones(500, 30, 0))
    assert np.mean(detector.predict(tones(2000, 30, 1)) < 0) < 0.03
    assert np.mean(detector.predict(tones(200, 120, 2)) < 0) > 0.8
    spiked = tones(32, 30, 3)
    spiked[range(32), 0, range(32)] = [-200, 200] * 16
    assert (detector.predict(spiked) < 0).all()


def read(train, test=None, **options):
    return read_split(train, Reading(task="anomaly", **options), Splitting(test=test))


@pytest.mark.parametrize(
    ("test", "options", "labels"),
    [
        (labelled(2), {"normal": "ok"}, [0, 0, 1, 1]),
        (labelled(2), {"positive": "leak"}, [0, 0, 1, 1]),
        (labelled(2, "normal"), {"normal": "normal"}, [0, 0, 1, 1]),
        (labelled(2, "normal").rename(columns={"state": "label"}), {}, [0, 0, 1, 1]),
        (labelled(2).assign(note="x"), {"normal": "ok", "label": "state"}, [0, 0, 1, 1]),
        (pumps(3, 1), {}, [0, 0, 0]),
    ],
)
def test_test_rows_may_have_a_label(test, options, labels):
    rows, tested = read(pumps(20, 0), test, **options)
    assert list(rows.features) == ["speed", "flow", "mode"] and tested.labels.tolist() == labels


def test_of_a_labelled_table_only_the_normal_rows_are_learned():
    rows, tested = read(labelled(100), normal="ok")
    assert np.bincount(rows.labels).tolist() == [70] and np.bincount(tested.labels).tolist() == [30, 30]
    assert "state" not in rows.features


@pytest.mark.parametrize(
    ("train", "test", "options", "message"),
    [
        (pumps(20, 0), labelled(2), {"normal": "fine"}, "no row has the class 'fine'"),
        (pumps(20, 0), pumps(3, 1), {"positive": "leak"}, "no column has the class 'leak'"),
        (pumps(20, 0), labelled(2).rename(columns={"state": "class"}), {}, "--normal or --positive"),
        (labelled(20), None, {"normal": "fine"}, "no training row has the class 'fine'"),
        (labelled(20), None, {"label": "state"}, "name the normal class with --normal"),
        (labelled(20), None, {"normal": "ok", "positive": "leak"}, "not both"),
    ],
)
def test_a_class_that_is_not_there_is_refused(train, test, options, message):
    with pytest.raises(UserError, match=message):
        read(train, test, **options)
