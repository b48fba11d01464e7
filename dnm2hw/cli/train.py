"""`dnm2hw train`"""

import json
from pathlib import Path
from typing import Any

import click

from dnm2hw.cli.option_groups import json_option
from dnm2hw.cli.table_options import SpreadingCommand
from dnm2hw.cli.training_options import training_options
from dnm2hw.progress import log


@click.command("train", cls=SpreadingCommand)
@training_options
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), default="model.json")
@json_option
def command(data: tuple[str, ...], output: Path, as_json: bool, **options: Any) -> None:
    """Train a circuit on a table, and save it as a model."""
    from dnm2hw import train_model

    result = train_model(data, output, **options)
    click.echo(json.dumps(result.summary() | {"model": str(output)}) if as_json else str(result))
    log.info("Saved %s", output)
