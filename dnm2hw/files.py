"""Writing files so that a failure never damages what was there, and naming files without their paths."""

import os
import secrets
from pathlib import Path
from tempfile import TemporaryFile

from msgspec import Struct


class Fingerprint(Struct, frozen=True, omit_defaults=True):
    """Which data was read. It may be handed to others, so it says nothing of where the data lies."""

    name: str
    sha256: str
    files: int | None = None  # in a folder, whose digest is that of `sha256sum`'s list of them


def write_atomically(path: Path, content: bytes) -> None:
    """Readers see the old file or the whole new one, even after a crash or a full disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Fail now, not after minutes of work."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    try:
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
