"""Ending on SIGTERM as on Ctrl-C: by unwinding, so that temporary files are removed and no tool runs on."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from subprocess import Popen

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

_tools: set[Popen[bytes]] = set()
_received: list[int] = []


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """A signal that the program has given a meaning of its own keeps it."""

    def stop(number: int, _: object) -> None:
        if not _received:  # a second signal must not break off the cleaning
            _received.append(number)
            for tool in list(_tools):
                _end(tool)
            raise KeyboardInterrupt

    taken = [number for number in _SIGNALS if _in_main_thread() and signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
        if taken and _received:
            raise SystemExit(128 + _received.pop())


@contextmanager
def running(tool: Popen[bytes]) -> Iterator[None]:
    """The tool ends early if we do."""
    try:
        import_module("psutil")  # not at the start, since most commands run no tool, nor in the handler of a signal
        _tools.add(tool)
        if _received and not _in_main_thread():
            _end(tool)
        yield
    except BaseException:
        _end(tool)
        tool.wait()
        raise
    finally:
        _tools.discard(tool)


def _end(tool: Popen[bytes]) -> None:
    """With all that it has started, as the bench starts a simulator."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(tool.pid)
        process.suspend()  # so that it starts no more
        for member in (*process.children(recursive=True), process):
            with suppress(psutil.NoSuchProcess):
                member.kill()


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
