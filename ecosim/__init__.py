"""Fast, exactly reproducible individual-based ecosystem simulation."""

import importlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecosim import _moved
from ecosim._base._native import lib as _lib
from ecosim._base.errors import (
    Error,
    FileError,
    LimitError,
    OutOfMemoryError,
    OutputExistsError,
    RenderError,
    ScenarioError,
    ScenarioWarning,
    StateError,
    UnknownNameError,
    brief,
)
from ecosim._base.outputs import PathLike
from ecosim._base.version import __version__
from ecosim.scenarios import Scenario, presets, scenario
from ecosim.simulation import Simulation
from ecosim.simulation.hooks import Hook, every
from ecosim.storage.record import Record
from ecosim.storage.recovery import recover
from ecosim.tables import Table
from ecosim.terrain import Terrain

if TYPE_CHECKING:
    from ecosim.calibration.launch import calibrate
    from ecosim.calibration.results import Calibration
    from ecosim.laboratory import Lab, lab
    from ecosim.render import Camera, Renderer, Style
    from ecosim.runs.frame import Frame
    from ecosim.runs.run import Run
    from ecosim.sweeps.launch import sweep
    from ecosim.sweeps.results import Sweep

_moved.forward_old_paths()

model_version: int = _lib.es_model_version()
"""The version of the thesis model's rules. `run.model_version` has that of any run's model."""

# These bring pandas or the renderer with them, so they load on first use.
_LAZY = {
    "Calibration": "calibration.results",
    "calibrate": "calibration.launch",
    "Camera": "render",
    "Lab": "laboratory",
    "lab": "laboratory",
    "Renderer": "render",
    "Style": "render",
    "Frame": "runs.frame",
    "Run": "runs.run",
    "Sweep": "sweeps.results",
    "sweep": "sweeps.launch",
}
_LAZY_PACKAGES = ("analysis", "calibration", "plots", "rays", "render")

__all__ = [
    "Calibration",
    "Camera",
    "Error",
    "FileError",
    "Frame",
    "Hook",
    "Lab",
    "LimitError",
    "OutOfMemoryError",
    "OutputExistsError",
    "Record",
    "RenderError",
    "Renderer",
    "Run",
    "Scenario",
    "ScenarioError",
    "ScenarioWarning",
    "Simulation",
    "StateError",
    "Style",
    "Sweep",
    "Table",
    "Terrain",
    "UnknownNameError",
    "__version__",
    "calibrate",
    "every",
    "lab",
    "model_version",
    "open",
    "presets",
    "recover",
    "scenario",
    "sweep",
]


def open(path: PathLike) -> Any:
    """Open a run file as a `Run`, or a folder as a `Sweep` or a `Calibration`, also while it is written.

    Nothing is read until it is asked for.
    """
    if not isinstance(path, str | os.PathLike):
        raise ScenarioError(f"path must be the name of a run file or a sweep's folder, not {brief(path)}")
    is_folder = Path(path).expanduser().is_dir()
    if is_folder and Path(path, "calibration.json").expanduser().exists():
        from ecosim.calibration.results import Calibration

        return Calibration(path)
    if is_folder:
        from ecosim.sweeps.results import Sweep

        return Sweep(path)
    from ecosim.runs.run import open_run

    return open_run(path)


def __getattr__(name: str) -> Any:
    if name in _LAZY_PACKAGES or name in _moved.MODULES:
        return importlib.import_module(f"ecosim.{name}")
    if name not in _LAZY:
        raise AttributeError(f"module 'ecosim' has no attribute {name!r}")
    return getattr(importlib.import_module(f"ecosim.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, *_LAZY_PACKAGES]
