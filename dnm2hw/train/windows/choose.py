"""From labelled windows to the features that are worth their price, and the rows that the body learns from."""

from dataclasses import dataclass, replace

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
from dnm2hw.train.windows.invent import invent, partners_of
from dnm2hw.train.windows.judge import FeatureJudge
from dnm2hw.train.windows.prices import PriceList
from dnm2hw.train.windows.proposals import Proposer
from dnm2hw.train.windows.search import FeatureSearch
from dnm2hw.train.windows.totals import Totals
from dnm2hw.train.workers import worker_pool

_JUDGED_ROWS, _JUDGED_SAMPLES = 5000, 16_000_000  # at most, in the search for features
_BODY_ROWS = 12_000  # invented rows are added up to so many; beyond, they stand in for real ones
_MOST_COPIES = 4  # of a real row
_MOVES = 150
_BLOCK = 1 << 22  # samples that are invented at a time


@dataclass(frozen=True)
class Recorded:
    """The training windows, with their groups, and their `codes` by window, port and sample."""

    table: Table
    ports: list[NumberInput]
    codes: np.ndarray

    def choose(self, settings: Settings, budget: int, rng: np.random.Generator) -> tuple[FrontEnd, float]:
        """The front end for a core of this size, and the LUTs that it leaves for the body."""
        formats, window = formats_of(self.ports), self.codes.shape[2]
        whole = Sample.of(self.table, [])
        most = min(_JUDGED_ROWS, max(500, _JUDGED_SAMPLES // self.codes[0].size))
        sample = whole.weighted(class_weights(whole, settings)).at_most(most)
        picks, invented = _with_copies(len(sample), most, rng)
        weights = sample.weights[picks] / sample.weights[picks].mean()
        ballots = min(140, 15 + budget // 8)
        judge = FeatureJudge(
            sample.labels[picks].astype(np.int64),
            weights.astype(np.float32),
            clusters_of(sample)[picks],
            sample.classes,
            ballots,
        )
        proposer = Proposer(self._totals(sample.rows[picks], invented, rng), formats, settings.seed)
        with worker_pool(settings.jobs, settings.seed) as workers:
            search = FeatureSearch(proposer, judge, PriceList(formats, window), budget, workers)
            search.run(max(10, round(_MOVES * settings.effort * min(1, 0.2 + len(sample) / 2000))))
        features = sorted(
            search.best.features, key=lambda feature: list(formats).index(feature.traces[0].level.channel)
        )
        return FrontEnd(window, tuple(named(features, formats, window))), search.room(search.best.size)

    def real_rows(self, front_end: FrontEnd) -> Table:
        """A row of features for each training window."""
        return self._rows(front_end, np.arange(len(self.table)), np.zeros(len(self.table), bool), None)

    def body_rows(self, front_end: FrontEnd, rng: np.random.Generator) -> Table:
        """Those of real and of invented windows. An invented one keeps the label and the group of its original."""
        return self._rows(front_end, *_with_copies(len(self.table), _BODY_ROWS, rng), rng)

    def _rows(
        self, front_end: FrontEnd, rows: np.ndarray, invented: np.ndarray, rng: np.random.Generator | None
    ) -> Table:
        size, blocks = max(1, _BLOCK // self.codes[0].size), []
        for first in range(0, len(rows), size):
            totals = self._totals(rows[first : first + size], invented[first : first + size], rng)
            blocks.append([totals.of(feature) for feature in front_end.features])
        columns = zip(front_end.columns(self.ports), zip(*blocks, strict=True), strict=True)
        frame = pd.DataFrame(
            {column.column: column.decode(np.concatenate(parts)) for column, parts in columns}, pd.RangeIndex(len(rows))
        )
        table = replace(self.table, windows=None).take(rows)
        return replace(table, features=frame, columns=(), radix={}, units={}, preselected=True)

    def _totals(self, rows: np.ndarray, invented: np.ndarray, rng: np.random.Generator | None) -> Totals:
        codes = self.codes[rows]
        if rng:
            partners = partners_of(self.table.labels, rng)[rows[invented]]
            least, most = np.array([(port.format.least, port.format.most) for port in self.ports]).T[..., None]
            codes[invented] = invent(codes[invented], self.codes[partners], rng).clip(least, most)
        return Totals([port.column for port in self.ports], codes)


def _with_copies(count: int, wanted: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """In order, each of `count` rows and copies up to `wanted` in all, and which are to be invented: half or more."""
    rows = np.sort(np.resize(rng.permutation(count), int(np.clip(wanted, count, _MOST_COPIES * count))))
    copies = np.diff(rows, prepend=-1) == 0
    return rows, copies | (rng.random(len(rows)) < 1 - len(rows) / (2 * count))
