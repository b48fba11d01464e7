"""Alarms, detectors and regression: what they answer, what they refuse, and how they are saved."""

import numpy as np
import pandas as pd
import pytest
from hardware import model_of
from msgspec.structs import replace
from random_models import HEADS_AND_BODIES, random_head_model, random_model, random_values

from dnm2hw.errors import UserError
from dnm2hw.model import (
    DETECTOR_CLASSES,
    Alarm,
    AtLeast,
    Ballot,
    Below,
    CategoryInput,
    Detector,
    Errors,
    NotIn,
    OperatingPoint,
    Priority,
    Regression,
    Support,
    Vote,
    annotate,
    dumps,
    load,
    published,
    save,
)
from dnm2hw.model.validate import validate

HIGH, HIGHER = ((AtLeast("x", 4),),), ((AtLeast("x", 8),),)
ESTIMATE = replace(
    model_of(Vote((Ballot((5,), HIGH), Ballot((-2,), HIGHER)), (4_000_000_000,)), (), x="u4"), task=Regression(0.25)
)
ALARM = replace(
    model_of(Vote((Ballot((0, 2), HIGH), Ballot((0, 1), HIGHER)), (2, 0)), x="s5"), task=Alarm(1, 0.01, (), 500, 50)
)
DETECTOR = replace(
    model_of(ALARM.soma, DETECTOR_CLASSES, x="s5", k=CategoryInput("k", ("p", "q", "secret"), private=True)),
    task=Detector(1, 0.01, (), 500, 0, fences=(Below("x", -8), NotIn("k", ("p", "q")))),
)


def frame_of(model, rows):
    values = random_values(model, rows)
    for port in model.inputs:
        if isinstance(port, CategoryInput):
            codes = values[port.column]
            values[port.column] = pd.Categorical.from_codes(
                np.where(codes < len(port.categories), codes, -1), port.categories
            )
    return pd.DataFrame(values)


@pytest.mark.parametrize(("head", "body"), HEADS_AND_BODIES)
def test_it_is_saved_whole_with_its_evidence(tmp_path, head, body):
    model = random_head_model(1, head, body)
    frame = frame_of(model, 300)
    model = annotate(model, frame, model.classify(frame) if model.classes else model.predict(frame))
    save(model, tmp_path / "model.json")
    assert load(tmp_path / "model.json") == model and model.evidence.rows == 300
    if model.classes:
        assert np.trace(model.evidence.confusion) == 300
        assert (model.predict_proba(frame).argmax(axis=1) == model.classify(frame)).all()
    else:
        assert model.evidence.errors.rmse == 0


def test_a_classifiers_file_has_no_task():
    assert b"task" not in dumps(random_model(0))


def test_a_regression_adds_its_steps_exactly():
    estimates = ESTIMATE.predict({"x": [0, 4, 8, 1e9]})
    assert estimates.dtype == np.float64 and (estimates - 1e9).tolist() == [0, 1.25, 0.75, 0.75]
    assert ESTIMATE.rule_lines()[1:] == [
        "  d1  +1.25        if x >= 4",
        "  d2  -0.5         if x >= 8",
        "  -   +1000000000  always",
    ]
    with pytest.raises(UserError, match="no probabilities of classes"):
        ESTIMATE.predict_proba({"x": [0]})


def test_a_regressions_evidence():
    frame = pd.DataFrame({"x": [0.0, 4, 4, 8]})
    evidence = annotate(ESTIMATE, frame, 1e9 + np.array([0, 1.25, 1.25, -1.25])).evidence
    assert evidence.errors == Errors(4, 1e9 + 0.3125, 1.03645, 1.0)
    assert evidence.dendrites == (Support(3, 3, 2), Support(1, 1, 1))


