"""The host's end of the UART protocol."""

import time
from itertools import count

import serial

from dnm2hw.errors import UserError
from dnm2hw.flow.manifest import Manifest
from dnm2hw.gateware import protocol

_ATTEMPTS = 3
_POLL = 0.05  # seconds


class Link:
    """One request at a time. One that gets no undamaged reply within `timeout` is sent again."""

    def __init__(self, port: serial.Serial, manifest: Manifest, timeout: float) -> None:
        self._port, self._manifest, self._timeout = port, manifest, timeout
        self._parser = protocol.ReplyParser()
        self._numbers = count()
        self.repeats = 0
        port.timeout, port.write_timeout = _POLL, timeout

    def greet(self) -> None:
        """An empty row has the wrong length for every design, so any of them replies to it with its identity."""
        self._port.reset_input_buffer()
        self._exchange(b"")

    def classify(self, row: bytes) -> int:
        reply = self._exchange(row)
        if reply.status != protocol.ANSWERED or len(reply.result) != self._manifest.output_bytes:
            raise UserError(f"the board on {self._port.port} did not take a row of {len(row)} bytes; flash it again")
        return int.from_bytes(reply.result, "little")

    def _exchange(self, row: bytes) -> protocol.Reply:
        for _ in range(_ATTEMPTS):
            number = next(self._numbers) % 256
            request = protocol.request(number, row)
            self._port.write(request)
            if reply := self._await(number, self._timeout + 10 * len(request) / self._port.baudrate):
                if reply.identity.hex() != self._manifest.identity:
                    raise UserError(
                        f"the board on {self._port.port} holds another design ({reply.identity.hex()}) than this build "
                        f"({self._manifest.identity}); load this one with `dnm2hw flash`"
                    )
                return reply
            self.repeats += 1
        raise UserError(
            f"timed out: no reply on {self._port.port} to {_ATTEMPTS} requests, each given {self._timeout:g} s; "
            "check that this is the board's serial port, and that `dnm2hw flash` has loaded it"
        )

    def _await(self, number: int, seconds: float) -> protocol.Reply | None:
        """A late reply to an earlier request has another number, and is dropped."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            for reply in self._parser.feed(self._port.read(self._port.in_waiting or 1)):
                if reply.sequence == number:
                    return reply
        return None
