import numba

from dnm2hw.jit import kernel


def double(x):
    return 2 * x


def test_a_kernel_is_cached_where_it_can_be_and_runs_where_it_cannot(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    assert kernel()(double)(2) == 4
    assert list(tmp_path.rglob("*.nbi"))

    (tmp_path / "file").touch()  # not even root can make a folder under a file
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "file" / "cache"))
    assert kernel()(double)(3) == 6
