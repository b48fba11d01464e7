import json
import pickle
import re

import joblib
import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
import xgboost as xgb
from click.testing import CliRunner
from sklearn.preprocessing import LabelEncoder

import dnm2hw
from dnm2hw import UserError
from dnm2hw.cli import main


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def saved(plant, tmp_path_factory):
    """A folder with rows and with each kind of file, and the answers of the model in each."""
    (frame, y, _), folder = plant, tmp_path_factory.mktemp("saved")
    frame.assign(state=y).to_csv(folder / "rows.csv", index=False)
    encoder = LabelEncoder().fit(y)
    boosted = xgb.XGBClassifier(n_estimators=5, max_depth=3, enable_categorical=True, n_jobs=1)
    boosted.fit(frame, encoder.transform(y))
    light = lgb.LGBMClassifier(n_estimators=5, num_leaves=8, verbose=-1, n_jobs=1).fit(frame, y)
    light.booster_.save_model(folder / "light.txt")
    answers = {"light.txt": light.predict(frame)}
    for name in ("boosted.json", "boosted.ubj"):
        boosted.save_model(folder / name)
        answers[name] = encoder.inverse_transform(boosted.predict(frame))
    return folder, answers


@pytest.mark.parametrize("name", ["boosted.json", "boosted.ubj", "light.txt"])
def test_a_saved_file_predicts_as_its_library_does(name, saved, plant, tmp_path):
    (folder, answers), model = saved, tmp_path / "model.json"
    figures = json.loads(run("import", folder / name, "--data", folder / "rows.csv", "-o", model, "--json").stdout)
    assert (figures["label"], figures["classes"]) == ("state", ["high", "low", "mid"])
    assert (figures["agreement"], figures["accuracy"]) == (1, np.mean(answers[name] == plant[1]))
    predicted = run("predict", model, folder / "rows.csv")
    assert predicted.stdout.split()[1:] == answers[name].tolist()
    assert "'pressure'" not in predicted.stderr  # its gaps are not filled, so nothing says so


def test_rows_need_no_labels_and_no_names(saved, plant, tmp_path):
    folder, answers = saved
    plant[0].to_csv(tmp_path / "bare.csv", index=False, header=False)
    printed = run("import", folder / "boosted.json", "--data", tmp_path / "bare.csv", "-o", tmp_path / "model.json")
    assert "100.00%" in printed.stdout and "no labels" in printed.stdout
    assert dnm2hw.load(tmp_path / "model.json").classes == ("0", "1", "2")
    named = dnm2hw.import_model(folder / "boosted.json", tmp_path / "bare.csv", classes=["high", "low", "mid"])
    assert (named.predict(plant[0]) == answers["boosted.json"]).all()


def test_columns_of_true_and_false_are_read_from_frames_and_from_files(plant, tmp_path):
    frame, y = pd.get_dummies(plant[0]), plant[1] == "low"
    estimator = xgb.XGBClassifier(n_estimators=3, max_depth=3, n_jobs=1).fit(frame, y)
    frame.assign(low=y).to_csv(tmp_path / "rows.csv", index=False)
    result = dnm2hw.import_trees(estimator, tmp_path / "rows.csv", leaf_bits=16, test=frame[:50])
    assert result.model.classes == ("False", "True") and (result.imitation.rows, result.imitation.agreement) == (50, 1)
    for model in (result.model, dnm2hw.import_model(estimator, frame, classes=["False", "True"])):
        for rows in (frame, frame.to_numpy(float)):
            assert ((model.predict(rows) == "True") == estimator.predict(frame)).all()


def test_the_index_that_pandas_writes_is_no_feature(plant, tmp_path):
    frame = plant[0][["pressure", "count"]]
    estimator = xgb.XGBRegressor(n_estimators=2, max_depth=2, n_jobs=1).fit(frame.to_numpy(), plant[2])
    frame.to_csv(tmp_path / "rows.csv")
    assert dnm2hw.import_model(estimator, tmp_path / "rows.csv").features == ("pressure", "count")


def test_a_regression_with_a_link_can_still_teach(plant):
    frame, counts = plant[0][["pressure", "count"]], plant[0]["count"] ** 2
    estimator = xgb.XGBRegressor(objective="count:poisson", n_estimators=10, max_depth=2, n_jobs=1).fit(frame, counts)
    result = dnm2hw.import_trees(estimator, frame.assign(y=counts), max_luts=8, form="rules", effort=0.02, jobs=1)
    assert result.summary()["agreement"] > 0.5 and result.summary()["test_rmse"] < counts.std()


