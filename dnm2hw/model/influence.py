"""How much each column and bit matters to a LUT network, which has no rules to read that from."""

from functools import singledispatch

import numpy as np
from msgspec import Struct

from dnm2hw.model.body import Body
from dnm2hw.model.checks import require
from dnm2hw.model.evaluate import Evaluation
from dnm2hw.model.inputs import Input, Values
from dnm2hw.model.luts import LutNetwork

_TRIALS = 1 << 19  # rows, over all columns and bits
_FEWEST_ROWS, _MOST_ROWS = 256, 8192  # for each
_BATCH = 1 << 17  # rows at a time
_DIGITS = 4


class Influence(Struct, frozen=True, forbid_unknown_fields=True):
    """The share of rows whose answer changes when one column, or one bit, comes from another row picked at random.

    For a regression it is half the mean square of the change, as a share of the answers' variance.
    """

    columns: dict[str, float]
    reads: tuple[float, ...]

    def validate(self, body: Body) -> None:
        """Raise a `UserError` unless this could be the influence on `body`."""
        fits = self.columns.keys() == body.columns and len(self.reads) == body.size.get("bits")
        require(fits, "the influences do not fit what the network reads")
        shares = (*self.columns.values(), *self.reads)
        require(all(0 <= share <= 1 for share in shares), "an influence does not lie between 0 and 1")


@singledispatch
def influence_on(body: Body, inputs: tuple[Input, ...], values: Values, rows: int) -> Influence | None:
    """From a seeded sample of the `rows` in `values`. It is None for a body that can be read without it."""
    return None


@influence_on.register
def _on_network(network: LutNetwork, inputs: tuple[Input, ...], values: Values, rows: int) -> Influence:
    by_column: dict[str, tuple[int, ...]] = {}
    for signal, read in enumerate(network.reads):
        by_column[read.column] = (*by_column.get(read.column, ()), signal)
    singles = [(signal,) for signal in range(len(network.reads))]
    groups = list(dict.fromkeys([*by_column.values(), *singles]))
    count = int(np.clip(_TRIALS // max(1, len(groups)), _FEWEST_ROWS, _MOST_ROWS)) // 8 * 8
    originals, others = (
        Evaluation(inputs, {column: cells[drawn] for column, cells in values.items()}, count)
        for drawn in np.random.default_rng(0).integers(rows, size=(2, count))
    )
    answers, reads, swapped = network.labels(originals), network.read_signals(originals), network.read_signals(others)
    shares: dict[tuple[int, ...], float] = {}
    for start in range(0, len(groups), _BATCH // count):
        batch = groups[start : start + _BATCH // count]
        changed = labels_with(network, reads, [{signal: swapped[signal] for signal in group} for group in batch])
        shares.update(zip(batch, _effects(network, answers, changed).round(_DIGITS).tolist(), strict=True))
    return Influence(
        {column: shares[group] for column, group in by_column.items()}, tuple(map(shares.__getitem__, singles))
    )


def _effects(network: LutNetwork, answers: np.ndarray, changed: np.ndarray) -> np.ndarray:
    if not (network.tally and network.tally.is_sum):
        return (changed != answers).mean(axis=1)
    variance = (answers - answers[0]).var() or 1.0
    return np.minimum(np.square(changed - answers, dtype=float).mean(axis=1) / (2 * variance), 1)


def labels_with(network: LutNetwork, reads: list[np.ndarray], changes: list[dict[int, np.ndarray]]) -> np.ndarray:
    """The labels, by change and then by row. Each change replaces some of the packed `reads`, by their number."""
    trials = np.repeat(np.array(reads)[:, None], len(changes), axis=1)
    for trial, change in enumerate(changes):
        for signal, bits in change.items():
            trials[signal, trial] = bits
    signals = Evaluation((), {}, 8 * trials[0].size)
    every = network.run(list(trials.reshape(len(reads), -1)), signals)
    return network.labels_from([every[signal] for signal in network.outputs], signals).reshape(len(changes), -1)
