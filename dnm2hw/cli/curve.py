"""dnm2hw curve"""

from pathlib import Path

import click

from dnm2hw.errors import UserError
from dnm2hw.progress import log

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("path", metavar="[MODEL]", type=_FILE, default="model.json")
@click.option("--take", type=int, metavar="POINT", help="Make this point the model's circuit. The curve is kept.")
@click.option("-o", "--output", type=_FILE, help="Where to save it.  [default: MODEL]")
def command(path: Path, take: int | None, output: Path | None) -> None:
    """Show what more or fewer LUTs would buy, or switch to such a circuit."""
    from msgspec.structs import replace

    from dnm2hw.model import load, save
    from dnm2hw.report.terminal.text import curve

    if output and take is None:
        raise click.UsageError("-o saves the point that --take names")
    model = load(path)
    if not model.curve:
        raise UserError(f"{path} has no curve, which needs refinement and enough rows to validate on")
    if take is not None:
        if not 1 <= take <= len(model.curve):
            raise UserError(f"the points are numbered from 1 to {len(model.curve)}, and there is no point {take}")
        model = replace(model.curve[take - 1].model, curve=model.curve)
        save(model, output or path)
        log.info("Saved %s", output or path)
    click.echo(curve(model))
