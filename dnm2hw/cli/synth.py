"""`dnm2hw synth`"""

from pathlib import Path

import click

from dnm2hw.cli.hardware_options import folder_argument, place_option
from dnm2hw.cli.option_groups import json_option


@click.command("synth")
@folder_argument
@place_option
@json_option
def command(folder: Path, place: bool, as_json: bool) -> None:
    """Count a build's LUTs, find its Fmax, and make its board's bitstream."""
    from dnm2hw import synth
    from dnm2hw.emission.manifest import to_json
    from dnm2hw.report.terminal.hardware import synthesis_text

    result = synth(folder, place=place)
    click.echo(to_json(result) if as_json else synthesis_text(result), nl=not as_json)
