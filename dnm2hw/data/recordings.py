"""From recordings, which have a sample in each row, to labelled windows."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from dnm2hw.data.limits import check_limit
from dnm2hw.data.table import Table
from dnm2hw.data.windows import Windows, consecutive, frame_of, shape_text
from dnm2hw.errors import UserError
from dnm2hw.progress import log
from dnm2hw.text import counted, listed

_ENOUGH_WINDOWS = 4000  # training windows overlap until there are so many
_MOST_OVERLAP = 8  # windows that share a sample
_MOST_CELLS = 30_000_000  # beyond this, overlap costs more memory than it is worth
_ROWS_ARE_SAMPLES = "A row is one sample, in time order; whole windows go in an npz of (windows, channels, samples)"

Place = Callable[[int], str]  # says where the row with an index is


class Block(NamedTuple):
    """Rows that follow each other in a file, with their labels if it has any."""

    frame: pd.DataFrame
    labels: pd.Categorical | None


def cut(samples: Table, length: int, restarts: np.ndarray, place: Place) -> Table:
    """The windows of a table of `samples`, whose index counts the files' rows. They overlap if they would be few.

    A new recording starts with each file, each group and each of `restarts`, which are places in the table. The
    windows that the hardware would take of it are those whose start is a multiple of `length`. A number may change from
    one sample to the next, and a window takes that of its last.
    """
    if words := [str(name) for name in samples.features.select_dtypes("category")]:
        raise UserError(f"a channel holds numbers, and {listed(words)} does not; give it to --ignore or to --group")
    check_limit("channels", samples.features.shape[1], "the table", f"give some to --ignore. {_ROWS_ARE_SAMPLES}")
    rows = samples.features.index.to_numpy()
    kinds = [codes for codes in (samples.recordings, samples.groups) if codes is not None]
    firsts = np.unique(np.concatenate([[0], restarts, *(np.flatnonzero(np.diff(codes)) + 1 for codes in kinds)]))
    sizes = np.diff(firsts, append=len(samples))
    _check_lengths(sizes, length, lambda recording: place(rows[firsts[recording]]))

    wanted = -(-_ENOUGH_WINDOWS * length // len(samples))
    overlap = max(1, min(wanted, _MOST_OVERLAP, length, _MOST_CELLS // samples.features.size))
    offsets = [np.arange((size - length) * overlap // length + 1) * length // overlap for size in sizes]
    recording, offset = np.repeat(np.arange(len(sizes)), [*map(len, offsets)]), np.concatenate(offsets)
    first = firsts[recording] + offset
    values = samples.features.to_numpy(np.float64)
    changes = _any_within((np.diff(samples.strata) != 0) | (np.diff(rows) != 1), first, length - 1)
    gaps = _any_within(~np.isfinite(values).all(axis=1), first, length)
    taken = offset % length == 0
    _report(changes[taken], gaps[taken], length, lambda window: place(rows[first[taken][window]]))

    kept = ~(changes | gaps)
    recording, offset, first = recording[kept], offset[kept], first[kept]
    _check_classes(samples, samples.strata[first], length)
    starts = offset + length * np.cumsum(sizes // length + 4)[recording] - length * (sizes // length)[recording]
    windows = np.lib.stride_tricks.sliding_window_view(values, length, axis=0)[first]
    _warn_of_steady(samples.features, length)
    table = replace(samples.take(first), labels=samples.labels[first + length - 1], recordings=recording)
    return table.with_windows(Windows(windows, tuple(samples.features), starts))


def without_gaps(table: Table) -> Table:
    """A table whose file holds windows, less those that lack a sample."""
    assert table.windows
    check_limit("channels", len(table.windows.channels), "X", "its axes must be (windows, channels, samples)")
    if len(table.windows.channels) > table.windows.length:
        shape = shape_text(len(table.windows.channels), table.windows.length)
        log.warning("X holds %s. If its channels come last, transpose it to (windows, channels, samples)", shape)
    gaps = ~np.isfinite(table.windows.samples).all(axis=(1, 2))
    _report(np.zeros(len(gaps), bool), gaps, table.windows.length, lambda window: f"window {window + 1}")
    _check_classes(table, table.strata[~gaps], table.windows.length)
    table = table.take(np.flatnonzero(~gaps)) if gaps.any() else table
    return table.with_windows(table.windows)


def clock_jumps(columns: Mapping[str, pd.Series], files: np.ndarray | None, place: Place) -> np.ndarray:
    """The places at which one of `columns` that ticks steadily, as a time or a counter does, skips or starts over."""
    jumps = [np.empty(0, np.intp)]
    for name, cells in columns.items():
        times = _seconds(cells) if cells.dtype == "category" else cells.to_numpy(np.float64)
        steps = np.diff(times)
        if np.count_nonzero(~np.isnan(steps)) < 20:
            continue
        tick = np.nanmedian(steps)
        if tick > 0 and np.mean(np.abs(steps - tick) <= tick / 2) >= 0.95:
            odd = ((steps > 1.75 * tick) | (steps < 0)) & (True if files is None else np.diff(files) == 0)
            jumps.append(np.flatnonzero(odd) + 1)
            if odd.any():
                where = counted(len(jumps[-1]), "place"), place(cells.index[jumps[-1][0]])
                log.warning("%r jumps in %s, first at %s. No window spans such a gap in time", name, *where)
    return np.concatenate(jumps)


def in_windows(blocks: Iterable[Block], length: int, file: str, *, testing: bool) -> Iterator[Block]:
    """The consecutive windows in the `blocks` of one recording. One whose class changes has none."""
    rest: Block | None = None
    count = changing = 0
    for frame, labels in blocks:
        if rest:
            frame = pd.concat([rest.frame, frame])
            labels = None if labels is None else pd.api.types.union_categoricals([rest.labels, labels])
        whole = len(frame) // length
        rest = Block(frame.iloc[whole * length :], None if labels is None else labels[whole * length :])
        if labels is not None:
            codes = consecutive(labels.codes, length)
            steady = (codes == codes[:, :1]).all(axis=1) | (labels.categories.dtype == float)
            labels = pd.Categorical.from_codes(np.where(steady, codes[:, -1], -1), labels.categories)
            changing += int(np.count_nonzero(~steady))
        count += whole
        if whole:
            channels = {str(name): consecutive(cells.to_numpy(), length) for name, cells in frame.items()}
            yield Block(frame_of(channels, whole), labels)
    left = len(rest.frame) if rest else 0
    if not count:
        log.warning("%s has %s, fewer than the window of %d, and gives no label", file, counted(left, "sample"), length)
    elif left and not testing:
        log.info("The last %s of %s fill no window, and give no label", counted(left, "sample"), file)
    if changing and testing:
        log.warning("The label changes within %s of %s", counted(changing, "window"), file)


def _seconds(cells: pd.Series) -> np.ndarray:
    """Of dates and times as ISO 8601 writes them. Any other text gives NaN."""
    moments = pd.to_datetime(cells.cat.categories, format="ISO8601", errors="coerce", utc=True)
    return np.append((moments - moments.min()).total_seconds(), np.nan)[cells.cat.codes]


def _warn_of_steady(channels: pd.DataFrame, length: int) -> None:
    """A column that changes less than once in four windows more likely numbers people or takes than measures."""
    for name, cells in channels.items():
        if 0 < np.count_nonzero(np.diff(cells.dropna())) < len(cells) / (4 * length):
            log.warning("The channel %r hardly ever changes. If it names a person or a take, give it to --group", name)


def _any_within(marks: np.ndarray, firsts: np.ndarray, length: int) -> np.ndarray:
    before = np.concatenate([[0], np.cumsum(marks)])
    return before[firsts + length] > before[firsts]


def _check_lengths(sizes: np.ndarray, length: int, place: Place) -> None:
    short = sizes < length
    if short.all():
        raise UserError(
            f"every recording is shorter than the window of {length:,} samples, the longest having {sizes.max():,}; "
            "give a smaller --window"
        )
    if short.any():
        first = int(short.argmax())
        log.warning(
            "Left out %s shorter than the window of %d samples. The first has %d, from %s",
            *(counted(int(short.sum()), "recording"), length, sizes[first], place(first)),
        )


def _report(changes: np.ndarray, gaps: np.ndarray, length: int, place: Place) -> None:
    for faulty, why in ((changes, "whose label changes or is missing"), (gaps & ~changes, "with a gap in the samples")):
        if faulty.any():
            count = f"{faulty.sum():,} of {counted(len(faulty), 'window')}"
            log.warning("Left out %s %s, the first from %s", count, why, place(int(faulty.argmax())))


def _check_classes(table: Table, labels: np.ndarray, length: int) -> None:
    if not table.classes and not len(labels):
        raise UserError(f"no recording has {length:,} samples without a gap; give a smaller --window, or mend the gaps")
    if lost := [table.classes[label] for label in np.setdiff1d(table.strata, labels)]:
        raise UserError(
            f"class {listed(lost)} has no window: no recording keeps to it for {length:,} samples without a gap; "
            f"give a smaller --window, mend the gaps, or remove those rows. {_ROWS_ARE_SAMPLES}"
        )