def test_classes_are_not_named_in_an_order_that_the_answers_contradict(saved, plant):
    renamed = plant[0].assign(state=np.char.replace(plant[1], "high", "top"))
    with pytest.raises(UserError, match="--classes"):
        dnm2hw.import_model(saved[0] / "light.txt", renamed)
    with pytest.raises(UserError, match="3 classes, but the label holds"):
        dnm2hw.import_model(saved[0] / "light.txt", plant[0].assign(state=["odd", *plant[1][1:]]))
    respelled = plant[0].assign(state=[plant[1][0].upper(), *plant[1][1:]])
    assert dnm2hw.import_model(saved[0] / "light.txt", respelled).classes == ("high", "low", "mid")


class Trap:
    def __reduce__(self):
        return pytest.fail, ("the file was unpickled",)


@pytest.mark.parametrize(
    "write",
    [
        lambda path: path.write_bytes(pickle.dumps(Trap())),
        lambda path: path.write_bytes(pickle.dumps(Trap(), 0)),
        lambda path: joblib.dump(Trap(), path),
        lambda path: joblib.dump(Trap(), path, compress=3),
    ],
)
def test_no_file_is_unpickled(write, plant, tmp_path):
    write(tmp_path / "model.json")
    with pytest.raises(UserError, match="pickle"):
        dnm2hw.import_model(tmp_path / "model.json", plant[0])


@pytest.mark.parametrize("name", ["boosted.json", "boosted.ubj", "light.txt", "rows.csv"])
@pytest.mark.parametrize("share", [0, 0.01, 0.4])
def test_a_file_that_is_cut_off_or_no_model_is_refused(name, share, saved, plant, tmp_path):
    content = (saved[0] / name).read_bytes()
    (tmp_path / name).write_bytes(content[: int(share * len(content))])
    with pytest.raises(UserError, match=name):
        dnm2hw.import_model(tmp_path / name, plant[0])


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        (r"left_child=\S+", "left_child=0"),
        (r"left_child=\S+", "left_child=99999999"),
        (r"leaf_value=.*", "leaf_value=1"),
        (r"num_cat=[1-9]", "num_cat=0"),
        (r"cat_boundaries=0 \S+", "cat_boundaries=0 99999999"),
        (r"split_feature=\S+", "split_feature=-5"),
    ],
)
def test_a_damaged_tree_is_refused_before_anything_walks_it(pattern, damage, saved, plant, tmp_path):
    (tmp_path / "light.txt").write_text(re.sub(pattern, damage, (saved[0] / "light.txt").read_text(), count=1))
    with pytest.raises(UserError, match="is damaged|a feature that the model does not have"):
        dnm2hw.import_model(tmp_path / "light.txt", plant[0])


def test_a_damaged_file_is_not_quoted_on_the_terminal(saved, plant, tmp_path, capsys):
    content = (saved[0] / "boosted.json").read_bytes()
    (tmp_path / "boosted.json").write_bytes(content.replace(b'"parents"', rb'"\u001b[2J"'))
    with pytest.raises(UserError, match="cannot be read") as refusal:
        dnm2hw.import_model(tmp_path / "boosted.json", plant[0])
    assert str(refusal.value).isprintable() and capsys.readouterr() == ("", "")


def test_a_list_of_impossible_length_is_damage(plant, tmp_path):
    (tmp_path / "boosted.ubj").write_bytes(b"{i\x07learner[#L" + (1 << 59).to_bytes(8) + b"Z")
    with pytest.raises(UserError, match="is damaged"):
        dnm2hw.import_model(tmp_path / "boosted.ubj", plant[0])


def test_the_source_is_never_overwritten(saved):
    source = saved[0] / "boosted.json"
    before = source.read_bytes()
    refused = run("import", source, "--data", saved[0] / "rows.csv", "-o", source)
    assert refused.exit_code == 1 and source.read_bytes() == before


@pytest.mark.parametrize("options", [{"leaf_bits": 0}, {"leaf_bits": 4, "max_luts": 9}, {"effort": 2}])
def test_options_that_cannot_work_are_refused(options, saved):
    with pytest.raises(UserError, match="bits|--max-luts"):
        dnm2hw.import_model(saved[0] / "boosted.json", saved[0] / "rows.csv", **options)


def test_under_a_budget_the_trees_teach_a_small_circuit(saved, plant):
    folder, answers = saved
    options = {"max_luts": 12, "form": "rules", "effort": 0.05, "jobs": 1, "split_by_order": True}
    result = dnm2hw.import_trees(folder / "boosted.json", folder / "rows.csv", **options)
    ours, theirs, truth = (
        labels[280:] for labels in (result.model.predict(plant[0]), answers["boosted.json"], plant[1])
    )
    assert result.model.budgeted and "120 held-out rows" in str(result)
    assert result.summary()["agreement"] == np.mean(ours == theirs) > 0.5
    assert result.summary()["test_accuracy"] == np.mean(ours == truth)
    assert result.summary()["teacher_test_accuracy"] == np.mean(theirs == truth)
