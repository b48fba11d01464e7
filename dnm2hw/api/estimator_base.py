"""What the scikit-learn estimators share: their parameters, reading `X`, training and saving."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from dnm2hw.api.keywords import FilePath
from dnm2hw.api.options import reading_of, settings_of, with_formats, with_teacher
from dnm2hw.data import table_from
from dnm2hw.data.cells import tidy
from dnm2hw.data.frames import as_frame, as_windows, header_of
from dnm2hw.data.options import Task
from dnm2hw.errors import UserError
from dnm2hw.fabrics import Target
from dnm2hw.model import Model, save
from dnm2hw.model.compiled import compiled_evaluator
from dnm2hw.model.evaluate import Evaluator
from dnm2hw.optim.search import Search
from dnm2hw.settings import Fitness, Form, Loss, Settings, SomaChoice
from dnm2hw.text import listed, unnamed


@dataclass(kw_only=True, eq=False, repr=False)  # it only writes `__init__`, whose signature scikit-learn reads
class DendriticEstimator(BaseEstimator):
    """A small circuit that predicts what the emitted gates do. A subclass names its `_task` and adds parameters."""

    _task: ClassVar[Task]
    _insists: ClassVar[bool] = True  # on enough rows to confirm a false-positive rate

    max_luts: int | None = None
    target: Target = Settings.target
    form: Form = Settings.form
    max_depth: int | None = None
    image: str | None = None
    soma: SomaChoice = Settings.soma
    refine: bool = Settings.refine
    effort: float = Settings.effort
    formats: Mapping[str | int, str] | None = None
    ports_like: Model | None = None
    teacher: object = None
    keep: Sequence[str | int] = ()
    categorical: Sequence[str | int] = ()
    radix: Mapping[str | int, str] | None = None
    random_state: int | np.random.RandomState | None = Settings.seed
    n_jobs: int | None = None
    optimizer: str | Callable[[Search], object] = Settings.optimizer
    without: tuple[str, ...] = ()
    fitness: Fitness = Settings.fitness
    loss: Loss = Settings.loss
    dendrites: int = Settings.dendrites
    population: int = Settings.population
    evaluations: int = Settings.evaluations
    steepness: float = Settings.steepness
    soma_threshold: float = Settings.soma_threshold

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __sklearn_clone__(self) -> Self:
        """The teacher is shared, since a clone of it would not be fitted."""
        twin = BaseEstimator.__sklearn_clone__(copy(self).set_params(teacher=None))
        return twin.set_params(teacher=self.teacher)

    def save(self, path: FilePath) -> None:
        """Write the model file that the command line would, and beside it the record of the training."""
        from dnm2hw.api.records import record_for, save_record  # here, for the same reason as below

        check_is_fitted(self)
        save(self.model_, path)
        if record := record_for(self, self.model_):
            save_record(record, Path(path))

    def _train(
        self, X: Any, labels: pd.Series, sample_weight: ArrayLike | None, groups: ArrayLike | None, ordered: bool
    ) -> Model:
        """`X` comes from `_checked`."""
        from dnm2hw.api.training import train  # slow to load, and predicting does without it
        from dnm2hw.report.record import record_of

        options = self._options(X)
        table = replace(table_from(X, labels, sample_weight, reading_of(options), groups), ordered=ordered)
        settings = with_formats(settings_of(options), options["formats"], table)
        model = train(table, with_teacher(settings, table, X), insist=self._insists).model
        self.record_ = record_of(model, table, None)
        return model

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
            "task": self._task,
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
