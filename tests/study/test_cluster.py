"""A real Dask scheduler and its workers, on loopback."""

import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from click.testing import CliRunner

from dnm2hw.cli import main
from dnm2hw.study import workers


def compare(*arguments):
    return CliRunner().invoke(main, ["compare", "--evaluations", "2500", "--repeats", "20", *map(str, arguments)])


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def dask(tmp_path):
    """Starts `dask ...` on loopback, and ends it after the test."""
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        started.append(subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0"], cwd=tmp_path))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def scheduler(dask, tmp_path):
    note = tmp_path / "scheduler.json"
    dask("scheduler", "--port", "0", "--scheduler-file", str(note))
    wait_for(lambda: note.exists() and note.read_text().rstrip().endswith("}"))
    return json.loads(note.read_text())["address"]


def test_a_cluster_that_loses_a_worker_gives_the_local_results(dask, scheduler, moons, tmp_path, monkeypatch):
    from distributed import Client

    with monkeypatch.context() as patch:
        patch.setattr(workers, "_TIMEOUT", 2)
        assert "has no workers" in compare(moons, "--scheduler", scheduler, "-o", tmp_path / "remote").stderr

    victim, _ = (dask("worker", scheduler, "--no-nanny", "--nthreads", "1", "--name", name) for name in "ab")
    with Client(scheduler, set_as_default=False) as client, ThreadPoolExecutor() as thread:
        client.wait_for_workers(2, timeout=120)
        remote = thread.submit(compare, moons, "--scheduler", scheduler, "-o", tmp_path / "remote")
        wait_for(lambda: remote.done() or len(list(tmp_path.glob("remote/runs/*.json"))) >= 5)
        victim.kill()
        assert len(list(tmp_path.glob("remote/runs/*.json"))) < 50
        assert remote.result(timeout=120).exit_code == 0, remote.result().output

    assert compare(moons, "--jobs", 1, "-o", tmp_path / "local").exit_code == 0
    for name in "runs.csv", "convergence.csv":
        local, remote = (
            pd.read_csv(tmp_path / where / name).filter(regex="^(?!.*seconds)") for where in ("local", "remote")
        )
        assert len(local) >= 60
        pd.testing.assert_frame_equal(local, remote, check_exact=True)


def test_an_unreachable_scheduler_is_refused_before_any_work(moons, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_TIMEOUT", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        result = compare(moons, "--scheduler", f"tcp://127.0.0.1:{silent.getsockname()[1]}", "-o", tmp_path / "out")
    assert result.exit_code == 1 and "no Dask scheduler answers" in result.stderr
    assert not (tmp_path / "out").exists()
