import lightgbm as lgb
import numpy as np
import pytest
import xgboost as xgb
from sklearn import ensemble as sk
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import LabelEncoder

import dnm2hw
from dnm2hw import UserError

NUMBERS = ["flow rate", "pressure", "count"]
XGB = {"n_estimators": 8, "max_depth": 3, "enable_categorical": True, "n_jobs": 1}
LGB = {"n_estimators": 8, "num_leaves": 8, "min_data_per_group": 5, "verbose": -1, "n_jobs": 1}
SK = {"n_estimators": 8, "max_depth": 4, "random_state": 0}
CLASSIFIERS = {
    "xgboost": xgb.XGBClassifier(**XGB),
    "xgboost dart": xgb.XGBClassifier(booster="dart", rate_drop=0.3, **XGB),
    "xgboost forest": xgb.XGBRFClassifier(**XGB),
    "lightgbm": lgb.LGBMClassifier(**LGB),
    "lightgbm forest": lgb.LGBMClassifier(boosting_type="rf", subsample=0.7, subsample_freq=1, **LGB),
    "histogram": sk.HistGradientBoostingClassifier(max_iter=8, max_depth=3),
    "forest": sk.RandomForestClassifier(**SK),
    "forest of pure leaves": sk.RandomForestClassifier(4, random_state=0),
    "extra trees": sk.ExtraTreesClassifier(**SK),
    "boosting": sk.GradientBoostingClassifier(**SK),
    "boosting that stops early": sk.GradientBoostingClassifier(n_iter_no_change=1, tol=0.05, random_state=0),
}
REGRESSORS = {
    "xgboost": xgb.XGBRegressor(**XGB),
    "lightgbm": lgb.LGBMRegressor(**LGB),
    "histogram": sk.HistGradientBoostingRegressor(max_iter=8, max_depth=3),
    "forest": sk.RandomForestRegressor(**SK),
    "extra trees": sk.ExtraTreesRegressor(**SK),
    "boosting": sk.GradientBoostingRegressor(**SK),
}


def features_for(name, frame):
    """The columns that this estimator can take."""
    if name.startswith("boosting"):
        return frame[NUMBERS].fillna(0)
    return frame[NUMBERS] if name.startswith(("forest", "extra")) else frame


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_rounding_changes_no_class(name, classes, plant):
    X, y = features_for(name, plant[0]), plant[1] if classes == 3 else np.where(plant[1] == "low", "low", "other")
    estimator = CLASSIFIERS[name].fit(X, LabelEncoder().fit_transform(y) if "xgboost" in name else y)
    result = dnm2hw.import_trees(estimator, X)
    assert (result.model.predict(X) == estimator.predict(X).astype(str)).all()
    assert result.imitation.agreement == 1 and result.imitation.score is None
    assert result.model.features == tuple(X)


@pytest.mark.parametrize("name", REGRESSORS)
def test_rounding_moves_no_number_by_more_than_a_thousandth_of_their_spread(name, plant):
    X = features_for(name, plant[0])
    estimator = REGRESSORS[name].fit(X, plant[2])
    expected = estimator.predict(X)
    assert np.abs(dnm2hw.import_model(estimator, X).predict(X) - expected).max() <= 1e-3 * expected.std()


@pytest.mark.parametrize("name", ["xgboost", "lightgbm", "histogram"])
def test_fine_leaves_agree_on_new_rows_too(name, plant):
    frame, rng = plant[0], np.random.default_rng(1)
    estimator = REGRESSORS[name].fit(frame, plant[2])
    mixed = frame.apply(lambda cells: cells.take(rng.permutation(len(cells))).set_axis(cells.index))
    model = dnm2hw.import_model(estimator, frame, leaf_bits=24)
    assert model.predict(mixed) == pytest.approx(estimator.predict(mixed), abs=1e-5)


def test_no_fewer_bits_would_do_and_the_agreement_is_the_true_one(plant):
    frame, y, _ = plant
    estimator = CLASSIFIERS["lightgbm"].fit(frame, y)
    fewest = dnm2hw.import_trees(estimator, frame).leaf_bits
    assert fewest > 1
    for bits in range(1, fewest):
        result = dnm2hw.import_trees(estimator, frame.assign(label=y), leaf_bits=bits)
        answers = result.model.predict(frame)
        assert result.summary()["agreement"] == np.mean(answers == estimator.predict(frame)) < 1
        assert result.summary()["accuracy"] == np.mean(answers == y)
        assert result.summary()["teacher_accuracy"] == estimator.score(frame, y)
        assert max(abs(weight) for ballot in result.model.soma.branches for weight in ballot.weights) < 2**bits


