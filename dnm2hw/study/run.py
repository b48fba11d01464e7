"""One run of a study: one optimizer on one split of one table."""

import hashlib
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version

import numpy as np
import pandas as pd
from msgspec import Struct

from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.metrics import Confusion, majority
from dnm2hw.model import Model
from dnm2hw.progress import log
from dnm2hw.settings import Fitness, Settings
from dnm2hw.study.dataset import Dataset
from dnm2hw.synthesis.toolchain import Yosys
from dnm2hw.train.pipeline import train


class Result(Struct, frozen=True):
    """What a finished run measured."""

    measures: dict[str, float]  # by their columns in runs.csv
    convergence: tuple[tuple[int, float], ...]  # the evaluations spent, and the best loss by then


@dataclass(frozen=True)
class Run:
    """One training, with its seed."""

    optimizer: str  # its name in the tables
    settings: Settings  # whose seed also draws the split
    count_luts: bool  # by synthesis

    def key(self, dataset: Dataset) -> str | None:
        """A hash of all that the result depends on. A user's minimiser has none, since its code may have changed."""
        if callable(self.settings.optimizer):
            return None
        causes = version("dnm2hw"), dataset.digest, self.settings, self.count_luts
        return hashlib.sha256(repr(causes).encode()).hexdigest()[:32]

    def perform(self, dataset: Dataset) -> Result | str:
        """Train and score on `dataset`. Return the result, or why there is none."""
        try:
            with _quiet():
                return self._measure(*dataset.split(self.settings.seed))
        except Exception as error:
            return str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"

    def _measure(self, rows: Table, test: Table) -> Result:
        _load_kernels(self.settings.fitness)
        wall = time.perf_counter()
        cpu = time.process_time()
        trained = train(rows, self.settings, Yosys(self.settings.target))
        times = {"seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}
        model = trained.model
        measures: dict[str, float] = {}
        for kind, classifier in ("neuron", trained.neuron), ("circuit", model):
            if classifier is not None:
                scores = _scores(rows, test, classifier.classify(test.features))
                measures |= {f"{kind}_{name}": score for name, score in scores.items()}
        measures |= sizes(model)
        if self.count_luts:
            measures["luts"] = Yosys(self.settings.target).measure(model).luts
        return Result(measures | times, model.training.convergence if model.training else ())


def sizes(model: Model) -> dict[str, int]:
    """The counts of its parts that the papers report."""
    size = model.soma.size
    return {part: size[part] for part in ("dendrites", "comparators") if part in size} | {"inputs": len(model.inputs)}


def _scores(rows: Table, test: Table, answers: np.ndarray) -> dict[str, float]:
    """Recall and F1 are the rarer class's where there are two classes, else the means over the classes."""
    confusion = Confusion.of(test.labels, answers, len(test.classes))
    if len(rows.classes) != 2:
        return {"accuracy": confusion.accuracy, "recall": confusion.balanced_accuracy, "f1": confusion.mean_f1}
    rarer = 1 - majority(rows.labels)
    return {"accuracy": confusion.accuracy, "recall": confusion.recall(rarer) or 0.0, "f1": confusion.f1(rarer) or 0.0}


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
