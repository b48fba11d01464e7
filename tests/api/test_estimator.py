import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from conventions import CANNOT_APPLY, run_check
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import dnm2hw
from dnm2hw import DendriticClassifier
from dnm2hw.cli import main


def quick(**parameters):
    return DendriticClassifier(effort=0.05, n_jobs=1, **parameters)


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": rng.permutation(300),
            "age": rng.integers(18, 80, 300).astype(float),
            "height": rng.normal(1.7, 0.1, 300),
            "job": pd.Categorical(rng.choice(["clerk", "farmer", "pilot"], 300)),
            "member": rng.random(300) < 0.5,
        }
    )
    labels = pd.Series(np.where((frame["age"] >= 40) & (frame["job"] != "pilot"), "10", "9"), name="risk")
    frame.loc[::50, ["height", "job"]] = np.nan
    return frame, labels


@pytest.fixture(scope="module")
def fitted(people):
    return quick(random_state=3, formats={"age": "u8"}).fit(*people)


@parametrize_with_checks([quick(dendrites=2, evaluations=100)], expected_failed_checks=lambda _: CANNOT_APPLY)
def test_scikit_learn_conventions(estimator, check):
    run_check(estimator, check)


def test_a_frame_with_categories_and_gaps(people, fitted):
    frame, labels = people
    assert fitted.score(frame, labels) > 0.97
    assert fitted.model_.features == ("age", "height", "job", "member")
    as_text = frame.iloc[:, :0:-1].astype(object).rename(columns=str.upper)
    assert np.array_equal(fitted.predict(as_text), fitted.predict(frame))


def test_probabilities_follow_the_sorted_classes(people, fitted):
    assert (fitted.model_.classes, fitted.classes_.tolist()) == (("9", "10"), ["10", "9"])
    assert np.array_equal(fitted.classes_[fitted.predict_proba(people[0]).argmax(axis=1)], fitted.predict(people[0]))


def test_python_and_the_command_line_give_the_same_file(people, fitted, tmp_path):
    frame, labels = people
    table, ours, theirs = (str(tmp_path / name) for name in ("people.csv", "python.json", "shell.json"))
    frame.assign(risk=labels).to_csv(table, index=False)
    options = ["--effort", "0.05", "--seed", "3", "--format", "age=u8", "--test-size", "0"]
    assert CliRunner().invoke(main, ["train", table, *options, "-o", theirs]).exit_code == 0
    fitted.save(ours)
    assert (tmp_path / "python.json").read_bytes() == (tmp_path / "shell.json").read_bytes()

    expected = fitted.predict(frame).tolist()
    assert CliRunner().invoke(main, ["predict", ours, table]).stdout.split()[1:] == expected
    assert dnm2hw.load(theirs).predict(frame).tolist() == expected
    assert DendriticClassifier.from_model(theirs).predict(frame).tolist() == [*map(int, expected)]


def test_emit_takes_the_estimator(fitted, tmp_path):
    dnm2hw.emit(fitted, tmp_path)
    assert dnm2hw.load(tmp_path / "model.json").soma == fitted.model_.soma


def test_weights_move_the_answer_and_the_probabilities():
    X, y = np.zeros((200, 1)), np.array([0, 0, 0, 1] * 50)
    assert quick().fit(X, y).predict_proba(X[:1])[0] == pytest.approx([0.75, 0.25], abs=0.01)
    for weighted in (quick().fit(X, y, sample_weight=1 + 8 * y), quick(class_weight={1: 9}).fit(X, y)):
        assert weighted.predict(X[:1]).tolist() == [1]
        assert weighted.predict_proba(X[:1])[0] == pytest.approx([0.25, 0.75], abs=0.01)


def test_pipelines_cross_validation_and_grid_search():
    X, y = load_wine(return_X_y=True)
    assert cross_val_score(make_pipeline(StandardScaler(), quick()), X, y, cv=2, error_score="raise").mean() > 0.8
    search = GridSearchCV(quick(), {"soma": ["priority", "vote"]}, cv=2, scoring="neg_log_loss", error_score="raise")
    assert search.fit(X, y).best_score_ > np.log(1 / 3)


@pytest.mark.parametrize("names", [[0, 1, 2], [2, 0, 1], [1, 2, 3]])
def test_integer_names_are_names(names):
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 4, (120, 3)), columns=names)
    y = X[1] == 2
    fitted = quick(categorical=[1]).fit(X, y)
    assert [port.categories for port in fitted.model_.inputs] == [("0", "1", "2", "3")]
    for same in X, X.iloc[:, ::-1], X[sorted(names)], X[[1]], X.iloc[:, ::-1].assign(note="a"), X.to_numpy():
        assert fitted.score(same, y) == 1
    with pytest.raises(dnm2hw.UserError, match="needs"):
        fitted.predict(X[[2]])
    with pytest.raises(dnm2hw.UserError, match="no column 4"):
        quick(categorical=[4]).fit(X, y)


def test_boolean_labels_and_single_rows():
    X = pd.DataFrame({"level": [10, 20, 50, 60] * 10})
    again = DendriticClassifier.from_model(quick().fit(X, X["level"] > 30).model_)
    assert again.score(X, X["level"] > 30) == 1
    assert again.predict({"level": 52}).tolist() == [True]
    assert again.model_.predict({"level": 52}).tolist() == ["True"]
    with pytest.raises(dnm2hw.UserError, match="one length"):
        again.predict({"level": [1, 2], "other": [1]})


def test_one_hot_labels_and_groups_reach_training(monkeypatch):
    from dnm2hw.api import training

    seen, train = [], training.train
    monkeypatch.setattr(
        training, "train", lambda table, *rest, **options: seen.append(table) or train(table, *rest, **options)
    )
    X = np.arange(60)[:, None] % 3
    y = pd.get_dummies(np.array(["low", "mid", "top"])[X[:, 0]])
    fitted = quick().fit(X, y, groups=np.repeat([*"abcdef"], 10), ordered=True)
    assert fitted.classes_.tolist() == ["low", "mid", "top"] and fitted.score(X, y) == 1
    assert seen[0].ordered and seen[0].groups.tolist() == (np.arange(60) // 10).tolist()


def test_one_format_for_every_column():
    X = np.random.default_rng(0).integers(0, 2, (80, 2)) * 9
    fitted = quick(formats={"*": "u8", 2: "s12"}).fit(X, X.min(axis=1))
    assert [port.format.width for port in fitted.model_.inputs] == [8, 12]
