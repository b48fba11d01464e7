"""The threads that training runs on. Each task is single-threaded and seeded, so their number changes no result."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar

import numpy as np
from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

T = TypeVar("T")


@dataclass(frozen=True)
class Crew:
    pool: ThreadPool
    seeds: np.random.Generator
    stop: np.ndarray  # the kernels watch it

    def start(self, task: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        """Call the result to wait for the task. Tasks begin in order, so one may wait for an earlier one."""
        return self.pool.apply_async(task, arguments).get

    def each(self, task: Callable[..., T], *arguments: Iterable[Any]) -> list[T]:
        return [result() for result in [self.start(task, *own) for own in zip(*arguments, strict=True)]]

    def rngs(self, count: int) -> list[np.random.Generator]:
        """For the calling thread to hand to tasks."""
        return self.seeds.spawn(count)


@contextmanager
def crew_of(jobs: int | None, seed: int) -> Iterator[Crew]:
    """A ThreadPool's threads are daemons, so Ctrl-C need not wait for a task that cannot be stopped."""
    libraries, stop = ThreadpoolController(), np.zeros(1, np.uint8)
    openmp = libraries.select(user_api="openmp")  # its limit holds for one thread only
    with (
        warnings.catch_warnings(action="ignore", category=UserWarning),  # the teacher's, on which no user can act
        libraries.limit(limits=1),
        ThreadPool(effective_n_jobs(jobs or -1), lambda: openmp.limit(limits=1)) as pool,
    ):
        try:
            yield Crew(pool, np.random.default_rng([seed, 1]), stop)
        finally:
            stop[0] = 1
