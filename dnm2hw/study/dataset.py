"""A table of a study, and how its runs split it."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dnm2hw.data import Table, split
from dnm2hw.errors import UserError


@dataclass(frozen=True)
class Dataset:
    """A named table for `compare`.

    Attributes:
        name: What the study's tables and plots call it.
        table: The labelled rows.
        test: Test rows for every run. Without them, each run holds out a share of `table`, keeping to its groups and
            its order.
        test_size: That share, between 0 and 1.
    """

    name: str
    table: Table
    test: Table | None = None
    test_size: float = 0.3

    def __post_init__(self) -> None:
        if self.test is None and not 0 < self.test_size < 1:
            raise UserError(f"a study needs test rows, so the test size lies between 0 and 1, not at {self.test_size}")

    def split(self, seed: int) -> tuple[Table, Table]:
        """The training rows and the test rows of the run with this seed."""
        rows, test = split(self.table, self.test_size, seed) if self.test is None else (self.table, self.test)
        if test is None:
            raise UserError(f"{self.name} has too few rows to hold any out")
        return rows, test

    @cached_property
    def digest(self) -> str:
        """A hash of all that a run's result depends on, which leaves out the name."""
        digest = hashlib.sha256(repr(self.test_size if self.test is None else None).encode())
        for table in [self.table] if self.test is None else [self.table, self.test]:
            kinds = [(name, str(kind)) for name, kind in table.features.dtypes.items()]
            digest.update(repr((kinds, table.classes, len(table), table.ordered)).encode())
            rows = pd.util.hash_pandas_object(table.features, index=False)
            for cells in rows, table.labels, table.weights, table.groups:
                digest.update(np.asarray(() if cells is None else cells).tobytes())
        return digest.hexdigest()
