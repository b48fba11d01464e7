import numpy as np
import pytest
import xgboost as xgb
from sklearn.tree import DecisionTreeClassifier

import dnm2hw


@pytest.mark.parametrize("kind", ["tree", "regression"])
def test_the_gates_of_an_imported_model_are_proved_and_answer_rows_with_gaps(kind, plant, tmp_path):
    frame, y, number = plant
    if kind == "tree":
        frame = frame[["flow rate", "pressure", "count"]]
        estimator, options = DecisionTreeClassifier(max_leaf_nodes=12, random_state=0).fit(frame, y), {}
    else:
        estimator = xgb.XGBRegressor(n_estimators=2, max_depth=4, enable_categorical=True, n_jobs=1).fit(frame, number)
        options = {"leaf_bits": 3}
    dnm2hw.import_trees(estimator, frame, tmp_path / "model.json", **options)
    build = dnm2hw.emit(tmp_path / "model.json", tmp_path / "build")
    reserved = [port for port in build.manifest.inputs if port.missing is not None]
    assert reserved and all(port.float32 and port.missing * port.step == port.fill for port in reserved)
    far = frame.iloc[:3].assign(**{port.column: [-np.inf, -1e30, np.inf] for port in reserved})
    frame.iloc[:60].merge(far, how="outer").to_csv(tmp_path / "rows.csv", index=False)
    assert not dnm2hw.verify(tmp_path / "build", tmp_path / "rows.csv", require_proof=True).mismatches
