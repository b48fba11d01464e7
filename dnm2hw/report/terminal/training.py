"""What `train` prints, as text or as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING

import msgspec

from dnm2hw.model import Model
from dnm2hw.report.curve import Measure, chosen_point, luts_text, rising_at
from dnm2hw.report.heads import HeadView, head_view, view_on
from dnm2hw.report.terminal.curve import curve_text
from dnm2hw.report.terminal.rules import rules_text
from dnm2hw.text import aligned

if TYPE_CHECKING:
    import numpy as np

    from dnm2hw.data import Table

SHOWN_DENDRITES = 30  # so that the scores stay on the screen


def training_text(model: Model, train: Table, test: Table | None, neuron_answers: np.ndarray | None = None) -> str:
    """The rules, their figures of merit and the curve. `neuron_answers` are for `test`, or else for `train`."""
    view = view_on(model, train, test, neuron_answers)
    return "\n\n".join(
        filter(None, [rules_text(model, SHOWN_DENDRITES), view.text(), _origin_text(view, test), curve_text(model)])
    )


def _origin_text(view: HeadView, test: Table | None) -> str:
    if not (origin := view.model.origin):
        return ""
    chosen, measure = chosen_point(view.model), view.measure
    columns = [("", "this network", "the rules"), ("LUTs", luts_text(chosen) if chosen else "", f"{origin.luts:,}")]
    if origin.validation is not None:
        scores = measure.text(origin.network_validation), measure.text(origin.validation)
        columns.append((f"validation {measure.title}", *scores))
    if test:
        (measure, own), (_, theirs) = view.headline(view.shown), _headline(origin.rules, test)
        columns.append((f"test {measure.title}", measure.text(own), measure.text(theirs)))
    table = aligned(list(zip(*columns, strict=True)), "<" + ">" * (len(columns) - 1))
    agreement = f"  The rules {view.agreement(origin.agreement)}. --form rules gives the readable rules"
    return f"What the rules would have scored\n{table}\n{agreement}"


def _origin_json(view: HeadView, test: Table | None) -> dict[str, object] | None:
    if not (origin := view.model.origin):
        return None
    measure, _ = view.headline(view.shown)
    return {
        "luts": origin.luts,
        "dendrites": origin.rules.soma.size["dendrites"],
        "validation": origin.validation,
        "network_validation": origin.network_validation,
        f"test_{measure.name}": _headline(origin.rules, test)[1] if test else None,
        "agreement": origin.agreement,
    }


def _headline(model: Model, test: Table) -> tuple[Measure, float | None]:
    view = head_view(model)
    return view.headline(view.totals(test, model.classify(test.features), "test rows"))


def training_json(
    model: Model, train: Table, test: Table | None, neuron_answers: np.ndarray | None = None
) -> dict[str, object]:
    """The members of `train --json`, from the same arguments as `training_text`."""
    chosen, view = chosen_point(model), view_on(model, train, test, neuron_answers)
    return {
        "rows": train.rows_read,
        "train_rows": len(train),
        "test_rows": len(test or ()),
        "task": view.task,
        "label": model.label,
        "features": model.features,
        "left_out": dict(train.left_out),
        "classes": model.classes,
        "inputs": [port.column for port in model.inputs],
        "form": model.form,
        "soma": model.soma.kind,
        "dendrites": model.soma.size.get("dendrites"),
        "stage": model.training and model.training.stage,
        **view.json(),
        "intervals_from": view.tested and msgspec.to_builtins(view.tested.basis),
        "rules": _origin_json(view, test),
        "curve_measure": view.measure.name,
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
