"""The rows that one fold's LUT networks learn from."""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np

from dnm2hw.model import Soma
from dnm2hw.model.evaluate import Evaluation
from dnm2hw.sample.columns import inputs_for, name_of
from dnm2hw.sample.rows import Sample
from dnm2hw.train.distill.distilled_rows import REAL_WEIGHT
from dnm2hw.train.distill.teacher import LabelledRows, Teacher
from dnm2hw.train.luts.offer import Offer
from dnm2hw.train.luts.problem import LutProblem
from dnm2hw.train.luts.rows import make_lut_problem, with_rows_beyond


def taught_lut_problem(offer: Offer, teacher: Teacher, count: int, rng: np.random.Generator) -> LutProblem:
    """Some of the teacher's real rows, and `count` that it invents."""
    real = teacher.sample.at_most(max(2000, count // 2))
    real_rows = _blocks(real.weighted(teacher.class_weights * REAL_WEIGHT / real.weights.mean()))
    blocks = chain(real_rows, teacher.invent(count, rng))
    return make_lut_problem(offer, with_rows_beyond(blocks, offer, teacher.label, rng), real.classes)


def real_lut_problem(offer: Offer, sample: Sample, rules: Soma, rng: np.random.Generator) -> LutProblem:
    """The rows as they are, with no teacher. Beyond their range, the `rules` say what to answer."""
    inputs = inputs_for(rules, sample.columns, keep_unused=False)
    places = {name_of(column): place for place, column in enumerate(sample.columns)}

    def label(values: Callable[[int], np.ndarray], rows: int) -> tuple[np.ndarray, np.ndarray]:
        read = {port.column: values(places[port.column]) for port in inputs}
        return rules.labels(Evaluation(inputs, read, rows)), np.ones(rows)

    return make_lut_problem(offer, with_rows_beyond(_blocks(sample), offer, label, rng), sample.classes)


def _blocks(sample: Sample) -> Iterator[LabelledRows]:
    for part in sample.blocks():
        yield LabelledRows([part.values(place) for place in range(len(part.columns))], part.labels, part.weights)
