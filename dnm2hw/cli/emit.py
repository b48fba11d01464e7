"""`dnm2hw emit`"""

from pathlib import Path
from typing import Any

import click

from dnm2hw.cli.hardware_options import emit_options, target_option


@click.command("emit")
@click.argument("model", type=click.Path(path_type=Path), default="model.json")
@target_option
@emit_options
def command(model: Path, folder: Path, **options: Any) -> None:
    """Write a model as Verilog or VHDL, with a manifest and a test bench."""
    from dnm2hw import emit
    from dnm2hw.report.terminal.hardware import build_text

    click.echo(build_text(emit(model, folder, **options)))
