"""`sweep.toml`: the arguments of `ecosim.sweep` as a file. Its paths are relative to it."""

import runpy
import sys
from contextlib import chdir
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ecosim._base.errors import ScenarioError, suggest
from ecosim.scenarios import scenario as load_scenario
from ecosim.scenarios.loader import _read_toml
from ecosim.simulation import Simulation
from ecosim.storage.record import Record
from ecosim.sweeps.design import make_design

_KINDS: dict[str, tuple[Any, str]] = {
    "scenario": (str | dict, "a preset's name, a file's name or a table"),
    "checkpoint": (str, "the name of a saved simulation"),
    "grid": (dict, "a table of lists"),
    "design": (str, "the name of a CSV file"),
    "out": (str, "the name of a folder"),
    "record": (dict, "a table"),
    "slurm": (dict, "a table"),
    "keep_runs": (bool, "true or false"),
}
_FUNCTIONS = ("measure", "setup", "stop")
_KINDS |= dict.fromkeys(_FUNCTIONS, (str, 'a function, as in "my_file.py:my_function"'))
_KINDS |= dict.fromkeys(("replicates", "seed", "seconds", "stop_every"), (int | float, "a number"))


@dataclass(frozen=True)
class SweepFile:
    arguments: dict[str, Any]
    slurm: dict[str, Any]


def read_sweep_file(path: Path) -> SweepFile:
    values = _read_toml(path)
    try:
        _check_keys(values)
        slurm = values.pop("slurm", {})
        return SweepFile(_arguments(values, path.absolute()), slurm)
    except ScenarioError as error:
        raise ScenarioError(f"{path}: {error}") from None


def _check_keys(values: dict[str, Any]) -> None:
    for key, value in values.items():
        if key not in _KINDS:
            raise ScenarioError(f"{key}: unknown key; {suggest(key, _KINDS)}")
        if not isinstance(value, _KINDS[key][0]):
            raise ScenarioError(f"{key}: must be {_KINDS[key][1]}, not {value!r}")
    if "grid" in values and "design" in values:
        raise ScenarioError("give grid or design, not both")
    if ("scenario" in values) == ("checkpoint" in values):
        raise ScenarioError("give scenario or checkpoint, and not both")


def _arguments(values: dict[str, Any], path: Path) -> dict[str, Any]:
    with chdir(path.parent):
        if "checkpoint" in values:
            values["scenario"] = Simulation.load(values.pop("checkpoint"))
            scenario = values["scenario"].scenario
        else:
            values["scenario"] = scenario = load_scenario(values["scenario"])
        values["design"] = make_design(values.pop("grid", values.get("design")), scenario)
    values["out"] = path.parent / Path(values.get("out", f"{path.stem}-results")).expanduser()
    if "record" in values:
        values["record"] = _record(values["record"])
    scripts: dict[Path, dict[str, Any]] = {}
    return values | {
        key: _function(key, values[key], path.parent, scripts) for key in _FUNCTIONS if key in values
    }


def _record(values: dict[str, Any]) -> Record:
    """TOML has no None, so false or 0 turns a part off. Frames are off unless they are asked for."""
    names = [field.name for field in fields(Record)]
    for name in values.keys() - names:
        raise ScenarioError(f"record.{name}: unknown key; {suggest(name, names)}")
    chosen: dict[str, Any] = {"frames": None}
    chosen |= {name: value if name == "pedigree" else value or None for name, value in values.items()}
    return Record(**chosen)


def _function(key: str, reference: str, folder: Path, scripts: dict[Path, dict[str, Any]]) -> Any:
    """The file is run, not imported, so that its functions travel whole and workers need not find it."""
    file, _, name = reference.rpartition(":")
    if not file:
        raise ScenarioError(f"{key}: must be {_KINDS[key][1]}, not {reference!r}")
    path = folder / Path(file).expanduser()
    if not path.is_file():
        raise ScenarioError(f"{key}: there is no file {path}")
    if path not in scripts:
        sys.path.append(str(path.parent))  # for the modules beside it
        try:
            scripts[path] = runpy.run_path(str(path), run_name="sweep_functions")
        except Exception as error:
            raise ScenarioError(f"{key}: {path} fails with {type(error).__name__}: {error}") from None
    functions = [own for own, value in scripts[path].items() if callable(value)]
    if name not in functions:
        raise ScenarioError(f"{key}: {path} has no function {name!r}; {suggest(name, functions)}")
    return scripts[path][name]
