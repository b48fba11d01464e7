"""No failure, and no second run, leaves a build that passes for a good one."""

import errno
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hardware import fails
from random_models import random_model

import dnm2hw
from dnm2hw import tools
from dnm2hw.emission.build import PAGE, read_build, working_on
from dnm2hw.emission.folder import MANIFEST, Folder

OLD = {MANIFEST: b"old", "old.v": b"old", "Makefile": b"old"}
NEW = {MANIFEST: b"new", "new.v": b"new", "Makefile": b"new"}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def replace(path, files):
    with Folder.locked(path) as folder:
        folder.replace(files)


@pytest.fixture
def old(tmp_path):
    replace(tmp_path, OLD)
    with Folder.locked(tmp_path) as folder:
        folder.add("old.bin", b"old")
    return tmp_path


def test_a_new_build_takes_away_all_of_the_old_and_nothing_else(old):
    users_files = {"notes.txt": b"mine", "top.v": b"mine", "Makefile": b"edited"}
    for name, content in users_files.items():
        (old / name).write_bytes(content)
    for _ in range(2):
        replace(old, NEW)
        assert contents(old) == NEW | users_files


def test_a_users_file_of_the_same_name_stops_it(old):
    (old / "new.v").write_bytes(b"mine")
    before = contents(old)
    with pytest.raises(dnm2hw.UserError, match=r"new\.v is in the way"):
        replace(old, NEW)
    assert contents(old) == before


def test_the_users_own_model_never_becomes_ours(tmp_path):
    (tmp_path / "model.json").write_bytes(b"mine")
    replace(tmp_path, OLD | {"model.json": b"mine"})
    with pytest.raises(dnm2hw.UserError, match="in the way"):
        replace(tmp_path, NEW | {"model.json": b"another"})


def test_a_model_trained_over_our_copy_is_kept(tmp_path):
    replace(tmp_path, OLD | {"model.json": b"our copy"})
    (tmp_path / "model.json").write_bytes(b"trained since")
    replace(tmp_path, NEW | {"model.json": b"another"})
    assert [path.read_bytes() for path in tmp_path.glob("model.kept-*.json")] == [b"trained since"]


def test_the_whole_model_in_a_folder_of_the_first_release_is_kept(tmp_path):
    whole = (Path(__file__).parents[1] / "model" / "format1" / "vote.json").read_bytes()
    replace(tmp_path, OLD | {"model.json": whole})
    for model in tmp_path / "model.json", random_model(1), random_model(2):
        dnm2hw.emit(model, tmp_path)
    assert [path.read_bytes() for path in tmp_path.glob("model.kept-*.json")] == [whole]


@pytest.mark.parametrize("name", ["old.v", "old.bin", MANIFEST])
@pytest.mark.parametrize(
    "change",
    [
        lambda folder, name: folder.replace(OLD),
        lambda folder, name: folder.replace(NEW),
        lambda folder, name: folder.add(name, b"new"),
        lambda folder, name: folder.discard([name]),
    ],
)
def test_an_edited_file_is_never_lost(old, name, change):
    for edit in b"first edit", b"second edit":
        with Folder.locked(old) as folder:
            folder.add(name, b"old")
            (old / name).write_bytes(edit)
            change(folder, name)
    assert sorted(path.read_bytes() for path in old.glob("*.kept-*")) == [b"first edit", b"second edit"]


def test_a_ledger_cannot_reach_outside_its_folder(tmp_path):
    (tmp_path / "victim").write_text("mine")
    replace(tmp_path / "build", OLD)
    (tmp_path / "build" / ".dnm2hw" / "files.json").write_text('{"../victim": "", "..": "", "manifest.json": ""}')
    replace(tmp_path / "build", {MANIFEST: b"new"})
    assert (tmp_path / "victim").exists()


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
@pytest.mark.parametrize("writes", range(5))
def test_a_full_or_read_only_disk_leaves_the_old_build_or_none(old, monkeypatch, code, writes):
    before, allowed = contents(old), iter(range(writes))

    def fsync(descriptor):
        if next(allowed, None) is None:
            raise OSError(code, os.strerror(code))

    with monkeypatch.context() as patch, pytest.raises(OSError, match=os.strerror(code)):
        patch.setattr(os, "fsync", fsync)
        replace(old, NEW)
    assert contents(old) == before or (writes > len(NEW) and MANIFEST not in contents(old))
    replace(old, NEW)
    assert contents(old) == NEW


KILLED = f"""
import os, sys
from pathlib import Path
from dnm2hw.emission.folder import Folder
steps = iter(range(int(sys.argv[1])))
sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove") and next(steps, None) is None and os._exit(9))
with Folder.locked(Path()) as folder:
    folder.replace({NEW})
"""


def test_a_process_killed_at_any_step_leaves_the_old_build_or_none(old, tmp_path_factory):
    before = contents(old)
    for steps in range(5, 99):  # the first few only write drafts
        copy = Path(shutil.copytree(old, tmp_path_factory.mktemp("killed") / "build"))
        if subprocess.run([sys.executable, "-c", KILLED, str(steps)], cwd=copy).returncode == 0:
            break
        assert contents(copy) in (before, NEW) or MANIFEST not in contents(copy)
        replace(copy, NEW)
        assert contents(copy) == NEW
    assert steps > 10


def test_two_runs_at_once_leave_one_whole_build(tmp_path):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda files: replace(tmp_path, files), [OLD, NEW] * 10))
    assert contents(tmp_path) in (OLD, NEW)


def test_results_never_outlive_their_verilog(tmp_path):
    dnm2hw.emit(random_model(1), tmp_path)
    dnm2hw.verify(tmp_path, engine="yosys", proof_seconds=0)
    dnm2hw.synth(tmp_path, place=False)
    with working_on(tmp_path) as (build, folder):
        folder.add(PAGE, b"passed")
    assert build.verification.passed and build.synthesis.luts

    with (tmp_path / "model.v").open("a") as file:
        file.write("// edited\n")
    assert read_build(tmp_path).verification is read_build(tmp_path).synthesis is None

    (tmp_path / "notes.txt").write_text("mine")
    second = dnm2hw.emit(random_model(2, "vote"), tmp_path, name="second")
    kept = {
        "second.v",
        "second.h",
        "second.core",
        "model.json",
        MANIFEST,
        "Makefile",
        "bench.py",
        "vectors.txt",
        "notes.txt",
    }
    assert contents(tmp_path).keys() == kept | {"model.kept-1.v"}
    assert (tmp_path / "model.kept-1.v").read_text().endswith("// edited\n")
    assert dnm2hw.verify(tmp_path, engine="yosys").digest == second.digest


def test_ctrl_c_leaves_the_earlier_results(tmp_path, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    dnm2hw.emit(random_model(1), tmp_path)
    dnm2hw.verify(tmp_path, engine="yosys", proof_seconds=0)
    dnm2hw.synth(tmp_path, place=False)
    before = contents(tmp_path)
    monkeypatch.setattr(tools, "run", interrupt)
    for command in "verify", "synth":
        assert "Aborted" in fails(command, tmp_path)
        assert contents(tmp_path) == before


@pytest.mark.parametrize("command", ["verify", "synth", "flash"])
def test_a_folder_without_a_build_is_named_and_not_made(tmp_path, command):
    assert "run `dnm2hw emit` first" in fails(command, tmp_path / "nothing")
    assert not (tmp_path / "nothing").exists()
