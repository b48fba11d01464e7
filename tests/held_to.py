"""`make test-portable` runs this first: it fails unless numba, NumPy and OpenBLAS really keep to "avx2" or "plain"."""

import sys

import numba
import numpy as np
import scipy.linalg  # noqa: F401  it has an OpenBLAS of its own
from numpy.lib.introspect import opt_func_info
from threadpoolctl import threadpool_info


@numba.njit
def doubled(values):
    return values * 2


doubled(np.ones(99))
code = "".join(doubled.inspect_asm().values())
loops = {loop["current"] for function in opt_func_info().values() for loop in function.values()}
kernels = {library["architecture"] for library in threadpool_info() if library["internal_api"] == "openblas"}
widest = next(register for register in ("zmm", "ymm", "xmm") if f"%{register}" in code)
print(f"numba: {widest}; NumPy: {', '.join(sorted(loops))}; OpenBLAS: {', '.join(kernels)}")

if sys.argv[1] == "avx2":
    assert widest == "ymm" and kernels <= {"Haswell"}
    assert not any("512" in loop or "V4" in loop for loop in loops)
else:
    assert widest == "xmm" and kernels <= {"Prescott", "Katmai"}
    assert all(loop.startswith("baseline") for loop in loops)
