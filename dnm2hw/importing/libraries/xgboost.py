"""XGBoost's models. Reading a file needs no XGBoost."""

import json
import math
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import treelite
import ubjson

from dnm2hw.data.cells import tidy
from dnm2hw.errors import UserError
from dnm2hw.importing.ensemble import Ensemble
from dnm2hw.importing.libraries.sklearn import require_fitted
from dnm2hw.progress import log


def from_bytes(content: bytes) -> Ensemble:
    """A file of JSON or UBJSON."""
    is_json = content[1:].lstrip().startswith(b'"')
    document = json.loads(content) if is_json else ubjson.loadb(content, no_bytes=True)
    return _from_document(document, is_wrapped="scikit_learn" in document["learner"]["attributes"])


def from_object(model: Any) -> Ensemble:
    """A `Booster`, or one of the estimators that wrap it."""
    is_wrapped = hasattr(model, "get_booster")
    if is_wrapped:
        require_fitted(model)
    booster = model.get_booster() if is_wrapped else model
    ensemble = _from_document(json.loads(booster.save_raw("json")), is_wrapped=is_wrapped)
    gap = model.missing if is_wrapped else None
    return ensemble if gap is None or math.isnan(gap) else replace(ensemble, missing=(tidy(gap),))


def _from_document(document: dict[str, Any], *, is_wrapped: bool) -> Ensemble:
    """If it `is_wrapped` in an estimator, it answers as that does, which is not always as its `Booster` would."""
    learner = document["learner"]
    booster = learner["gradient_booster"]
    if booster["name"] == "gblinear":
        raise UserError("a linear booster (gblinear) has no trees to import")
    forest = booster.get("gbtree", booster)["model"]  # DART wraps the trees
    if is_wrapped and "best_iteration" in learner["attributes"]:
        _keep_rounds(booster, forest, int(learner["attributes"]["best_iteration"]) + 1, learner["learner_model_param"])
    encodings = forest.pop("cats", {}).get("enc", [])  # treelite refuses them
    categories = {feature: _category_names(encoding) for feature, encoding in enumerate(encodings)}
    model = treelite.frontend.from_xgboost_json(json.dumps(document))
    if is_wrapped and learner["objective"]["name"] == "binary:logitraw":  # it is cut at 0.5, as a probability would be
        header = model.get_header_accessor()
        header.set_field("base_scores", np.subtract(header.get_field("base_scores"), 0.5))
    return Ensemble(
        model=model,
        library="XGBoost",
        float32=True,
        names=tuple(map(tidy, learner.get("feature_names", ()))),
        categories={feature: names for feature, names in categories.items() if names},
    )


def _keep_rounds(booster: dict[str, Any], forest: dict[str, Any], rounds: int, shape: dict[str, str]) -> None:
    parameters = forest["gbtree_model_param"]
    a_round = max(1, int(shape["num_class"])) * int(parameters.get("num_parallel_tree", 1))
    count = forest["iteration_indptr"][rounds] if "iteration_indptr" in forest else rounds * a_round
    if count < len(forest["trees"]):
        log.info("Taking the %d round(s) up to the best iteration, as XGBoost's estimators do", rounds)
    del forest["trees"][count:], forest["tree_info"][count:]
    del forest.get("iteration_indptr", [])[rounds + 1 :], booster.get("weight_drop", [])[count:]
    parameters["num_trees"] = str(len(forest["trees"]))


def _category_names(encoding: dict[str, Any]) -> tuple[str, ...]:
    """None are known beyond ASCII, where XGBoost counts letters for bytes and so cuts the names off."""
    values = encoding["values"]
    if "offsets" not in encoding:
        return tuple(map(tidy, values))
    if not all(0 <= value < 128 for value in values):
        return ()
    return tuple(tidy(bytes(values[start:end])) for start, end in pairwise(encoding["offsets"]))
