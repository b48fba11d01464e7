"""Splitting windows. Neighbours are near copies, so each side gets whole groups, recordings or stretches of time."""

from dataclasses import replace

import numpy as np

from dnm2hw.data.split import held_out
from dnm2hw.data.table import Table
from dnm2hw.data.windows import Windows
from dnm2hw.errors import UserError
from dnm2hw.progress import log

_STRETCHES = 12  # of each class, for validation
_LEAST_STRETCH = 6  # in windows' lengths, since the gap after each stretch costs up to two
_MATCHED = 8  # samples that two windows must share, to be known to overlap


def split_windows(table: Table, test_size: float, seed: int) -> list[Table]:
    """The training windows, and the test windows if there are any."""
    held = held_out(table.strata, test_size, seed, by_order=table.ordered, groups=table.groups)
    if not held.any():
        return [table]
    starts, length = timing(table)
    if table.groups is None and not table.ordered:
        if (recordings := _whole_recordings(table)) is not None:
            held = _some_of_each_class(table.strata, recordings, test_size, seed)
        if recordings is None or not held.any():
            last = "the last windows of each class" if len(table.classes) > 1 else "the last windows"
            log.info("Testing on %s, as there are too few recordings to set some aside", last)
            held = _share_before(table.strata) >= 1 - test_size
    tested = held & (starts % length == 0) if table.windows and table.windows.names else held
    learned = ~held & ~_near(starts, starts[tested], length)
    if not tested.any() or len(np.setdiff1d(table.strata[~held], table.strata[learned])):
        raise UserError(
            "the recordings are too short to set windows aside for testing; "
            "give a smaller --window, --test with other recordings, or --test-size 0"
        )
    return [table.take(np.flatnonzero(side)) for side in (learned, tested)]


def grouped(table: Table) -> Table:
    """The windows with the groups that validation keeps whole. Those in the gaps between stretches are gone."""
    if table.groups is not None:
        return table
    if not table.ordered and (recordings := _whole_recordings(table)) is not None:
        return replace(table, groups=recordings)
    starts, length = timing(table)
    kinds = np.zeros(len(table), np.intp) if table.ordered else table.strata
    hop = min(length, np.diff(starts).min(initial=length))
    counts = np.bincount(kinds) * hop // (_LEAST_STRETCH * length) if length > 1 else np.bincount(kinds)
    counts = counts.clip(1, _STRETCHES)[kinds]
    # Classes that were recorded side by side share their stretches, or one would give away the other's conditions.
    groups = (_share_before(kinds) * counts).astype(np.intp) * _STRETCHES // counts
    kept = np.ones(len(table), bool)
    for group in np.unique(groups):
        kept &= (groups != group) | ~_near(starts, starts[groups > group], length)
    return replace(table, groups=groups).take(np.flatnonzero(kept))


def _whole_recordings(table: Table) -> np.ndarray | None:
    """Each window's recording, if every class has at least two."""
    if table.recordings is None:
        return None
    labels = np.unique([table.strata, table.recordings], axis=1)[0]
    return table.recordings if np.unique(labels, return_counts=True)[1].min() >= 2 else None


def _some_of_each_class(labels: np.ndarray, recordings: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Random recordings are held out while that brings the classes nearer to their `share`, and leaves some of each."""
    counts = np.zeros((recordings.max() + 1, labels.max() + 1), np.intp)
    np.add.at(counts, (recordings, labels), 1)
    totals = counts.sum(axis=0)
    held, chosen = np.zeros_like(totals), []
    for recording in np.random.default_rng(seed).permutation(len(counts)):
        more = held + counts[recording]
        nearer = np.abs(more - share * totals).sum() < np.abs(held - share * totals).sum()
        if (nearer or more[held == 0].any()) and (more < totals)[totals > 0].all():
            held = more
            chosen.append(recording)
    return np.isin(recordings, chosen)


def _share_before(kinds: np.ndarray) -> np.ndarray:
    """For each row, the share of those of its kind that come before it."""
    counts = np.bincount(kinds)
    ranks = np.argsort(np.argsort(kinds, kind="stable")) - (counts.cumsum() - counts)[kinds]
    return ranks / counts[kinds]


def _near(starts: np.ndarray, others: np.ndarray, length: int) -> np.ndarray:
    """Which windows have less than a window's `length` between them and one of `others`, which are in order."""
    reach = 2 * length if length > 1 else 0
    return np.searchsorted(others, starts + reach) > np.searchsorted(others, starts - reach, side="right")


def timing(table: Table) -> tuple[np.ndarray, int]:
    """When each window starts, and how long it lasts. Separate captures have the length 1, and need no gap."""
    assert table.windows
    if table.windows.starts is not None:
        return table.windows.starts, table.windows.length
    hop = _hop(table.windows)
    return table.features.index.to_numpy() * (hop or 1), table.windows.length if hop else 1


def _hop(windows: Windows) -> int | None:
    """The samples from one of a file's windows to the next, if most of them overlap."""
    if len(windows) < 2 or windows.length <= _MATCHED:
        return None
    earlier = np.linspace(0, len(windows) - 2, 16).astype(np.intp)
    pieces = np.lib.stride_tricks.sliding_window_view(windows.samples[earlier], _MATCHED, axis=2)
    opening = windows.samples[earlier + 1, :, None, :_MATCHED]
    varies = (opening != opening[..., :1]).any(axis=(1, 2, 3))
    matches = (pieces == opening).all(axis=(1, 3))[varies, 1:].sum(axis=0)
    return int(matches.argmax()) + 1 if 2 * matches.max() > len(earlier) else None
