"""The scikit-learn estimator."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, assert_all_finite, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from dnm2hw.api.keywords import FilePath
from dnm2hw.api.options import reading_of, settings_of, with_formats
from dnm2hw.data import table_from
from dnm2hw.data.cells import tidy
from dnm2hw.data.frames import as_frame, as_windows, header_of
from dnm2hw.data.infer.one_hot import as_one_column
from dnm2hw.errors import UserError
from dnm2hw.fabrics import Target
from dnm2hw.model import Model, load, save
from dnm2hw.model.compiled import compiled_evaluator
from dnm2hw.model.evaluate import Evaluator
from dnm2hw.optim.search import Search
from dnm2hw.settings import Fitness, Form, Loss, Metric, Resampling, Settings, SomaChoice
from dnm2hw.text import listed, unnamed


class DendriticClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that is a small circuit. It predicts what the emitted gates do.

    Each parameter is the option of `dnm2hw train` with the same name; `random_state` is `--seed` and `n_jobs` is
    `--jobs`. `formats` maps a column, or "*" for all, to a text such as "u12". `X` is an array or a data frame, and
    may hold text, categories and gaps. A frame's columns go by name, and an array's by position. An array of
    (windows, channels, samples) trains a circuit that takes the raw samples.

    After `fit`, `model_` is the circuit and `classes_` are the labels in sorted order.
    """

    def __init__(
        self,
        *,
        max_luts: int | None = None,
        target: Target = Settings.target,
        form: Form = Settings.form,
        max_depth: int | None = None,
        image: str | None = None,
        soma: SomaChoice = Settings.soma,
        refine: bool = Settings.refine,
        effort: float = Settings.effort,
        metric: Metric = Settings.metric,
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        formats: Mapping[str | int, str] | None = None,
        ports_like: Model | None = None,
        classes: Sequence[Hashable] = (),
        keep: Sequence[str | int] = (),
        categorical: Sequence[str | int] = (),
        radix: Mapping[str | int, str] | None = None,
        random_state: int | np.random.RandomState | None = Settings.seed,
        n_jobs: int | None = None,
        optimizer: str | Callable[[Search], object] = Settings.optimizer,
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
        self.target = target
        self.form = form
        self.max_depth = max_depth
        self.image = image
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
        self.radix = radix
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

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        ordered: bool = False,
    ) -> Self:
        """Validation keeps together the rows that share one of `groups`, and keeps to time if they are `ordered`."""
        from dnm2hw.api.training import train  # slow to load, and predicting does without it

        X = self._checked(X, reset=True)
        labels = _labels(y)
        options = self._options(X)
        table = replace(table_from(X, labels, sample_weight, reading_of(options), groups), ordered=ordered)
        settings = with_formats(settings_of(options), options["formats"], table)
        model = train(table, settings).model
        given = {tidy(label): label for label in (*self.classes, *labels.unique())}
        spell = int if labels.dtype.kind in "iuf" else str  # for a class that only `ports_like` has
        return self._adopt(model, [given[name] if name in given else spell(name) for name in model.classes])

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The label that the gates give each row."""
        check_is_fitted(self)
        values, rows = self.model_.read(self._checked(X, reset=False))
        return self._labels.take(self.model_.decide(values, rows, self._evaluator()))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Calibrated on the training rows, under their weights. The largest is always that of `predict`'s class."""
        check_is_fitted(self)
        return self.model_.predict_proba(self._checked(X, reset=False), self._evaluator())[:, np.argsort(self._labels)]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy. `y` may be one-hot, as for `fit`."""
        return float(super().score(X, as_one_column(y), sample_weight))

    def save(self, path: FilePath) -> None:
        """Write the model file that the command line would."""
        check_is_fitted(self)
        save(self.model_, path)

    @classmethod
    def from_model(cls, model: Model | FilePath) -> Self:
        """A fitted estimator, with default parameters. Labels are integers or booleans if all look so, else text."""
        model = model if isinstance(model, Model) else load(model)
        estimator = cls()
        estimator.n_features_in_ = len(model.features)
        if sorted(name.casefold() for name in model.classes) == ["false", "true"]:
            return estimator._adopt(model, [name.casefold() == "true" for name in model.classes])
        whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in model.classes)
        return estimator._adopt(model, [*map(int, model.classes)] if whole else model.classes)

    def _adopt(self, model: Model, labels: Sequence[Hashable]) -> Self:
        self.model_ = model
        self._labels = pd.Series(labels).to_numpy()  # in the model's order
        self.classes_ = np.sort(self._labels)
        return self

    def _checked(self, X: ArrayLike, *, reset: bool) -> Any:
        if (windows := as_windows(X)) is not None:
            if reset:
                self.n_features_in_ = len(windows.channels)
            return windows.samples
        X = as_frame(X) if isinstance(X, Mapping) and not issparse(X) else X
        if hasattr(X, "columns"):  # the model finds its columns by name, so it needs no others and no order
            return validate_data(self, X, skip_check_array=True) if reset else X
        X = np.array(X, object) if isinstance(X, list | tuple) else X  # else one text makes every cell text
        return validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)

    def _evaluator(self) -> Evaluator:
        return compiled_evaluator(effective_n_jobs(self.n_jobs or -1))

    def _options(self, X: ArrayLike) -> dict[str, Any]:
        """The parameters as the keywords of `train_model`."""
        seed = self.random_state
        return self.get_params(deep=False) | {
            "keep": [_column(X, column) for column in self.keep],
            "categorical": [_column(X, column) for column in self.categorical],
            "formats": {_column(X, column): text for column, text in (self.formats or {}).items()},
            "radix": {_column(X, column): radix for column, radix in (self.radix or {}).items()},
            "seed": int(seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1)),
            "jobs": self.n_jobs and effective_n_jobs(self.n_jobs),
        }


def _column(X: ArrayLike, column: str | int) -> str:
    """As the reading options take it. Where a frame's names are integers, an integer is a name and no position."""
    if not isinstance(X, pd.DataFrame) or not any(isinstance(name, Integral) for name in X.columns):
        return str(column)
    names = [*map(tidy, X.columns)]
    if tidy(column) in names:
        return tidy(column) if header_of(X) else unnamed(int(column))
    if isinstance(column, Integral):
        raise UserError(f"there is no column {column}; the columns are {listed(names, 40)}")
    return str(column)


def _labels(y: ArrayLike) -> pd.Series:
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
