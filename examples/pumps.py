"""Write the two tables that the guides use: generated readings of a water pump, with one moment in each row.

pumps.csv also says whether the pump was sound, worn or blocked. healthy.csv has only a sound pump's readings.
"""

import numpy as np
import pandas as pd

ROWS = 2000
rng = np.random.default_rng(0)


def readings(state: np.ndarray) -> pd.DataFrame:
    speed = rng.integers(1000, 2000, ROWS)
    valve = rng.choice(["open", "half"], ROWS)
    blockage = (state == "blocked") * rng.uniform(0.15, 0.6, ROWS)
    wear = (state == "worn") * rng.uniform(8, 30, ROWS)
    flow = speed / 50 * np.where(valve == "open", 1, 0.6) * (1 - blockage) + rng.normal(0, 0.5, ROWS)
    temperature = 20 + speed / 60 + wear + rng.normal(0, 2.5, ROWS)
    return pd.DataFrame({"speed": speed, "valve": valve, "flow": flow.round(1), "temperature": temperature.round(1)})


states = rng.choice(["sound", "worn", "blocked"], ROWS, p=[0.7, 0.15, 0.15])
readings(states).assign(state=states).to_csv("pumps.csv", index=False)
readings(np.full(ROWS, "sound")).to_csv("healthy.csv", index=False)
