"""A LUT in the making."""

from typing import NamedTuple

import numpy as np

from dnm2hw.train.bits import aligned
from dnm2hw.train.luts.network import MOST_PINS, LutArrays
from dnm2hw.train.luts.vectors import PLANES, STRIP

CELLS = 1 << MOST_PINS  # of the largest table
COPIES = 4  # of a histogram, so that one addition need not wait for the last


class LutDraft(NamedTuple):
    """Its inputs so far, and scratch for choosing more and for fitting its table."""

    inputs: np.ndarray  # int64 (6,)
    sums: np.ndarray  # float64 (CELLS,): the gains of the rows in each cell of the table
    # For choosing an input
    charges: np.ndarray  # float32 (signals,): the LUTs that reading each signal would add
    scores: np.ndarray  # float32 (signals,)
    groups: np.ndarray  # uint8 (sample,): of each draw, twice its cell, plus 1 if its gain is positive
    totals: np.ndarray  # int64 (2 * CELLS,): the draws in each group
    grouped: np.ndarray  # int64 (sample,): the draws' places in the window, sorted by group
    ends: np.ndarray  # int64 (CELLS,): of each group among those
    counts: np.ndarray  # int16 (2, signals): the draws of one cell on which each signal is 1, by sign
    planes: np.ndarray  # uint64 (PLANES, STRIP): see `count_bits`
    # For fitting
    cells: np.ndarray  # uint8 (rows,)
    histograms: np.ndarray  # float32 (CELLS * COPIES,)
    fewer_inputs: np.ndarray  # int64 (6,)
    fewer_sums: np.ndarray  # float64 (CELLS,)


def new_draft(network: LutArrays, rows: int, sample: int) -> LutDraft:
    """For a problem of so many `rows`, and a `sample` of so many draws."""
    signals = len(network.sizes)
    return LutDraft(
        inputs=np.zeros(MOST_PINS, np.int64),
        sums=np.zeros(CELLS),
        charges=aligned(signals, np.float32),
        scores=aligned(signals, np.float32),
        groups=np.zeros(sample, np.uint8),
        totals=np.zeros(2 * CELLS, np.int64),
        grouped=np.zeros(sample, np.int64),
        ends=np.zeros(CELLS, np.int64),
        counts=aligned((2, signals), np.int16),
        planes=aligned((PLANES, STRIP), np.uint64),
        cells=aligned(rows, np.uint8),
        histograms=aligned(CELLS * COPIES, np.float32),
        fewer_inputs=np.zeros(MOST_PINS, np.int64),
        fewer_sums=np.zeros(CELLS),
    )
