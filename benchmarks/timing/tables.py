"""The data that is timed. All of it is generated, and nothing in dnm2hw was tuned to it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from sklearn.datasets import make_classification


class Size(NamedTuple):
    rows: int = 500  # or windows
    columns: int = 8
    classes: int = 2
    rules: int = 10
    luts: int = 32
    window: int = 32
    channels: int = 2
    trees: int = 4

    def tenfold(self, name):
        return self._replace(**{name: 10 * getattr(self, name)})


def classes(size):
    """Overlapping clusters in most of the columns, noise in the rest, and 1% of random labels."""
    shape = {"n_informative": size.columns * 3 // 4, "n_redundant": 0, "n_classes": size.classes}
    X, y = make_classification(size.rows, size.columns, **shape, random_state=0)
    return pd.DataFrame(X.round(6)).add_prefix("x").assign(label=y)


def numbers(size):
    """The label is a smooth function of all the columns, with noise."""
    X, rng = classes(size).drop(columns="label"), np.random.default_rng(0)
    return X.assign(label=(np.sin(X) @ rng.normal(size=size.columns) + rng.normal(0, 0.1, size.rows)).round(6))


def windows(size):
    """X and y. Each channel is a noisy tone of 12 bits, whose pitch depends a little on the class."""
    rng = np.random.default_rng(0)
    y, each = np.arange(size.rows) % size.classes, (size.rows, size.channels, 1)
    pitch = rng.uniform(0.3, 0.6, each) + 0.15 * y[:, None, None]
    tones = rng.uniform(200, 800, each) * np.sin(pitch * np.arange(size.window) + rng.uniform(0, 7, each))
    return (tones + rng.normal(0, 150, tones.shape)).astype(np.int16), y


def as_csv(frame):
    pyarrow.csv.write_csv(pa.table(frame), "table.csv")
    return Path("table.csv")


def as_npz(X, y):
    np.savez("windows.npz", X=X, y=y)
    return Path("windows.npz")
