"""A study's folder, in which nothing is replaced but what a study wrote and nobody has changed since."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dnm2hw.errors import UserError
from dnm2hw.files import write_atomically

_OUTPUTS = "runs.csv", "summary.csv", "ranks.csv", "convergence.csv", "summary.md", "convergence.svg", "boxplots.svg"
_DIGESTS = ".written"


def check_replaceable(folder: Path) -> None:
    """Refuse a `folder` in which a study would overwrite a file that is not its untouched output."""
    record = folder / _DIGESTS
    ours = record.read_bytes().split() if record.exists() else []
    for path, digest in _digests(folder).items():
        if digest not in ours:
            raise UserError(f"{path} is not as a study left it, and would be lost; move it, or choose another folder")


@contextmanager
def replacing(folder: Path) -> Iterator[None]:
    """What is written inside the block counts as ours, even if the block is cut short."""
    check_replaceable(folder)
    try:
        yield
    finally:
        write_atomically(folder / _DIGESTS, b"\n".join(_digests(folder).values()))


def _digests(folder: Path) -> dict[Path, bytes]:
    paths = (folder / name for name in _OUTPUTS)
    return {path: hashlib.sha256(path.read_bytes()).hexdigest().encode() for path in paths if path.exists()}
