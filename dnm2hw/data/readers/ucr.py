"""The .ts files of the UCR and UEA archives: a window on each line, with colons after its channels."""

import re

import numpy as np

from dnm2hw.data.readers.arrays import check_shapes, source_of
from dnm2hw.data.readers.reader import Content, Reader
from dnm2hw.data.source import Columns
from dnm2hw.errors import UserError


def _read(content: Content) -> Columns:
    is_labelled = re.search(r"(?im)^@(class|target)label\s+true", content.start)
    windows: list[np.ndarray] = []
    labels = []
    for line, text in enumerate(map(str.strip, content.text().split("\n")), 1):
        if not text or text.startswith(("@", "#", "%")):
            continue
        channels = text.split(":")
        if is_labelled:
            labels.append(channels.pop())
        try:
            windows.append(np.array([channel.replace("?", "nan").split(",") for channel in channels], float))
        except ValueError:
            raise UserError(f"line {line} must hold channels of one length, with numbers and no time stamps") from None
        if windows[-1].shape != windows[0].shape or not channels:
            raise UserError(f"line {line} has (channels, samples) {windows[-1].shape}, and all must be of one shape")
        check_shapes([(len(windows), windows[0].size)])
    if not windows:
        raise UserError("the table has no rows")
    arrays = {"X": np.stack(windows)} | ({"y": np.array(labels)} if is_labelled else {})
    return source_of("UCR's .ts", arrays, content.notation)


READER = Reader("UCR's .ts", lambda content: re.search(r"(?im)^@(problemname|classlabel)\s", content.start), _read)
