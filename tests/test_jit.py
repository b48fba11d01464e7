import os
import subprocess
import sys

import numba

from dnm2hw.jit import compiled


def double(x):
    return 2 * x


def test_a_kernel_is_cached_where_it_can_be_and_runs_where_it_cannot(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    assert compiled()(double)(2) == 4
    assert list(tmp_path.rglob("*.nbi"))

    (tmp_path / "file").touch()  # not even root can make a folder under a file
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "file" / "cache"))
    assert compiled()(double)(3) == 6


def test_the_cache_follows_a_kernel_and_a_constant_in_other_files(tmp_path):
    package = tmp_path / "sums"
    package.mkdir()
    (package / "outer.py").write_text(
        "from dnm2hw.jit import compiled\nfrom sums.inner import step\nrun = compiled()(lambda x: step(x))\n"
    )

    def run(sign, size):
        (package / "sizes.py").write_text(f"SIZE = {size}\n")
        (package / "inner.py").write_text(
            f"from dnm2hw.jit import kernel\nfrom sums.sizes import SIZE\nstep = kernel(lambda x: x {sign} SIZE)\n"
        )
        script = "from sums.outer import run; print(run(10), len(run.stats.cache_hits))"
        env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=env, text=True).split()

    assert [run("+", 1), run("+", 1), run("-", 1), run("-", 2)] == [["11", "0"], ["11", "1"], ["9", "0"], ["8", "0"]]
