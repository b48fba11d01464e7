"""What a threshold port carries in test vectors.

Its codes follow those of the inputs, as one more port. In a window each sample has one, and the last one counts.
"""

import numpy as np

from dnm2hw.emission.manifest import ThresholdPort
from dnm2hw.model import AlarmHead, Model
from dnm2hw.verification.directed import decode
from dnm2hw.verification.windows import by_length, lengths


def with_thresholds(model: Model, port: ThresholdPort, codes: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """The inputs' `codes`, and one of `thresholds` for each row. A window's earlier samples get other ones."""
    if model.window:
        decoys = _any_codes(port, codes.shape[1:], np.random.default_rng(0))
        decoys[np.arange(len(decoys)), lengths(codes) - 1] = thresholds
        thresholds = decoys
    return np.insert(codes, len(model.inputs), thresholds, axis=0)


def telling_thresholds(model: Model, port: ThresholdPort, codes: np.ndarray) -> np.ndarray:
    """For each row of the inputs' `codes`. Most are the last at which it fires, or the first at which it does not."""
    head, rows, rng = model.head, codes.shape[1], np.random.default_rng(0)
    assert isinstance(head, AlarmHead)

    def margins(part: np.ndarray) -> np.ndarray:
        return head.margins(model.soma, model.signals(decode(model, part), part.shape[1]))[None]

    (margin,) = by_length(codes, margins) if model.window else margins(codes)
    ends = rng.choice([-(1 << port.width - 1), (1 << port.width - 1) - 1], rows)
    kinds = margin, margin + 1, _any_codes(port, (rows,), rng), ends
    return np.choose(rng.choice(len(kinds), rows, p=[0.4, 0.4, 0.15, 0.05]), kinds)


def _any_codes(port: ThresholdPort, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    return rng.integers(-(1 << port.width - 1), 1 << port.width - 1, shape)
