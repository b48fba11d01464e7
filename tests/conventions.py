"""scikit-learn's checks of an estimator."""

import re

from sklearn.base import clone

CANNOT_APPLY = {
    "check_sample_weight_equivalence_on_dense_data": (
        "the search and its validation folds draw rows at random, and a repeated row is drawn more often than a "
        "weighted one"
    ),
}
_OF_LEARNING = re.compile("train|outliers|classes|class_weight|one_label|1sample|1feature|idempotent|equivalence")


def run_check(estimator, check):
    """Most checks are of the types and shapes that it takes. Those go without refinement, which is most of the time."""
    if not _OF_LEARNING.search(check.func.__name__):
        estimator = clone(estimator).set_params(refine=False)
    check(estimator)
