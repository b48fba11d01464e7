"""`dnm2hw build`"""

import sys
from pathlib import Path
from typing import Any

import click

from dnm2hw.cli.hardware_options import emit_options, place_option, verify_options
from dnm2hw.cli.option_groups import json_option
from dnm2hw.cli.stderr import outliving_reader
from dnm2hw.cli.table_options import SpreadingCommand
from dnm2hw.cli.training_options import training_options


@click.command("build", cls=SpreadingCommand)
@training_options
@emit_options
@verify_options
@place_option
@json_option
def command(data: tuple[str, ...], folder: Path, as_json: bool, **options: Any) -> None:
    """Train, emit, verify and synthesise in one go, and write a report."""
    from dnm2hw import VerificationFailed, build
    from dnm2hw.emission.manifest import to_json
    from dnm2hw.report.terminal.hardware import verification_text

    try:
        result = build(data, folder, **options)
    except VerificationFailed as failure:
        if as_json:
            raise
        _show(verification_text(failure.verification))
        raise click.ClickException(str(failure.verification.failure)) from failure
    _show(to_json(result.summary()).decode().rstrip() if as_json else f"\n{result}")


def _show(text: str) -> None:
    with outliving_reader(sys.stdout):
        click.echo(text)
