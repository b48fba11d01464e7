"""The scores against scikit-learn's."""

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score

from dnm2hw.metrics import Confusion, majority


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("shares", [(0.8, 0.2), (0.2, 0.3, 0.5)])
def test_scores_are_scikit_learns(shares, weighted):
    rng = np.random.default_rng(0)
    truth, answers = rng.choice(len(shares), (2, 200), p=shares)
    weights = rng.random(200) if weighted else None
    confusion = Confusion.of(truth, answers, len(shares), weights)
    f1 = f1_score(truth, answers, average="binary" if len(shares) == 2 else "macro", sample_weight=weights)
    balanced = balanced_accuracy_score(truth, answers, sample_weight=weights)
    assert confusion.score("f1") == pytest.approx(f1)
    assert confusion.score("balanced-accuracy") == pytest.approx(balanced)
    assert confusion.score("accuracy") == pytest.approx(accuracy_score(truth, answers, sample_weight=weights))


def test_a_class_without_rows_has_no_recall_and_lowers_no_mean():
    confusion = Confusion.from_counts([[3, 0, 1], [0, 4, 0], [0, 0, 0]])
    assert confusion.recall(2) is None
    assert confusion.balanced_accuracy == 0.875


def test_the_baseline_always_answers_the_majority():
    truth = np.array([0, 1, 1, 1])
    assert Confusion.of(truth, truth, 2).baseline(majority(truth)) == 0.75
    assert majority(truth, np.array([9.0, 1, 1, 1])) == 0
