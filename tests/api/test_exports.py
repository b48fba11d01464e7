import inspect
import re
import sys
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path
from typing import get_args

import pytest

import dnm2hw
from dnm2hw.cli import COMMANDS, main
from dnm2hw.data import Splitting
from dnm2hw.emission.design import Options
from dnm2hw.verification.checks import Checks

PUBLIC = {name: getattr(dnm2hw, name) for name in dnm2hw.__all__}
FUNCTIONS = {
    "import": "import_trees",
    "train": "train_model",
    "report": "write_report",
    "boards": "list_boards",
    "compare": "compare_files",
}
# Parameters of commands that only bear on printing, or that a function takes in another form.
NO_KEYWORD = {
    "compare": {"data", "names", "output"},
    "curve": {"path", "take", "output"},
    "explain": {"model_file"},
    "import": {"output"},
    "predict": {"model_file"},
    "report": {"output", "kind", *dnm2hw.LayoutOptions.__annotations__},
    "train": {"output"},
}


def test_dir_and_type_checkers_see_every_name():
    assert set(dir(dnm2hw)) == {*PUBLIC, "__version__"}
    assert set(re.findall(r"import (\w+) as \1", Path(dnm2hw.__file__).read_text())) == set(PUBLIC)
    assert dnm2hw.__version__ == version("dnm2hw")


@pytest.mark.parametrize("name", [name for name, value in PUBLIC.items() if not get_args(value)])
def test_a_public_name_is_documented_and_names_only_public_classes(name):
    value = PUBLIC[name]
    assert value.__doc__ and not inspect.ismodule(value)
    if inspect.isfunction(value) or value.__module__.startswith("dnm2hw.api"):
        modules = [module for path, module in list(sys.modules.items()) if path.startswith("dnm2hw.")]
        classes = [kind for module in modules for kind in vars(module).values() if inspect.isclass(kind)]
        ours = {kind.__name__ for kind in classes if kind.__module__.startswith("dnm2hw.")}
        annotations = [getattr(kind, "__forward_arg__", kind) for kind in inspect.get_annotations(value).values()]
        named = set(re.findall(r"\w+", str(annotations)))
        assert named & ours <= set(PUBLIC)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_of_a_command_is_a_keyword_of_its_function(command):
    parameters = inspect.signature(PUBLIC[FUNCTIONS.get(command, command)]).parameters
    keywords = set(parameters)
    if "options" in parameters:
        keywords |= set(PUBLIC[re.search(r"\w+Options", str(parameters["options"]))[0]].__annotations__)
    options = {parameter.name for parameter in main.get_command(None, command).params}
    assert options - keywords - {"as_json"} == NO_KEYWORD.get(command, set())


def test_every_keyword_reaches_a_field_and_every_field_has_a_keyword():
    kinds = dnm2hw.Layout, dnm2hw.Reading, Splitting, dnm2hw.Settings, Options, Checks
    names = {field.name for kind in kinds for field in fields(kind)}
    assert names - {"layout", "by_order"} == dnm2hw.BuildOptions.__annotations__.keys() - {"split_by_order"}


def test_the_command_line_and_the_estimator_have_the_defaults_of_the_settings():
    defaults = {field.name: field.default for field in fields(dnm2hw.Settings) if field.name != "formats"}
    parsed = main.get_command(None, "train").make_context("train", ["table.csv"]).params
    parsed["target"] = parsed["target"] or "ice40"  # left open, since a board may set it
    parsed["teacher"] = None  # an object, which only Python can give
    parameters = dnm2hw.DendriticClassifier().get_params()
    parameters |= {"task": "classify", "seed": parameters["random_state"], "jobs": parameters["n_jobs"]}
    for given in parsed, parameters:
        assert {name: given[name] for name in defaults} == defaults
