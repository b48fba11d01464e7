"""The serial protocol, defined once for the bridge and the host: SLIP frames (RFC 1055) that end in a CRC-16.

A request holds a sequence byte and a row. A reply holds that byte, a status, the design's identity and a result.
For a model of signals the row is a window: the number of its samples, and then each of them.
"""

from binascii import crc_hqx
from typing import NamedTuple

END, ESCAPE, ESCAPED_END, ESCAPED_ESCAPE = 0xC0, 0xDB, 0xDC, 0xDD
ANSWERED, WRONG_LENGTH = 0, 1
IDENTITY_BYTES = 4
CRC_BYTES = 2
LENGTH_BYTES = 2  # of the number of samples, the lowest first
LONGEST_FRAME = 1 << 16  # on the wire; noise without an END takes no more memory than this

_ESCAPES = [(bytes([ESCAPE]), bytes([ESCAPE, ESCAPED_ESCAPE])), (bytes([END]), bytes([ESCAPE, ESCAPED_END]))]


class Reply(NamedTuple):
    """The fields of a reply, in their order."""

    sequence: int
    status: int
    identity: bytes
    result: bytes


def _crc(content: bytes) -> bytes:
    """CRC-16/GENIBUS. Without its final inversion, a frame that lost a last byte of zero would still pass."""
    return (crc_hqx(content, 0xFFFF) ^ 0xFFFF).to_bytes(CRC_BYTES, "big")


def frame(content: bytes) -> bytes:
    """The first END closes whatever came before, so that a damaged frame costs no other."""
    body = content + _crc(content)
    for plain, escaped in _ESCAPES:
        body = body.replace(plain, escaped)
    return bytes([END]) + body + bytes([END])


def request(sequence: int, row: bytes) -> bytes:
    """The frame that asks for the answer to `row`."""
    return frame(bytes([sequence]) + row)


def window(samples: bytes, sample_bytes: int) -> bytes:
    """The row that stands for a window of these `samples`."""
    return (len(samples) // sample_bytes).to_bytes(LENGTH_BYTES, "little") + samples


def reply(answer: Reply) -> bytes:
    """The frame that a board sends."""
    return frame(bytes([answer.sequence, answer.status]) + answer.identity + answer.result)


class ReplyParser:
    """Takes bytes as they arrive, in pieces of any size, and drops whatever is no whole, undamaged reply."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, received: bytes) -> list[Reply]:
        """The replies that these bytes complete."""
        *bodies, rest = (self._unfinished + received).split(bytes([END]))
        self._unfinished = rest[-LONGEST_FRAME:]
        replies = []
        for body in bodies:
            for plain, escaped in reversed(_ESCAPES):
                body = body.replace(escaped, plain)
            if len(body) >= 2 + IDENTITY_BYTES + CRC_BYTES and _crc(body[:-CRC_BYTES]) == body[-CRC_BYTES:]:
                identity, result = body[2 : 2 + IDENTITY_BYTES], body[2 + IDENTITY_BYTES : -CRC_BYTES]
                replies.append(Reply(body[0], body[1], identity, result))
        return replies
