"""LIBSVM's sparse text: a label, then index:value for each feature that is not zero."""

import re
from collections.abc import Iterator
from io import BytesIO

import pyarrow as pa

from dnm2hw.data.limits import check_size
from dnm2hw.data.readers.reader import Content, Reader, damage
from dnm2hw.data.source import BLOCK_CELLS, Block, Columns

_LINE = re.compile(r"(?m)^[ \t]*[+-]?[\d.]+([ \t]+(qid|\d+):[-+\d.eE]+)+[ \t]*(#.*)?$")


def _read(content: Content) -> Columns:
    from sklearn.datasets import load_svmlight_file

    with damage("LIBSVM file"):
        # Left to itself, the library would shift the columns of a file that happens to have no index 0.
        matrix, labels = load_svmlight_file(BytesIO(content.text().encode()), zero_based=True)
    # An index that no line has is all zeros, and a model may need it.
    needed = [
        int(name[3:])
        for name in (content.expected.needed if content.expected else ())
        if re.fullmatch(r"col\d{1,5}", name)
    ]
    first = 0 if 0 in needed or 0 in matrix.indices else 1
    rows, end = len(labels), max([matrix.shape[1] - 1, *needed]) + 1
    check_size(0, end - first, "the table")
    matrix.resize(rows, end)
    header = [*(f"col{index}" for index in range(first, end)), "label"]

    def blocks() -> Iterator[Block]:
        step = max(256, BLOCK_CELLS // end)
        for top in range(0, rows, step):
            yield [*map(pa.array, matrix[top : top + step].toarray().T[first:]), pa.array(labels[top : top + step])]

    return Columns("LIBSVM", header, [pa.float64()] * len(header), rows, blocks, content.notation)


READER = Reader("LIBSVM", lambda content: not content.layout.separator and content.has_lines(_LINE), _read)
