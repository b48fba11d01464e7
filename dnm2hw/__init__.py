"""Turn a table of data into a tiny, readable, proven FPGA classifier."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dnm2hw.api.estimator import DendriticClassifier as DendriticClassifier
    from dnm2hw.api.hardware import emit as emit
    from dnm2hw.api.hardware import synth as synth
    from dnm2hw.api.hardware import verify as verify
    from dnm2hw.api.reporting import write_report as write_report
    from dnm2hw.data import table_from as table_from
    from dnm2hw.errors import UserError as UserError
    from dnm2hw.gateware.core import Core as Core
    from dnm2hw.gateware.stream import AxiStreamCore as AxiStreamCore
    from dnm2hw.gateware.stream import StreamCore as StreamCore
    from dnm2hw.model import Model as Model
    from dnm2hw.model import load as load
    from dnm2hw.model import save as save
    from dnm2hw.optim.search import Search as Search
    from dnm2hw.settings import Settings as Settings
    from dnm2hw.study.compare import compare as compare
    from dnm2hw.study.trial import Dataset as Dataset

# Imported on first use, so that the command line starts without numba, scikit-learn or Amaranth.
_HOMES = {
    "DendriticClassifier": "dnm2hw.api.estimator",
    "AxiStreamCore": "dnm2hw.gateware.stream",
    "Core": "dnm2hw.gateware.core",
    "StreamCore": "dnm2hw.gateware.stream",
    "Model": "dnm2hw.model",
    "Dataset": "dnm2hw.study.trial",
    "Search": "dnm2hw.optim.search",
    "Settings": "dnm2hw.settings",
    "compare": "dnm2hw.study.compare",
    "table_from": "dnm2hw.data",
    "UserError": "dnm2hw.errors",
    "emit": "dnm2hw.api.hardware",
    "synth": "dnm2hw.api.hardware",
    "verify": "dnm2hw.api.hardware",
    "load": "dnm2hw.model",
    "save": "dnm2hw.model",
    "write_report": "dnm2hw.api.reporting",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dnm2hw' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
