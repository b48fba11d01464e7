"""Stretches of a signal that stand where a table has rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dnm2hw.data.schema import Schema
from dnm2hw.errors import UserError
from dnm2hw.text import counted


@dataclass(frozen=True)
class Windows:
    """Windows of one length, in the type that their file has. In a float, NaN is a gap."""

    samples: np.ndarray  # (windows, channels, samples)
    names: tuple[str, ...] = ()  # of the channels, if they came from a table
    starts: np.ndarray | None = None  # in samples, where that is known. Recordings lie far apart

    def __post_init__(self) -> None:
        if self.samples.dtype.kind not in "biuf" or 0 in self.samples.shape[1:]:
            raise UserError(f"windows hold numbers, but these are {self.samples.shape} of {self.samples.dtype}")

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def channels(self) -> tuple[str, ...]:
        """Their names, which by default are ch1, ch2 and so on."""
        return self.names or tuple(f"ch{place + 1}" for place in range(self.samples.shape[1]))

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

    @property
    def frame(self) -> pd.DataFrame:
        """A row for each window and a column for each channel. Each cell is a view of its samples."""
        return frame_of(dict(zip(self.channels, self.samples.transpose(1, 0, 2), strict=True)), len(self))

    def values_for(self, schema: Schema) -> dict[str, np.ndarray]:
        """The channels that `schema` needs, each by window and sample. They go by position."""
        if not schema.window:
            raise UserError("it holds windows of a signal, and training had the rows of a table")
        if self.samples.shape[1:] != (len(schema.features), schema.window):
            given, wanted = shape_text(*self.samples.shape[1:]), shape_text(len(schema.features), schema.window)
            raise UserError(f"it has {given}, but training had {wanted}; the axes are (windows, channels, samples)")
        return {name: self.samples[:, schema.features.index(name)] for name in schema.needed}

    def take(self, rows: np.ndarray) -> Windows:
        """The windows at these positions, or those that a mask marks."""
        return replace(self, samples=self.samples[rows], starts=None if self.starts is None else self.starts[rows])

    @classmethod
    def join(cls, parts: Sequence[Windows | None]) -> Windows | None:
        """Those of several files, one after the other. Files of rows have None."""
        samples = [part.samples for part in parts if part is not None]
        return cls(np.concatenate(samples)) if samples else None


def frame_of(channels: Mapping[str, np.ndarray], count: int) -> pd.DataFrame:
    """As `Windows.frame`, from each channel's `count` windows."""
    cells = {name: np.fromiter(windows, object, count) for name, windows in channels.items()}
    return pd.DataFrame(cells, pd.RangeIndex(count))


def consecutive(samples: np.ndarray, length: int) -> np.ndarray:
    """The whole windows that follow each other from the first of the `samples` on, as the hardware takes them."""
    return samples[: len(samples) // length * length].reshape(-1, length)


def shape_text(channels: int, length: int) -> str:
    """For a message."""
    return f"windows of {counted(length, 'sample')} in {counted(channels, 'channel')}"
