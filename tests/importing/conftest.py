import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="session")
def plant():
    """Rows with every kind of column, a class for each, and a number."""
    rng, rows = np.random.default_rng(0), 400
    frame = pd.DataFrame(
        {
            "flow rate": rng.normal(size=rows).round(3),
            "pressure": rng.lognormal(3, 1, rows),
            "count": rng.integers(0, 40, rows),
            "mode": pd.Categorical(rng.choice(["idle", "run", "purge", "off"], rows)),
            "line": pd.Categorical(rng.choice([30, 10, 20], rows)),
        }
    )
    number = frame["flow rate"] + np.log(frame.pressure) / 2 + frame["count"] / 20 + rng.normal(0, 0.3, rows)
    number += 2 * frame["mode"].isin(["run", "off"]) - 1.5 * (frame.line == 20)
    for column in ("flow rate", "pressure", "mode"):
        gaps = rng.random(rows) < 0.1
        frame.loc[gaps, column] = np.nan
        number += gaps * rng.normal(0, 2, rows)
    return frame, np.array(["low", "mid", "high"])[pd.qcut(number, 3, labels=False)], number.to_numpy()


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """OpenMP's threads wait for each other by spinning, which takes many seconds while other tests use the cores."""
    with threadpool_limits(1):
        yield
