"""The ports of the channels, and the codes that they carry."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dnm2hw.data.windows import Windows
from dnm2hw.errors import UserError
from dnm2hw.model import Format, NumberInput
from dnm2hw.model.front_end import MAX_SAMPLE_BITS
from dnm2hw.progress import log
from dnm2hw.sample.columns import NumberColumn, describe
from dnm2hw.settings import Settings
from dnm2hw.text import listed

_LOOKED_AT = 50_000  # samples of a channel, beside its lowest and highest, from which a format is inferred


def channel_inputs(windows: Windows, settings: Settings) -> list[NumberInput]:
    """One for each channel that the front end may read: declared, kept from a model, or with room beyond the data."""
    if kept := settings.ports_like:
        ports = [port for port in kept.inputs if isinstance(port, NumberInput) and port.column in windows.channels]
        if not kept.window or len(ports) < len(kept.inputs):
            raise UserError("the ports to keep are not those of a model of these channels")
        if kept.window != windows.length:
            raise UserError(f"the ports to keep are for windows of {kept.window:,} samples, not {windows.length:,}")
        for port in ports:
            if settings.formats.get(port.column, port.format) != port.format:
                raise UserError(f"the format that is declared for {port.column!r} is not that of the port to keep")
        if unported := [name for name in windows.channels if all(port.column != name for port in ports)]:
            log.warning("Leaving out the channels %s, which are not among the ports to keep", listed(unported))
    else:
        declared = {name: Format.parse(text) for name, text in windows.formats.items()} | dict(settings.formats)
        ports = [_input(name, windows.samples[:, at], declared.get(name)) for at, name in enumerate(windows.channels)]
    for port in ports:
        if port.format.most >> MAX_SAMPLE_BITS - 1:
            raise UserError(f"a channel has at most {MAX_SAMPLE_BITS} bits with its sign, and {port.column!r} has more")
        if beyond := port.format.count_beyond(windows.samples[:, windows.channels.index(port.column)]):
            log.warning("%d samples of %r lie beyond its port's range, and saturate", beyond, port.column)
    return ports


def codes_of(windows: Windows, ports: Sequence[NumberInput]) -> np.ndarray:
    """int32, by window, port and sample."""
    codes = np.empty((len(windows), len(ports), windows.length), np.int32)
    for place, port in enumerate(ports):
        codes[:, place] = port.encode(windows.samples[:, windows.channels.index(port.column)])
    return codes


def _input(name: str, samples: np.ndarray, declared: Format | None) -> NumberInput:
    some = samples.flat[:: samples.size // _LOOKED_AT | 1]
    [column] = describe(pd.DataFrame({name: [samples.min(), samples.max(), *some]}, dtype=float), Settings())
    assert isinstance(column, NumberColumn)
    wide = column.wide([])
    spare = max(0, wide.width - MAX_SAMPLE_BITS)
    return NumberInput(name, declared or Format(wide.width - spare, True, wide.step * 2**spare), column.fill)
