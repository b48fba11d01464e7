"""Compiling kernels with numba."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """numba's `njit`, which releases the GIL, and caches the machine code if it finds a folder that it may write."""

    def compiled(function: Callable[..., Any]) -> Any:
        try:
            return njit(nogil=True, cache=True, **options)(function)
        except RuntimeError:  # "no locator available": both the install and the home folder are read-only
            return njit(nogil=True, **options)(function)

    return compiled
