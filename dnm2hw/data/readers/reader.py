"""The one interface of all readers: what each is given, and what it gives."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO, TextIOWrapper
from typing import IO, NamedTuple

import chardet

from dnm2hw.data.cells import Notation
from dnm2hw.data.limits import MAX_LINE, MAX_TEXT, check_size
from dnm2hw.data.options import Layout
from dnm2hw.data.schema import Schema
from dnm2hw.data.source import Source
from dnm2hw.errors import UserError

HEAD_SIZE = 1 << 17
# What spreadsheets and Windows write.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]


@dataclass(frozen=True)
class Content:
    """What a file holds once it is unpacked, with what is known of it beforehand."""

    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]  # gives the bytes from the start, each time
    layout: Layout
    expected: Schema | None = None  # for new rows; it helps to find the header

    @cached_property
    def head(self) -> bytes:
        """The first bytes, which tell the form."""
        with self.open() as file:
            return file.read(HEAD_SIZE)

    @cached_property
    def members(self) -> list[str]:
        """The names in a ZIP archive, as workbooks and npz files are. Any other file has none."""
        if not self.head.startswith(b"PK\x03\x04"):
            return []
        with damage("archive"), self.open() as file, zipfile.ZipFile(file) as archive:
            return archive.namelist()

    @cached_property
    def encoding(self) -> str:
        """That of the file, if it is text."""
        name = self.layout.encoding
        name = name or chardet.detect(self.head, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
        return "utf-8" if name in (None, "ascii") else name  # an ASCII sample says nothing of the rest

    @cached_property
    def start(self) -> str:
        """The head as text, however little sense that makes."""
        with self._decoding():
            return TextIOWrapper(BytesIO(self.head), self.encoding, "replace").read().removeprefix("\ufeff")

    def has_lines(self, pattern: re.Pattern[str]) -> bool:
        """Whether half of the first lines match, not counting comments."""
        lines = [line for line in self.start.split("\n", 50)[:50] if line.strip() and not line.startswith("#")]
        return 2 * sum(bool(pattern.fullmatch(line)) for line in lines) >= max(1, len(lines))

    @property
    def has_doubtful_encoding(self) -> bool:
        """Whether it was taken for text in Windows-1252, which the bytes cannot tell from other code pages."""
        return vars(self).get("encoding") == "cp1252" and not self.layout.encoding

    @property
    def notation(self) -> Notation:
        """How numbers and gaps are spelled, as far as the user has said."""
        return Notation(self.layout.decimal, tuple(self.layout.missing))

    def lines(self) -> Iterator[str]:
        """The text from its start. Where bad lines are to be skipped, bytes that are no text become U+FFFD."""
        errors = "replace" if self.layout.skip_bad_lines else "strict"
        with self._decoding(), self.open() as file, TextIOWrapper(file, self.encoding, errors) as text:
            while line := text.readline(MAX_LINE):
                if len(line) == MAX_LINE:
                    raise UserError(f"a line has more than {MAX_LINE:,} characters, which is the limit")
                yield line.removeprefix("\ufeff")  # files that were joined have a byte order mark each

    def text(self) -> str:
        """All of the text, for a form that is parsed whole."""
        with self.open() as file:
            size = 0
            while chunk := file.read(1 << 22):
                if (size := size + len(chunk)) > MAX_TEXT:
                    raise UserError(f"it has more than {MAX_TEXT:,} bytes, which is the limit for this form")
        for rows in self.line_counts():
            check_size(rows, 1, "the table")
        return "".join(self.lines())

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except LookupError:
            raise UserError(f"{self.encoding!r} is no known encoding") from None
        except UnicodeError:
            raise UserError(
                f"this is not all {self.encoding} text; give its encoding, as in --encoding cp1252, "
                "or --skip-bad-lines if it is damaged"
            ) from None

    def line_counts(self, skipped: int = 0) -> Iterator[int]:
        """The number of lines below the first `skipped`, growing as the file is skimmed."""
        lines = -skipped
        with self.open() as file:
            while chunk := file.read(1 << 22):
                yield (lines := lines + (chunk.count(b"\n") or chunk.count(b"\r")))


class Reader(NamedTuple):
    """One form of file."""

    name: str
    recognises: Callable[[Content], object]  # true for a file of this form
    read: Callable[[Content], Source]


@contextmanager
def damage(form: str) -> Iterator[None]:
    """Each library has its own exceptions for a file that it cannot read, and few list them all."""
    try:
        yield
    except UserError, MemoryError:
        raise
    except Exception as error:
        raise UserError(f"this {form} cannot be read: {ascii(error)[:200]}") from error
