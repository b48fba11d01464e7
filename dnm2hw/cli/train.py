"""dnm2hw train"""

from __future__ import annotations

import json
from dataclasses import dataclass, fields, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dnm2hw.cli.training_options import pairs, training_options
from dnm2hw.progress import log

if TYPE_CHECKING:
    import numpy as np

    from dnm2hw.data import Table
    from dnm2hw.model import Model


@dataclass(frozen=True)
class Run:
    model: Model
    train: Table
    test: Table | None
    neuron_answers: np.ndarray | None  # for the test rows, or for the training rows if there are none
    beyond_ports: int | None  # values of the test rows

    def show(self) -> None:
        from dnm2hw.report.terminal.text import training_summary

        click.echo(training_summary(self.model, self.train, self.test, self.neuron_answers))

    @property
    def summary(self) -> dict[str, Any]:
        from dnm2hw.report.terminal.summary import summary

        return summary(self.model, self.train, self.test, self.neuron_answers) | {"beyond_ports": self.beyond_ports}


def run_training(options: dict[str, Any], rescue: Path = Path("model.json")) -> Run:
    """Take the training options out of `options`. If training is cut short, its best model is saved beside `rescue`."""
    from dnm2hw.data import read_split
    from dnm2hw.model import load
    from dnm2hw.netlist.overflow import Overflow
    from dnm2hw.sample.columns import parse_formats
    from dnm2hw.settings import Settings

    given = {field.name: options.pop(field.name) for field in fields(Settings)}
    formats = pairs(given.pop("formats"), "--format", "adc=u12")
    given["class_weight"] = _class_weight(given["class_weight"])
    given["ports_like"] = given["ports_like"] and load(given["ports_like"])
    settings = Settings(**given)
    rows, test = read_split(options.pop("data"), options.pop("reading"), options.pop("splitting"), settings.seed)
    settings = replace(settings, formats=parse_formats(formats, rows))
    if settings.ports_like:
        classes = settings.ports_like.classes
        unseen = [name for name in test.classes[len(rows.classes) :] if name not in classes] if test else []
        rows, test = rows.with_classes(classes), test and test.with_classes((*classes, *unseen))

    from dnm2hw.api.training import train
    from dnm2hw.train.pipeline import Interrupted, Uncounted

    try:
        trained = train(rows, settings)
    except Interrupted as interrupted:
        log.info("Interrupted. The best model so far is in %s", keep(interrupted.model, rescue))
        raise SystemExit(130) from None
    except Uncounted as failure:
        assert failure.model
        log.info("The trained model, which may exceed the budget, is kept in %s", keep(failure.model, rescue))
        raise
    overflow = Overflow(trained.model)
    if test:
        overflow.add(trained.model.values(test.features)).report("the test rows")
    neuron_answers = trained.neuron.classify((test or rows).features) if trained.neuron else None
    return Run(trained.model, rows, test, neuron_answers, overflow.counts.total() if test else None)


def _class_weight(texts: tuple[str, ...]) -> dict[str, float] | str | None:
    if texts == ("balanced",):
        return "balanced"
    return {name: click.FLOAT(text) for name, text in pairs(texts, "--class-weight", "fraud=5").items()} or None


def keep(model: Model, beside: Path) -> Path:
    """Save the model of a run that cannot finish, under a name that overwrites nothing."""
    from dnm2hw.model import save

    names = (beside.with_name(f"{beside.stem}.interrupted-{number}.json") for number in count(1))
    path = next(name for name in names if not name.exists())
    save(model, path)
    return path


@click.command()
@training_options
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), default="model.json")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(output: Path, as_json: bool, **options: Any) -> None:
    """Train a circuit on a table, and save it as a model."""
    from dnm2hw.files import check_writable
    from dnm2hw.model import check_replaceable, save

    check_replaceable(output)
    check_writable(output)
    run = run_training(options, output)
    save(run.model, output)
    if as_json:
        click.echo(json.dumps(run.summary | {"model": str(output)}))
    else:
        run.show()
    log.info("Saved %s", output)
