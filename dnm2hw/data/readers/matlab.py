"""MATLAB's .mat, up to version 7."""

import numpy as np

from dnm2hw.data.readers.arrays import Arrays, check_shapes, source_of
from dnm2hw.data.readers.reader import Content, Reader, damage
from dnm2hw.data.source import Columns
from dnm2hw.errors import UserError


def _read(content: Content) -> Columns:
    from scipy.io import loadmat, whosmat
    from scipy.sparse import issparse

    if content.head.startswith(b"MATLAB 7.3"):
        raise UserError("this is a MAT-file of version 7.3, which is HDF5; save it with -v7")
    with damage("MAT-file"), content.open() as file:
        shapes = {name: shape for name, shape, kind in whosmat(file) if kind not in ("struct", "object")}
        check_shapes(shapes.values())
        file.seek(0)
        variables = loadmat(file, variable_names=list(shapes), simplify_cells=True, spmatrix=False)
        arrays = {
            name: value.toarray() if issparse(value) else value
            for name, value in variables.items()
            if not name.startswith("__") and (issparse(value) or isinstance(value, np.ndarray) and value.size > 1)
        }
        if not arrays:
            raise UserError("it holds no matrix or vector; save those of a struct with -struct, and a table as CSV")
        return source_of("MATLAB", arrays, content.notation, _by_row)


def _by_row(arrays: Arrays) -> Arrays:
    """The neural network toolbox has inputs P and targets T, with a sample in each column. Other files may too."""
    from_toolbox = arrays.keys() in ({"P"}, {"P", "T"})
    rows, columns = ({array.shape[axis] for array in arrays.values()} for axis in (0, -1))
    if len(columns) == 1 and (from_toolbox or len(rows) > 1):
        arrays = {name: array.T for name, array in arrays.items()}
    return {{"P": "", "T": "y"}[name]: array for name, array in arrays.items()} if from_toolbox else arrays


READER = Reader("MATLAB", lambda content: content.head.startswith((b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT")), _read)
