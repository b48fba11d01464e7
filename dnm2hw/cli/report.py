"""`dnm2hw report`"""

from pathlib import Path
from typing import Any

import click

from dnm2hw.cli.table_options import TABLE, SpreadingCommand, layout_options
from dnm2hw.text import plain


@click.command("report", cls=SpreadingCommand)
@click.argument("source", metavar="[MODEL|DIR]", type=click.Path(path_type=Path), required=False)
@click.option("--data", type=TABLE, multiple=True, metavar="FILE...", help="Score the circuit on these labelled rows.")
@click.option("--group", metavar="COL", help="Rows of --data that share this column may be alike.")
@click.option("--positive", metavar="CLASS", help="For a detector, the class of --data that is the anomaly.")
@click.option("--normal", metavar="CLASS", help="Or else the class that is normal.")
@click.option("-o", "--output", type=click.Path(dir_okay=False), help="[default: DIR/report.html, or MODEL as .html]")
@click.option("--figures", metavar="DIR", type=click.Path(file_okay=False), help="Also save each figure here.")
@click.option("--format", "kind", type=click.Choice(["svg", "png"]), default="svg", help="Of the saved figures.")
@layout_options
def command(
    source: Path | None, data: tuple[str, ...], output: str | None, figures: str | None, kind: str, **options: Any
) -> None:
    """Write one HTML page about a model or a build.

    By default it is about the folder build, or about model.json if that has not been built.
    """
    from dnm2hw import write_report
    from dnm2hw.api.options import layout_of

    roles = {name: options.pop(name) for name in ("group", "positive", "normal")}
    layout = layout_of(options) if data else None
    path = write_report(source, output, data=data or None, layout=layout, figures=figures, format=kind, **roles)
    click.echo(plain(f"Wrote {path}" + (f", and the figures in {figures}" if figures else "")))
