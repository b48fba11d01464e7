"""Pages and figures end in their own digest, which tells our untouched output from a file that must not be lost."""

import hashlib
import struct
import zlib
from collections.abc import Mapping
from pathlib import Path

from dnm2hw.errors import UserError
from dnm2hw.files import write_atomically

_PNG, _PNG_END = b"\x89PNG", 12  # how it starts, and the bytes of its closing chunk


def write_sealed(files: Mapping[Path, bytes]) -> None:
    """Write HTML, SVG or PNG files. If one of them is not ours to replace, none is written."""
    for path in files:
        if path.exists() and not _is_untouched(path.read_bytes()):
            raise UserError(f"{path} is in the way, and is not as dnm2hw wrote it; move it, or choose another name")
    for path, content in files.items():
        write_atomically(path, _sealed(content))


def _sealed(content: bytes) -> bytes:
    digest = hashlib.sha256(content).hexdigest().encode()
    if not content.startswith(_PNG):
        return content + b"<!-- dnm2hw %s -->\n" % digest
    chunk = b"tEXtdnm2hw\0" + digest
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return content[:-_PNG_END] + framed + content[-_PNG_END:]


def _is_untouched(content: bytes) -> bool:
    """An empty file holds nothing to lose."""
    end = len(content) - (_PNG_END if content.startswith(_PNG) else 0)
    seal = len(_sealed(content)) - len(content)
    return not content or _sealed(content[: end - seal] + content[end:]) == content
