"""The threads that training runs on. Each task is single-threaded and seeded, so their number changes no result."""

import ctypes
import platform
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from threading import Thread
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

_PATIENCE = 1.0  # seconds that the tasks get to end after Ctrl-C


@dataclass(frozen=True)
class WorkerPool:
    """Runs tasks, and hands out the random streams for them. `worker_pool` makes one."""

    threads: ThreadPool
    seeds: np.random.Generator
    stop: np.ndarray  # uint8 (1,): the kernels end early once it is set

    def start[T](self, task: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        """Call the result to wait for the task. Tasks begin in order, so one may wait for an earlier one."""
        return self.threads.apply_async(task, arguments).get

    def map[T](self, task: Callable[..., T], *arguments: Iterable[Any]) -> list[T]:
        """As the built-in `map`, side by side. It waits for all results."""
        return [
            result()
            for result in [self.start(task, *task_arguments) for task_arguments in zip(*arguments, strict=True)]
        ]

    def rngs(self, count: int) -> list[np.random.Generator]:
        """For the calling thread to hand to tasks."""
        return self.seeds.spawn(count)


@contextmanager
def worker_pool(jobs: int | None, seed: int) -> Iterator[WorkerPool]:
    """BLAS gets its own threads back only when the last task has ended, even one whose result nobody wanted.

    OpenBLAS waits for ever at exit if its threads are then working for a task. Ctrl-C need not wait long for a task
    that cannot be stopped, since a ThreadPool's threads are daemons; BLAS then keeps to one thread.
    """
    libraries, stop = ThreadpoolController(), np.zeros(1, np.uint8)
    blas = libraries.select(user_api="blas").limit(limits=1)
    openmp = libraries.select(user_api="openmp")  # its limit holds for one thread only
    pool = ThreadPool(effective_n_jobs(jobs or -1), lambda: openmp.limit(limits=1))
    patience = None
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # the teacher's, on which no user can act
        try:
            yield WorkerPool(pool, np.random.default_rng([seed, 1]), stop)
        except KeyboardInterrupt:
            patience = _PATIENCE
            raise
        finally:
            stop[0] = 1
            pool.terminate()  # drops the tasks that have not begun
            ending = Thread(target=pool.join, daemon=True)  # which has no timeout of its own
            ending.start()
            ending.join(patience)
            if not ending.is_alive():
                blas.restore_original_limits()


def return_freed_memory() -> None:
    """glibc keeps what each thread has freed for that thread. On a wide table that is hundreds of megabytes."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
