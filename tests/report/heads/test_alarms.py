import dataclasses
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import dnm2hw
from dnm2hw.model import DETECTOR_CLASSES, Alarm, AtLeast, Vote
from dnm2hw.report.heads import view_on
from dnm2hw.report.terminal.rules import rules_text
from dnm2hw.report.terminal.training import training_json


@pytest.fixture
def rows(table):
    return lambda labels: dataclasses.replace(table, classes=DETECTOR_CLASSES, labels=np.array(labels))


def explained(model, age):
    return [" ".join(line.split()) for line in dnm2hw.explain(model, {"age": age, "job": "clerk"}).splitlines()]


def test_each_threshold_is_tested_and_a_fence_fires_at_all_of_them(detector, rows):
    figures = training_json(detector, rows([0] * 6), rows([1, 1, 0, 0, 0, 0]))
    assert (figures["test_fpr"], figures["test_recall"], figures["fpr_bound"]) == (0.25, 0.5, 0.008)
    tested = [(point["threshold"], point["test_fpr"], point["test_recall"]) for point in figures["thresholds"]]
    assert tested == [(4, 0.25, 0), (1, 0.25, 0.5), (0, 0.5, 1)]
    assert figures["intervals"]["test_fpr"] == pytest.approx((0.0063, 0.8059), abs=1e-4)


def test_the_first_class_may_be_the_alarm(detector, rows):
    alarm = replace(detector, task=Alarm(0, 0.01, detector.task.settings, 500, 0))
    figures = training_json(alarm, rows([0] * 6), rows([1, 1, 0, 0, 0, 0]))
    assert (figures["positive"], figures["test_fpr"], figures["test_recall"]) == ("normal", 0.5, 1)
    assert [point["test_recall"] for point in figures["thresholds"]] == [0, 0.75, 1]


def test_rows_without_anomalies_give_a_rate_and_no_recall(detector, rows):
    figures = training_json(detector, rows([0] * 6), rows([0] * 6))
    assert (figures["test_fpr"], figures["test_recall"]) == (2 / 6, None)


def test_only_a_rate_that_chance_cannot_explain_is_marked(detector, rows):
    for labels, marked in ([0] * 6, True), ([1, 0, 0, 0, 0, 0], False):
        view = view_on(detector, rows([0] * 6), rows(labels))
        assert ("significantly above the stated 1%" in view.text()) == (next(view.tiles()).verdict == "bad") == marked


def test_explain_says_what_was_unusual(detector):
    young = explained(detector, 8)
    unusual = young[young.index("What was unusual") + 1 :]
    assert unusual[:2] == ["d1 age < 16 counts +3 to anomaly", ""]
    assert "d2 age < 32 misses +2 to normal" in explained(
        replace(detector, soma=Vote(detector.soma.branches, (0, 1))), 20
    )
    assert young[-1].endswith("is 3. That is at least the threshold, 1.")
    fenced = explained(detector, 90)
    assert "f1 age >= 56 is beyond the normal values" in fenced and "Decided by" not in fenced
    assert "What was unusual" not in explained(detector, 40)


def test_a_report_takes_labels_under_any_name_and_their_groups(run, detector):
    dnm2hw.save(detector, "model.json")
    Path("rows.csv").write_text("age,job,loan,site\n8,clerk,bad,a\n20,clerk,good,a\n40,clerk,good,b\n90,clerk,good,c\n")
    assert run("report", "--data", "rows.csv", "--normal", "good", "--group", "site").exit_code == 0
    assert all(part in Path("model.html").read_text("utf-8") for part in ("33.3%", "of 3 normal rows", "from 3 groups"))
    assert "--data" in run("report", "--normal", "good").stderr
    assert "'place'" in run("report", "--data", "rows.csv", "--normal", "good", "--group", "place").stderr


def test_many_fences_are_shortened_like_many_rules(detector):
    fences = tuple(AtLeast("age", 60.0 + at) for at in range(40))
    lines = rules_text(replace(detector, task=replace(detector.task, fences=fences)), 30).splitlines()
    assert lines[10].split()[0] == "f10" and "30 more fences" in lines[11] and lines[12].startswith("Each rule")
