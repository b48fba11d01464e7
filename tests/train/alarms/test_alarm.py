"""Training for a false-positive rate."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

import dnm2hw
from dnm2hw import DendriticClassifier, Settings, UserError, table_from
from dnm2hw.data import read_test
from dnm2hw.model import AtLeast, Ballot, CurvePoint, Format, Model, NumberInput, Vote, load
from dnm2hw.synthesis.toolchain import Yosys
from dnm2hw.train import pipeline
from dnm2hw.train.alarms.calibration import Calibration
from dnm2hw.train.alarms.finish import Finish
from dnm2hw.train.alarms.holdout import hold_out

QUICK = {"effort": 0.05, "jobs": 1}


def readings(rows, seed, classes=("sound", "worn")):
    rng = np.random.default_rng(seed)
    labels = (rng.random(rows) < 0.25) * rng.integers(1, len(classes), rows)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)) + 1.5 * (labels[:, None] == 1), columns=[*"abc"])
    return frame.assign(state=np.array(classes)[labels])


def rates(model, frame, positive):
    fired = model.predict(frame) == positive
    return fired[frame.state != positive].mean(), fired[frame.state == positive].mean()


@pytest.mark.parametrize("positive", [0, 1])
def test_the_rate_is_exceeded_in_few_calibrations(positive):
    """The margin counts the steps below x, which is uniform on the negative rows, so the true rate is known."""
    steps = tuple(Ballot((1 - positive, positive), ((AtLeast("x", float(step)),),)) for step in range(800, 1000, 2))
    port = NumberInput("x", Format(10, False, 1.0), 0.0)
    model = Model(label="y", classes=("0", "1"), features=("x",), inputs=(port,), soma=Vote(steps, (0, 0)))
    rng, every, true_rates = np.random.default_rng(0), pd.DataFrame({"x": np.arange(1000.0)}), []
    table = table_from(pd.DataFrame({"x": rng.integers(1000, size=50_000)}), (np.arange(50_000) < 99) == positive)
    for _ in range(40):
        rows = hold_out(table.take(np.r_[:99, rng.integers(99, 50_000, 1500)]), positive, 0.05, rng, insist=True)
        alarm = Calibration(rows, positive, 0.05)(model)
        assert alarm.head.setting.fpr_bound <= 0.05
        true_rates.append(np.mean(alarm.classify(every) == positive))
    assert np.count_nonzero(np.array(true_rates) > 0.05) <= 5 and np.mean(true_rates) > 0.025


@pytest.mark.parametrize(
    ("own", "budget", "taken"), [(1000, None, 800), (1000, 9, 800), (1000, 3, 900), (1000, 0, 1000), (880, None, 880)]
)
def test_a_vote_that_catches_next_to_nothing_gives_way_to_another_of_its_curve(own, budget, taken):
    """Each circuit fires from a value of x on, and the lower that is, the more LUTs it takes."""

    def firing_from(x):
        port, soma = (
            NumberInput("x", Format(10, False, 1.0), 0.0),
            Vote((Ballot((0, 1), ((AtLeast("x", x),),)),), (0, 0)),
        )
        return Model(label="y", classes=("0", "1"), features=("x",), inputs=(port,), soma=soma)

    def measure(model):
        return SimpleNamespace(luts=(1000 - model.soma.synapses[0].threshold) // 30, flip_flops=0, depth=1)

    table = table_from(pd.DataFrame({"x": np.arange(1000.0)[::-1]}), np.arange(1000) % 2)
    finish = Finish(SimpleNamespace(positive=1), table, table, Settings(max_luts=budget), "recall")
    curve = tuple(CurvePoint(0, False, 1 - x / 1000, firing_from(x)) for x in (900, 800))
    model = finish.unless_outdone(replace(firing_from(own), curve=curve), SimpleNamespace(measure=measure))
    assert model.soma == firing_from(taken).soma and len(model.curve) == 2


def test_a_network_its_rules_and_its_curve_all_keep_to_the_rate(tmp_path):
    dnm2hw.train_model(readings(2500, 0), tmp_path / "m.json", max_fpr=0.02, max_luts=40, form="luts", **QUICK)
    model, new = load(tmp_path / "m.json"), readings(20_000, 1)
    assert model.form == "luts" and model.classes[model.task.positive] == "worn"
    assert Yosys().measure(model).luts <= 40 and rates(model, new, "worn")[1] > 0.3
    for other in model, model.origin.rules, *(point.model for point in model.curve):
        assert other.head.setting.fpr_bound <= 0.02 and rates(other, new, "worn")[0] < 0.03
    assert model.training.settings["max_fpr"] == 0.02 and len(model.curve) > 1


def test_one_of_many_classes_stands_against_the_rest():
    classes = ("sound", "cracked", "worn")
    result = dnm2hw.train_model(readings(900, 0, classes), max_fpr=0.05, positive="cracked", **QUICK)
    assert result.model.classes == ("other", "cracked") and result.summary()["test_recall"] > 0.4
    new = readings(100, 1, classes)
    assert read_test(new, result.model.schema).labels.tolist() == (new.state == "cracked").tolist()


def test_an_interrupted_alarm_is_calibrated(tmp_path, monkeypatch):
    def interrupt(run):
        raise KeyboardInterrupt

    monkeypatch.setattr(pipeline, "fit_budget", interrupt)
    with pytest.raises(KeyboardInterrupt):
        dnm2hw.train_model(readings(900, 0), tmp_path / "m.json", max_fpr=0.05, refine=False, **QUICK)
    model = load(tmp_path / "m.interrupted-1.json")
    assert model.head.setting.fpr_bound <= 0.05 and rates(model, readings(9000, 1), "worn")[0] < 0.07


def test_the_estimator_takes_the_positive_class_as_a_label():
    frame = readings(900, 0)
    X, y = frame[[*"abc"]], (frame.state == "worn").astype(int)
    alarm = DendriticClassifier(max_fpr=0.1, positive=0, effort=0.05, n_jobs=1).fit(X, y)
    assert alarm.model_.task.positive == 0 and np.mean(alarm.predict(X)[y == 1] == 0) < 0.15
    assert (alarm.predict_proba(X).argmax(axis=1) == alarm.predict(X)).all()
    with pytest.raises(UserError, match="Only binary"):
        alarm.fit(X, np.arange(900) % 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"max_fpr": rate}, "above 0 and below 1") for rate in (0, 1, -0.1, 5, float("nan"), "1%")),
        ({"max_fpr": 0.001}, "needs 3,294"),
        ({"max_fpr": 1e-320}, "needs"),
        ({"max_fpr": 0.1, "positive": "broken"}, "no training row has the class 'broken'"),
        ({"positive": "worn"}, "needs --max-fpr"),
        ({"max_fpr": 0.1, "normal": "sound"}, "--task anomaly"),
        ({"max_fpr": 0.1, "soma": "priority"}, "vote"),
        ({"max_fpr": 0.1, "class_weight": "balanced"}, "leave out --class-weight"),
    ],
)
def test_what_cannot_work_is_refused_before_training(options, message, monkeypatch):
    monkeypatch.delattr(pipeline, "train")
    with pytest.raises(UserError, match=message):
        dnm2hw.train_model(readings(500, 0), **options)
