"""`dnm2hw predict`"""

import csv
import io
import sys
from typing import Any

import click

from dnm2hw.cli.table_options import data_argument, layout_options
from dnm2hw.progress import log
from dnm2hw.text import is_formula, plain


@click.command("predict")
@click.argument("model_file", metavar="MODEL", type=click.Path(dir_okay=False))
@data_argument
@layout_options
def command(model_file: str, data: tuple[str, ...], **options: Any) -> None:
    """Write the circuit's label, or its number, for each row of DATA, as CSV."""
    import numpy as np

    from dnm2hw import load
    from dnm2hw.api.models import predict_blocks

    model = load(model_file)
    texts = [model.label, *model.classes]
    if any(map(is_formula, texts)):
        log.warning("A spreadsheet would take some of these labels for formulas; import the column as text")
    header, *lines = (_line(plain(text) if sys.stdout.isatty() else text) for text in texts)
    out = sys.stdout.buffer
    for answers in predict_blocks(model, data, **options):
        if not model.classes:  # each distinct number is spelled once
            codes, answers = np.unique(answers, return_inverse=True)
            lines = [f"{model.head.answer_text(code)}\n".encode() for code in codes.tolist()]
        out.write(header + b"".join(map(lines.__getitem__, answers.tolist())))
        out.flush()
        header = b""  # it waited for the first block, so that bad input writes nothing
    out.write(header)
    out.flush()


def _line(text: str) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow([text])
    return line.getvalue().removesuffix("\r\n").encode() + b"\n"
