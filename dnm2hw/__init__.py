"""Turn a table of data into a tiny, readable, proven FPGA classifier."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dnm2hw.api.building import BuildResult as BuildResult
    from dnm2hw.api.building import build as build
    from dnm2hw.api.comparing import compare_files as compare_files
    from dnm2hw.api.detector import DendriticDetector as DendriticDetector
    from dnm2hw.api.estimator import DendriticClassifier as DendriticClassifier
    from dnm2hw.api.hardware import VerificationFailed as VerificationFailed
    from dnm2hw.api.hardware import emit as emit
    from dnm2hw.api.hardware import synth as synth
    from dnm2hw.api.hardware import verify as verify
    from dnm2hw.api.importing import ImportResult as ImportResult
    from dnm2hw.api.importing import import_model as import_model
    from dnm2hw.api.importing import import_trees as import_trees
    from dnm2hw.api.inspecting import inspect as inspect
    from dnm2hw.api.keywords import BuildOptions as BuildOptions
    from dnm2hw.api.keywords import ColumnChoice as ColumnChoice
    from dnm2hw.api.keywords import CompareOptions as CompareOptions
    from dnm2hw.api.keywords import EmitOptions as EmitOptions
    from dnm2hw.api.keywords import FilePath as FilePath
    from dnm2hw.api.keywords import Files as Files
    from dnm2hw.api.keywords import ImportOptions as ImportOptions
    from dnm2hw.api.keywords import LayoutOptions as LayoutOptions
    from dnm2hw.api.keywords import ReadingOptions as ReadingOptions
    from dnm2hw.api.keywords import TrainOptions as TrainOptions
    from dnm2hw.api.keywords import VerifyOptions as VerifyOptions
    from dnm2hw.api.models import curve as curve
    from dnm2hw.api.models import explain as explain
    from dnm2hw.api.models import predict as predict
    from dnm2hw.api.models import take_point as take_point
    from dnm2hw.api.programming import RunResult as RunResult
    from dnm2hw.api.programming import flash as flash
    from dnm2hw.api.programming import list_boards as list_boards
    from dnm2hw.api.programming import run as run
    from dnm2hw.api.regressor import DendriticRegressor as DendriticRegressor
    from dnm2hw.api.reporting import write_report as write_report
    from dnm2hw.api.training import TrainingResult as TrainingResult
    from dnm2hw.api.training import train_model as train_model
    from dnm2hw.data import Layout as Layout
    from dnm2hw.data import Reading as Reading
    from dnm2hw.data import Table as Table
    from dnm2hw.data import table_from as table_from
    from dnm2hw.data.options import Task as Task
    from dnm2hw.emission.board import Board as Board
    from dnm2hw.emission.build import Build as Build
    from dnm2hw.emission.manifest import Manifest as Manifest
    from dnm2hw.emission.results import Mismatch as Mismatch
    from dnm2hw.emission.results import Synthesis as Synthesis
    from dnm2hw.emission.results import Verification as Verification
    from dnm2hw.errors import UserError as UserError
    from dnm2hw.fabrics import Target as Target
    from dnm2hw.gateware.bus.registers import Register as Register
    from dnm2hw.gateware.bus.registers import RegisterMap as RegisterMap
    from dnm2hw.gateware.core import Core as Core
    from dnm2hw.gateware.interfaces.axi_lite import AxiLiteCore as AxiLiteCore
    from dnm2hw.gateware.interfaces.axis import AxiStreamCore as AxiStreamCore
    from dnm2hw.gateware.interfaces.wishbone import WishboneCore as WishboneCore
    from dnm2hw.gateware.stream import StreamCore as StreamCore
    from dnm2hw.model import Format as Format
    from dnm2hw.model import Model as Model
    from dnm2hw.model import load as load
    from dnm2hw.model import save as save
    from dnm2hw.optim.search import Search as Search
    from dnm2hw.report.imitation import Imitation as Imitation
    from dnm2hw.settings import Fitness as Fitness
    from dnm2hw.settings import Form as Form
    from dnm2hw.settings import Loss as Loss
    from dnm2hw.settings import Metric as Metric
    from dnm2hw.settings import Resampling as Resampling
    from dnm2hw.settings import Settings as Settings
    from dnm2hw.settings import SomaChoice as SomaChoice
    from dnm2hw.study.compare import compare as compare
    from dnm2hw.study.dataset import Dataset as Dataset
    from dnm2hw.study.results import Study as Study

    __version__: str

# Each name is imported on first use, so that the command line starts without numba, scikit-learn or Amaranth.
_EXPORTS = {
    "api.building": ["BuildResult", "build"],
    "api.comparing": ["compare_files"],
    "api.detector": ["DendriticDetector"],
    "api.estimator": ["DendriticClassifier"],
    "api.regressor": ["DendriticRegressor"],
    "api.hardware": ["VerificationFailed", "emit", "synth", "verify"],
    "api.importing": ["ImportResult", "import_model", "import_trees"],
    "api.inspecting": ["inspect"],
    "api.keywords": [
        "BuildOptions",
        "ColumnChoice",
        "CompareOptions",
        "EmitOptions",
        "FilePath",
        "Files",
        "ImportOptions",
        "LayoutOptions",
        "ReadingOptions",
        "TrainOptions",
        "VerifyOptions",
    ],
    "api.models": ["curve", "explain", "predict", "take_point"],
    "api.programming": ["RunResult", "flash", "list_boards", "run"],
    "api.reporting": ["write_report"],
    "api.training": ["TrainingResult", "train_model"],
    "data": ["Layout", "Reading", "Table", "table_from"],
    "data.options": ["Task"],
    "emission.board": ["Board"],
    "emission.build": ["Build"],
    "emission.manifest": ["Manifest"],
    "emission.results": ["Mismatch", "Synthesis", "Verification"],
    "errors": ["UserError"],
    "fabrics": ["Target"],
    "gateware.bus.registers": ["Register", "RegisterMap"],
    "gateware.core": ["Core"],
    "gateware.interfaces.axi_lite": ["AxiLiteCore"],
    "gateware.interfaces.axis": ["AxiStreamCore"],
    "gateware.interfaces.wishbone": ["WishboneCore"],
    "gateware.stream": ["StreamCore"],
    "model": ["Format", "Model", "load", "save"],
    "optim.search": ["Search"],
    "report.imitation": ["Imitation"],
    "settings": ["Fitness", "Form", "Loss", "Metric", "Resampling", "Settings", "SomaChoice"],
    "study.compare": ["compare"],
    "study.dataset": ["Dataset"],
    "study.results": ["Study"],
}
_HOMES = {name: f"dnm2hw.{module}" for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name == "__version__":
        return import_module("importlib.metadata").version("dnm2hw")
    if name not in _HOMES:
        raise AttributeError(f"module 'dnm2hw' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
