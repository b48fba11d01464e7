"""What each column is for, as far as the options and the file say."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from dnm2hw.data.cells import find
from dnm2hw.data.infer.labels import default_label
from dnm2hw.data.infer.left_out import LEAVING_OUT
from dnm2hw.data.options import Reading, Splitting
from dnm2hw.data.source import Source
from dnm2hw.data.table import column_among
from dnm2hw.errors import UserError
from dnm2hw.progress import log

_CAPTURE = ["Sample in Buffer", "Sample in Window", "TRIGGER"]  # beside the probes, in a file from Vivado's ILA


class Roles(NamedTuple):
    """What the options and the file say of the columns, before a row is read."""

    label: str
    label_columns: list[str]  # the label alone, or those of a one-hot label, which then has a name of its own
    group: str | None
    left_out: dict[str, str]
    kept: set[str]
    categorical: set[str]

    @classmethod
    def of(cls, source: Source, reading: Reading, splitting: Splitting) -> Roles:
        """Resolve the names and positions that the user gave."""
        names = source.names
        [(commonest, count)] = Counter(names).most_common(1)
        if count > 1:
            raise UserError(f"{count} columns are called {commonest!r}; give each a name of its own")
        ignored, kept, categorical = (
            {column_among(names, column) for column in columns}
            for columns in (reading.ignore, reading.keep, reading.categorical)
        )
        group = None if splitting.group is None else column_among(names, splitting.group)
        if group is None and source.windows and "group" in names:
            group = "group"
        left_out = {name: "it is ignored" for name in names if name in ignored}
        if group and group not in kept:
            left_out[group] = "it groups the split"
        label_columns = _label_columns(source, reading, ignored | {group or ""})
        label = label_columns[0] if len(label_columns) == 1 else new_name("class", names)
        declared = dict.fromkeys(sorted(source.index), "it is the index of the rows")
        if min(capture := find(_CAPTURE, names)) >= 0:
            declared |= dict.fromkeys((names[place] for place in capture), "it places the sample in the capture")
        for name in [name for name in declared if name not in {*kept, *categorical, *label_columns, *left_out}]:
            left_out[name] = declared[name]
            log.info(LEAVING_OUT, repr(name), left_out[name])
        return cls(label, label_columns, group, left_out, kept | categorical, categorical | source.nominal)


def _label_columns(source: Source, reading: Reading, taken: set[str]) -> list[str]:
    names = source.names
    given = [reading.label] if isinstance(reading.label, str) else reading.label or ()
    if labels := list(dict.fromkeys(column_among(names, column) for column in given)):
        if clashing := [label for label in labels if label in taken]:
            raise UserError(f"{clashing[0]!r} is the label, so it can neither be ignored nor group the split")
        return labels
    free = [name for name in names if name not in taken]
    if not free:
        raise UserError("every column is ignored")
    label = default_label(free)
    if not source.is_unlabelled:  # else the label is the name of each file
        log.info("Taking %r as the label; --label chooses another", label)
    return [label]


def new_name(name: str, taken: Sequence[str]) -> str:
    """`name`, lengthened until no column has it."""
    while name in taken:
        name += "_"
    return name
