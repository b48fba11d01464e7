import numpy as np
import pytest
from conventions import run_check
from sklearn.utils.estimator_checks import parametrize_with_checks

from dnm2hw import DendriticDetector


@pytest.mark.filterwarnings("ignore:the normal rows are too few")
@parametrize_with_checks([DendriticDetector(effort=0.02, n_jobs=1, dendrites=2, evaluations=100)])
def test_scikit_learn_conventions(estimator, check):
    run_check(estimator, check)


def test_it_warns_of_few_rows_and_ranks_far_ones_lowest(tmp_path):
    X = np.random.default_rng(0).normal(size=(200, 2))
    with pytest.warns(UserWarning, match="too few to confirm a false-positive rate of 0.001, which needs 3,294"):
        detector = DendriticDetector(max_fpr=0.001, effort=0.05, n_jobs=1).fit(X)
    new = np.array([[0, 0], [4, 4], [1e6, 1e6]])
    assert (np.diff(detector.score_samples(new)) < 0).all() and detector.predict(new[::2]).tolist() == [1, -1]
    detector.save(tmp_path / "m.json")
    assert (
        DendriticDetector.from_model(tmp_path / "m.json").decision_function(X) == detector.decision_function(X)
    ).all()
