import pytest


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes under a name, which may have folders, and gives the path."""

    def save(content, name="table"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