def test_xgboost_keeps_its_best_iteration_and_its_number_for_a_gap(plant):
    X, y = plant[0][NUMBERS].fillna(-999).to_numpy(), plant[2]
    estimator = xgb.XGBRegressor(missing=-999, early_stopping_rounds=3, learning_rate=1, max_depth=3, n_jobs=1)
    estimator.fit(X[:200], y[:200], eval_set=[(X[200:], y[200:])], verbose=False)
    result = dnm2hw.import_trees(estimator, X)
    assert result.trees == estimator.best_iteration + 1 < dnm2hw.import_trees(estimator.get_booster(), X).trees
    assert result.model.predict(X) == pytest.approx(estimator.predict(X), abs=0.01)


def test_a_raw_margin_is_cut_where_the_estimator_cuts_it(plant, tmp_path):
    X, y = plant[0][NUMBERS], plant[1] == "low"
    estimator = xgb.XGBClassifier(objective="binary:logitraw", **XGB).fit(X, y)
    estimator.save_model(tmp_path / "raw.json")
    answers, signs = estimator.predict(X), estimator.predict(X, output_margin=True) > 0
    assert (answers != signs).any()
    for source, expected in (estimator, answers), (tmp_path / "raw.json", answers), (estimator.get_booster(), signs):
        assert (dnm2hw.import_model(source, X).predict(X).astype(int) == expected).all()


def test_numbers_that_lightgbm_takes_as_categories(plant):
    X = plant[0][NUMBERS].to_numpy()
    estimator = lgb.LGBMClassifier(**LGB, cat_smooth=1).fit(X, X[:, 2] % 3 == 0, categorical_feature=[2])
    model = dnm2hw.import_model(estimator, X)
    rows = np.vstack([X, [[0, 0, 99], [0, 0, np.nan], [0, 0, -1]]])
    assert "col3 in {" in str(model) and (model.predict(rows) == estimator.predict(rows).astype(str)).all()


def test_an_array_keeps_the_order_of_the_estimator_whatever_that_of_the_rows(plant):
    X = plant[0][NUMBERS]
    estimator = CLASSIFIERS["forest"].fit(X, plant[1])
    assert (dnm2hw.import_model(estimator, X[NUMBERS[::-1]]).predict(X.to_numpy()) == estimator.predict(X)).all()


@pytest.mark.parametrize(
    ("fit", "words"),
    [
        (lambda X, y: xgb.XGBRegressor(objective="count:poisson", **XGB).fit(X, y), "link function .exponential"),
        (lambda X, y: xgb.XGBRegressor(booster="gblinear", n_estimators=1).fit(X, y), "gblinear"),
        (lambda X, y: xgb.XGBRegressor(**XGB).fit(X, np.c_[y, y]), "multi-output"),
        (lambda X, y: xgb.XGBRegressor(objective="binary:logistic", **XGB).fit(X, y > 2), "objective for classes"),
        (lambda X, y: lgb.LGBMClassifier(objective="regression", **LGB).fit(X, y > 2), "objective for numbers"),
        (lambda X, y: xgb.XGBRanker(**XGB).fit(X, y > 2, group=[len(y)]), "ranking"),
        (lambda X, y: lgb.LGBMRanker(**LGB).fit(X, y > 2, group=[len(y)]), "ranking"),
        (lambda X, y: lgb.LGBMRegressor(linear_tree=True, **LGB).fit(X, y), "linear trees"),
        (lambda X, y: lgb.LGBMRegressor(zero_as_missing=True, **LGB).fit(X, y), "zero_as_missing"),
        (lambda X, y: lgb.LGBMRegressor(reg_sqrt=True, **LGB).fit(X, y), "link function"),
        (lambda X, y: lgb.LGBMRegressor(objective="tweedie", **LGB).fit(X, y), "link function"),
        (lambda X, y: sk.HistGradientBoostingRegressor(loss="gamma", max_iter=2).fit(X, y), "link function"),
        (lambda X, y: sk.RandomForestClassifier(2).fit(X, np.c_[y > 2, y > 3]), "multi-output"),
        (lambda X, y: sk.GradientBoostingRegressor(init=LinearRegression(), **SK).fit(X, y), "init"),
        (lambda X, y: sk.IsolationForest(n_estimators=2).fit(X), "IsolationForest"),
        (lambda X, y: MLPClassifier(), "MLPClassifier .* teacher="),
        (lambda X, y: sk.RandomForestClassifier(), "not fitted"),
        (lambda X, y: xgb.XGBClassifier(), "not fitted"),
        (lambda X, y: sk.RandomForestRegressor(2).fit(X.add_prefix("x"), y), "needs 'xflow rate'"),
        (lambda X, y: sk.RandomForestRegressor(2).fit(np.c_[X, X], y), "6 features go by position"),
    ],
)
def test_what_cannot_be_represented_is_refused_by_name(fit, words, plant):
    X = plant[0][NUMBERS].fillna(0)
    with pytest.raises(UserError, match=words):
        dnm2hw.import_model(fit(X, np.abs(plant[2])), X)
