"""What `train --json` prints."""

from typing import Any

import numpy as np

from dnm2hw.data import Table
from dnm2hw.model import Model
from dnm2hw.model.soma import dendrites_of
from dnm2hw.report.confusion import Confusion
from dnm2hw.report.repeats import Repeats
from dnm2hw.report.terminal.text import is_own, metric_name, rising_at


def summary(model: Model, train: Table, test: Table | None, neuron_answers: np.ndarray | None) -> dict[str, Any]:
    """Whatever needs test rows is None without them."""
    tested = test and Confusion.of(test.labels, model.classify(test.features), len(test.classes))
    repeats = Repeats.of(model, train, test) if test else None
    facts = {
        "rows": train.rows_read,
        "train_rows": len(train),
        "test_rows": len(test or ()),
        "label": model.label,
        "features": model.features,
        "left_out": dict(train.left_out),
        "classes": model.classes,
        "inputs": [each.column for each in model.inputs],
        "soma": type(model.soma).__name__.lower(),
        "dendrites": len(dendrites_of(model.soma)),
        "stage": model.training and model.training.stage,
        "train_accuracy": _accuracy(model.classify(train.features), train),
        "test_accuracy": tested.accuracy if tested else None,
        "repeated_test_rows": repeats and repeats.repeated,
        "new_test_accuracy": repeats and repeats.new_accuracy,
        "baseline_accuracy": _accuracy(np.bincount(train.labels).argmax(), test),
        "recall": {name: tested.recall(index) for index, name in enumerate(test.classes)} if test and tested else None,
        "curve_measure": metric_name(model),
        "curve_rising_at": rising_at(model),
        "curve": [
            {"luts": each.luts, "counted": each.counted, "validation": each.validation, "chosen": is_own(each, model)}
            for each in model.curve
        ],
    }
    return facts if neuron_answers is None else facts | {"neuron_test_accuracy": _accuracy(neuron_answers, test)}


def _accuracy(answers: np.ndarray | np.integer, table: Table | None) -> float | None:
    return float(np.mean(answers == table.labels)) if table else None
