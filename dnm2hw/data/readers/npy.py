"""NumPy's npy and npz. Nothing is unpickled."""

import math
import zipfile
from collections.abc import Sequence
from typing import IO

import numpy as np

from dnm2hw.data.readers.arrays import check_shapes, source_of
from dnm2hw.data.readers.files import naming
from dnm2hw.data.readers.reader import Content, Reader, damage
from dnm2hw.data.source import Columns


def read_pair(contents: Sequence[Content]) -> Columns | None:
    """Two npy files are a matrix and its labels, unless both are matrices of one width, as recordings are."""
    if len(contents) != 2 or not all(map(NPY.recognises, contents)):
        return None
    arrays = []
    for content in contents:
        with naming(content.name):
            arrays.append(_load(content))
    widths = [math.prod(array.shape[1:]) * len(array.dtype.names or [""]) for array in arrays]
    if widths[0] == widths[1] > 1:
        return None
    # Labels are a vector or else one-hot, and then they may be the wider of the two.
    is_label = [
        (width == 1, array.ndim == 2 and np.isin(array, (0, 1)).all(), -width)
        for array, width in zip(arrays, widths, strict=True)
    ]
    features, labels = reversed(arrays) if is_label[0] > is_label[1] else arrays
    both = " and ".join(content.name for content in contents)
    with naming(both), damage("pair of npy files"):
        source = source_of("npy", {"": features, "y": labels}, contents[0].notation)
    source.file = both
    return source


def _shape(file: IO[bytes]) -> tuple[int, ...]:
    """A last axis counts the cells that a record or a long text is worth."""
    is_first_version = np.lib.format.read_magic(file) == (1, 0)
    read_header = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
    shape, _, kind = read_header(file)
    return *shape, math.ceil(kind.itemsize / 8)


def _load(content: Content) -> np.ndarray:
    with damage("npy file"), content.open() as file:
        check_shapes([_shape(file)])
        file.seek(0)
        return np.load(file, allow_pickle=False)


def _read_npy(content: Content) -> Columns:
    with damage("npy file"):
        return source_of("npy", {"": _load(content)}, content.notation)


def _is_npz(content: Content) -> bool:
    return bool(content.members) and all(member.endswith(".npy") and "/" not in member for member in content.members)


def _read_npz(content: Content) -> Columns:
    with damage("npz file"), content.open() as file:
        with zipfile.ZipFile(file) as archive:
            check_shapes(_shape(archive.open(member)) for member in content.members)
        file.seek(0)
        return source_of("npz", dict(np.load(file, allow_pickle=False)), content.notation)


NPY = Reader("npy", lambda content: content.head.startswith(b"\x93NUMPY"), _read_npy)
NPZ = Reader("npz", _is_npz, _read_npz)
