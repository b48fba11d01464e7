import numpy as np
import pytest
from scipy.stats import binom, binomtest

from dnm2hw.train.alarms.bound import alarms_allowed, clustered_bound, rows_needed, upper_bound


@pytest.mark.parametrize(("alarms", "rows"), [(0, 10), (3, 1000), (40, 50), (7, 7)])
def test_the_bound_is_that_of_an_exact_test(alarms, rows):
    expected = binomtest(alarms, rows, alternative="less").proportion_ci().high
    assert upper_bound(alarms, rows) == pytest.approx(expected)


@pytest.mark.parametrize("rate", [0.3, 0.01, 0.001])
def test_the_allowed_alarms_are_the_most_that_confirm_the_rate(rate):
    fewest = rows_needed(rate)
    assert alarms_allowed([fewest - 1, fewest], rate).tolist() == [-1, 0]
    rows = np.arange(fewest, 20 * fewest, fewest // 3)
    allowed = alarms_allowed(rows, rate)
    assert (upper_bound(allowed, rows) <= rate).all() and (upper_bound(allowed + 1, rows) > rate).all()
    assert (binom.cdf(allowed, rows, rate) <= 0.05).all()


def test_alarms_that_come_together_prove_less():
    spread, together = clustered_bound(np.array([[2] * 10, [20] + [0] * 9]), np.full(10, 500))
    assert spread == pytest.approx(upper_bound(20, 5000))
    assert together == pytest.approx(upper_bound(1, 250), rel=0.05)
