"""The package works away from its checkout, with all its templates, benches and boards."""

import ast
import json
import os
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def clone(tmp_path):
    """The working tree as a repository, so that a change is tested before it is committed."""
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (tmp_path / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, tmp_path / "clone" / name)
    for step in (["init"], ["add", "."], ["commit", "-m", "test"]):
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", *step, cwd=tmp_path / "clone")
    return tmp_path / "clone"


@pytest.mark.parametrize(
    ("python", "system", "machine", "has_wheel"),
    [
        ("3.14", "linux", "x86_64", True),
        ("3.14", "darwin", "arm64", True),
        ("3.14", "win32", "AMD64", True),
        ("3.15", "linux", "x86_64", False),
        ("3.14", "linux", "aarch64", False),
    ],
)
def test_cocotb_is_required_only_where_it_has_a_wheel(python, system, machine, has_wheel):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["test"]]
    where = {"python_version": python, "sys_platform": system, "platform_machine": machine}
    assert {Requirement(line).marker.evaluate(where) for line in wanted if line.startswith("cocotb")} == {has_wheel}


def imported_modules(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def test_every_package_that_we_import_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    optional = [line for extra in Requirement(*extras["all"]).extras for line in extras[extra]]
    declared = {Requirement(line).name for line in [*project["dependencies"], *optional]}
    files = [*ROOT.glob("dnm2hw/**/*.py"), *ROOT.glob("sim/*.py")]
    imported = {module.partition(".")[0] for file in files for module in imported_modules(file)}
    providers = packages_distributions()
    needed = {canonicalize_name(providers[name][0]) for name in imported & providers.keys()}
    assert "numpy" in needed and needed - declared == {"dnm2hw"}


def test_an_install_from_git_has_every_file_and_runs_the_main_job(clone, tmp_path):
    pip, site = (sys.executable, "-m", "pip"), tmp_path / "site"
    run(*pip, "wheel", "--no-deps", "-w", tmp_path, f"git+{clone.as_uri()}")
    run(*pip, "install", "--no-deps", "--target", site, *tmp_path.glob("*.whl"))
    for folder in ("dnm2hw", "hdl_templates", "sim", "boards"):
        for source in (clone / folder).rglob("*.*"):
            assert (site / "dnm2hw" / str(source.relative_to(clone)).removeprefix("dnm2hw/")).exists()

    away = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert run(sys.executable, "-c", "import dnm2hw.sim as sim; print(sim.__file__)", **away).startswith(str(site))
    job = ("build", clone / "examples" / "tictactoe.csv", "--no-refine", "--no-place", "--json")
    built = json.loads(run(sys.executable, "-m", "dnm2hw", *job, **away))
    assert built["mismatches"] == 0
    assert built["luts"] > 0
