"""The label of a regression, its target: a finite number in every row."""

import numpy as np
import pandas as pd

from dnm2hw.data.conform import refuse_unless_finite
from dnm2hw.data.infer.kinds import read_spelled_numbers
from dnm2hw.data.source import Source
from dnm2hw.errors import UserError
from dnm2hw.text import brief


def targets_of(name: str, cells: pd.Series, source: Source) -> np.ndarray:
    """The column `name` as float64. Like a feature, it may have a unit or a declared radix."""
    column = {name: cells}
    read_spelled_numbers(column, (), np.ones(len(cells), bool), source)
    if column[name].dtype == "category":
        words = [text for text in cells.cat.categories if source.notation_of(name).number(text) is None]
        row = cells.isin(words or cells.cat.categories).idxmax()
        raise UserError(
            f"a regression learns numbers, but in the target {name!r}, {source.place(row)} has {brief(cells[row])}; "
            "mend the cell, choose another column with --label, or leave out --task regress"
        )
    targets = column[name].to_numpy(np.float64)
    refuse_unless_finite(name, targets, source.place)
    if targets.min() == targets.max():
        found = "there is just one sample" if len(targets) == 1 else f"it is {targets[0]:g} in every row"
        raise UserError(f"the target {name!r} cannot be learned: {found}; choose another column with --label")
    return targets
