import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

from dnm2hw import DendriticClassifier, DendriticRegressor, UserError, train_model

QUICK = {"effort": 0.05, "evaluations": 200}
rng = np.random.default_rng(0)
X = pd.DataFrame({"a": rng.integers(0, 100, 300), "b": rng.integers(0, 100, 300)})
LABELS = np.where(X.a > 50, "on", "off")


def test_the_circuit_follows_the_teacher_and_is_scored_against_both():
    asked = []

    def contrary(rows):
        asked.append(len(rows))
        return np.where(rows[:, 1] > 30, "on", "off")

    data = X.assign(state=LABELS)
    result = train_model(data, teacher=contrary, split_by_order=True, jobs=1, **QUICK)
    assert sum(asked) > 3 * len(X)  # it also labelled invented rows
    ours, theirs, truth = result.model.predict(X[210:]), contrary(X[210:].to_numpy()), LABELS[210:]
    figures = result.summary()
    assert figures["agreement"] == np.mean(ours == theirs) > 0.9
    assert figures["test_accuracy"] == pytest.approx(np.mean(ours == truth)) and figures["test_accuracy"] < 0.7
    assert figures["teacher_test_accuracy"] == np.mean(theirs == truth)
    assert "Beside contrary, on 90 held-out rows" in str(result)


def test_a_clone_of_an_estimator_keeps_its_fitted_teacher():
    teacher = DecisionTreeClassifier(max_depth=1).fit(X, np.where(X.b > 30, "on", "off"))
    pupil = clone(DendriticClassifier(teacher=teacher, n_jobs=1, **QUICK)).fit(X, LABELS)
    assert np.mean(pupil.predict(X) == teacher.predict(X)) > 0.9
    assert pupil.model_.training.settings["teacher"] == "DecisionTreeClassifier"


def test_a_teacher_of_numbers_is_followed_in_its_own_units():
    def line(rows):
        return 5000 + 30 * rows[:, 1]

    pupil = DendriticRegressor(teacher=line, n_jobs=1, **QUICK).fit(X, X.a / 100)
    assert pupil.score(X, line(X.to_numpy())) > 0.8


def test_an_alarm_takes_no_teacher():
    with pytest.raises(UserError, match="no teacher"):
        train_model(X.assign(state=LABELS), teacher=len, max_fpr=0.1)
