"""Training a teacher for each fold, and one on all rows, and letting them set the problems."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dnm2hw.progress import log
from dnm2hw.sample.rows import Sample
from dnm2hw.train.distill.teacher import Member, kinds_for, shares
from dnm2hw.train.objective import class_weights
from dnm2hw.train.rules.problem import Problem
from dnm2hw.train.select.fold_data import Course
from dnm2hw.train.select.folds import Folds
from dnm2hw.train.select.plan import Plan
from dnm2hw.train.workers import Crew


@dataclass(frozen=True)
class Lessons:
    """The problems are still being made; calling one waits for it."""

    class_weights: np.ndarray
    probabilities: np.ndarray  # of each held-out row's classes, from a teacher that never saw it
    problems: list[Callable[[], Problem]]  # of the folds
    whole: Callable[[], Problem]


def teach(folds: Folds, plan: Plan, crew: Crew) -> Lessons:
    log.info("Training a teacher")
    sample, space, seed = folds.whole.sample, folds.whole.space, plan.settings.seed % 2**32
    kinds = kinds_for(len(sample), len(sample.columns), sample.classes)

    def examine(course: Course, held: Sample, kind: str) -> tuple[Member, np.ndarray]:
        member = course.member(kind, seed)
        return member, member.probabilities(space.features(space.points(held.values, len(held))), held.classes)

    pairs = zip(folds.courses, folds.helds, strict=True)
    exams = [[crew.start(examine, course, held, kind) for kind in kinds] for course, held in pairs]
    members = [[exam()[0] for exam in fold] for fold in exams]
    guesses = [np.concatenate([exam()[1] for exam in same_kind]) for same_kind in zip(*exams, strict=True)]
    blend = shares(guesses, folds.held.labels, folds.judged.weights)
    probabilities = np.tensordot(blend, guesses, 1)
    weights = class_weights(sample, plan.settings, (folds.held, probabilities))

    def problem(course: Course, known: Sequence[Member], rng: np.random.Generator) -> Problem:
        used = np.flatnonzero(blend).tolist()
        teacher = [(known[i] if known else course.member(kinds[i], seed), blend[i]) for i in used]
        return course.taught(teacher, weights, plan.invented(final=course is folds.whole), rng)

    tasks = zip([*folds.courses, folds.whole], [*members, []], crew.rngs(len(members) + 1), strict=True)
    *problems, whole = (crew.start(problem, *task) for task in tasks)
    return Lessons(weights, probabilities, problems, whole)
