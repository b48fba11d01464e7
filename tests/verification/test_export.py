import subprocess
import sys

import pytest
from hardware import fails, model_of, needs, succeeds

import dnm2hw
from dnm2hw.model import AtLeast, Priority, Rule


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text("x,y\n300,-1\n7,\n99999,2\n")
    return tmp_path


@needs("iverilog")
def test_the_bench_runs_exported_rows(folder):
    model = model_of(Priority((Rule(1, ((AtLeast("x", 256.0), AtLeast("y", 0.0)),)),), 0), x="u12", y="s4")
    dnm2hw.emit(model, "build", pipeline=1)
    vectors = folder / "my rows.txt"
    vectors.write_text("00 00\n")  # from an earlier run
    succeeds("verify", "--data", "rows.csv", "--export-vectors", vectors, "--engine", "yosys", "--proof-seconds", 0)
    assert vectors.read_text() == "0f012c 00\n000007 00\n020fff 01\n"
    assert not any(b"0f012c" in path.read_bytes() for path in (folder / "build").rglob("*") if path.is_file())

    make = ["make", "-C", "build", f"PYTHON={sys.executable}", f"VECTORS={vectors}"]
    assert subprocess.run(make, capture_output=True).returncode == 0
    assert (folder / "build" / "sim_build" / "answers.txt").read_text().split() == ["0", "0", "1"]


def test_no_other_file_is_replaced(folder):
    rows = (folder / "rows.csv").read_text()
    for target in "rows.csv", ".":
        assert "is in the way" in fails("verify", "--data", "rows.csv", "--export-vectors", target)
    assert (folder / "rows.csv").read_text() == rows


def test_it_needs_rows(folder):
    assert "--data" in fails("verify", "--export-vectors", "vectors.txt")
