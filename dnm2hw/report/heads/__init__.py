"""How each kind of head is assessed and shown. A new kind needs a `HeadView`, and an entry in `VIEWS`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from dnm2hw.model import AlarmHead, ClassHead, DetectorHead, Head, Model, ValueHead
from dnm2hw.report.assessment import Assessment
from dnm2hw.report.heads.alarms import AlarmView, DetectorView
from dnm2hw.report.heads.classes import ClassView
from dnm2hw.report.heads.values import ValueView
from dnm2hw.report.heads.view import HeadView

if TYPE_CHECKING:
    import numpy as np

    from dnm2hw.data import Table

VIEWS: dict[type[Head], type[HeadView]] = {
    ClassHead: ClassView,
    AlarmHead: AlarmView,
    DetectorHead: DetectorView,
    ValueHead: ValueView,
}


def head_view(model: Model, tested: Assessment | None = None) -> HeadView:
    """The view of `model`, with what it holds of its training rows and with the rows that were `tested`."""
    view = VIEWS[type(model.head)](model, tested=tested)
    # Rows without a label have taken an imported model's answers, against which no figure is an accuracy.
    if not model.evidence or (model.training and model.training.settings.get("unlabelled_rows")):
        return view
    return replace(view, trained=view.from_evidence(model.evidence))


def view_on(model: Model, train: Table, test: Table | None, neuron_answers: np.ndarray | None = None) -> HeadView:
    """The view of a model just trained. `neuron_answers` are for `test`, or for `train` if there is none."""
    view = head_view(model)
    neuron = None if neuron_answers is None else float((neuron_answers == (test or train).labels).mean())
    tested = view.assess(test, f"test {view.row}s", train) if test else None
    return replace(view, trained=view.fitted(train), tested=tested, neuron_accuracy=neuron)
