"""scikit-learn's trees, forests and boosted models."""

from copy import copy, deepcopy
from typing import Any

import numpy as np
import pandas as pd
import treelite
from sklearn import ensemble, tree
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from dnm2hw.data.cells import tidy
from dnm2hw.errors import UserError
from dnm2hw.importing.ensemble import Ensemble

_TREES = tree.DecisionTreeClassifier, tree.DecisionTreeRegressor
_FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
_BOOSTED = ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor
_HISTOGRAM = ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor


def from_object(model: Any) -> Ensemble:
    """A fitted estimator, which stays as it is."""
    if not isinstance(model, (*_TREES, *_FORESTS, *_BOOSTED, *_HISTOGRAM)):
        raise UserError(
            f"a {type(model).__name__} cannot be imported; only trees, forests and gradient boosting can. "
            "A circuit can imitate any predictor, though: pass it as teacher= to train_model or to an estimator"
        )
    require_fitted(model)
    if len(getattr(model, "classes_", "no")) < 2:
        raise UserError("the model knows only one class")
    readable, categories = copy(model), {}
    if isinstance(model, _TREES):
        readable = _as_forest(model)
    elif isinstance(model, _HISTOGRAM):
        categories = _recode(readable)
    else:
        readable.n_estimators = len(model.estimators_)  # fewer, if it stopped early
    try:
        trees = treelite.sklearn.import_model(readable)
    except NotImplementedError as error:
        raise UserError("boosting that starts from an estimator of its own (init) cannot be imported") from error
    return Ensemble(
        model=trees,
        library="scikit-learn",
        float32=not isinstance(model, _HISTOGRAM),
        names=tuple(map(tidy, getattr(model, "feature_names_in_", ()))),
        categories=categories,
        classes=tuple(map(tidy, getattr(model, "classes_", ()))),
    )


def require_fitted(model: Any) -> None:
    """Raise a `UserError` unless this estimator is fitted."""
    try:
        check_is_fitted(model)
    except NotFittedError:
        raise UserError(f"this {type(model).__name__} is not fitted") from None


def _as_forest(model: Any) -> Any:
    """treelite takes no lone tree."""
    classifies = isinstance(model, tree.DecisionTreeClassifier)
    forest = (ensemble.RandomForestClassifier if classifies else ensemble.RandomForestRegressor)(n_estimators=1)
    forest.estimators_, forest.n_outputs_, forest.n_features_in_ = [model], model.n_outputs_, model.n_features_in_
    if classifies:
        forest.n_classes_ = model.n_classes_
    return forest


def _recode(model: Any) -> dict[int, tuple[str, ...]]:
    """Replace the categories of histogram boosting with their codes, as treelite needs, and give their names."""
    if model.is_categorical_ is None:
        return {}
    model._preprocessor = deepcopy(model._preprocessor)
    encoder = model._preprocessor.named_transformers_["encoder"]
    names = [tuple(map(tidy, known[pd.notna(known)])) for known in encoder.categories_]
    encoder.categories_ = [np.arange(len(known)) for known in encoder.categories_]
    return dict(zip(np.flatnonzero(model.is_categorical_).tolist(), names, strict=True))
