from pathlib import Path
from typing import Any

import click

from dnm2hw.cli.hardware_options import folder_argument, json_option, verify_options
from dnm2hw.cli.table_options import TABLE, layout_options


@click.command("verify")
@folder_argument
@click.option("--data", type=TABLE, metavar="FILE", help="Also check these rows. They are not kept.")
@verify_options
@json_option
@layout_options
def command(folder: Path, data: str | None, checks: Any, as_json: bool, layout: Any) -> None:
    """Check the Verilog against the model, on vectors and by proof."""
    from dnm2hw.api.hardware import values_in
    from dnm2hw.emission.manifest import to_json
    from dnm2hw.report.terminal.hardware_text import verification_text
    from dnm2hw.verification.verify import verify

    result = verify(folder, checks, (lambda model: values_in(data, model, layout)) if data else None)
    click.echo(to_json(result) if as_json else verification_text(result), nl=not as_json)
    if result.failure:
        raise click.ClickException(result.failure)
