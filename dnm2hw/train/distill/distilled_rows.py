"""What distillation leaves for the searches: real rows joined by invented ones, and the teachers that made them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dnm2hw.train.distill.teacher import Teacher
from dnm2hw.train.rules.problem import Problem, make_problem
from dnm2hw.train.rules.views import Views

REAL_WEIGHT = 0.4  # of a real row, whose label may be noise, beside an invented one of which the teacher is sure


class Taught(NamedTuple):
    """The teacher of some rows, and the problem that it set the search for rules."""

    teacher: Teacher
    problem: Problem


@dataclass(frozen=True)
class DistilledRows:
    """The rows are still being made in the pool. Calling `whole`, or one of `by_fold`, waits for them."""

    probabilities: np.ndarray  # by held-out row and class, from a teacher that never saw the row
    by_fold: list[Callable[[], Taught]]
    whole: Callable[[], Taught]  # of all rows


def taught_problem(
    teacher: Teacher, views: Views, real_bins: np.ndarray, count: int, rng: np.random.Generator
) -> Problem:
    """Some of the teacher's real rows, whose bins in the `views` are `real_bins`, and `count` that it invents."""
    real = teacher.sample.at_most(max(2000, count // 2))
    bins = [real_bins[:, np.searchsorted(teacher.sample.rows, real.rows)]]
    labels = [real.labels]
    weights = [REAL_WEIGHT * real.weighted(teacher.class_weights).weights / real.weights.mean()]
    for block in teacher.invent(count, rng):
        bins.append(views.bins(block.values.__getitem__))
        labels.append(block.labels)
        weights.append(block.weights)
    bins = [np.hstack(bins)]  # frees the blocks; the pop lets the callee free the whole, which is large on a wide table
    return make_problem(views, bins.pop(), np.concatenate(labels), np.concatenate(weights), real.classes)
