"""Lines of a log that are damaged, though they may have the right number of cells."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from dnm2hw.data.cells import tidy
from dnm2hw.data.infer.glance import is_text
from dnm2hw.data.options import Layout
from dnm2hw.data.source import DAMAGED, Record

_USUAL = 5  # of the first lines, whose last cells begin as the cut one does


def is_garbled(line: str) -> bool:
    """Whether it has half a pair of quotes, or bytes that are no text."""
    return line.count('"') % 2 == 1 or bool(re.search(r"[\0-\x08\ufffd]", line))


def without_damage(lines: Iterable[str], head: Sequence[str], separator: str, layout: Layout) -> Iterator[str]:
    """Marks a last line that stops within one of the usual words and, where that is asked for, garbled lines."""
    endings = Counter(line.rpartition(separator)[2].strip() for line in head if line.endswith("\n"))
    for line in lines:
        if not line.endswith("\n"):
            word = line.rpartition(separator)[2].strip()
            is_new = word and word not in endings and not word[-1].isdigit()
            if is_new and sum(count for usual, count in endings.items() if usual.startswith(word)) >= _USUAL:
                line = DAMAGED[0]
        yield DAMAGED[0] + "\n" if layout.skip_bad_lines and is_garbled(line) else line


def without_stray_text(
    records: Iterable[Record], sample: Sequence[Record], width: int, layout: Layout
) -> Iterator[Record]:
    """Marks the lines that have text in a column of numbers."""
    rows = [[*map(tidy, cells)] for _, cells in sample[len(sample) // 2 :] if len(cells) == width]
    numeric = [
        place
        for place, cells in enumerate(zip(*rows, strict=True))
        if 5 * sum(bool(re.search(r"\d", cell)) and not is_text(cell) for cell in cells) > 4 * len(cells)
    ]
    for line, cells in records:
        texts = [tidy(cells[place]) for place in numeric if place < len(cells)]
        yield line, DAMAGED if any(is_text(text) and text not in layout.missing for text in texts) else cells
