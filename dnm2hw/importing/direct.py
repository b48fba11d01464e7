"""An ensemble as a model, tree for tree."""

from typing import NamedTuple

import numpy as np

from dnm2hw.errors import UserError
from dnm2hw.importing.ensemble import Ensemble
from dnm2hw.importing.leaves import Rounding, rounded
from dnm2hw.importing.paths import Paths
from dnm2hw.importing.ports import Interval, Part, whole_columns
from dnm2hw.importing.rows import Examples, matrix_of
from dnm2hw.model import Ballot, Model, Priority, Regression, Rule, Soma, Vote
from dnm2hw.model.tally import MAX_WEIGHT
from dnm2hw.model.validate import validate
from dnm2hw.progress import log
from dnm2hw.settings import Settings

MOST_DENDRITES = 500_000
_MANY_DENDRITES = 20_000
_SHRINK = "--max-luts gives a small circuit that imitates it"


class Converted(NamedTuple):
    """A model without evidence, and the bits of its leaves, unless they name classes."""

    model: Model
    leaf_bits: int | None


def converted(ensemble: Ensemble, examples: Examples, settings: Settings, leaf_bits: int | None) -> Converted:
    """The `examples` decide the ports that `settings` do not declare, and the bits of the leaves unless given."""
    if ensemble.link:
        raise UserError(f"a regression with a link function ({ensemble.link}) is no sum of its leaves; {_SHRINK}")
    _check_size(sum(len(tree.leaves) for tree in ensemble.trees))
    table, matrix = examples.table, matrix_of(examples.table.features, examples.codes)
    columns = whole_columns(ensemble, examples, settings)
    _check_resolution(ensemble, columns, matrix, settings)
    soma: Soma
    if len(ensemble.trees) == 1 and ensemble.class_count:
        soma, rounding = _rules(ensemble, columns, matrix[:1]), None
    else:
        rounding = rounded(ensemble, matrix, leaf_bits)
        soma = _vote(ensemble, columns, rounding)
    if (dendrites := len(soma.dendrites)) > _MANY_DENDRITES:
        log.warning("With %s dendrites, emit and verify take minutes or more; %s", f"{dendrites:,}", _SHRINK)
    read = soma.columns
    model = Model(
        label=table.label,
        classes=table.classes,
        task=Regression(rounding.step) if rounding and not table.classes else None,
        features=tuple(table.features.columns),
        columns=table.columns,
        missing=table.missing,
        radix=dict(table.radix),
        inputs=tuple(part.port for part in columns.values() if part.port.column in read),
        soma=soma,
    )
    validate(model)
    return Converted(model, rounding and rounding.bits)


def _check_size(dendrites: int) -> None:
    if dendrites > MOST_DENDRITES:
        raise UserError(
            f"the model is too large to import as it is, with over {MOST_DENDRITES:,} leaves or rules; {_SHRINK}"
        )


def _check_resolution(ensemble: Ensemble, columns: dict[int, Part], matrix: np.ndarray, settings: Settings) -> None:
    """Refuse a single tree that no port can be exact for, even on these rows."""
    [tree, *others] = ensemble.trees
    for feature, part in columns.items():
        if others or not isinstance(part, Interval) or part.port.column in settings.formats:
            continue
        port, boundaries = part.port, np.unique(tree.boundary[(tree.feature == feature) & (tree.left >= 0)])
        readings = matrix[np.isfinite(matrix[:, feature]), feature]
        carried = port.decode(port.encode(readings))
        if (boundaries.searchsorted(readings, "right") != boundaries.searchsorted(carried, "right")).any():
            raise UserError(
                f"the tree tells values of {port.column!r} apart that no port of {port.format.width} bits can, "
                "since they differ so much in size; train it on their logarithm, or accept a --format"
            )


def _rules(ensemble: Ensemble, columns: dict[int, Part], row: np.ndarray) -> Priority:
    """A rule for each class of a single tree. No two overlap, so the longest can be the default."""
    [tree] = ensemble.trees
    scores = np.column_stack([term.values for term in ensemble.terms])
    if tree.values.shape[1] == 1:  # boosting adds a constant, which any row shows
        scores = scores + (ensemble.scores(row)[0] - scores[ensemble.leaves(row)[0, 0]])
    answers = ensemble.answers(scores[tree.leaves]).tolist()
    paths = Paths(tree, columns)
    covers = paths.covers({leaf: 1 << answer for leaf, answer in zip(tree.leaves.tolist(), answers, strict=True)})
    counts = {label: paths.count(nodes) for label, nodes in sorted(covers.items())}
    default = max(counts, key=counts.__getitem__)
    del counts[default]
    _check_size(sum(counts.values()))
    return Priority(tuple(Rule(label, paths.dendrites(covers[label])) for label in counts if counts[label]), default)


def _vote(ensemble: Ensemble, columns: dict[int, Part], rounding: Rounding) -> Vote:
    """A ballot for each bit of each term. A row ends at one leaf, so an OR selects its bits, and no adder is needed."""
    paths = {}
    ballots, biases, total = [], list(rounding.biases), 0
    for term, codes in zip(ensemble.terms, rounding.codes, strict=True):
        tree = ensemble.trees[term.tree]
        if term.tree not in paths:
            paths = {term.tree: Paths(tree, columns)}
        ways, mask = paths[term.tree], (1 << int(codes.max()).bit_length()) - 1
        ones, zeros = (
            ways.covers(dict(zip(tree.leaves.tolist(), marks.tolist(), strict=True))) for marks in (codes, codes ^ mask)
        )
        for bit, nodes in sorted(ones.items(), reverse=True):
            weight = 1 << bit
            if ways.count(zeros[bit]) < ways.count(nodes):  # it is shorter to say where the bit is taken away
                biases[term.score] += weight
                nodes, weight = zeros[bit], -weight
            total += ways.count(nodes)
            _check_size(total)
            if dendrites := ways.dendrites(nodes):
                ballots.append(
                    Ballot(
                        _by_class(ensemble, [weight * (score == term.score) for score in range(len(biases))]), dendrites
                    )
                )
    if ensemble.class_count and max(map(abs, biases)) > MAX_WEIGHT:
        raise UserError(f"with leaves of {rounding.bits} bits the scores grow too large; give fewer --leaf-bits")
    return Vote(tuple(ballots), _by_class(ensemble, biases))


def _by_class(ensemble: Ensemble, weights: list[int]) -> tuple[int, ...]:
    """Of two classes, the first keeps a score of 0."""
    return (0, *weights) if ensemble.class_count == 2 else tuple(weights)
