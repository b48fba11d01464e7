import threading
import time

import pytest
import scipy.linalg  # noqa: F401  (loads the BLAS that scikit-learn uses)
from threadpoolctl import ThreadpoolController

from dnm2hw.train.workers import worker_pool

BLAS = ThreadpoolController().select(user_api="blas")


def blas_threads():
    return {library["num_threads"] for library in BLAS.info()}


def test_a_task_that_nobody_waits_for_ends_before_blas_gets_its_threads_back():
    begun, seen = threading.Event(), []

    def straggle():
        begun.set()
        time.sleep(0.3)
        seen.append(blas_threads())

    with BLAS.limit(limits=2):
        with worker_pool(2, 0) as pool:
            pool.start(straggle)
            begun.wait()
        assert (seen, blas_threads()) == ([{1}], {2})


def test_ctrl_c_does_not_wait_for_a_long_task_and_leaves_it_one_thread():
    begun, released, before = threading.Event(), threading.Event(), set(threading.enumerate())
    with BLAS.limit(limits=2):
        with pytest.raises(KeyboardInterrupt), worker_pool(1, 0) as pool:
            pool.start(lambda: (begun.set(), released.wait(30)))
            begun.wait()
            raise KeyboardInterrupt
        assert blas_threads() == {1}
        released.set()
        for thread in set(threading.enumerate()) - before:
            thread.join()
