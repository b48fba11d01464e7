from pathlib import Path
from typing import Any

import click

from dnm2hw.cli.table_options import TABLE, layout_options
from dnm2hw.progress import log


@click.command("run")
@click.argument("data", type=TABLE)
@click.option("--port", required=True, help="The board's serial port, such as /dev/ttyUSB1.")
@click.option(
    "--build", "folder", metavar="DIR", type=click.Path(path_type=Path), default="build", help="On the board."
)
@click.option("--timeout", type=click.FloatRange(0.01, 3600), default=1, metavar="S", help="For each reply.")
@layout_options
def command(data: str, port: str, folder: Path, timeout: float, layout: Any) -> None:
    """Send a table through a board, and compare its answers with the model's."""
    from dnm2hw.api.hardware import values_in
    from dnm2hw.emission.build import read_build
    from dnm2hw.programming.on_board import run_on_board
    from dnm2hw.report.terminal.hardware_text import mismatch_text
    from dnm2hw.report.terminal.text import counted
    from dnm2hw.verification.mismatch import Vectors

    build = read_build(folder)
    vectors = Vectors.of_values(build, *values_in(data, build.model, layout))
    result = run_on_board(build, port, vectors, timeout)
    if result.repeats:
        log.warning("%s got no undamaged reply, and went again", counted(result.repeats, "request"))
    if result.mismatch:
        click.echo(mismatch_text(result.mismatch, "the board"))
        raise click.ClickException(
            f"the board differs from the model on {result.mismatches:,} of {len(vectors):,} rows"
        )
    click.echo(f"The board agrees with the model on {counted(len(vectors), 'row')}: 0 mismatches")
