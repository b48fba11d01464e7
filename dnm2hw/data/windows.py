"""Stretches of a signal that stand where a table has rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dnm2hw.errors import UserError


@dataclass(frozen=True)
class Windows:
    """Windows of one length, in the type that their file has. In a float, NaN is a gap."""

    samples: np.ndarray  # (windows, channels, samples)

    def __post_init__(self) -> None:
        if self.samples.dtype.kind not in "biuf" or 0 in self.samples.shape[1:]:
            raise UserError(f"windows hold numbers, but these are {self.samples.shape} of {self.samples.dtype}")

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def channels(self) -> tuple[str, ...]:
        """Their names: ch1, ch2 and so on."""
        return tuple(f"ch{place + 1}" for place in range(self.samples.shape[1]))

    @property
    def length(self) -> int:
        """The samples of each channel in a window."""
        return self.samples.shape[2]

    @property
    def formats(self) -> dict[str, str]:
        """What an 8- or 16-bit integer type declares for each channel, such as s16. Other types declare nothing."""
        kind, bits = self.samples.dtype.kind, 8 * self.samples.itemsize
        if kind not in "iu" or bits > 16:
            return {}
        return dict.fromkeys(self.channels, f"{'s' if kind == 'i' else 'u'}{bits}")

    def take(self, rows: np.ndarray) -> "Windows":
        """The windows at these positions, or those that a mask marks."""
        return Windows(self.samples[rows])

    @classmethod
    def join(cls, parts: Sequence["Windows | None"]) -> "Windows | None":
        """Those of several files, one after the other. Files of rows have None."""
        samples = [part.samples for part in parts if part is not None]
        return cls(np.concatenate(samples)) if samples else None
