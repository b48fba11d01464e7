"""A run that is ended, or that runs out of room, leaves nothing behind and says why."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time

import psutil
import pytest
from hardware import fails, needs
from random_models import random_model

import dnm2hw
from dnm2hw import tools


@needs("iverilog")
@pytest.mark.parametrize("program", [["-m", "dnm2hw", "verify"], ["-c", "import dnm2hw; dnm2hw.verify()"]])
def test_sigterm_leaves_no_file_and_no_tool(tmp_path, program):
    build = dnm2hw.emit(random_model(1), tmp_path / "build")
    endless = build.verilog.replace(b"endmodule", b"reg spin = 0; initial forever spin = ~spin; endmodule")
    (build.folder / "model.v").write_bytes(endless)
    (tmp_path / "tmp").mkdir()
    run = psutil.Popen([sys.executable, *program], cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path / "tmp")})
    while not any("vvp" in alive(child) for child in run.children(recursive=True)):
        assert run.poll() is None
        time.sleep(0.05)
    children = run.children(recursive=True)
    assert list((tmp_path / "tmp").rglob("vectors.txt"))
    run.terminate()
    assert run.wait(60) == 128 + signal.SIGTERM
    assert not any(map(alive, children)) and not list((tmp_path / "tmp").iterdir())


def alive(process):
    """Its name, or nothing if it has ended."""
    try:
        return "" if process.status() == psutil.STATUS_ZOMBIE else process.name()
    except psutil.NoSuchProcess:
        return ""


def test_a_programs_own_signal_handler_stays():
    earlier = signal.signal(signal.SIGTERM, print)
    try:
        with tools.scratch():
            assert signal.getsignal(signal.SIGTERM) is print
    finally:
        signal.signal(signal.SIGTERM, earlier)


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "full"), tools.ToolFailed("x", "ERROR: syntax"), None])
def test_a_full_temporary_folder_is_named_however_it_shows(tmp_path, monkeypatch, error):
    def run(*arguments, **options):
        if error:
            raise error

    dnm2hw.emit(random_model(1), tmp_path)
    usage = shutil.disk_usage(tmp_path)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    monkeypatch.setattr(tools, "run", run)
    assert f"{tempfile.gettempdir()}: the temporary folder is full" in fails("synth", tmp_path, "--no-place")


def test_a_build_finishes_when_nobody_reads_its_output(tmp_path):
    (tmp_path / "table.csv").write_text("x,class\n" + "".join(f"{x % 9},{'ab'[x % 9 > 4]}\n" for x in range(90)))
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "dnm2hw", "build", "table.csv", "--no-refine", "--no-place"]
    done = subprocess.run(command, cwd=tmp_path, stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == 0 and (tmp_path / "build" / "report.html").exists()


@pytest.fixture
def uncompiled(tmp_path, monkeypatch):
    """Yosys has no cache. A script stands in for it, which notes its process and runs until `go` is there."""
    script = tmp_path / "yosys"
    script.write_text(f"#!/bin/sh\ncd '{tmp_path}'; echo $$ >> started; until [ -e go ]; do sleep 0.05; done\n")
    script.chmod(0o755)
    (tmp_path / "sitecustomize.py").write_text(f"import shutil\nshutil.which = lambda *_, **__: {str(script)!r}\n")
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tools, "find", lambda program: str(script))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)  # for the other process
    monkeypatch.setenv("YOWASP_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    (tmp_path / "started").touch()
    return tmp_path


def compiler_in(folder):
    while not (started := (folder / "started").read_text()):
        assert any(map(alive, psutil.Process().children()))
        time.sleep(0.05)
    return psutil.Process(int(started))


def test_yosys_is_compiled_meanwhile_and_only_once(uncompiled):
    others = set(psutil.Process().children())
    with tools.compiling_yosys(), tools.compiling_yosys():  # as `build` and the training within it
        compiler = compiler_in(uncompiled)
        assert len(set(psutil.Process().children()) - others) == 1
        (uncompiled / "go").touch()
        tools.compile_once()
    assert (uncompiled / "started").read_text().split() == [str(compiler.pid)]


def test_an_error_ends_the_compiling_of_yosys(uncompiled):
    with pytest.raises(dnm2hw.UserError), tools.compiling_yosys():
        compiler = compiler_in(uncompiled)
        raise dnm2hw.UserError("a bad table")
    assert not alive(compiler) and not list((uncompiled / "tmp").iterdir())
    assert not list(uncompiled.rglob("ready-*"))
