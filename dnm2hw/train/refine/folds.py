"""Cutting the training rows into some to learn from and some to validate on."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from dnm2hw.train.refine.course import Course
from dnm2hw.train.refine.crew import Crew
from dnm2hw.train.refine.plan import Plan
from dnm2hw.train.sample import Sample
from dnm2hw.train.teach.space import Space

_LEAST_ROWS = 24  # with fewer, none can be spared


@dataclass(frozen=True)
class Folds:
    whole: Course  # of all rows
    courses: list[Course]
    helds: list[Sample]  # the rows that each course leaves out
    held: Sample  # all of those, in the same order

    @property
    def validate(self) -> bool:
        """Otherwise the one fold learns from all rows, and is judged on them."""
        return self.courses[0] is not self.whole


def cut(sample: Sample, plan: Plan, crew: Crew) -> Folds:
    """Each class is shared out evenly. The only row of a class is never held out."""
    [rng] = crew.rngs(1)
    parts, used = plan.folds
    part = np.empty(len(sample), np.intp)
    part[np.lexsort((rng.random(len(sample)), sample.labels))] = np.arange(len(sample)) % parts
    part[np.bincount(sample.labels)[sample.labels] == 1] = -1
    helds = [np.flatnonzero(part == index) for index in range(used)] if (part >= 0).sum() >= _LEAST_ROWS else []
    fits = [sample.take(np.flatnonzero(part != index)) for index in range(len(helds))]
    whole, *courses = crew.each(partial(Course, space=Space(sample), thrifty=plan.thrifty), [sample, *fits])
    if not courses or not all(course.views for course in courses):
        return Folds(whole, [whole], [sample], sample)
    return Folds(whole, courses, [sample.take(rows) for rows in helds], sample.take(np.concatenate(helds)))
