"""From what a user names (files, folders, archives, standard input) to the contents of single files."""

import bz2
import gzip
import hashlib
import lzma
import os
import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from dnm2hw.data.options import File, Layout
from dnm2hw.data.readers.reader import Content, damage
from dnm2hw.data.schema import Schema
from dnm2hw.errors import UserError
from dnm2hw.files import Fingerprint
from dnm2hw.text import plain

_COMPRESSIONS: dict[bytes, Callable] = {rb"\x1f\x8b": gzip.open, rb"\xfd7zXZ": lzma.open, rb"BZh\d1AY": bz2.open}
# What systems, spreadsheets and publishers leave beside the data.
_NO_DATA = re.compile(r"(?i)(\.|~\$|__MACOSX|(readme|licen[cs]e)\b).*|thumbs\.db|desktop\.ini|.*\.(md|labels)")


class Stored(NamedTuple):
    """A file or a folder that a user named, and where its bytes can be read any number of times."""

    name: str
    path: Path

    def contents(self, layout: Layout, expected: Schema | None) -> Iterator[Content]:
        """That of the file, or those of a folder's files by name."""
        paths = {str(path): path for path in _files_in(self.path)} if self.path.is_dir() else {self.name: self.path}
        for name, path in paths.items():
            with naming(name):
                yield _unpacked(Content(name, partial(_bytes_of, path), layout, expected))

    def fingerprint(self) -> Fingerprint:
        """Of the bytes as they are stored, so that `sha256sum` gives the same."""
        if not self.path.is_dir():
            return Fingerprint(plain(PurePath(self.name).name), _sha256(self.path))
        paths = {path.relative_to(self.path).as_posix(): path for path in _files_in(self.path)}
        listing = "".join(f"{_sha256(paths[inner])}  {inner}\n" for inner in sorted(paths))
        digest = hashlib.sha256(os.fsencode(listing)).hexdigest()
        return Fingerprint(plain(self.path.resolve().name), digest, len(paths))


def stored(file: File, stack: ExitStack) -> Stored:
    """`stack` keeps the copy of a pipe."""
    if str(file) == "-":
        return Stored("standard input", _copy(sys.stdin.buffer, stack))
    if Path(file).is_dir() or Path(file).is_file():
        return Stored(str(file), Path(file))
    with Path(file).open("rb") as pipe:
        return Stored(str(file), _copy(pipe, stack))


def unzipped(archive: Content, stack: ExitStack) -> list[Content]:
    """The files in a ZIP archive, which is a folder like any other."""
    names = sorted(name for name in archive.members if not name.endswith("/") and _is_data(PurePath(name)))
    if not names:
        raise UserError("the archive holds no files of data")
    opened = stack.enter_context(zipfile.ZipFile(stack.enter_context(archive.open())))

    def open_member(name: str) -> IO[bytes]:
        with damage("archive"):  # it may be encrypted
            return opened.open(name)

    return [
        _unpacked(replace(archive, name=f"{archive.name}/{name}", open=partial(open_member, name))) for name in names
    ]


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Errors raised inside the block get the name of the file, if there is one."""
    name = plain(file)
    try:
        yield
    except UserError as error:
        raise UserError(f"{name}: {error}" if name else str(error)) from error
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        if getattr(error, "errno", None):  # the system's complaint, and not that of gzip or bz2
            raise
        raise UserError(f"{name} is damaged: {error}") from error


def _bytes_of(path: Path) -> IO[bytes]:
    return path.open("rb")


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _files_in(folder: Path) -> list[Path]:
    def fail(error: OSError) -> None:
        raise error

    walk = os.walk(folder, onerror=fail, followlinks=True)
    paths = [Path(parent, name) for parent, _, names in walk for name in names]
    if files := sorted(path for path in paths if _is_data(path.relative_to(folder)) and path.is_file()):
        return files
    raise UserError(f"{folder}: the folder holds no files of data")


def _is_data(path: PurePath) -> bool:
    return not any(map(_NO_DATA.fullmatch, path.parts))


def _copy(pipe: IO[bytes], stack: ExitStack) -> Path:
    """A pipe can be read only once."""
    path = Path(stack.enter_context(TemporaryDirectory(prefix="dnm2hw-")), "table")
    with path.open("wb") as copy:  # closed before it is read, as Windows demands
        shutil.copyfileobj(pipe, copy)
    return path


def _unpacked(content: Content) -> Content:
    """It expands only as it is read, so a limit stops it early."""

    @contextmanager
    def expanded(decompress: Callable) -> Iterator[IO[bytes]]:
        with content.open() as packed, decompress(packed) as file:
            yield file

    for magic, decompress in _COMPRESSIONS.items():
        if re.match(magic, content.head):
            return replace(content, open=partial(expanded, decompress))
    return content
