"""Which column is the label, and what its classes are."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dnm2hw.data.cells import WRITTEN_FOR_GAPS, Notation, fold
from dnm2hw.data.infer.header import LABEL_NAMES
from dnm2hw.data.limits import check_limit
from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.progress import log
from dnm2hw.text import listed

_FEW_CLASSES = 20
_UNLIKELY = 0.01


def default_label(names: Sequence[str]) -> str:
    """The column that is called class, label or target, or else the last."""
    called = [name for name in names if fold(name) in LABEL_NAMES]
    if len(called) > 1:
        raise UserError(f"any of {listed(called)} could be the label; choose one with --label")
    return called[0] if called else names[-1]


def classes_of(
    name: str, cells: pd.Series, notation: Notation, *, declared: bool
) -> tuple[tuple[str, ...], np.ndarray]:
    """The classes in order, and each row's index among them, which is -1 for a row without a label."""
    texts = list(cells.cat.categories)
    values = {text: notation.number(text) for text in texts}
    numbers = {text: value for text, value in values.items() if value is not None and not math.isnan(value)}
    if None not in values.values() and len(numbers) > 1:  # so NA is a gap here, and no class
        if not declared and _continuous(list(numbers.values()), cells.count()):
            raise UserError(
                f"the label {name!r} looks continuous, with {len(numbers):,} different numbers in {cells.count():,} "
                "rows; give --task regress to learn it as a number, choose another column with --label, or list its "
                "--classes"
            )
        classes = sorted(numbers, key=lambda text: (numbers[text], text))
    else:
        classes = sorted(texts)
    check_limit("classes", len(classes), f"the label {name!r}", "choose another column with --label")
    if not classes:
        raise UserError(f"the label {name!r} is empty in every row; choose another column with --label")
    return tuple(classes), cells.cat.set_categories(classes).cat.codes.to_numpy(np.intp)


def refuse_one_class(name: str, classes: Sequence[str]) -> None:
    """Training needs two."""
    if len(classes) == 1:
        raise UserError(f"the label {name!r} has only one class, {listed(classes)}; choose another column with --label")


def refuse_doubtful_gaps(name: str, classes: Sequence[str]) -> None:
    """In a file of text, NA may be North America or what R writes for no label. Beside one class it must be a class."""
    doubtful = [text for text in classes if text.casefold() in WRITTEN_FOR_GAPS]
    if doubtful and len(classes) - len(doubtful) > 1:
        raise UserError(
            f"in the label {name!r}, {doubtful[0]!r} may be a class or a missing label; "
            f"give --missing {doubtful[0]!r} to drop those rows, list it among the --classes, or choose another --label"
        )


def _continuous(distinct: Sequence[float], rows: int) -> bool:
    if all(value.is_integer() for value in distinct):
        return len(distinct) > max(_FEW_CLASSES, rows / 5)
    return len(distinct) > min(_FEW_CLASSES / 2, max(3, rows / 2))


def warn_of_pitfalls(table: Table) -> None:
    """Warn of rare or misspelt classes, and of features that tell everything or nothing."""
    if not table.classes:
        return
    counts = np.bincount(table.labels, minlength=len(table.classes))
    if rare := [name for name, count in zip(table.classes, counts, strict=True) if count < 3]:
        log.warning("There are fewer than three training rows of class %s", listed(rare))
    spellings = Counter(map(fold, table.classes))
    if alike := [name for name in table.classes if spellings[fold(name)] > 1]:
        log.warning("The classes %s are spelled almost alike, and are kept apart", listed(alike))
    if table.windows:
        return
    sample = table.take(np.arange(0, len(table), len(table) // 1000 + 1))  # a quick way to rule most columns out
    if telling := [
        str(name)
        for name, cells in table.features.items()
        if _tells_all(sample.features[name], sample.labels)
        and _tells_all(cells, table.labels)
        and _chance_of_telling_all(cells, counts) * table.features.shape[1] < _UNLIKELY
    ]:
        subject = listed(telling) if len(telling) == 1 else f"Each of {listed(telling)}"
        log.warning("%s alone predicts the label perfectly. If it is not known in advance, --ignore it", subject)
    if all(_constant(cells) for _, cells in table.features.items()):
        log.warning("Every feature is constant, so there is nothing to learn")


def _constant(cells: pd.Series) -> bool:
    return cells.nunique(dropna=cells.dtype != "category") <= 1


def _chance_of_telling_all(cells: pd.Series, counts: np.ndarray) -> float:
    """For a column of noise, at most. `counts` are the rows of each class."""
    if cells.dtype == "category":  # each repeat of a category has to hit the class of its first row
        return float((counts.max() / len(cells)) ** (len(cells) - cells.nunique(dropna=False)))
    sorted_orders = math.lgamma(np.count_nonzero(counts) + 1) + sum(math.lgamma(count + 1) for count in counts)
    return math.exp(sorted_orders - math.lgamma(len(cells) + 1))


def _tells_all(cells: pd.Series, labels: np.ndarray) -> bool:
    """Whether each category has one class, or the ranges of the classes do not overlap."""
    if cells.dtype == "category":
        codes = cells.cat.codes.to_numpy(np.intp) + 1
        one_label = np.zeros(codes.max() + 1, np.intp)
        one_label[codes] = labels
        return bool((one_label[codes] == labels).all())
    numbers = cells.to_numpy()
    order = np.argsort(numbers)
    changes = np.flatnonzero(np.diff(labels[order]))
    apart = (numbers[order[changes]] < numbers[order[changes + 1]]).all()
    return bool(apart and len(changes) < np.count_nonzero(np.bincount(labels)) and not np.isnan(numbers).any())
