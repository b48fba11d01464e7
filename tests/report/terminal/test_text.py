from dataclasses import replace

import numpy as np
from msgspec import structs
from random_models import random_model

from dnm2hw.report.heads import view_on
from dnm2hw.report.terminal.curve import curve_text
from dnm2hw.report.terminal.rules import rules_text
from dnm2hw.report.terminal.training import training_text
from dnm2hw.text import aligned, percent


def scores(*arguments):
    return view_on(*arguments).text()


def words(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_rules_of_a_vote(votes):
    assert words(rules_text(votes))[1:] == [
        "d1 +2 to yes if age >= 32",
        "d2 or job is clerk",
        "d3 -1 to yes, +3 to maybe if age < 16 and job is clerk",
        "- +2 to no always",
    ]


def test_long_rules_are_shortened_but_keep_their_default():
    model = random_model(0, dendrites=500)
    short = rules_text(model, 30).splitlines()
    assert len(short) == 23
    assert "480 more" in short[-2]
    assert short[-1] == rules_text(model).splitlines()[-1]


def test_the_baseline_is_the_majority_of_the_training_rows(loans, table):
    test = table.take(np.array([2, 3, 5]))  # here yes is the majority
    assert words(scores(loans, table, test, np.array([1, 0, 1]))) == [
        "Test accuracy, on 3 rows",
        "circuit 66.67% (9.43% to 99.16%)",
        "new rows n/a all test rows repeat training rows",
        "neuron 100.00% before pruning",
        "baseline 33.33% (0.84% to 90.57%) always no, the majority class",
        "Recall",
        "no 0.00% (0.00% to 97.50%) of 1 row",
        "yes 100.00% (15.81% to 100.00%) of 2 rows",
        "maybe n/a of 0 rows",
        "In brackets are 95% confidence intervals, from 3 rows taken as independent.",
    ]


def test_the_accuracy_on_new_rows_stands_beside_that_on_all(loans, table):
    train = table.take(np.array([2, 3, 5]))
    line = "new rows 100.00% (29.24% to 100.00%) on 3 rows; the other 3 repeat training rows"
    assert line in words(scores(loans, train, table))
    assert "new rows" not in scores(loans, train, table.take(np.array([0, 1])))


def test_a_saved_curve_that_lists_the_circuit_twice_marks_it_once(loans):
    twice = structs.replace(loans, curve=(*loans.curve, structs.replace(loans.curve[1], luts=9)))
    assert curve_text(twice).count("this model") == 1


def test_training_accuracy_is_not_called_a_test(loans, table):
    assert words(scores(loans, table, None))[:2] == [
        "Training accuracy, on 6 rows; none were held out for a test",
        "circuit 83.33%",
    ]


def test_a_class_that_training_never_saw_counts_as_wrong(loans, table):
    test = replace(table, classes=(*table.classes, "never"), labels=np.array([3, 3, 1, 1, 2, 1]))
    lines = words(scores(loans, table, test))
    assert {"circuit 66.67% (22.28% to 95.67%)", "never 0.00% (0.00% to 84.19%) of 2 rows"} <= set(lines)


def test_the_curve_marks_estimates_and_the_model(loans, votes, table):
    assert words(curve_text(loans))[2:4] == ["1 ~0 50.00% priority 0", "2 4 75.00% priority 3 <- this model"]
    assert curve_text(loans) in training_text(loans, table, None)
    assert curve_text(votes) == ""


def test_rounding_never_claims_perfection():
    assert [percent(share) for share in (1, 0.99999, 0.00001, 0)] == ["100.00%", ">99.99%", "<0.01%", "0.00%"]


def test_wide_characters_line_up():
    assert aligned([("年齢", "1"), ("age", "22")], "<>") == "  年齢   1\n  age   22"
