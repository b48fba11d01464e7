import numpy as np
import pytest
from sklearn.datasets import make_classification

from dnm2hw.data import table_from
from dnm2hw.fabrics import FABRICS
from dnm2hw.settings import Settings
from dnm2hw.synthesis.count import count_luts
from dnm2hw.train.distill.space import Space
from dnm2hw.train.rules.circuit import to_soma
from dnm2hw.train.rules.search import anneal
from dnm2hw.train.run import TrainingRun
from dnm2hw.train.schedule import Schedule
from dnm2hw.train.select.fold_data import FoldData


@pytest.mark.parametrize("target", ["ice40", "xilinx"])
@pytest.mark.parametrize("vote", [False, True])
def test_the_search_s_estimate_stays_near_the_count_of_yosys(target, vote):
    X, y = make_classification(2000, 12, n_informative=8, n_classes=3, random_state=0)
    run, fabric = TrainingRun.of(table_from(np.rint(8 * X), y), Settings(), None), FABRICS[target]
    fold = FoldData(run.sample, Space(run.sample), fabric, cheap_thresholds=False)
    problem, schedule = fold.real_problem(run.class_weights), Schedule(100.0, 4000, 0.8, 0.05, 1e-5)
    best = anneal(problem, fold.blanks(vote=vote)[0], schedule, np.random.default_rng(0), np.zeros(1, np.uint8))
    model = run.model_of(to_soma(best.circuit, fold.views).simplified())
    assert best.luts == pytest.approx(count_luts(model, target), rel=0.25)
