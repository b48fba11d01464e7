"""Edge Impulse's JSON: one recording of named channels, whose label is the name of its file."""

import json
import re

import numpy as np
import pyarrow as pa

from dnm2hw.data.cells import tidy
from dnm2hw.data.readers.reader import Content, Reader, damage
from dnm2hw.data.source import Columns


def _recognises(content: Content) -> object:
    return re.match(r'\s*\{(?=[\s\S]*"payload"\s*:\s*\{)[\s\S]*"(protected|sensors)"', content.start)


def _read(content: Content) -> Columns:
    with damage("Edge Impulse file"):
        payload = json.loads(content.text())["payload"]
        names = [tidy(sensor["name"]) for sensor in payload["sensors"]]
        samples = np.array(payload["values"], float).reshape(len(payload["values"]), len(names))
    source = Columns.of("a recording in Edge Impulse's JSON", names, [*map(pa.array, samples.T)], content.notation)
    source.is_unlabelled = True
    return source


READER = Reader("Edge Impulse's JSON", _recognises, _read)
