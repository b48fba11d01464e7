"""The names of the ensemble's classes, and the true answers that the user's rows hold, if any."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from dnm2hw.data import Reading
from dnm2hw.data.cells import Notation, find, fold, tidy
from dnm2hw.errors import UserError
from dnm2hw.importing.ensemble import Ensemble
from dnm2hw.metrics import Confusion
from dnm2hw.progress import log
from dnm2hw.sample.predictor import in_sorted_order
from dnm2hw.text import listed


def class_names(ensemble: Ensemble, reading: Reading, labels: pd.Series, answers: np.ndarray) -> tuple[str, ...]:
    """In the ensemble's order. A saved file has only their numbers, which the rows' `labels` may name."""
    count = ensemble.class_count
    if reading.classes:
        given = tuple(map(tidy, reading.classes))
        if len(set(given) - {""}) != len(given) or len(given) != count:
            raise UserError(f"the model has {count or 'no'} classes, and --classes names each once, in its order")
        return given
    if ensemble.classes or not count:
        return ensemble.classes
    spellings = labels.value_counts().index
    if len(spellings) > count:  # of those that stand for each other, such as ok and OK, the commonest stays
        spellings = spellings[~spellings.map(fold).duplicated()]
    numbers, found = tuple(map(str, range(count))), in_sorted_order(spellings)
    places = find(found, numbers)
    if len(found) != count:
        is_label = reading.label or len(found) <= 2 * count  # else it was a guess, and the column may be an ID
        if is_label and min(places, default=0) < 0:
            raise UserError(
                f"the model has {count} classes, but the label holds {listed(found)}; "
                "give the model's --classes in its order, or see --label and --ignore"
            )
        return numbers
    if places != list(range(count)):
        texts = pd.Categorical(labels)
        truth = np.array([*find(texts.categories, found), -1])[texts.codes]
        counts = Confusion.of(truth[truth >= 0], answers[truth >= 0], count).counts
        if counts[linear_sum_assignment(counts, maximize=True)].sum() > counts.trace():
            raise UserError(
                f"the model's answers do not fit the order {listed(found)}; give its --classes in its own order"
            )
        log.info("Taking the model's classes to be %s, in that order; --classes gives another", listed(found))
    return tuple(found)


def truth_in(labels: pd.Series, classes: tuple[str, ...], notation: Notation) -> np.ndarray:
    """For each of these texts, the index of its class or, without `classes`, its number. NaN stands for neither."""
    texts = pd.Categorical(labels)
    if classes:
        meanings = [place if place >= 0 else None for place in find(texts.categories, classes)]
    else:
        meanings = [*map(notation.number, texts.categories)]  # type: ignore[list-item]
    truth = np.array([*meanings, None], float)[texts.codes]
    if strange := np.count_nonzero(~np.isfinite(truth) & (texts.codes >= 0)):
        log.warning(
            "The label of %d row(s) is nothing that the model could answer, so they count as having none", strange
        )
    return np.where(np.isfinite(truth), truth, np.nan)
