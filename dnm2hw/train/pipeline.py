"""From a table to a model, by a list of stages."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from dnm2hw.data.table import Table
from dnm2hw.errors import UserError
from dnm2hw.model import Model
from dnm2hw.neuron.neuron_fitness import TrainedNeuron
from dnm2hw.progress import log
from dnm2hw.settings import Settings
from dnm2hw.train.compilation import announced
from dnm2hw.train.record import finished_model
from dnm2hw.train.run import TrainingRun, Uncounted
from dnm2hw.train.stages.evolve import evolve
from dnm2hw.train.stages.fit_budget import fit_budget, trim_to_budget
from dnm2hw.train.stages.prune import prune
from dnm2hw.train.toolchain import Toolchain
from dnm2hw.train.workers import return_freed_memory

Stage = Callable[[TrainingRun], None]


def stages_for(settings: Settings) -> list[Stage]:
    """The stages, in order. Those of refinement load scikit-learn, which the papers' methods do without."""
    if not settings.refine:
        return [evolve, prune, fit_budget]

    from dnm2hw.train.stages.cut_folds import cut_folds
    from dnm2hw.train.stages.distill import distill
    from dnm2hw.train.stages.final_luts import final_luts
    from dnm2hw.train.stages.final_search import final_search
    from dnm2hw.train.stages.judge_at_rate import judge_at_rate
    from dnm2hw.train.stages.sweep_luts import sweep_luts
    from dnm2hw.train.stages.sweep_sizes import sweep_sizes

    teaching = [] if settings.task == "anomaly" else [distill]  # a detector's rows come from a teacher already
    rules: list[Stage] = [evolve, prune, cut_folds, *teaching, judge_at_rate, sweep_sizes, final_search, fit_budget]
    return [*rules, sweep_luts, final_luts] if settings.tries_luts else rules


@dataclass(frozen=True)
class Trained:
    """What training gives."""

    model: Model
    neuron: TrainedNeuron | None  # the continuous one, under neuron fitness


class Interrupted(KeyboardInterrupt):
    """Ctrl-C came after the first circuit. `model` is the best one so far, and it keeps to the budget."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model


def train(table: Table, settings: Settings, toolchain: Toolchain | None = None) -> Trained:
    """Train on every row of `table`. A budget, a depth or a LUT network in `settings` needs a `toolchain`."""
    if toolchain is None and settings.needs_toolchain:
        raise UserError("a budget, a depth or a LUT network needs a toolchain that counts LUTs")
    table = rows_to_learn(table, settings)
    with announced():
        run = TrainingRun.of(table, settings, toolchain)
        try:
            model = _run_stages(run)
        except Uncounted as failure:
            run.settings = replace(settings, max_luts=None, max_depth=None)
            failure.model = finished_model(run)
            raise
    if model.soma.is_constant:
        log.warning("the circuit is constant: %s", _why_constant(run))
    if kept := settings.ports_like:
        _warn_of_changed_output(kept, model)
    return Trained(model, run.evolved.neuron)


def rows_to_learn(table: Table, settings: Settings) -> Table:
    """Those that have any weight, with the class codes of the ports to keep."""
    if settings.ports_like:
        table = table.with_classes(settings.ports_like.classes)
    if table.weights is not None and not table.weights.all():
        table = table.take(np.flatnonzero(table.weights))
    return table


def _run_stages(run: TrainingRun) -> Model:
    try:
        with run.resources:
            for stage in stages_for(run.settings):
                return_freed_memory()
                stage(run)
        return_freed_memory()
        return finished_model(run)
    except KeyboardInterrupt:
        if not hasattr(run, "outcome"):  # there is no circuit yet
            raise
        log.info("Stopping with the best circuit so far; press Ctrl-C again to drop it")
        trim_to_budget(run)
        raise Interrupted(finished_model(run)) from None


def _warn_of_changed_output(kept: Model, model: Model) -> None:
    """A regression's port grows where its sum could otherwise overflow."""
    (old,), (new,) = (each.head.outputs(each.soma) for each in (kept, model))
    if new != old:
        formats = (f"{'us'[port.signed]}{port.width}" for port in (old, new))
        log.warning("The output keeps its step, but grows from %s to %s to hold every sum", *formats)


def _why_constant(run: TrainingRun) -> str:
    settings = run.settings
    if settings.max_luts is not None and not run.pruned.is_constant:
        soma = "circuit" if settings.soma == "auto" else f"{settings.soma} soma"
        return f"no better {soma} was found that fits in {settings.max_luts} LUTs"
    return "no test of these columns was found to predict the label"
