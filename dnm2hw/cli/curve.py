"""`dnm2hw curve`"""

from pathlib import Path

import click

from dnm2hw.progress import log

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("curve")
@click.argument("path", metavar="[MODEL]", type=_FILE, default="model.json")
@click.option("--take", type=int, metavar="POINT", help="Make this point the model's circuit. The curve is kept.")
@click.option("-o", "--output", type=_FILE, help="Where to save it.  [default: MODEL]")
def command(path: Path, take: int | None, output: Path | None) -> None:
    """Show what more or fewer LUTs would buy, or switch to such a circuit."""
    from dnm2hw import curve, save, take_point

    if take is None:
        if output:
            raise click.UsageError("-o saves the point that --take names")
        click.echo(curve(path))
        return
    model = take_point(path, take)
    save(model, output or path)
    log.info("Saved %s", output or path)
    click.echo(curve(model))
