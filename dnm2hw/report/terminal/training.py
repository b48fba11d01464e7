"""What `train` prints, as text or as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dnm2hw.model import Model
from dnm2hw.report.assessment import count_answers
from dnm2hw.report.curve import chosen_point, luts_text, measure_name, rising_at
from dnm2hw.report.merit import merits_on
from dnm2hw.report.terminal.curve import curve_text
from dnm2hw.report.terminal.rules import rules_text
from dnm2hw.text import aligned, percent

if TYPE_CHECKING:
    import numpy as np

    from dnm2hw.data import Table

_SHOWN_DENDRITES = 30  # so that the scores stay on the screen


def training_text(model: Model, train: Table, test: Table | None, neuron_answers: np.ndarray | None = None) -> str:
    """The rules, their figures of merit and the curve. `neuron_answers` are for `test`, or else for `train`."""
    merits = merits_on(model, train, test, neuron_answers)
    return "\n\n".join(
        filter(None, [rules_text(model, _SHOWN_DENDRITES), merits.text(), _origin_text(model, test), curve_text(model)])
    )


def _origin_text(model: Model, test: Table | None) -> str:
    if not (origin := model.origin):
        return ""
    measure = f"validation {measure_name(model)}"
    chosen = chosen_point(model)
    columns = [("", "this network", "the rules"), ("LUTs", luts_text(chosen) if chosen else "", f"{origin.luts:,}")]
    if origin.validation is not None:
        columns.append((measure, percent(origin.network_validation), percent(origin.validation)))
    if test:
        columns.append(("test accuracy", percent(_accuracy(model, test)), percent(_accuracy(origin.rules, test))))
    table = aligned(list(zip(*columns, strict=True)), "<" + ">" * (len(columns) - 1))
    agreement = (
        f"  They agree on {percent(origin.agreement)} of the training rows. --form rules gives the readable rules"
    )
    return f"What the rules would have scored\n{table}\n{agreement}"


def _origin_json(model: Model, test: Table | None) -> dict[str, object] | None:
    if not (origin := model.origin):
        return None
    return {
        "luts": origin.luts,
        "dendrites": origin.rules.soma.size["dendrites"],
        "validation": origin.validation,
        "network_validation": origin.network_validation,
        "test_accuracy": _accuracy(origin.rules, test) if test else None,
        "agreement": origin.agreement,
    }


def _accuracy(model: Model, test: Table) -> float:
    return count_answers(model, test, "test rows").confusion.accuracy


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
        "form": model.form,
        "soma": model.soma.kind,
        "dendrites": model.soma.size.get("dendrites"),
        "stage": model.training and model.training.stage,
        **merits_on(model, train, test, neuron_answers).json(),
        "rules": _origin_json(model, test),
        "curve_measure": measure_name(model),
        "curve_rising_at": rising_at(model),
        "curve": [
            {
                "luts": point.luts,
                "counted": point.counted,
                "validation": point.validation,
                "form": point.model.form,
                "chosen": point is chosen,
            }
            for point in model.curve
        ],
    }
