"""The tables of alarms and detectors, whose rows fall on two sides whatever their labels are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dnm2hw.data.cells import find, fold
from dnm2hw.data.infer.header import LABEL_NAMES
from dnm2hw.data.infer.roles import new_name
from dnm2hw.data.joined import Joined, folder_and_name, join
from dnm2hw.data.options import Reading
from dnm2hw.data.schema import PLAINLY_NORMAL, Sides
from dnm2hw.data.source import Source
from dnm2hw.data.table import Table, column_among
from dnm2hw.errors import UserError
from dnm2hw.metrics import DETECTOR_CLASSES
from dnm2hw.progress import log
from dnm2hw.text import counted, listed


def detector_source(sources: Sequence[Source], reading: Reading, *, has_test: bool) -> tuple[Source, Reading]:
    """One source with a label. Where the files have none, it is a column that calls every row normal."""
    first, named = sources[0], sides_of(reading)
    given = [reading.label] if isinstance(reading.label, str) else list(reading.label or ())
    spoken_for = {
        column_among(first.names, column) for column in (*reading.keep, *reading.ignore, *reading.categorical)
    }
    called = [name for name in first.names if fold(name) in LABEL_NAMES and name not in spoken_for]
    if given:  # it may be a column of the test rows alone
        is_labelled = not has_test or len(given) > 1 or _has_column(first, given[0])
    else:
        is_labelled = bool(called or first.label or _has_named_class(sources, named, has_test=has_test))
    if is_labelled:
        return join(sources, label_given=bool(given)), reading
    label = new_name(given[0] if given and not given[0].isdecimal() else "class", first.names)
    source = Joined(sources, [DETECTOR_CLASSES[0]] * len(sources), label)
    source.test = first.test if len(sources) == 1 else None
    return source, replace(reading, label=label, classes=())


def for_detector(tables: Sequence[Table], reading: Reading) -> list[Table]:
    """The normal ones of the training rows, and any test rows, with a detector's classes."""
    train, sides = tables[0], sides_of(reading)
    labelled = train.classes != DETECTOR_CLASSES[:1]
    if find([sides.named], train.classes)[0] >= 0:
        sides = sides._replace(required=sides.assumed or not labelled)
        labels = sides.labels(train.classes)
    elif not labelled or len(train.classes) == 1 and reading.normal is None:
        labels = np.zeros(1, np.intp)
        sides = Sides(train.classes[0], 0) if sides.assumed else sides
    elif sides.assumed:
        raise UserError(
            f"a detector learns from normal rows alone, but {train.label!r} holds {listed(train.classes)}; "
            "name the normal class with --normal, or give the column to --ignore or --keep"
        )
    else:
        raise _no_such_class(sides.named, train)
    train, *test = (
        replace(table, classes=DETECTOR_CLASSES, labels=labels[table.labels], sides=sides) for table in tables
    )
    if train.labels.all():
        raise UserError("a detector learns from normal rows, and every training row is an anomaly")
    if anomalies := int(train.labels.sum()):
        log.info("Learning from the normal rows alone, and leaving out %s", counted(anomalies, "other"))
        train = train.take(np.flatnonzero(train.labels == 0))
    return [train, *test]


def positive_class(table: Table, given: str | None) -> str:
    """An alarm's class: the one that is `given`, else the rarest, and of equally rare ones the last."""
    counts = np.bincount(table.labels, minlength=len(table.classes))
    if given is None:
        rarest = min(np.flatnonzero(counts)[::-1], key=counts.__getitem__)
        log.info("The alarm is for %r, the rarer class; --positive chooses another", table.classes[rarest])
        return table.classes[rarest]
    [place] = find([given], table.classes)
    if place < 0 or not counts[place]:
        raise _no_such_class(given, table)
    return table.classes[place]


def against_the_rest(train: Table, test: Table | None, positive: str) -> tuple[Table, Table | None]:
    """Where training has more than two classes, all but `positive` become one."""
    if len(train.classes) == 2:
        return train, test
    classes, sides = (new_name("other", [positive]), positive), Sides(positive, 1)

    def pooled(table: Table) -> Table:
        return replace(table, classes=classes, labels=sides.labels(table.classes)[table.labels], sides=sides)

    return pooled(train), test and pooled(test)


def sides_of(reading: Reading) -> Sides:
    """Until the training rows show the class that the user named, the test rows must."""
    if reading.positive is not None:
        return Sides(reading.positive, 1, required=True)
    return PLAINLY_NORMAL if reading.normal is None else Sides(reading.normal, 0, required=True)


def _has_named_class(sources: Sequence[Source], sides: Sides, *, has_test: bool) -> bool:
    """Whether the class that `sides` name must be told from others in these files, and not only in test rows."""
    named, names = fold(sides.named), zip(*(folder_and_name(source.file) for source in sources), strict=True)
    folders, stems = ({*map(fold, same_kind)} for same_kind in names)
    if len(sources) > 1 and named in folders | stems:
        return named in stems or len(folders) > 1 or sides.side == 1  # else the one folder holds the normal takes
    return not (has_test or sides.assumed)


def _has_column(source: Source, column: str) -> bool:
    return find([column], source.names)[0] >= 0 or (column.isdecimal() and int(column) <= len(source.names))


def _no_such_class(name: str, table: Table) -> UserError:
    present = [table.classes[label] for label in np.unique(table.labels)]
    return UserError(f"no training row has the class {name!r}; {table.label!r} holds {listed(present)}")
