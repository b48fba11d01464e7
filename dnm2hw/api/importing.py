"""From the trees of another library to a model: tree for tree, or as the teacher of a small circuit."""

from __future__ import annotations

from dataclasses import dataclass, replace
from importlib.util import find_spec
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dnm2hw.api.keywords import FilePath, Files, ImportOptions, check_keywords, names_files
from dnm2hw.api.options import Keywords, reading_of, settings_of, splitting_of, with_formats
from dnm2hw.api.records import check_record_replaceable, save_record
from dnm2hw.data.frames import as_frame
from dnm2hw.data.split import held_out
from dnm2hw.errors import UsageError, UserError
from dnm2hw.files import check_writable
from dnm2hw.model import Model, Training, annotate, check_replaceable, save
from dnm2hw.progress import log
from dnm2hw.report.imitation import Imitation
from dnm2hw.report.record import record_of
from dnm2hw.report.terminal.curve import curve_text
from dnm2hw.report.terminal.rules import rules_text
from dnm2hw.sample.predictor import Predictor
from dnm2hw.text import counted

if TYPE_CHECKING:
    from dnm2hw.importing.ensemble import Ensemble
    from dnm2hw.importing.rows import Examples
    from dnm2hw.settings import Settings

_SHOWN_DENDRITES = 30
_OF_TRAINING = ("form", "max_depth", "effort", "test_size", "split_by_order")


@dataclass(frozen=True)
class ImportResult:
    """An imported model, and how it compares with its source. `print` shows what `dnm2hw import` does."""

    model: Model
    trees: int  # in the source
    leaf_bits: int | None  # None where no leaf was rounded
    imitation: Imitation

    def __str__(self) -> str:
        rounded = f", with leaves of {counted(self.leaf_bits, 'bit')}" if self.leaf_bits else ""
        origin = f"{'Taught by' if self.model.budgeted else 'Imported'} {counted(self.trees, 'tree')}{rounded}"
        parts = [rules_text(self.model, _SHOWN_DENDRITES), origin, str(self.imitation), curve_text(self.model)]
        return "\n\n".join(filter(None, parts))

    def summary(self) -> dict[str, Any]:
        """The figures of `dnm2hw import --json`, such as "agreement"."""
        model = self.model
        return {
            "source": self.imitation.teacher,
            "trees": self.trees,
            "leaf_bits": self.leaf_bits,
            "label": model.label,
            "features": model.features,
            "classes": model.classes,
            "inputs": [port.column for port in model.inputs],
            "form": model.form,
            "soma": model.soma.kind,
            "dendrites": model.soma.size.get("dendrites"),
            "compared_rows": self.imitation.rows,
            **self.imitation.summary(),
        }


def import_model(estimator: object, X: Files | pd.DataFrame | ArrayLike, **options: Unpack[ImportOptions]) -> Model:
    """The model for a fitted tree, forest or boosted model of scikit-learn, XGBoost or LightGBM, or for a saved file.

    `X` has rows such as the model meets. They decide the ports, and the bits of an ensemble's leaves. With `max_luts`,
    a small circuit learns to imitate it on all of them. `import_trees` also gives the agreement and the accuracy.
    """
    if options.get("max_luts") is not None and options.get("test") is None:
        options.setdefault("test_size", 0)
    result = import_trees(estimator, X, **options)
    log.info("%s", result.imitation)
    return result.model


