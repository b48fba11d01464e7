"""Readings in the data's own units, for code that scales them itself. Each array of them has the shape of its codes."""

import numpy as np

from dnm2hw.model import CategoryInput, Input

_LARGEST, _SMALLEST = np.finfo(float).max, np.finfo(float).smallest_subnormal
_AWKWARD = (np.nan, np.inf, _LARGEST, _SMALLEST, 0.0, 0.5, 2.0**31, 2.0**32, 2.0**63, 1e39)


def least_readings(port: Input, codes: np.ndarray) -> np.ndarray:
    """The least that have these `codes`."""
    return np.asarray(port.decode(codes), float)


def greatest_readings(port: Input, codes: np.ndarray) -> np.ndarray:
    """The greatest that have these `codes`, unless those would be rounded up to the next."""
    least = least_readings(port, codes)
    return least if isinstance(port, CategoryInput) or port.float32 else np.nextafter(least + port.format.step, -np.inf)


def awkward_readings(port: Input, codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Some are those of `codes`, or a hair less. Others are gaps, infinities, tiny, or beyond the port."""
    format, least = port.format, least_readings(port, codes)
    ends = np.array([format.least - 1, format.least, format.most, format.most + 1]) * format.step
    choices = [*_AWKWARD, *np.negative(_AWKWARD), *ends, *np.nextafter(ends, -np.inf)]
    kinds = least, np.nextafter(least, -np.inf), rng.choice(choices, codes.shape)
    return np.choose(rng.choice(len(kinds), codes.shape, p=[0.6, 0.1, 0.3]), kinds)


def codes_of(port: Input, readings: np.ndarray) -> np.ndarray:
    """What `port` carries for `readings`. One that is not the code of a category means other."""
    if not isinstance(port, CategoryInput):
        return port.encode(readings)
    other = len(port.categories)
    return np.where(np.isin(readings, np.arange(other)), readings, other).astype(np.int64)
