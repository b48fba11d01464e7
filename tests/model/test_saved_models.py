"""A model of each kind that format 2 brought, trained on generated data.

These files are never to be written again: they stand for the models that users have saved. The rows include gaps, an
unseen category and values beyond every port.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dnm2hw.model import AlarmHead, ClassHead, DetectorHead, ValueHead, load, save

FOLDER = Path(__file__).with_name("format2")
KINDS = {
    "network": (ClassHead, "luts"),
    "imported": (ClassHead, "rules"),
    "alarm": (AlarmHead, "rules"),
    "detector": (DetectorHead, "rules"),
    "regression": (ValueHead, "rules"),
    "regression-network": (ValueHead, "luts"),
    "signal": (ClassHead, "rules"),
    "signal-detector": (DetectorHead, "rules"),
}


@pytest.mark.parametrize("name", KINDS)
def test_it_predicts_as_it_did_and_can_be_saved_again(name, tmp_path):
    model = load(FOLDER / f"{name}.json")
    assert (type(model.head), model.form) == KINDS[name]
    files = ("samples.csv", "windows.csv") if name.startswith("signal") else ("rows.csv", "rows.csv")
    data, answers = (pd.read_csv(FOLDER / file) for file in files)
    assert model.predict(data).tolist() == answers[name].tolist()
    if model.classes:
        np.testing.assert_allclose(model.predict_proba(data).max(axis=1), answers[f"{name} confidence"], atol=1e-6)
    save(model, tmp_path / "model.json")
    assert load(tmp_path / "model.json") == model
