from pathlib import Path
from typing import Any

import click

from dnm2hw.cli.hardware_options import emit_options


@click.command("emit")
@click.argument("model", type=click.Path(path_type=Path), default="model.json")
@emit_options
def command(model: Path, folder: Path, hardware: Any) -> None:
    """Write a model as Verilog, with a manifest and a test bench."""
    from dnm2hw.api.emitting import emit
    from dnm2hw.model import load
    from dnm2hw.report.terminal.hardware_text import build_text

    click.echo(build_text(emit(load(model), folder, hardware)))
