"""The scikit-learn estimator."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from numbers import Integral
from os import PathLike
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, assert_all_finite, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from dnm2hw.data import Reading, Table, table_from
from dnm2hw.data.cells import tidy
from dnm2hw.data.conform import as_frame, header_of, listed
from dnm2hw.data.infer.one_hot import as_one_column
from dnm2hw.errors import UserError
from dnm2hw.model import Model, load, save
from dnm2hw.model.evaluate import Evaluator
from dnm2hw.model.inputs import unnamed
from dnm2hw.model.row_major import compare_by_rows
from dnm2hw.settings import Fitness, Loss, Metric, Resampling, Settings, SomaChoice


class DendriticClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that is a small circuit. It predicts what the emitted gates do.

    Each parameter is the option of `dnm2hw train` with the same name; `random_state` is `--seed` and `n_jobs` is
    `--jobs`. `formats` maps a column, or "*" for all, to a text such as "u12". `X` is an array or a data frame, and
    may hold text, categories and gaps. A frame's columns go by name, and an array's by position.

    After `fit`, `model_` is the circuit and `classes_` are the labels in sorted order.
    """

    def __init__(
        self,
        *,
        max_luts: int | None = None,
        soma: SomaChoice = Settings.soma,
        refine: bool = Settings.refine,
        effort: float = Settings.effort,
        metric: Metric = Settings.metric,
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        formats: Mapping[str | int, str] | None = None,
        ports_like: Model | None = None,
        classes: Sequence[Any] = (),
        keep: Sequence[str | int] = (),
        categorical: Sequence[str | int] = (),
        random_state: int | np.random.RandomState | None = Settings.seed,
        n_jobs: int | None = None,
        optimizer: str | Callable[..., Any] = Settings.optimizer,
        without: tuple[str, ...] = (),
        fitness: Fitness = Settings.fitness,
        loss: Loss = Settings.loss,
        dendrites: int = Settings.dendrites,
        population: int = Settings.population,
        evaluations: int = Settings.evaluations,
        steepness: float = Settings.steepness,
        soma_threshold: float = Settings.soma_threshold,
        resample: Resampling = Settings.resample,
    ) -> None:
        self.max_luts = max_luts
        self.soma = soma
        self.refine = refine
        self.effort = effort
        self.metric = metric
        self.class_weight = class_weight
        self.formats = formats
        self.ports_like = ports_like
        self.classes = classes
        self.keep = keep
        self.categorical = categorical
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.optimizer = optimizer
        self.without = without
        self.fitness = fitness
        self.loss = loss
        self.dendrites = dendrites
        self.population = population
        self.evaluations = evaluations
        self.steepness = steepness
        self.soma_threshold = soma_threshold
        self.resample = resample

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, ordered: bool = False) -> Self:
        """Validation keeps together the rows that share one of `groups`, and keeps to time if they are `ordered`."""
        from dnm2hw.api.training import train  # slow to load, and predicting does without it

        X = self._checked(X, reset=True)
        labels = _labels(y)
        keep, categorical = ([_column(X, each) for each in given] for given in (self.keep, self.categorical))
        reading = Reading(keep=keep, categorical=categorical, classes=self.classes)
        table = replace(table_from(X, labels, sample_weight, reading, groups), ordered=ordered)
        model = train(table, self._settings(table, X)).model
        given = {tidy(label): label for label in (*self.classes, *labels.unique())}
        spell = int if labels.dtype.kind in "iuf" else str  # for a class that only `ports_like` has
        return self._adopt(model, [given[name] if name in given else spell(name) for name in model.classes])

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        values, rows = self.model_.read(self._checked(X, reset=False))
        return self._labels.take(self.model_.decide(values, rows, self._evaluator()))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated on the training rows, under their weights. The largest is always that of `predict`'s class."""
        check_is_fitted(self)
        return self.model_.predict_proba(self._checked(X, reset=False), self._evaluator())[:, np.argsort(self._labels)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy. `y` may be one-hot, as for `fit`."""
        return float(super().score(X, as_one_column(y), sample_weight))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file that the command line would."""
        check_is_fitted(self)
        save(self.model_, path)

    @classmethod
    def from_model(cls, model: Model | str | PathLike[str]) -> Self:
        """A fitted estimator, with default parameters. Labels are integers or booleans if all look so, else text."""
        model = model if isinstance(model, Model) else load(model)
        estimator = cls()
        estimator.n_features_in_ = len(model.features)
        if sorted(name.casefold() for name in model.classes) == ["false", "true"]:
            return estimator._adopt(model, [name.casefold() == "true" for name in model.classes])
        whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in model.classes)
        return estimator._adopt(model, [*map(int, model.classes)] if whole else model.classes)

    def _adopt(self, model: Model, labels: Sequence[Any]) -> Self:
        self.model_ = model
        self._labels = pd.Series(labels).to_numpy()  # in the model's order
        self.classes_ = np.sort(self._labels)
        return self

    def _checked(self, X: Any, *, reset: bool) -> Any:
        X = as_frame(X) if isinstance(X, Mapping) and not issparse(X) else X
        if hasattr(X, "columns"):  # the model finds its columns by name, so it needs no others and no order
            return validate_data(self, X, skip_check_array=True) if reset else X
        X = np.array(X, object) if isinstance(X, list | tuple) else X  # else one text makes every cell text
        return validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)

    def _evaluator(self) -> Evaluator:
        return Evaluator(compare_by_rows, effective_n_jobs(self.n_jobs or -1))

    def _settings(self, table: Table, X: Any) -> Settings:
        from dnm2hw.sample.columns import parse_formats

        given = self.get_params(deep=False)
        given["formats"] = parse_formats({_column(X, name): text for name, text in (self.formats or {}).items()}, table)
        if isinstance(self.class_weight, Mapping):
            given["class_weight"] = {tidy(label): weight for label, weight in self.class_weight.items()}
        seed = self.random_state
        given["seed"] = int(seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1))
        given["jobs"] = self.n_jobs and effective_n_jobs(self.n_jobs)
        plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in given.items()}
        return Settings(**{field.name: plain[field.name] for field in fields(Settings) if field.name in plain})


def _column(X: Any, column: str | int) -> str:
    """As the reading options take it. Where a frame's names are integers, an integer is a name and no position."""
    if not isinstance(X, pd.DataFrame) or not any(isinstance(name, Integral) for name in X.columns):
        return str(column)
    names = [*map(tidy, X.columns)]
    if tidy(column) in names:
        return tidy(column) if header_of(X) else unnamed(int(column))
    if isinstance(column, Integral):
        raise UserError(f"there is no column {column}; the columns are {listed(names, 40)}")
    return str(column)


def _labels(y: Any) -> pd.Series:
    if y is None:
        raise UserError("DendriticClassifier requires y to be passed, but the target y is None")
    y = as_one_column(y)
    labels = y if isinstance(y, pd.Series) else pd.Series(column_or_1d(y, warn=True))
    if labels.isna().any():
        raise UserError("Input y contains NaN; drop the rows that have no label")
    distinct = np.asarray(labels.unique())
    assert_all_finite(distinct, input_name="y")
    check_classification_targets(np.repeat(distinct, 3))  # as repeated, since it warns of labels that seldom are
    return labels
