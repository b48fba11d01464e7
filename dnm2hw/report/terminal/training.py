"""What `train` prints, as text or as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dnm2hw.model import Model
from dnm2hw.report.curve import chosen_point, measure_name, rising_at
from dnm2hw.report.merit import merits_on
from dnm2hw.report.terminal.curve import curve_text
from dnm2hw.report.terminal.rules import rules_text

if TYPE_CHECKING:
    import numpy as np

    from dnm2hw.data import Table

_SHOWN_DENDRITES = 30  # so that the scores stay on the screen


def training_text(model: Model, train: Table, test: Table | None, neuron_answers: np.ndarray | None = None) -> str:
    """The rules, their figures of merit and the curve. `neuron_answers` are for `test`, or else for `train`."""
    merits = merits_on(model, train, test, neuron_answers)
    return "\n\n".join(filter(None, [rules_text(model, _SHOWN_DENDRITES), merits.text(), curve_text(model)]))


def training_json(
    model: Model, train: Table, test: Table | None, neuron_answers: np.ndarray | None = None
) -> dict[str, object]:
    """The members of `train --json`, from the same arguments as `training_text`."""
    chosen = chosen_point(model)
    return {
        "rows": train.rows_read,
        "train_rows": len(train),
        "test_rows": len(test or ()),
        "label": model.label,
        "features": model.features,
        "left_out": dict(train.left_out),
        "classes": model.classes,
        "inputs": [port.column for port in model.inputs],
        "soma": model.soma.kind,
        "dendrites": model.soma.size.get("dendrites"),
        "stage": model.training and model.training.stage,
        **merits_on(model, train, test, neuron_answers).json(),
        "curve_measure": measure_name(model),
        "curve_rising_at": rising_at(model),
        "curve": [
            {"luts": point.luts, "counted": point.counted, "validation": point.validation, "chosen": point is chosen}
            for point in model.curve
        ],
    }
