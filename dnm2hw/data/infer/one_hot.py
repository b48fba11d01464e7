"""Labels that come as a column for each class, with a 1 in the column of the row's own."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dnm2hw.data.cells import Notation, cells_of, fold
from dnm2hw.data.frames import as_frame
from dnm2hw.errors import UserError
from dnm2hw.text import brief, listed

_ENOUGH = 10  # rows; in fewer, columns may fit together by chance
_GLANCE = 1000  # rows, which rule most columns out


def decode(
    columns: Sequence[pd.Series], names: Sequence[str], place: Callable[[int], str] = lambda row: f"row {row + 1}"
) -> np.ndarray:
    """The index of the column that marks each row, or -1 where all are empty."""
    marks = np.column_stack([_marks(cells) for cells in columns])
    ones, empty = marks == 1, np.isnan(marks)
    unlabelled = empty.all(axis=1)
    sound = unlabelled | (ones.sum(axis=1) == 1) & (ones | empty | (marks == 0)).all(axis=1)
    if not sound.all():
        raise UserError(
            f"a label of several columns has a 1 in one of them and 0 in the others, but {place(int(sound.argmin()))} "
            f"does not, in {listed(names)}; a file needs a --label for each class's column, and for no other"
        )
    return np.where(unlabelled, -1, ones.argmax(axis=1))


def as_one_column(y: ArrayLike) -> ArrayLike:
    """A one-hot matrix becomes the positions of its columns, and a frame their names. Other labels stay as they are."""
    shape = y.shape if hasattr(y, "shape") else np.asarray(y).shape
    if len(shape) != 2 or shape[1] < 2:
        return y
    frame = as_frame(y)
    columns = [pd.Series(Notation().texts(cells_of(cells))) for _, cells in frame.items()]
    return pd.Series(frame.columns).reindex(decode(columns, [f"y[{name}]" for name in frame])).reset_index(drop=True)


def refuse_part_of_label(label: str, cells: pd.Series, features: Mapping[str, pd.Series], names: Sequence[str]) -> None:
    """A circuit would otherwise learn one of the label's columns from the others."""
    if len(cells) < _ENOUGH or sorted(map(fold, cells.cat.categories)) != ["0", "1"]:
        return
    marks = _marks(cells)
    labelled, covered = marks == 1, marks != 0
    places = {name: place for place, name in enumerate(names)}
    nearest = sorted(features, key=lambda name: abs(places[name] - places[label]))
    parts = [label]
    for name, ones in _never_with(labelled, {name: features[name] for name in nearest}):
        if covered.all() or (covered & ones).any():
            break
        parts.append(name)
        covered |= ones
    if covered.all() and 1 < len(parts) <= len(features):  # with no feature left over, it is a truth table
        parts.sort(key=places.__getitem__)
        options = " ".join(f"--label {brief(name)}" for name in parts[:12]) + " ..." * (len(parts) > 12)
        raise UserError(
            f"each row has a 1 in just one of {listed(parts)}, so they look like one label; give {options}, "
            f"or, to predict {label!r} alone, give the others to --ignore or --keep"
        )


def _never_with(labelled: np.ndarray, features: Mapping[str, pd.Series]) -> Iterator[tuple[str, np.ndarray]]:
    """The columns of 0 and 1 that mark some rows, but none of those that `labelled` does."""

    def fits(cells: pd.Series) -> bool:
        marks = np.nan_to_num(_marks(cells))
        return bool(((marks == 0) | (marks == 1) & ~labelled[: len(cells)]).all())

    for name, cells in features.items():
        if fits(cells.iloc[:_GLANCE]) and fits(cells) and (ones := _marks(cells) == 1).any():
            yield name, ones


def _marks(cells: pd.Series) -> np.ndarray:
    """True is 1 and False is 0. A gap is NaN, and any other word is -1."""
    if cells.dtype != "category":
        return cells.to_numpy()
    values = [{"0": 0, "1": 1}.get(fold(text), -1) for text in cells.cat.categories]
    return np.array([*values, np.nan])[cells.cat.codes]
