"""Showing progress and warnings, and signs of life while a long step has nothing to say."""

import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from dnm2hw.progress import log

_QUIET_SECONDS = 3.5


class _Stderr(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.began = self.spoke = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        self._say(f"{prefix}{record.getMessage()}\n")

    def pulse(self, done: threading.Event) -> None:
        """On a terminal the next line writes over the pulse."""
        while not done.wait(0.5):
            if time.monotonic() - self.spoke > _QUIET_SECONDS:
                self._say(f"  ... {time.monotonic() - self.began:.0f} s" + ("\r" if sys.stderr.isatty() else "\n"))

    def _say(self, text: str) -> None:
        self.spoke = time.monotonic()
        with outliving_reader(sys.stderr):
            print(text, end="", file=sys.stderr, flush=True)


@contextmanager
def outliving_reader(stream: TextIO) -> Iterator[None]:
    """The work goes on when nobody reads about it any more, as after `| head`."""
    try:
        yield
    except BrokenPipeError:
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, stream.fileno())
        os.close(nowhere)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Meanwhile the logger's progress and warnings go to standard error."""
    handler, done, level = _Stderr(), threading.Event(), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    threading.Thread(target=handler.pulse, args=[done], daemon=True).start()
    try:
        yield
    finally:
        done.set()
        log.removeHandler(handler)
        log.setLevel(level)
