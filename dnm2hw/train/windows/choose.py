"""From labelled windows to the features that are worth their price, and the rows that the body learns from."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from dnm2hw.data.table import Table
from dnm2hw.model import FrontEnd, NumberInput
from dnm2hw.model.front_end import formats_of
from dnm2hw.model.front_end_wording import named
from dnm2hw.sample.rows import Sample
from dnm2hw.settings import Settings
from dnm2hw.train.objective import class_weights
from dnm2hw.train.select.folds import clusters_of
from dnm2hw.train.windows.invent import Inventor
from dnm2hw.train.windows.judge import ClassJudge, FeatureJudge, ValueJudge
from dnm2hw.train.windows.prices import PriceList
from dnm2hw.train.windows.proposals import Proposer
from dnm2hw.train.windows.search import FeatureSearch
from dnm2hw.train.windows.teacher import WindowTeacher
from dnm2hw.train.windows.totals import Totals
from dnm2hw.train.workers import worker_pool

_JUDGED_ROWS, _JUDGED_SAMPLES = 5000, 16_000_000  # at most, in the search for features
_BODY_ROWS = 12_000  # invented rows are added up to so many; beyond, they stand in for real ones
_MOST_COPIES = 4  # of a real row. One row in so many is real
_MOVES = 150
_UNTAUGHT = 0.25  # the share of the moves that come first, and find the teacher what no random feature shows
_TEACHER_FEATURES = 400
_STRANGE, _FAMILIAR = 0.7, 0.4  # for `Inventor.invent`: the windows that the circuit learns from, and the teacher
_VALUE_KINDS = 64  # ranges of a number to estimate, within which windows may mix
_BLOCK = 1 << 22  # samples that are invented at a time


class Chosen(NamedTuple):
    """What the search for features leaves."""

    front_end: FrontEnd
    room: float  # in LUTs, for the body
    teacher: WindowTeacher | None


@dataclass(frozen=True)
class Recorded:
    """The training windows, with their groups, and their `codes` by window, port and sample."""

    table: Table
    ports: list[NumberInput]
    codes: np.ndarray

    def choose(self, settings: Settings, budget: int, rng: np.random.Generator) -> Chosen:
        """The front end for a core of this size."""
        formats, window = formats_of(self.ports), self.codes.shape[2]
        most = min(_JUDGED_ROWS, max(500, _JUDGED_SAMPLES // self.codes[0].size))
        whole = Sample.of(self.table, [])
        aimed = _aimed(whole, settings)
        sample = aimed.at_most(most)
        picks, invented = _with_copies(len(sample), most, rng)
        windows = self._totals(sample.rows[picks], invented, rng)
        judge = _judge(sample, picks, ballots=min(140, 15 + budget // 8))
        moves = max(10, round(_MOVES * settings.effort * min(1, 0.2 + len(sample) / 2000)))
        first_moves, teacher = round(_UNTAUGHT * moves), None
        with worker_pool(settings.jobs, settings.seed) as workers:
            proposer = Proposer(windows, formats, settings.seed)
            search = FeatureSearch(proposer, judge, PriceList(formats, window), budget, workers, moves)
            search.run(first_moves)
            # A teacher would take from a rare class the very windows that a user's weights ask for.
            if whole.classes and np.array_equal(aimed.weights, whole.weights) and search.best.features:
                familiar = self._totals(sample.rows, np.ones(len(sample), bool), rng, _FAMILIAR)
                teacher = WindowTeacher(search.variety(_TEACHER_FEATURES), familiar, sample, settings.seed)
                labels = np.where(invented, teacher.corrected(windows, judge.labels), judge.labels)
                search.judge_by(replace(judge, labels=labels))
            search.run(moves - first_moves)
        features = sorted(
            search.best.features, key=lambda feature: list(formats).index(feature.traces[0].level.channel)
        )
        front_end = FrontEnd(window, tuple(named(features, formats, window)))
        return Chosen(front_end, search.room(search.best.size), teacher)

    def real_rows(self, front_end: FrontEnd) -> Table:
        """A row of features for each training window."""
        return self._rows(front_end, np.arange(len(self.table)), np.zeros(len(self.table), bool))

    def body_rows(self, chosen: Chosen, rng: np.random.Generator) -> Table:
        """Those of real and of invented windows. An invented one keeps the group of its original."""
        return self._rows(chosen.front_end, *_with_copies(len(self.table), _BODY_ROWS, rng), rng, chosen.teacher)

    def _rows(
        self,
        front_end: FrontEnd,
        rows: np.ndarray,
        invented: np.ndarray,
        rng: np.random.Generator | None = None,
        teacher: WindowTeacher | None = None,
    ) -> Table:
        table = replace(self.table, windows=None).take(rows)
        size, blocks, labels = max(1, _BLOCK // self.codes[0].size), [], table.labels.copy()
        for first in range(0, len(rows), size):
            block = slice(first, first + size)
            totals = self._totals(rows[block], invented[block], rng)
            blocks.append([totals.of(feature) for feature in front_end.features])
            if teacher:
                labels[block] = np.where(invented[block], teacher.corrected(totals, labels[block]), labels[block])
        columns = zip(front_end.columns(self.ports), zip(*blocks, strict=True), strict=True)
        frame = pd.DataFrame(
            {column.column: column.decode(np.concatenate(parts)) for column, parts in columns}, pd.RangeIndex(len(rows))
        )
        return replace(table, features=frame, labels=labels, columns=(), radix={}, units={}, preselected=True)

    def _totals(
        self, rows: np.ndarray, invented: np.ndarray, rng: np.random.Generator | None, strangeness: float = _STRANGE
    ) -> Totals:
        codes = self.codes[rows]
        if rng:
            least, most = np.array([(port.format.least, port.format.most) for port in self.ports]).T[..., None]
            codes[invented] = self._inventor.invent(rows[invented], strangeness, rng).clip(least, most)
        return Totals([port.column for port in self.ports], codes)

    @cached_property
    def _inventor(self) -> Inventor:
        table = self.table
        assert table.groups is not None
        kinds = table.labels
        if not table.classes:
            kinds = np.searchsorted(np.sort(kinds), kinds) * _VALUE_KINDS // len(kinds)
        return Inventor(self.codes, kinds, table.groups)


def _aimed(sample: Sample, settings: Settings) -> Sample:
    """With the weights that the body will learn under. Resampling comes to the same as balanced ones."""
    if not sample.classes:
        return sample
    if settings.resample != "none":
        sample = sample.weighted(1 / sample.masses.clip(1e-300))
    return sample.weighted(class_weights(sample, settings))


def _judge(sample: Sample, picks: np.ndarray, ballots: int) -> FeatureJudge:
    """Of the rows at these places in `sample`."""
    kind = partial(ClassJudge, classes=sample.classes) if sample.classes else ValueJudge
    weights = (sample.weights[picks] / sample.weights[picks].mean()).astype(np.float32)
    return kind(labels=sample.labels[picks], weights=weights, groups=clusters_of(sample)[picks], ballots=ballots)


def _with_copies(count: int, wanted: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """In order, each of `count` rows and copies up to `wanted` in all, and which are to be invented."""
    rows = np.sort(np.resize(rng.permutation(count), int(np.clip(wanted, count, _MOST_COPIES * count))))
    copies = np.diff(rows, prepend=-1) == 0
    return rows, copies | (rng.random(len(rows)) < 1 - len(rows) / (_MOST_COPIES * count))
