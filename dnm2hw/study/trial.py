"""One run of a study: one optimizer on one split of one table."""

import hashlib
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version

import numpy as np
import pandas as pd
from msgspec import Struct

from dnm2hw.data import split
from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.model import Model
from dnm2hw.model.soma import count_comparators, dendrites_of
from dnm2hw.progress import log
from dnm2hw.report.confusion import Confusion
from dnm2hw.settings import Fitness, Settings
from dnm2hw.train.pipeline import train


@dataclass(frozen=True)
class Dataset:
    """Without `test`, each run holds out its own share of `table`, keeping to its groups and its order."""

    name: str
    table: Table
    test: Table | None = None
    test_size: float = 0.3

    def __post_init__(self) -> None:
        if self.test is None and not 0 < self.test_size < 1:
            raise UserError(f"a study needs test rows, so the test size lies between 0 and 1, not at {self.test_size}")

    def halves(self, seed: int) -> tuple[Table, Table]:
        rows, test = split(self.table, self.test_size, seed) if self.test is None else (self.table, self.test)
        if test is None:
            raise UserError(f"{self.name} has too few rows to hold any out")
        return rows, test

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(repr(self.test_size if self.test is None else None).encode())
        for table in [self.table] if self.test is None else [self.table, self.test]:
            kinds = [(name, str(kind)) for name, kind in table.features.dtypes.items()]
            digest.update(repr((kinds, table.classes, len(table), table.ordered)).encode())
            rows = pd.util.hash_pandas_object(table.features, index=False)
            for cells in rows, table.labels, table.weights, table.groups:
                digest.update(np.asarray(() if cells is None else cells).tobytes())
        return digest.hexdigest()


class Result(Struct, frozen=True):
    measures: dict[str, float]
    convergence: tuple[tuple[int, float], ...]


@dataclass(frozen=True)
class Trial:
    optimizer: str  # its name in the tables
    settings: Settings  # whose seed also draws the split
    count_luts: bool

    def key(self, dataset: Dataset) -> str | None:
        """Names all that the result depends on. A user's own minimiser has none, since its code may have changed."""
        if callable(self.settings.optimizer):
            return None
        causes = version("dnm2hw"), dataset.digest, self.settings, self.count_luts
        return hashlib.sha256(repr(causes).encode()).hexdigest()[:32]

    def run(self, dataset: Dataset) -> Result | str:
        """The result, or why there is none."""
        try:
            with _quiet():
                return self._measure(*dataset.halves(self.settings.seed))
        except Exception as error:
            return str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"

    def _measure(self, rows: Table, test: Table) -> Result:
        _load_kernels(self.settings.fitness)
        wall, cpu = time.perf_counter(), time.process_time()
        trained = train(rows, self.settings, _luts if self.settings.max_luts is not None else None)
        times = {"seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}
        model, measures = trained.model, dict[str, float]()
        for kind, classifier in ("neuron", trained.neuron), ("circuit", model):
            if classifier is not None:
                scores = _scores(rows, test, classifier.classify(test.features))
                measures |= {f"{kind}_{name}": score for name, score in scores.items()}
        measures |= sizes(model)
        if self.count_luts:
            measures["luts"] = _luts(model)
        return Result(measures | times, model.training.convergence if model.training else ())


def sizes(model: Model) -> dict[str, int]:
    return {
        "dendrites": len(dendrites_of(model.soma)),
        "inputs": len(model.inputs),
        "comparators": count_comparators(model.soma),
    }


def _scores(rows: Table, test: Table, answers: np.ndarray) -> dict[str, float]:
    """Recall and F1 are the rarer class's where there are two classes, else the means over the classes."""
    confusion = Confusion.of(test.labels, answers, len(test.classes))
    right, true, answered = confusion.counts.diagonal(), confusion.support, confusion.counts.sum(axis=0)
    counted = np.flatnonzero(true)
    if len(rows.classes) == 2:
        counted = np.array([int(rows.labels.mean() <= 0.5)])
    return {
        "accuracy": confusion.accuracy,
        "recall": float((right / np.maximum(1, true))[counted].mean()),
        "f1": float((2 * right / np.maximum(1, true + answered))[counted].mean()),
    }


def _luts(model: Model) -> int:
    from dnm2hw.synthesis.synth import count_luts  # most studies need no Amaranth

    return count_luts(model)


@cache
def _load_kernels(fitness: Fitness) -> None:
    """So that the first optimizer's time does not include numba's."""
    table = Table(pd.DataFrame({"x": [0.0, 1.0] * 4}), "y", ("0", "1"), np.array([0, 1] * 4))
    train(table, Settings(refine=False, fitness=fitness, evaluations=100, jobs=1))


@contextmanager
def _quiet() -> Iterator[None]:
    """Hundreds of runs would each announce their progress."""
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)
