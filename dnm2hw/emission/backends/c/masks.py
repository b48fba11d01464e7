"""Rules as tables, which is the quick way from doubles to an answer.

A column's thresholds cut its values into intervals. A binary search finds a value's interval, and a table gives the
dendrites that the interval allows, one bit for each. Those that every column allows are the ones that fire.
"""

from collections.abc import Iterator, Sequence
from functools import singledispatch

import numpy as np

from dnm2hw import text
from dnm2hw.emission.backends.c.bodies import Logic, cast
from dnm2hw.emission.backends.c.readers import ValueReader
from dnm2hw.emission.backends.c.syntax import bare, comment, initialiser, joined, real
from dnm2hw.model import AtLeast, Below, Body, CategoryInput, Dendrite, Input, Priority, RuleBody, Vote
from dnm2hw.model.evaluate import Evaluation
from dnm2hw.model.wording import dendrite_name

_WORD = 64
_MOST_WORDS = 8192  # in all tables: 64 KiB
_MOST_DENDRITES = 2048


def masked_logic(body: Body, reader: ValueReader) -> Logic | None:
    """None for a body that has no rules, or whose tables would be too large, or inexact with a double of 32 bits."""
    dendrites = body.dendrites
    if not isinstance(body, RuleBody) or not 0 < len(dendrites) <= _MOST_DENDRITES:
        return None
    columns = [column for name, column in reader.columns.items() if name in body.columns]
    words = -(-len(dendrites) // _WORD)
    cuts = {column.column: _cuts(column, body) for column in columns}
    if sum(len(_samples(column, cuts[column.column])) for column in columns) * words > _MOST_WORDS:
        return None
    with np.errstate(over="ignore"):
        if not all(np.array_equal(values, values.astype(np.float32)) for values in cuts.values()):
            return None

    statements = []
    for number, column in enumerate(columns, 1):
        masks = _masks(column, _samples(column, cuts[column.column]), dendrites)
        rows = [initialiser([f"{mask:#x}u" for mask in _words(allowed, words)]) for allowed in masks]
        statements += [
            comment(f"By {text.name(column.column)}"),
            f"static const uint64_t allowed_{number}[][{words}] = {initialiser(rows)};",
            *_search(column, cuts[column.column], number, reader),
        ]
    for word, every in enumerate(_words((1 << len(dendrites)) - 1, words)):
        allowed = [f"allowed_{number}[at_{number}][{word}]" for number in range(1, len(columns) + 1)]
        statements.append(f"const uint64_t fired_{word} = {bare(joined('&', allowed, f'{every:#x}u'))};")
    return _soma(body, statements, words)


def _cuts(column: Input, body: RuleBody) -> np.ndarray:
    """The thresholds on a column, rising. Where its readings are float32s, so are these.

    The last is repeated until each stride of the search is a power of two, since GCC would branch on any other.
    """
    if isinstance(column, CategoryInput):
        return np.zeros(0)
    tests = (test for test in body.synapses if test.column == column.column and isinstance(test, AtLeast | Below))
    cuts = np.unique(column.rounded(np.array([test.threshold for test in tests]))).astype(float)
    return np.pad(cuts, (0, (1 << len(cuts).bit_length()) - 1 - len(cuts)), "edge")


def _samples(column: Input, cuts: np.ndarray) -> np.ndarray:
    """A value for each row of the column's table. Other categories have the last, as has a gap with a code."""
    if isinstance(column, CategoryInput):
        return np.arange(len(column.categories) + 1)
    return np.array([-np.inf, *cuts, *[np.nan] * column.gap_code])


def _masks(column: Input, samples: np.ndarray, dendrites: Sequence[Dendrite]) -> list[int]:
    """For each of `samples`, the dendrites whose tests of `column` it passes."""
    signals = Evaluation([column], {column.column: samples}, len(samples))
    parts = [tuple(test for test in dendrite if test.column == column.column) for dendrite in dendrites]
    passes = {part: signals.dendrite(part) for part in set(parts)}
    packed = np.packbits([passes[part] for part in parts], axis=0, bitorder="little")
    return [int.from_bytes(bits.tobytes(), "little") for bits in packed.T]


def _search(column: Input, cuts: np.ndarray, number: int, reader: ValueReader) -> Iterator[str]:
    """Nothing branches. NaN fails every comparison, so each is written the way round that the fill value fails."""
    at, value = f"at_{number}", reader.reading(column)
    if isinstance(column, CategoryInput):
        yield f"const size_t {at} = (size_t){reader.encoded(column)};"
        return
    yield f"static const double cuts_{number}[] = {initialiser(list(map(real, cuts)))};"
    yield f"size_t {at} = 0;"
    (fill,) = column.rounded(column.decode(column.encode(np.array([np.nan]))))  # rounded as the cuts are
    fill_at, stride = 0, len(cuts) + 1
    while stride := stride // 2:
        cut = f"cuts_{number}[{at}{f' + {stride - 1}' * (stride > 1)}]"
        fill_reaches = float(fill) >= cuts[fill_at + stride - 1]
        test = f"!({value} < {cut})" if fill_reaches else f"({value} >= {cut})"
        yield f"{at} += {f'{stride} * ' * (stride > 1)}(size_t){test};"
        fill_at += stride * fill_reaches
    if column.gap_code:
        yield f"{at} = {value} >= {value} ? {at} : {len(cuts) + 1};  // for NaN"


@singledispatch
def _soma(body: RuleBody, statements: list[str], words: int) -> Logic:
    """`statements`, which give the `words` of fired dendrites, and what follows from those."""
    raise NotImplementedError(f"a {body.kind} soma has no tables")


@_soma.register
def _priority(body: Priority, statements: list[str], words: int) -> Logic:
    """The lowest bit is the first dendrite that fires. Each bit of its class is then one test."""
    labels = [rule.label ^ body.default for rule in body.branches for _ in rule.dendrites]
    for word in range(words):
        earlier = " | ".join(f"fired_{before}" for before in range(word))
        alone = f" & (0 - (uint64_t)!({earlier}))" if word else ""
        statements.append(f"const uint64_t first_{word} = fired_{word} & (0 - fired_{word}){alone};")
    for bit in range(max(1, max(labels).bit_length())):
        plane = sum(1 << index for index, label in enumerate(labels) if label >> bit & 1)
        tests = [f"(first_{word} & {mask:#x}u)" for word, mask in enumerate(_words(plane, words))]
        statements.append(f"label ^= ({joined('|', tests, '0')} != 0) << {bit};")
    return Logic([statements], body.default)


@_soma.register
def _vote(body: Vote, statements: list[str], words: int) -> Logic:
    first, unread = 0, set(range(words))
    for ballot in body.branches:
        masks = _words((1 << len(ballot.dendrites)) - 1 << first, words)
        if any(masks) and any(ballot.weights):
            tests = {word: f"(fired_{word} & {mask:#x}u)" for word, mask in enumerate(masks) if mask}
            statements.append(f"const int {dendrite_name(first)} = {joined('|', list(tests.values()), '0')} != 0;")
            statements += cast(dendrite_name(first), ballot.weights)
            unread -= tests.keys()
        first += len(ballot.dendrites)
    return Logic([statements + [f"(void)fired_{word};" for word in sorted(unread)]])


def _words(mask: int, count: int) -> list[int]:
    return [mask >> _WORD * word & (1 << _WORD) - 1 for word in range(count)]
