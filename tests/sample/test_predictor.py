import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
import xgboost as xgb
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC, LinearSVC

from dnm2hw import Reading, UserError, table_from
from dnm2hw.sample.predictor import predictor_for

rng = np.random.default_rng(0)
X = pd.DataFrame({"flow rate": rng.normal(size=120), "b": rng.normal(size=120)})
CODES = np.digitize(X["flow rate"] + X.b, [-0.5, 0.5])
NAMES = np.array(["2", "10", "30"])  # in order by value, not as text


def answers(teacher, features, y, original=None, **reading):
    table = table_from(features, y, reading=Reading(**reading))
    predictor = predictor_for(teacher, table, original)
    opinion = predictor.opinion(table.features)
    assert opinion.sum(axis=1) == pytest.approx(1)
    return np.array(table.classes)[predictor.answers(table)], len(np.unique(opinion)) > 2


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("teacher", [LogisticRegression(), LinearSVC(), SVC(decision_function_shape="ovo")])
def test_an_estimator_teaches_its_own_answers_whatever_the_order_of_columns_and_classes(teacher, count):
    y = np.array(["up", "down", "level"])[CODES % count]
    teacher.fit(X, y)
    given, _ = answers(teacher, X[["b", "flow rate"]], y, classes=["up", "level", "down"])
    assert (given == teacher.predict(X)).all()


def test_scores_are_used_only_if_they_give_the_answers_of_predict():
    y = CODES > 0
    assert answers(LinearSVC().fit(X, y), X, y)[1]
    tuned = FixedThresholdClassifier(LogisticRegression(), threshold=0.95).fit(X, y)
    given, graded = answers(tuned, X, y)
    assert (given == tuned.predict(X).astype(str)).all() and not graded


def test_teachers_that_number_the_classes_do_so_in_sorted_order():
    linear = LogisticRegression().fit(X.to_numpy(), CODES)
    boosted = xgb.XGBClassifier(n_estimators=2, n_jobs=1).fit(X, CODES)
    light = lgb.LGBMClassifier(n_estimators=2, n_jobs=1, verbose=-1).fit(X, CODES)
    functions = linear.predict, linear.predict_proba, linear.decision_function
    for teachers, codes in [
        ((linear, *functions), linear.predict(X.to_numpy())),
        ((boosted, boosted.get_booster()), boosted.predict(X)),
        ((light, light.booster_), light.predict(X)),
    ]:
        for teacher in teachers:
            assert (answers(teacher, X, NAMES[CODES], classes=["30", "2", "10"])[0] == NAMES[codes]).all()


def test_a_column_of_true_and_false_stays_one():
    frame = X.assign(flag=CODES == 1)
    teacher = xgb.XGBClassifier(n_estimators=2, n_jobs=1, enable_categorical=False).fit(frame, CODES)
    for original in (frame, None):
        assert (answers(teacher, frame, CODES, original)[0] == teacher.predict(frame).astype(str)).all()


def test_a_pipeline_gets_its_categories_as_it_knows_them():
    frame = X.assign(mode=rng.choice([" idle", " run", "?"], len(X)), line=rng.choice([7, 11], len(X)))
    y = (frame["mode"] == " run") | (frame.line == 7)
    encoder = make_column_transformer((OneHotEncoder(), ["mode", "line"]))
    teacher = make_pipeline(encoder, LogisticRegression(C=100)).fit(frame, y)
    assert (answers(teacher, frame, y, frame, categorical=["line"])[0] == y.astype(str)).all()


@pytest.mark.parametrize(
    ("teacher", "words"),
    [
        ("model.json", "is neither"),
        (LogisticRegression(), "not fitted"),
        (LogisticRegression().fit(X.assign(c=1), CODES), "reads 'c'"),
        (LogisticRegression().fit(np.c_[X, X], CODES), "reads 4 columns"),
        (LogisticRegression().fit(X, np.array(list("abc"))[CODES]), "answers 'a', 'b', 'c'"),
        (lambda rows: rows[:, 0], "1 score"),
        (lambda rows: np.full((len(rows), 3), np.nan), "NaN"),
        (lambda rows: np.zeros(3), "shape"),
    ],
)
def test_a_teacher_that_does_not_suit_the_table_is_refused(teacher, words):
    with pytest.raises(UserError, match=words):
        predictor_for(teacher, table_from(X, CODES))
