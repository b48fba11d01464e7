"""Write recordings of a machine's vibration, as a two-axis accelerometer would give them, for `--window` to train on.

Each class has a folder, and each recording a file with a sample in each row. Then:

    dnm2hw build recordings --window 64 --format '*=s12' --max-luts 100
"""

from pathlib import Path

import numpy as np

SAMPLES = 2048
rng = np.random.default_rng(0)
time = np.arange(SAMPLES)

for state in ("smooth", "unbalanced", "rattling"):
    folder = Path("recordings", state)
    folder.mkdir(parents=True, exist_ok=True)
    for take in range(1, 9):
        turn = 2 * np.pi * time / rng.uniform(20, 28) + rng.uniform(0, 7)  # each take has its own speed
        swing = rng.uniform(500, 800) if state == "unbalanced" else rng.uniform(100, 250)
        samples = swing * np.column_stack([np.sin(turn), np.cos(turn)]) + rng.normal(0, 40, (SAMPLES, 2))
        if state == "rattling":
            samples[:, 1] += rng.normal(0, 400, SAMPLES) * (rng.random(SAMPLES) < 0.2)
        np.savetxt(folder / f"take{take}.csv", samples.clip(-2048, 2047), "%d", ",", header="ax,ay", comments="")
