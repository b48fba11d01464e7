"""From windows to a model: the front end is chosen, and the ordinary stages train a body in what it leaves."""

import dataclasses
from math import floor
from operator import attrgetter

import numpy as np
from msgspec.structs import replace

from dnm2hw.data.split_windows import grouped
from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.model import CurvePoint, Model, annotate
from dnm2hw.model.front_end import check_window
from dnm2hw.model.model import WindowsRecord
from dnm2hw.progress import log
from dnm2hw.sample.rows import Sample
from dnm2hw.settings import DEFAULT_CEILING, Settings
from dnm2hw.train import pipeline
from dnm2hw.train.compilation import announced
from dnm2hw.train.objective import class_weights
from dnm2hw.train.run import Uncounted
from dnm2hw.train.toolchain import Toolchain
from dnm2hw.train.windows.channels import channel_inputs, codes_of
from dnm2hw.train.windows.choose import Recorded
from dnm2hw.train.windows.core import WholeCore
from dnm2hw.train.windows.typical import Typical, typical_windows

_BODY_EFFORT = 0.6  # the rest of the time has gone into the features


def train_windows(table: Table, settings: Settings, toolchain: Toolchain) -> pipeline.Trained:
    """As `pipeline.train`, for a table of windows. A budget bounds the whole core, in LUTs and in flip-flops."""
    if settings.image:
        raise UserError("--image is for the rows of a table, and this data holds windows")
    table = pipeline.rows_to_learn(table, settings)
    assert table.windows
    check_window(table.windows.length)
    real, learned = _both(table, settings)
    rng, budget = np.random.default_rng(settings.seed), settings.max_luts
    log.info("Choosing features of the %d samples in a window", real.codes.shape[2])
    planned = DEFAULT_CEILING if budget is None else budget
    with announced():
        chosen = learned.choose(settings, planned, rng)
    front_end, room, kept = chosen.front_end, chosen.room, settings.ports_like
    features = front_end.columns(real.ports)
    core = WholeCore(table, real.ports, front_end, planned - floor(room), toolchain, kept is not None)
    body_settings = dataclasses.replace(
        settings,
        max_luts=None if budget is None else floor(room),
        formats={column.column: column.format for column in features},
        effort=_BODY_EFFORT * settings.effort,
        ports_like=kept and replace(kept, inputs=features, front_end=None),  # of which the body keeps the output
        form="rules" if settings.form == "auto" else settings.form,  # counters give thresholds cheaply, and bits dearly
    )
    real_rows = real.real_rows(front_end)
    finish = _Finish(core, real_rows, typical_windows(table, real_rows), settings)
    try:
        body = pipeline.train(learned.body_rows(chosen, rng), body_settings, core).model
    except (pipeline.Interrupted, Uncounted) as stop:
        stop.model = stop.model and finish(stop.model)
        raise
    if budget is not None and body.soma.is_constant:
        size = core.size(body)
        if (least := max(size.luts, size.flip_flops)) > budget:
            raise UserError(
                f"a core for these windows needs --max-luts {least} just to count the samples, and more to classify"
            )
    return pipeline.Trained(finish(body), None)


def _both(table: Table, settings: Settings) -> tuple[Recorded, Recorded]:
    """All windows, and those that are learned from, which leave gaps between the groups."""
    learned = grouped(table)
    assert table.windows and learned.windows
    ports = channel_inputs(table.windows, settings)
    real = Recorded(table, ports, codes_of(table.windows, ports))
    return real, Recorded(
        learned, ports, real.codes if len(learned) == len(table) else codes_of(learned.windows, ports)
    )


@dataclasses.dataclass(frozen=True)
class _Finish:
    """Makes of a trained body, and of each on its curve, the model of the whole core, with evidence of `real` rows."""

    core: WholeCore
    real: Table
    typical: Typical
    settings: Settings

    def __call__(self, body: Model) -> Model:
        return replace(self._model(body), curve=tuple(sorted(map(self._point, body.curve), key=attrgetter("luts"))))

    def _point(self, point: CurvePoint) -> CurvePoint:
        model = self._model(point.model)
        if point.counted and not model.soma.is_constant:
            return replace(point, luts=self.core.size(point.model).luts, model=model)
        return replace(point, luts=point.luts + int(self.core.front_end_size(model).luts), counted=False, model=model)

    def _model(self, body: Model) -> Model:
        real = self.real
        assert body.training
        sample = Sample.of(real, [])
        weights = sample.weighted(class_weights(sample, self.settings)).weights
        model = self.core.whole(annotate(body, real.features, real.labels, weights))
        luts, flip_flops = map(int, self.core.front_end_size(model))
        typical = {port.column: self.typical[port.column] for port in model.inputs}
        record = body.training.settings
        budget = None if record["max_luts"] is None else self.settings.max_luts  # there is none if counting failed
        origin = body.origin and replace(
            body.origin, rules=self._model(body.origin.rules), luts=body.origin.luts + luts
        )
        training = replace(
            body.training,
            settings=record | {"max_luts": budget, "effort": self.settings.effort},
            origin=origin,
            windows=WindowsRecord(luts, flip_flops, typical),
        )
        return replace(model, training=training)
