"""`dnm2hw run`"""

from pathlib import Path
from typing import Any

import click

from dnm2hw.cli.table_options import data_argument, layout_options
from dnm2hw.text import counted


@click.command("run")
@data_argument
@click.option("--port", required=True, help="The board's serial port, such as /dev/ttyUSB1.")
@click.option(
    "--build", "folder", metavar="DIR", type=click.Path(path_type=Path), default="build", help="On the board."
)
@click.option("--timeout", type=click.FloatRange(0.01, 3600), default=1, metavar="S", help="For each reply.")
@layout_options
def command(data: tuple[str, ...], port: str, folder: Path, **options: Any) -> None:
    """Send a table through a board, and compare its answers with the model's."""
    from dnm2hw import run
    from dnm2hw.report.terminal.hardware import mismatch_text

    result = run(data, port, folder, **options)
    rows = counted(result.rows, "window" if result.window else "row")
    if result.mismatch:
        click.echo(mismatch_text(result.mismatch))
        raise click.ClickException(f"the board differs from the model on {result.mismatches:,} of {rows}")
    click.echo(f"The board agrees with the model on {rows}: 0 mismatches")
