"""`dnm2hw verify`"""

from pathlib import Path
from typing import Any

import click

from dnm2hw.cli.hardware_options import folder_argument, verify_options
from dnm2hw.cli.option_groups import json_option
from dnm2hw.cli.table_options import TABLE, SpreadingCommand, layout_options


@click.command("verify", cls=SpreadingCommand)
@folder_argument
@click.option("--data", type=TABLE, multiple=True, metavar="FILE...", help="Also check these rows. They are not kept.")
@click.option(
    "--export-vectors",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Do keep those rows: write them to FILE, as vectors for the bench.",
)
@verify_options
@json_option
@layout_options
def command(folder: Path, data: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Check the Verilog and any VHDL against the model, on vectors and by proof."""
    from dnm2hw import VerificationFailed, verify
    from dnm2hw.emission.manifest import to_json
    from dnm2hw.report.terminal.hardware import verification_text

    try:
        result = verify(folder, data or None, **options)
    except VerificationFailed as failure:
        result = failure.verification
    click.echo(to_json(result) if as_json else verification_text(result), nl=not as_json)
    if result.failure:
        raise click.ClickException(result.failure)
