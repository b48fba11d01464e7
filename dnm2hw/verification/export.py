"""Writing a user's own rows as vectors for the bench. Nothing else ever puts them into a file."""

import re
from pathlib import Path

from dnm2hw.emission.manifest import Manifest
from dnm2hw.errors import UserError
from dnm2hw.files import check_writable, write_atomically
from dnm2hw.progress import log
from dnm2hw.text import counted
from dnm2hw.verification.mismatch import Vectors
from dnm2hw.verification.vectors import bench_files

_VECTOR = re.compile(rb"(?:[0-9a-f]{2})+ (?:[0-9a-f]{2})+\r?\n")


def check_exportable(path: Path) -> None:
    """Earlier vectors may be replaced, and no other file."""
    if path.is_file():
        with path.open("rb") as file:
            replaceable = all(map(_VECTOR.fullmatch, file))
    else:
        replaceable = not path.exists()
    if not replaceable:
        raise UserError(f"{path} is in the way, and holds no vectors; move it, or choose another name")
    check_writable(path)


def export_vectors(manifest: Manifest, vectors: Vectors, path: Path) -> None:
    """In the form of vectors.txt, with the model's answers."""
    write_atomically(path, bench_files(manifest, vectors.codes, vectors.expected, uart=False)["vectors.txt"])
    log.info("Wrote %s from your data to %s", counted(len(vectors), "vector"), path)
