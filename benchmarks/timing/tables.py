"""The tables and the circuits that are timed."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from sklearn.datasets import make_classification

from dnm2hw.model import AtLeast, Ballot, Below, Format, Model, NumberInput, Vote, annotate

REAL = ("occupancy", "shuttle", "unsw_nb15")


def real(options, name):
    return next(options.data.glob(f"{name}.csv*"))


class Size(NamedTuple):
    rows: int = 1000
    columns: int = 16
    classes: int = 2
    dendrites: int = 20

    def table(self):
        """Overlapping clusters in half of the columns, mixtures and noise in the rest, and 1% of random labels."""
        X, y = make_classification(
            self.rows, self.columns, n_informative=self.columns // 2, n_classes=self.classes, random_state=0
        )
        return pd.DataFrame(X.round(6)).add_prefix("x"), y

    def file(self, folder):
        path = folder / f"{self.rows}x{self.columns}x{self.classes}.csv"
        if not path.exists():
            X, y = self.table()
            pyarrow.csv.write_csv(pa.table(X.assign(label=y)), folder / "partial.csv")
            (folder / "partial.csv").rename(path)
        return path

    def circuit(self):
        """A random vote with three synapses to a dendrite, so that its size does not hang on what training finds."""
        (X, y), rng = self.table(), np.random.default_rng(0)

        def ballot(label):
            columns = rng.choice(X.columns, 3, replace=False).tolist()
            dendrite = tuple((AtLeast, Below)[rng.integers(2)](name, int(rng.integers(-8, 9)) / 4) for name in columns)
            return Ballot(tuple(int(other == label) for other in range(self.classes)), (dendrite,))

        soma = Vote(tuple(ballot(index % self.classes) for index in range(self.dendrites)), (0,) * self.classes)
        used = soma.columns
        inputs = tuple(NumberInput(name, Format.parse("s6.2"), 0.0) for name in X.columns if name in used)
        classes = tuple(map(str, range(self.classes)))
        return annotate(Model(label="label", classes=classes, features=tuple(X), inputs=inputs, soma=soma), X, y)
