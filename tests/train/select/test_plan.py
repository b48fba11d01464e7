import numpy as np

from dnm2hw.settings import Settings
from dnm2hw.train.select.plan import Route, WorkPlan


def test_one_more_lut_of_budget_changes_the_work_little():
    route = Route(vote=True, taught=False)

    def work(budget):
        plan = WorkPlan(5000, Settings(max_luts=budget))
        final = plan.final(budget, route, no_training_error=False)
        return plan.cheap_thresholds, plan.restarts(budget, 512) / 7, final.regularised, np.log(final.steps)

    by_budget = np.array([work(budget) for budget in range(8, 1100)])
    assert np.abs(np.diff(by_budget, axis=0)).max() < 0.15
    assert (np.ptp(by_budget, axis=0) >= 1).all()
