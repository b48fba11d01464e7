"""A LUT in the making."""

from typing import NamedTuple

import numpy as np

from dnm2hw.train.bits import aligned
from dnm2hw.train.luts.network import MOST_PINS, LutArrays

CELLS = 1 << MOST_PINS  # of the largest table
COPIES = 4  # of a histogram, so that one addition need not wait for the last


class LutDraft(NamedTuple):
    """Its inputs so far, and scratch for choosing more and for fitting its table."""

    inputs: np.ndarray  # int64 (6,)
    sums: np.ndarray  # float64 (CELLS,): the gains of the rows in each cell of the table
    # For choosing an input
    charges: np.ndarray  # float32 (signals,): the LUTs that reading each signal would add
    scores: np.ndarray  # float32 (signals,)
    counts: np.ndarray  # int16 (CELLS, signals): the draws on which each signal is 1, by cell and sign
    totals: np.ndarray  # int64 (CELLS,): all draws, likewise
    # For fitting
    cells: np.ndarray  # uint8 (rows,)
    histograms: np.ndarray  # float32 (CELLS * COPIES,)
    fewer_inputs: np.ndarray  # int64 (6,)
    fewer_sums: np.ndarray  # float64 (CELLS,)


def new_draft(network: LutArrays, rows: int) -> LutDraft:
    """For a problem of so many `rows`."""
    signals = len(network.sizes)
    return LutDraft(
        inputs=np.zeros(MOST_PINS, np.int64),
        sums=np.zeros(CELLS),
        charges=aligned(signals, np.float32),
        scores=aligned(signals, np.float32),
        counts=aligned((CELLS, signals), np.int16),
        totals=np.zeros(CELLS, np.int64),
        cells=aligned(rows, np.uint8),
        histograms=aligned(CELLS * COPIES, np.float32),
        fewer_inputs=np.zeros(MOST_PINS, np.int64),
        fewer_sums=np.zeros(CELLS),
    )
