"""Firmware talks to the AXI4-Lite core through the generated C driver, with Verilator in the place of the FPGA."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from sklearn.datasets import load_wine

import dnm2hw

wines, grapes = load_wine(return_X_y=True, as_frame=True)
model = dnm2hw.DendriticClassifier(effort=0.1, random_state=0).fit(wines, grapes).model_

# Sensors fail, so some readings are made missing, and some far too large for any port.
rng = np.random.default_rng(0)
readings = wines.mask(rng.random(wines.shape) < 0.1) * rng.choice([1, 1e9, -1e9], wines.shape, p=[0.9, 0.05, 0.05])

with tempfile.TemporaryDirectory() as folder:
    manifest = dnm2hw.emit(model, folder, interface="axi-lite").manifest
    firmware = Path(__file__).resolve().with_name("firmware.cpp")
    verilate = ["verilator", "--cc", "--exe", "--build", "-CFLAGS", "-I..", "-MAKEFLAGS", "OPT_FAST= OPT_GLOBAL="]
    subprocess.run([*verilate, "model.v", firmware], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    rows = readings[[port.column for port in manifest.inputs]].to_csv(sep=" ", na_rep="nan", header=False, index=False)
    printed = subprocess.check_output([Path(folder, "obj_dir", "Vmodel")], input=rows, text=True)

from_core, from_c = np.array([line.split() for line in printed.splitlines()]).T
from_python = model.predict(readings)
print(f"The core gave predict's answer on {np.sum(from_core == from_python)} of {len(readings)} rows")
print(f"The C function gave it on {np.sum(from_c == from_python)} of {len(readings)} rows")
