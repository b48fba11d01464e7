"""LightGBM's models. Reading a file needs no LightGBM."""

import json
import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import treelite

from dnm2hw.data.cells import tidy
from dnm2hw.errors import UserError
from dnm2hw.importing.ensemble import Ensemble
from dnm2hw.importing.libraries.sklearn import require_fitted

_ZERO_IS_MISSING = 1  # in bits 2 and 3 of a node's decision type


def from_bytes(content: bytes) -> Ensemble:
    """A text file."""
    text = b"\n".join(line.rstrip() for line in content.splitlines()).decode() + "\n"
    _refuse_unsupported(text)
    for number, tree in enumerate(text.partition("\nend of trees")[0].split("\nTree=")[1:], 1):
        if not _is_whole(tree):
            raise UserError(f"tree {number} is damaged")
    names = _values(text, "feature_names=")[0].split(" ")
    with TemporaryDirectory() as folder:  # treelite takes no text
        path = Path(folder, "model.txt")
        path.write_bytes(text.encode())
        model = treelite.frontend.load_lightgbm_model(path)
    return Ensemble(
        model=model,
        library="LightGBM",
        float32=False,
        names=() if names == [f"Column_{place}" for place in range(len(names))] else tuple(map(tidy, names)),
        categories=_categories(text),
    )


def from_object(model: Any) -> Ensemble:
    """A `Booster`, or one of the estimators that wrap it."""
    if hasattr(model, "model_to_string"):
        return from_bytes(model.model_to_string().encode())
    require_fitted(model)
    return replace(from_object(model.booster_), classes=tuple(map(tidy, getattr(model, "classes_", ()))))


def _values(text: str, key: str) -> list[str]:
    return re.findall(f"^{re.escape(key)}(.*)$", text, re.MULTILINE)


def _refuse_unsupported(text: str) -> None:
    if "\nend of trees" not in text:
        raise UserError("it is cut off before the end of its trees")
    if "1" in _values(text, "is_linear="):
        raise UserError("linear trees (linear_tree) cannot be imported, since their leaves are no constants")
    if _values(text, "objective=") in ([], ["custom"]):
        raise UserError("a model with a custom objective cannot be imported, since nothing says what its scores mean")
    kinds = {int(kind) for line in _values(text, "decision_type=") for kind in line.split()}
    if any(kind >> 2 == _ZERO_IS_MISSING for kind in kinds):
        raise UserError("a model that takes zero as missing (zero_as_missing) cannot be imported")


def _is_whole(tree: str) -> bool:
    """Whether its lists fit each other. treelite trusts them, and would crash, hang or make up leaves."""
    lists = {key: words.split() for key, words in re.findall(r"^(\w+)=(.*)$", tree, re.MULTILINE)}
    leaves = int(lists["num_leaves"][0])
    if leaves == 1:
        return len(lists["leaf_value"]) == 1
    of_splits = (lists[key] for key in ("split_feature", "threshold", "decision_type", "left_child", "right_child"))
    if len(lists["leaf_value"]) != leaves or any(len(words) != leaves - 1 for words in of_splits):
        return False
    # A leaf has a negative number. A split on categories has, as its threshold, the number of its set of them.
    children = sorted(map(int, lists["left_child"] + lists["right_child"]))
    sets = [float(at) for at, kind in zip(lists["threshold"], lists["decision_type"], strict=True) if int(kind) & 1]
    ends = list(map(int, lists.get("cat_boundaries", [0])))
    return (
        children == [*range(-leaves, 0), *range(1, leaves - 1)]
        and len(ends) == int(lists["num_cat"][0]) + 1
        and all(0 <= at < len(ends) - 1 for at in sets)
        and ends == sorted(ends)
        and (ends[0], ends[-1]) == (0, len(lists.get("cat_threshold", ())))
    )


def _categories(text: str) -> dict[int, tuple[str, ...]]:
    """LightGBM lists the categories of a data frame, but not which features they belong to."""
    lists = json.loads(next(iter(_values(text, "pandas_categorical:")), "null")) or []
    declared = [int(feature) for line in _values(text, "[categorical_feature:") for feature in re.findall(r"\d+", line)]
    infos = _values(text, "feature_infos=")[0].split()
    learned = [feature for feature, info in enumerate(infos) if info != "none" and not info.startswith("[")]
    features = sorted(declared) if len(declared) == len(lists) else learned
    if lists and len(features) != len(lists):
        raise UserError(
            "the model does not say which features its lists of categories belong to, as happens with ordered "
            "categories; train it on their codes instead"
        )
    return {feature: tuple(map(tidy, names)) for feature, names in zip(features, lists, strict=False)}
