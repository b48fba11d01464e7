import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons


@pytest.fixture
def moons(tmp_path):
    x, y = make_moons(150, noise=0.2, random_state=0)
    path = tmp_path / "moons.csv"
    pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "class": np.array(["lower", "upper"])[y]}).to_csv(path, index=False)
    return path