def import_trees(
    source: object,
    data: Files | pd.DataFrame | ArrayLike,
    path: FilePath | None = None,
    **options: Unpack[ImportOptions],
) -> ImportResult:
    """Import the trees in the file or the fitted object `source`, and compare the result, as `dnm2hw import` does.

    `data` has rows such as the model meets, with labels or without. With `path`, the model is saved there.
    """
    check_keywords(options, ImportOptions)
    if not (find_spec("treelite") and find_spec("ubjson")):
        raise UserError("importing trees needs treelite and py-ubjson: pip install treelite py-ubjson")

    from dnm2hw.importing.libraries.load import load_ensemble
    from dnm2hw.importing.rows import read_examples, read_more

    test_frame = options.pop("test") if isinstance(options.get("test"), pd.DataFrame) else None
    reading, splitting, settings = reading_of(options), splitting_of(options), settings_of(options)
    test_data = splitting.test if test_frame is None else test_frame
    _check_options(options)
    path = None if path is None else Path(path)
    if path:
        check_replaceable(path)
        check_record_replaceable(path)
        check_writable(path)
    ensemble = load_ensemble(source)
    rows = read_examples(data if names_files(data) else as_frame(data), ensemble, reading)
    test = None if test_data is None else read_more(test_data, ensemble, reading, rows)
    settings = with_formats(settings, options.get("formats"), rows.table)
    if settings.max_luts is None:
        result = _tree_for_tree(ensemble, rows, test, settings, options.get("leaf_bits"))
    else:
        if not test:
            held = held_out(
                rows.table.strata, splitting.test_size, settings.seed, by_order=splitting.by_order, groups=None
            )
            rows, test = rows.take(np.flatnonzero(~held)), rows.take(np.flatnonzero(held)) if held.any() else None
        rows = replace(rows, table=replace(rows.table, ordered=splitting.by_order))
        result = _shrunk(ensemble, rows, test, settings, path)
    result = replace(result, model=_noting_unlabelled(result.model, rows))
    if path:
        save(result.model, path)
        tested = test.table.take(np.flatnonzero(test.labelled)) if test else None
        if tested and test_data is None:
            tested = replace(tested, files=())  # they are part of the same data
        save_record(record_of(result.model, rows.table, tested or None), path)
    return result


def _noting_unlabelled(model: Model, rows: Examples) -> Model:
    """A report must not take the evidence of such rows for an accuracy."""
    if rows.labelled.all() or not (training := model.training):
        return model
    settings = training.settings | {"unlabelled_rows": int(np.sum(~rows.labelled))}
    curve = tuple(msgspec.structs.replace(point, model=_noting_unlabelled(point.model, rows)) for point in model.curve)
    return msgspec.structs.replace(model, training=msgspec.structs.replace(training, settings=settings), curve=curve)


def _check_options(options: Keywords) -> None:
    from dnm2hw.importing.leaves import MOST_BITS

    bits = options.get("leaf_bits")
    if bits is not None and not (isinstance(bits, Integral) and 1 <= int(bits) <= MOST_BITS):
        raise UserError(f"a leaf has 1 to {MOST_BITS} bits, not {bits!r}")
    if options.get("max_luts") is not None:
        if bits:
            raise UsageError("under --max-luts the circuit keeps no leaves; give --leaf-bits or --max-luts, not both")
    elif given := [name for name in _OF_TRAINING if options.get(name)]:
        raise UsageError(
            f"--{given[0].replace('_', '-')} bears only on a circuit that imitates the trees, so it needs --max-luts"
        )


def _tree_for_tree(
    ensemble: Ensemble, rows: Examples, test: Examples | None, settings: Settings, leaf_bits: int | None
) -> ImportResult:
    from dnm2hw.importing.direct import converted

    model, bits = converted(ensemble, rows, settings, leaf_bits)
    trees, imitation = len(ensemble.trees), _compared(model, ensemble, rows, test)
    agreement = (_compared(model, ensemble, rows, None) if test else imitation).agreement
    origin: dict[str, str | float | None] = {"source": ensemble.library, "trees": trees, "leaf_bits": bits}
    training = Training("import", {**origin, "agreement": round(agreement, 6), "target": settings.target})
    model = msgspec.structs.replace(model, training=training)
    return ImportResult(annotate(model, rows.table.features, rows.table.labels), trees, bits, imitation)


def _shrunk(
    ensemble: Ensemble, rows: Examples, test: Examples | None, settings: Settings, path: Path | None
) -> ImportResult:
    from dnm2hw.api.training import train, train_or_rescue
    from dnm2hw.importing.rows import matrix_of

    teacher = Predictor(ensemble.library, lambda features: ensemble.opinion(matrix_of(features, rows.codes)))
    settings = replace(settings, teacher=teacher, task="classify" if rows.table.classes else "regress")
    model = (train_or_rescue(rows.table, settings, path) if path else train(rows.table, settings)).model
    return ImportResult(model, len(ensemble.trees), None, _compared(model, ensemble, rows, test))


def _compared(model: Model, ensemble: Ensemble, rows: Examples, test: Examples | None) -> Imitation:
    shown = test or rows
    return Imitation.of(model, ensemble.library, shown.answers, shown.table, shown.labelled, held_out=bool(test))
