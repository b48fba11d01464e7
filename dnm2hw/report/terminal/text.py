"""What the terminal shows. Each function returns plain text, with no markup for a user's names to collide with."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from rich.cells import cell_len

from dnm2hw.model import CurvePoint, Model
from dnm2hw.model.soma import dendrites_of
from dnm2hw.model.wording import name, rule_lines
from dnm2hw.report.confusion import Confusion
from dnm2hw.report.repeats import Repeats

if TYPE_CHECKING:
    from dnm2hw.data.table import Table

SHOWN_DENDRITES = 30  # by `train`, so that the scores stay on the screen


def training_summary(model: Model, train: Table, test: Table | None, neuron_answers: np.ndarray | None = None) -> str:
    """What `train` prints. `neuron_answers` are for the test rows, or for the training rows if there are none."""
    parts = [rules(model, SHOWN_DENDRITES), scores(model, train, test, neuron_answers), curve(model)]
    return "\n\n".join(filter(None, parts))


def rules(model: Model, limit: int | None = None) -> str:
    heading, *dendrites, fallback = rule_lines(model)
    if limit is not None and len(dendrites) > limit:
        kept = limit * 2 // 3
        dendrites[kept:] = [f"  ... and {len(dendrites) - kept} more dendrites, which `dnm2hw explain` lists"]
    return "\n".join([heading, *dendrites, fallback])


def scores(model: Model, train: Table, test: Table | None, neuron_answers: np.ndarray | None = None) -> str:
    table = test or train
    confusion = Confusion.of(table.labels, model.classify(table.features), len(table.classes))
    majority = int(np.bincount(train.labels).argmax())
    accuracies = [("circuit", percent(confusion.accuracy), "")]
    if test and (repeats := Repeats.of(model, train, test)).repeated:
        others = f"on {counted(repeats.new, 'row')}; the other {repeats.repeated:,}" if repeats.new else "all test rows"
        note = f"{others} repeat training rows"
        accuracies.append(("new rows", percent(repeats.new_accuracy), note))
    if neuron_answers is not None:
        accuracies.append(("neuron", percent(np.mean(neuron_answers == table.labels)), "before pruning"))
    baseline = confusion.support[majority] / confusion.rows
    accuracies.append(("baseline", percent(baseline), f"always {name(model.classes[majority])}, the majority class"))
    recalls = [
        (name(label), percent(confusion.recall(index)), "of", counted(confusion.support[index], "row"))
        for index, label in enumerate(table.classes)  # test rows may hold classes that training never saw
    ]
    rows = counted(len(table), "row")
    heading = f"Test accuracy, on {rows}" if test else f"Training accuracy, on {rows}; none were held out for a test"
    return "\n".join([heading, aligned(accuracies, "<><"), "Recall", aligned(recalls, "<><>")])


def curve(model: Model) -> str:
    """The accuracy-versus-LUT curve as a table, or nothing if the model has none."""
    if not model.curve:
        return ""
    rows = [("point", "LUTs", metric_name(model), "soma", "dendrites", "")]
    for index, point in enumerate(model.curve, 1):
        soma = point.model.soma
        size = str(len(dendrites_of(soma)))
        mark = "<- this model" if is_own(point, model) else ""
        rows.append((str(index), luts(point), percent(point.validation), type(soma).__name__.lower(), size, mark))
    lines = ["What LUTs buy, on training rows held out for validation", aligned(rows, ">>><><")]
    if not all(point.counted for point in model.curve):
        lines.append("  ~ marks an estimate, not a count by synthesis")
    if ceiling := rising_at(model):
        lines.append(f"  The curve still rises at {ceiling:,} LUTs, the largest size tried. --max-luts can allow more")
    return "\n".join(lines)


def is_own(point: CurvePoint, model: Model) -> bool:
    """One point at most is. A saved curve may list the circuit twice, and then the record of training tells which."""
    alike = [each for each in model.curve if each.model.soma == model.soma]
    return point is max(alike, key=lambda each: each.model.training == model.training, default=None)


def rising_at(model: Model) -> int | None:
    """The largest size that training tried, if that was the best."""
    size = model.training.settings.get("rising_at") if model.training else None
    return size if isinstance(size, int) else None


def metric_name(model: Model) -> str:
    """What the curve's `validation` measures."""
    settings = model.training.settings if model.training else {}
    metric = str(settings.get("measure") or settings.get("metric", "accuracy"))
    return "F1" if metric == "f1" else name(metric.replace("-", " "))


def luts(point: CurvePoint) -> str:
    return f"{'' if point.counted else '~'}{point.luts:,}"


def percent(share: float | None) -> str:
    """Only all is shown as 100%, and only none as 0%."""
    if share is None:
        return "n/a"
    if 0 < share < 0.00005:
        return "<0.01%"
    return ">99.99%" if 0.99995 <= share < 1 else f"{share:.2%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def aligned(rows: Sequence[Sequence[str]], sides: str) -> str:
    """An indented table. `sides` has < or > for each column. Wide characters take two cells, as in a terminal."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, side: str, width: int) -> str:
        padding = " " * (width - cell_len(cell))
        return cell + padding if side == "<" else padding + cell

    return "\n".join("  " + "  ".join(map(padded, row, sides, widths)).rstrip() for row in rows)