def test_influence_on_a_regression_is_a_share_of_its_variance():
    model = random_head_model(0, "regression", "luts", luts=0, ballots=2, narrowed=False)
    first, second = (next(at for at, read in enumerate(model.soma.reads) if read.column == c) for c in ("x0", "x3"))
    model = replace(model, soma=replace(model.soma, outputs=(first, second), weights=((3,), (1,))))
    frame = frame_of(model, 4000)
    shares = annotate(model, frame, model.predict(frame)).evidence.influence.reads
    assert (shares[first], shares[second]) == pytest.approx((0.9, 0.1), abs=0.04)
    assert np.count_nonzero(shares) == 2


def test_a_simplified_sum_keeps_all_that_adds():
    soma = Vote((*ESTIMATE.soma.branches, Ballot((2,), HIGHER), Ballot((7,), ((),))), (1,))
    assert soma.simplified() == Vote((Ballot((5,), HIGH),), (8,))
    assert Vote((), (3,)).simplified() == Vote((), (3,))


@pytest.mark.parametrize("positive", [0, 1])
def test_a_threshold_acts_as_the_biases_that_it_is_folded_into(positive):
    model = replace(ALARM, task=replace(ALARM.task, positive=positive))
    head, values = model.head, {"x": np.array([0.0, 4, 8])}
    margins = head.margins(model.soma, model.signals(values, 3))
    assert margins.tolist() == ([-2, 0, 1] if positive else [2, 0, -1])
    assert head.folded(model.soma, head.threshold) == model.soma
    for threshold in range(-3, 4):
        folded = replace(model, soma=head.folded(model.soma, threshold)).decide(values, 3)
        assert ((folded == positive) == (margins >= threshold)).all()
        assert (model.results(values, 3, thresholds=np.full(3, threshold))[0] == folded).all()


def test_a_fence_overrules_the_body_and_the_threshold():
    rows = {"x": [0, -8, -9, -1e30, 0, 0, 8], "k": ["p", "q", "p", "p", "new", None, "p"]}
    assert DETECTOR.predict(rows).tolist() == ["normal"] * 2 + ["anomaly"] * 5
    assert DETECTOR.results(*DETECTOR.read(rows), thresholds=np.full(7, 99))[0].tolist() == [0, 0, 1, 1, 1, 1, 0]
    assert DETECTOR.rule_lines()[1:3] == ["  f1  anomaly  if x < -8", "  f2  anomaly  if k not in {p, q}"]
    assert DETECTOR.columns_read == {"x", "k"}
    assert published(DETECTOR).inputs[1].categories == ("p", "q", "(unused 2)")


def with_task(model, **changes):
    return replace(model, task=replace(model.task, **changes))


@pytest.mark.parametrize(
    ("model", "complaint"),
    [
        (with_task(ESTIMATE, step=0.3), "power of two"),
        (with_task(ESTIMATE, step=2.0**1000), "too large"),
        (replace(ESTIMATE, soma=replace(ESTIMATE.soma, biases=(2**53,))), "too large"),
        (replace(ESTIMATE, classes=("a", "b")), "no classes"),
        (replace(ESTIMATE, soma=ALARM.soma), "one score"),
        (replace(ESTIMATE, soma=Priority((), 0)), "adds up a vote"),
        (replace(ESTIMATE, task=None), "fewer than two classes"),
        (replace(ALARM, classes=("a", "b", "c")), "two classes"),
        (with_task(ALARM, positive=2), "0 or 1"),
        (with_task(ALARM, max_fpr=1.0), "between 0 and 1"),
        (with_task(ALARM, settings=(OperatingPoint(0, 0.1, float("nan"), None),)), "between 0 and 1"),
        (with_task(ALARM, settings=(OperatingPoint(0, 0.1, 0.2, None),) * 2), "listed twice"),
        (with_task(DETECTOR, positive=0), "normal and anomaly"),
        (with_task(DETECTOR, fences=(AtLeast("x", 16),)), "inside its port's range"),
        (with_task(DETECTOR, fences=(Below("x", -16),)), "inside its port's range"),
        (with_task(DETECTOR, fences=(Below("y", 1),)), "no input"),
    ],
)
def test_what_is_refused(model, complaint):
    with pytest.raises(UserError, match=complaint):
        validate(model)
