"""Compares online ICA solvers on grids of problems, and separates recordings.

`run` computes a sweep and `summary` tabulates it. `plot` needs matplotlib, `ICA` scikit-learn and `mne` MNE-Python;
each is imported when it is first used.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._core import __version__
from ._recordings import Separation, separate
from ._results import load, observations, ranking, replay, summary
from ._sweeps import plan, run, submit, theory

if TYPE_CHECKING:
    from . import mne as mne
    from . import plot as plot
    from ._estimator import ICA as ICA

__all__ = [
    "Separation",
    "__version__",
    "load",
    "observations",
    "plan",
    "ranking",
    "replay",
    "run",
    "separate",
    "submit",
    "summary",
    "theory",
]


def __getattr__(name: str) -> Any:
    if name == "ICA":
        return importlib.import_module("._estimator", __name__).ICA
    if name in ("plot", "mne"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
