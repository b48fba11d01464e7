"""Telling the user why the first run is slow."""

from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import event

from dnm2hw.progress import log


class _Announcer(event.Listener):
    said = False

    def on_start(self, _: event.Event) -> None:
        if not self.said:
            self.said = True
            log.info(
                "Compiling the training kernels. This takes up to a minute, and is cached for later runs if possible"
            )

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def announced() -> Iterator[None]:
    """Say so once, if numba compiles anything within the block."""
    with event.install_listener("numba:compile", _Announcer()):
        yield
