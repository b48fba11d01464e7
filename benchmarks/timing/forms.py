"""A table of numbers, whose last column is the label, as the bytes of each form of file."""

import bz2
import gzip
import json
import lzma
import zipfile
from io import BytesIO

import numpy as np
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file


def _written(write):
    """`write` takes a file, the columns and the labels."""

    def form(frame):
        file = BytesIO()
        write(file, frame.iloc[:, :-1].to_numpy(), frame.iloc[:, -1].to_numpy())
        return file.getvalue()

    return form


def _csv(frame):
    return frame.to_csv(index=False).encode()


def _feather(frame):
    frame.to_feather(file := BytesIO())
    return file.getvalue()


def _ts(frame):
    """Each row is a window of one channel."""
    lines = (f"{','.join(map(str, samples))}:{label}" for *samples, label in frame.itertuples(index=False))
    return "\n".join(["@problemName generated", "@classLabel true 0 1", "@data", *lines, ""]).encode()


def _recordings(frame, write):
    """A ZIP archive with a folder for each class, and a file for each 100 of its rows."""
    file = BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for label, rows in frame.groupby(frame.columns[-1]):
            for first in range(0, len(rows), 100):
                archive.writestr(f"state{label}/take{first}", write(rows.iloc[first : first + 100, :-1]))
    return file.getvalue()


def edge_impulse(samples):
    sensors = [{"name": name, "units": "m/s2"} for name in samples]
    payload = {"interval_ms": 10, "sensors": sensors, "values": samples.to_numpy().tolist()}
    return json.dumps({"protected": {"ver": "v1"}, "payload": payload}).encode()


FORMS = {
    "CSV": _csv,
    "gzip": lambda frame: gzip.compress(_csv(frame), 1),
    "xz": lambda frame: lzma.compress(_csv(frame), preset=0),
    "bz2": lambda frame: bz2.compress(_csv(frame)),
    "Parquet": lambda frame: frame.to_parquet(),
    "Feather": _feather,
    "JSON Lines": lambda frame: frame.to_json(orient="records", lines=True).encode(),
    "LIBSVM": _written(lambda file, X, y: dump_svmlight_file(X, y, file)),
    "npy": _written(lambda file, X, y: np.save(file, np.column_stack([X, y]))),
    "npz": _written(lambda file, X, y: np.savez(file, X=X, y=y)),
    "MATLAB": _written(lambda file, X, y: savemat(file, {"X": X, "y": y})),
    ".ts": _ts,
    "zip of CSV recordings": lambda frame: _recordings(frame, _csv),
    "zip of Edge Impulse recordings": lambda frame: _recordings(frame, edge_impulse),
}
