"""Changing a build folder, which may also hold the user's own files, so that it never passes for more than it is.

A ledger lists the files that are ours, and their digests: one that was changed since is kept under another name before
it goes. The manifest goes first and comes last, so a folder that has one is whole.
"""

import hashlib
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from dnm2hw.errors import UserError
from dnm2hw.files import write_atomically
from dnm2hw.model import dumps, load, published
from dnm2hw.progress import log

MANIFEST, MODEL = "manifest.json", "model.json"
PRIVATE = ".dnm2hw"
_DISPENSABLE = {"Makefile"}  # the user's own, or one that they have edited, is left in place of ours


class Folder:
    """The files that dnm2hw has written under `path`. Get one from `locked`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._ledger = path / PRIVATE / "files.json"

    @classmethod
    @contextmanager
    def locked(cls, path: Path) -> Iterator[Folder]:
        """One run at a time. A thread may lock again what it holds, and the system unlocks after a killed process."""
        (path / PRIVATE).mkdir(parents=True, exist_ok=True)
        lock = FileLock((path / PRIVATE / "lock").resolve(), is_singleton=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.info("Waiting for another run in %s", path)
            lock.acquire()
        try:
            yield cls(path)
        finally:
            lock.release()

    def replace(self, files: Mapping[str, bytes]) -> None:
        """Put a new build in the place of the old one and of all that came from it."""
        ours = self._ours()
        files = {name: content for name, content in files.items() if self._may_write(name, content, ours)}
        stale = ours.keys() - _DISPENSABLE
        drafts = self.path / PRIVATE / "drafts"
        shutil.rmtree(drafts, ignore_errors=True)
        try:
            for name, content in files.items():
                write_atomically(drafts / name, content)  # a full disk ends here, with the old build as it was
            for name in sorted(stale):
                self._rescue(name, ours, files.get(name))
            self._record(dict.fromkeys((*ours, *files), "") | ours)
            for name in (MANIFEST, *stale - files.keys()):
                (self.path / name).unlink(missing_ok=True)
            for name in files.keys() - {MANIFEST}:
                (drafts / name).replace(self.path / name)
            self._record({name: _digest(content) for name, content in files.items()})
            (drafts / MANIFEST).replace(self.path / MANIFEST)
        finally:
            shutil.rmtree(drafts, ignore_errors=True)

    def add(self, name: str, content: bytes) -> None:
        """Write one more file, or a new version of one."""
        ours = self._ours()
        if self._may_write(name, content, ours):
            self._rescue(name, ours, content)
            self._record(ours | {name: _digest(content)})
            write_atomically(self.path / name, content)

    def discard(self, names: Iterable[str]) -> None:
        """Remove those of `names` that are ours."""
        ours = self._ours()
        for name in ours.keys() & set(names):
            self._rescue(name, ours)
            (self.path / name).unlink(missing_ok=True)

    def _rescue(self, name: str, ours: Mapping[str, str], successor: bytes | None = None) -> None:
        """Keep a copy of a file that is about to go, if it is no longer as we wrote it or cannot be made again."""
        path = self.path / name
        if not path.exists() or (present := path.read_bytes()) == successor:
            return
        if _digest(present) != ours.get(name):
            reason = "had changed since dnm2hw wrote it"
        elif name == MODEL and _is_whole_model(path):
            reason = "holds more of the model than a build folder now does"
        else:
            return
        names = (path.with_suffix(f".kept-{number}{path.suffix}") for number in count(1))
        kept = next(copy for copy in names if not copy.exists() or copy.read_bytes() == present)
        write_atomically(kept, present)
        log.warning("%s %s, so it is kept as %s", path, reason, kept.name)

    def _may_write(self, name: str, content: bytes, ours: Mapping[str, str]) -> bool:
        path = self.path / name
        if not path.exists() or (name in ours and name not in _DISPENSABLE):
            return True
        present = path.read_bytes()
        if name == MODEL and content in (present, _as_published(path)):
            return False  # as after `emit -o .`, where it is the user's own model
        if present == content:
            return True
        if name not in _DISPENSABLE:
            raise UserError(f"{path} is in the way, and dnm2hw did not write it; move it, or choose another folder")
        if _digest(present) != ours.get(name):
            log.warning("%s is yours, and is kept; run the test bench with: python3 bench.py", path)
        return _digest(present) == ours.get(name)

    def _ours(self) -> dict[str, str]:
        try:
            listed = msgspec.json.decode(self._ledger.read_bytes(), type=dict[str, str])
        except FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError:
            return {}
        return {name: digest for name, digest in listed.items() if Path(name).name == name and name.strip(".")}

    def _record(self, ours: Mapping[str, str]) -> None:
        write_atomically(self._ledger, msgspec.json.encode(ours, order="sorted"))


def _as_published(path: Path) -> bytes | None:
    try:
        return dumps(published(load(path)))
    except UserError:
        return None


def _is_whole_model(path: Path) -> bool:
    """Release 0.1.0 put the whole model into the folder, and that may be the only copy of its curve."""
    try:
        model = load(path)
    except UserError:
        return False
    return published(model) != model


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
