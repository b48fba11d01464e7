"""A user's fitted model as a teacher: what it makes of a table's rows, whatever its interface."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dnm2hw.data.cells import Notation, find, tidy
from dnm2hw.data.frames import header_of
from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.text import listed, shortened, unnamed

_TRIAL_ROWS = 2000
_FAITHFUL = 0.99  # of the rows, on which scores must give the answer that `predict` does


@dataclass(frozen=True)
class Predictor:
    """`opinion` takes the features of a table. By row, it gives each class's probability, or the one number."""

    name: str
    opinion: Callable[[pd.DataFrame], np.ndarray]

    def answers(self, table: Table) -> np.ndarray:
        """For each row, as the table's `labels` are."""
        opinion = self.opinion(table.features)
        return opinion.argmax(axis=1) if table.classes else opinion[:, 0]

    def relabelled(self, table: Table) -> Table:
        """The same rows, with its answers as their labels."""
        return replace(table, labels=self.answers(table))


def predictor_for(teacher: Any, table: Table, original: pd.DataFrame | None = None) -> Predictor:
    """`teacher` for the rows of `table`. If that was read from the frame `original`, it spells categories as that does.

    Of `predict_proba` and `decision_function`, the first is used that agrees with `predict`, and failing both, that.
    """
    if isinstance(teacher, Predictor):
        return teacher
    name = getattr(teacher, "__name__", type(teacher).__name__)
    predict = getattr(teacher, "inplace_predict", None) or getattr(teacher, "predict", teacher)
    if not callable(predict):
        raise UserError(f"a teacher is a fitted predictor or a function of the rows, and this {name} is neither")
    if table.windows:
        raise UserError("a teacher reads rows, so it cannot teach a model of signals; give its answers as the labels")
    as_input, lock = _input_for(teacher, table, original), Lock()

    def ask(method: Callable[[Any], Any], features: pd.DataFrame) -> np.ndarray:
        try:
            with lock:  # not every predictor can serve two threads
                output = np.asarray(method(as_input(features)))
        except Exception as error:
            raise UserError(f"the teacher cannot predict these rows: {shortened(str(error), 300)}") from error
        if output.ndim not in (1, 2) or len(output) != len(features):
            raise UserError(f"for {len(features):,} rows, the teacher gave an array of shape {output.shape}")
        if output.dtype.kind == "f" and not np.isfinite(output).all():
            raise UserError("the teacher gave NaN or an infinity")
        return output.reshape(len(features), -1)

    trial = table.features.iloc[:: len(table) // _TRIAL_ROWS + 1]
    output = ask(predict, trial)
    if not table.classes:
        if output.shape[1] > 1 or output.dtype.kind not in "iuf":
            raise UserError("the teacher of a regression must give one number for each row")
        return Predictor(name, lambda features: ask(predict, features).astype(np.float64))
    classes = _Classes(teacher, table.classes, output)
    answers = classes.of_answers(output).argmax(axis=1)

    def by_scores(method_name: str, features: pd.DataFrame) -> np.ndarray:
        return classes.of_scores(ask(getattr(teacher, method_name), features), method_name)

    for method_name in ("predict_proba", "decision_function"):
        suits = hasattr(teacher, method_name) and classes.fit(ask(getattr(teacher, method_name), trial[:2]))
        if suits and np.mean(by_scores(method_name, trial).argmax(axis=1) == answers) >= _FAITHFUL:
            return Predictor(name, partial(by_scores, method_name))
    return Predictor(name, lambda features: classes.of_answers(ask(predict, features)))


class _Classes:
    """Turns what a teacher puts out into probabilities of the table's `classes`. `output` is some from `predict`."""

    def __init__(self, teacher: Any, classes: Sequence[str], output: np.ndarray) -> None:
        self._count = len(classes)
        self._kind = _kind_of(output, classes, named=hasattr(teacher, "classes_"))
        ordered = in_sorted_order(classes)
        own = [*map(tidy, getattr(teacher, "classes_", () if self._kind == "labels" else ordered))]
        met = own or [*map(tidy, pd.unique(output[:, 0]))]
        codes = [*map(str, range(len(classes)))]
        # A teacher that learned from encoded labels numbers the classes in sorted order.
        encoded = min(find(met, classes)) < 0 <= min(find(met, codes))
        self._spelled = [codes[ordered.index(name)] for name in classes] if encoded else classes
        self._places = np.array(find(own, self._spelled), np.intp)
        if max(find(met, self._spelled)) < 0:
            raise UserError(f"the teacher answers {listed(met)}, but the classes are {listed(classes)}")
        if self._kind != "labels" and not self.fit(output):
            raise UserError(
                f"the teacher gives {output.shape[1]} score(s) for each row, but there are {len(own)} classes"
            )

    def fit(self, scores: np.ndarray) -> bool:
        """Whether there is one for each of the teacher's classes, or one for the second of two."""
        return max(2, scores.shape[1]) == (len(self._places) or self._count)

    def of_answers(self, output: np.ndarray) -> np.ndarray:
        """From `predict`, which gives labels or, as a neural network's does, scores."""
        if self._kind != "labels":
            return self.of_scores(output, self._kind)
        rows, labels = pd.factorize(output[:, 0], use_na_sentinel=False)
        return np.eye(self._count + 1, self._count)[np.array(find(map(tidy, labels), self._spelled))[rows]]

    def of_scores(self, scores: np.ndarray, method_name: str) -> np.ndarray:
        """From `predict_proba`, or from `decision_function`."""
        scores = scores.astype(np.float64)
        are_margins = method_name == "decision_function"
        if scores.shape[1] == 1:
            scores = np.hstack([np.zeros_like(scores) if are_margins else 1 - scores, scores])
        if are_margins:
            scores = np.exp(scores - scores.max(axis=1, keepdims=True))
        places = self._places if len(self._places) else find(in_sorted_order(self._spelled), self._spelled)
        shares = scores.clip(1e-12) @ np.eye(self._count + 1, self._count)[places]
        return shares / shares.sum(axis=1, keepdims=True)


def _kind_of(output: np.ndarray, classes: Sequence[str], *, named: bool) -> str:
    """Whether `predict` gives labels, or else the method whose kind of scores it gives."""
    if output.shape[1] == 1:
        is_whole = output.dtype.kind != "f" or not (output % 1).any()
        if named or is_whole or min(find(map(tidy, np.unique(output)), classes)) >= 0:
            return "labels"
    return "predict_proba" if output.min() >= 0 and output.max() <= 1 else "decision_function"


def _input_for(teacher: Any, table: Table, original: pd.DataFrame | None) -> Callable[[pd.DataFrame], Any]:
    """A teacher that knows its columns' names gets a data frame of them, and any other gets an array of all."""
    ours = [str(name) for name in table.features]
    theirs = _feature_names(teacher)
    columns = [ours[place] if place >= 0 else "" for place in places_among(map(tidy, theirs), ours)] if theirs else ours
    if "" in columns:
        name = tidy(theirs[columns.index("")])
        why = f"is left out, since {table.left_out[name]}; keep= uses it" if name in table.left_out else "is no feature"
        raise UserError(f"the teacher reads {name!r}, which {why}")
    if not theirs and getattr(teacher, "n_features_in_", len(ours)) != len(ours):
        left_out = f", having left out {listed(list(table.left_out))}; keep= uses them" if table.left_out else ""
        raise UserError(f"the teacher reads {teacher.n_features_in_} columns, but the table has {len(ours)}{left_out}")
    given = {}
    if original is not None:
        header = header_of(original) or [*map(unnamed, range(original.shape[1]))]
        given = {name: original.iloc[:, place] for place, name in enumerate(header)}
    spelled = {
        name: _categories(cells, given.get(str(name)))
        for name, cells in table.features.select_dtypes("category").items()
    }

    def as_input(features: pd.DataFrame) -> Any:
        cells = [spelled[name](features[name]) if name in spelled else features[name].to_numpy() for name in columns]
        frame = pd.DataFrame(dict(zip(theirs or columns, cells, strict=True)))
        return frame if theirs else frame.to_numpy()

    return as_input


def _feature_names(teacher: Any) -> list[str]:
    names = getattr(teacher, "feature_names_in_", None)
    if names is None:  # a Booster of XGBoost or of LightGBM
        names = teacher.feature_name() if hasattr(teacher, "feature_name") else getattr(teacher, "feature_names", None)
    names = [] if names is None else list(names)
    return [] if all(re.fullmatch(r"Column_\d+", name) for name in names) else names


def _categories(cells: pd.Series, given: pd.Series | None) -> Callable[[pd.Series], ArrayLike]:
    """Our categories are tidied text. This gives them back as they were `given`, or else as pandas reads them."""
    if given is None:
        numbers = pd.to_numeric(cells.cat.categories, errors="coerce")
        truths = cells.cat.categories.map(lambda text: {"true": True, "false": False}.get(text.casefold()))
        known = (
            next((read for read in (numbers, truths) if read.notna().all()), cells.cat.categories)
            .unique()
            .sort_values()
        )
    else:
        known = given.astype("category").cat.categories
    texts = [*map(tidy, known)]
    gap = next((code for code, text in enumerate(texts) if Notation().is_gap(text)), -1)  # such as "?"

    is_plain = pd.api.types.is_bool_dtype(known) if given is None else given.dtype != "category"

    def respelled(cells: pd.Series) -> ArrayLike:
        codes = np.array([*find(cells.cat.categories, texts), gap])[cells.cat.codes]
        categories = pd.Categorical.from_codes(codes, known)
        return np.asarray(categories) if is_plain else categories

    return respelled


def places_among(names: Iterable[str], columns: Sequence[str]) -> list[int]:
    """Where each of a model's feature `names` is among `columns`, or -1. LightGBM writes a space as an underscore."""
    names = list(names)
    loosely = find(names, [re.sub(r"\s", "_", column) for column in columns])
    return [place if place >= 0 else other for place, other in zip(find(names, columns), loosely, strict=True)]


def in_sorted_order(labels: Iterable[str]) -> list[str]:
    """As scikit-learn numbers them: by value if all are numbers, and else as text."""
    values = {label: Notation().number(label) for label in labels}
    return sorted(values) if None in values.values() else sorted(values, key=lambda label: values[label] or 0)
