"""The rows that the LUT search learns from, as the kernels read them."""

from typing import NamedTuple

import numpy as np

PREVIOUS = -1  # among the inputs of a link: the link before it
MOST_LINKS = 3


class Sources(NamedTuple):
    """The signals that no LUT makes: the constant 0, bits of numbers, tests of categories, and comparators on offer.

    Some belong to a part outside the network, which is paid for once if any of its sources is read. A comparator that
    the search takes is built as a chain of LUTs, its links, which then learn like any other.
    """

    parts: np.ndarray  # int64 (sources,): the part of each; part 0 is free
    part_luts: np.ndarray  # float64 (parts,)
    levels: np.ndarray  # int64 (sources,): the LUTs in a row between the ports and each
    links: np.ndarray  # int64 (sources,): how many a comparator has, and 0 for any other source
    link_inputs: np.ndarray  # int64 (sources, MOST_LINKS, 6)
    link_tables: np.ndarray  # uint64 (sources, MOST_LINKS)


class LutProblem(NamedTuple):
    """Labelled rows in random order. They are padded, with no weight, to a multiple of 512."""

    sources: Sources
    values: np.ndarray  # uint64 (sources, words): the rows on which each source is 1
    labels: np.ndarray  # int16 (rows,): all 0 in regression
    targets: np.ndarray  # float32 (rows,) in regression, and else empty
    label_bits: np.ndarray  # uint64 (bits of a label, words)
    weights: np.ndarray  # float32 (rows,): they sum to 1
    noise: np.ndarray  # float32: uniform numbers, cheaper to read than to draw; any row can start a run for each signal
    classes: int  # none in regression


class Limits(NamedTuple):
    """What the fabric and the user allow a network."""

    pins: int  # of a LUT
    depth: int  # LUTs in a row between the ports and a tap
    ballot_luts: float  # what the adders take for each ballot; 0 where the taps are the label's bits
