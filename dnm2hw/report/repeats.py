"""Test rows that repeat training rows. A circuit that learned its rows by heart gets them right, too."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from dnm2hw.model import Model
from dnm2hw.report.confusion import share

if TYPE_CHECKING:
    from dnm2hw.data.table import Table


@dataclass(frozen=True)
class Repeats:
    repeated: int  # test rows that equal a training row in every feature
    new: int  # the other test rows
    new_accuracy: float | None

    @classmethod
    def of(cls, model: Model, train: Table, test: Table) -> Repeats:
        from pandas.util import hash_pandas_object  # here, since pandas is slow to load and `explain` needs none

        known, tested = (
            hash_pandas_object(table.features[list(train.features)], index=False) for table in (train, test)
        )
        new = ~tested.isin(known).to_numpy()
        right = model.classify(test.features) == test.labels
        return cls(int(np.sum(~new)), int(new.sum()), share(right[new].sum(), new.sum()))
