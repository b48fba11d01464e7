"""`dnm2hw predict`"""

import csv
import io
import sys
from typing import TYPE_CHECKING

import click

from dnm2hw.cli.table_options import TABLE, layout_options
from dnm2hw.progress import log

if TYPE_CHECKING:
    from dnm2hw.data import Layout


@click.command("predict")
@click.argument("model_file", metavar="MODEL", type=click.Path(dir_okay=False))
@click.argument("data", type=TABLE)
@layout_options
def command(model_file: str, data: str, layout: "Layout") -> None:
    """Write the circuit's label for each row of DATA, as CSV."""
    from dnm2hw.data import stream_rows
    from dnm2hw.model import load
    from dnm2hw.model.wording import plain
    from dnm2hw.netlist.overflow import Overflow

    model = load(model_file)
    texts = [model.label, *model.classes]
    if any(map(_is_formula, texts)):
        log.warning("A spreadsheet would take some of these labels for formulas; import the column as text")
    header, *lines = (_line(plain(text) if sys.stdout.isatty() else text) for text in texts)
    out, overflow = sys.stdout.buffer, Overflow(model)
    for rows in stream_rows(data, model, layout):  # the header waits for the first block, so bad input writes nothing
        values = model.values(rows.frame)
        overflow.add(values)
        out.write(header + b"".join(map(lines.__getitem__, model.decide(values, len(rows)).tolist())))
        header = b""
    out.write(header)
    out.flush()
    overflow.report()


def _is_formula(text: str) -> bool:
    return text.startswith(("=", "+", "-", "@")) and any(mark in text for mark in "=(!|")


def _line(text: str) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow([text])
    return line.getvalue().removesuffix("\r\n").encode() + b"\n"
