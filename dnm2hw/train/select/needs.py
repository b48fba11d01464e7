"""How large a circuit a table may need, however few its rows."""

import numpy as np

from dnm2hw.fabrics import Fabric
from dnm2hw.model import CategoryInput
from dnm2hw.sample.rows import Sample
from dnm2hw.train.rules.prices import category_luts

_LUTS_PER_CLASS = 8  # a rule with a few thresholds of its own
_MOST = 4096


def luts_needed(sample: Sample, fabric: Fabric) -> int:
    """Room for a rule for each class, or for looking the class up in a column that decides it. A power of two."""
    classes = len(np.unique(sample.strata))
    needs = [float(_LUTS_PER_CLASS * classes)]
    for source, column in enumerate(sample.columns):
        if isinstance(column, CategoryInput) and _decides(sample.values(source), sample.strata):
            one_class = np.arange(len(column.categories) + 1)[None] % classes == 0
            needs.append(1.25 * (classes - 1) * category_luts(column, one_class, fabric)[0])
    return min(_MOST, 2 ** int(np.ceil(np.log2(max(needs)))))


def _decides(codes: np.ndarray, labels: np.ndarray) -> bool:
    """Whether two rows of one category differ in class less than half as often as any two rows do."""
    order = np.argsort(codes, kind="stable")
    differ = (np.diff(labels[order]) != 0)[np.diff(codes[order]) == 0]
    by_chance = 1 - ((np.bincount(labels) / len(labels)) ** 2).sum()
    return bool(differ.sum() < len(differ) * by_chance / 2)
