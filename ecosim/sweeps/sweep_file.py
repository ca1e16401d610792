"""`sweep.toml`: the arguments of `ecosim.sweep` as a file. Its paths are relative to it."""

import runpy
import sys
from contextlib import chdir
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, model_validator

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief, no_file, suggest
from ecosim._base.text_files import read_toml
from ecosim._base.validation import checked, must_be, refuse_unknown_keys
from ecosim.scenarios import scenario as load_scenario
from ecosim.simulation import Simulation
from ecosim.storage.record import INTERVALS, Record
from ecosim.sweeps.design import make_design

_FUNCTIONS = ("measure", "setup", "stop")
_A_FUNCTION = 'a function, as in "my_file.py:my_function"'
_RECORD_KEYS = [field.name for field in fields(Record)]

_Function = Annotated[str | None, Field(pattern="(?s)^.+:"), must_be(_A_FUNCTION)]
Number = Annotated[int | float | None, must_be("a number")]
_Time = Annotated[int | float | str | None, must_be('a number of seconds, or a time such as "2 hours"')]
_Scenario = Annotated[str | dict[str, Any] | None, must_be("a preset's name, a file's name or a table")]
Table = Annotated[dict[str, Any] | None, must_be("a table")]


class Keys(BaseModel, strict=True):
    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        return refuse_unknown_keys(values, cls.model_fields)


class RunKeys(Keys):
    """What the files of sweeps and of calibrations share."""

    scenario: _Scenario = None
    checkpoint: Annotated[str | None, must_be("the name of a saved simulation")] = None
    out: Annotated[str | None, must_be("the name of a folder")] = None
    record: Annotated[Table, AfterValidator(lambda table: refuse_unknown_keys(table, _RECORD_KEYS))] = None
    slurm: Table = None
    measure: _Function = None
    setup: _Function = None
    stop: _Function = None
    seed: Number = None
    seconds: _Time = None
    duration: _Time = None
    stop_every: _Time = None


class _Keys(RunKeys):
    """What the file may hold. `ecosim.sweep` checks the bounds."""

    grid: Annotated[dict[str, Any] | None, must_be("a table of lists")] = None
    design: Annotated[str | None, must_be("the name of a CSV file")] = None
    keep_runs: Annotated[bool, must_be("true or false")] = False
    independent_seeds: Annotated[bool, must_be("true or false")] = False
    replicates: Number = None


_KEYS = TypeAdapter(_Keys)


@dataclass(frozen=True)
class SweepFile:
    arguments: dict[str, Any]
    slurm: dict[str, Any]
    inputs: list[Path]
    """The file itself, and those that it names."""


def read_sweep_file(path: Path) -> SweepFile:
    values = read_toml(path)
    try:
        checked(_KEYS, values)
        if "grid" in values and "design" in values:
            raise ScenarioError("give grid or design, not both")
        slurm = values.pop("slurm", {})
        inputs = inputs_of(values, path, [values.get("design")])
        found = run_arguments(values, path.absolute())
        with chdir(path.absolute().parent):
            scenario = getattr(found["scenario"], "scenario", found["scenario"])
            found["design"] = make_design(found.pop("grid", found.get("design")), scenario)
        return SweepFile(found, slurm, inputs)
    except ScenarioError as error:
        raise ScenarioError(f"{path}: {error}") from None


def inputs_of(values: dict[str, Any], path: Path, others: list[Any]) -> list[Path]:
    names = [values.get("scenario"), values.get("checkpoint"), *others]
    names += [values[key].rpartition(":")[0] for key in _FUNCTIONS if key in values]
    return [path, *(path.parent / Path(name).expanduser() for name in names if isinstance(name, str))]


def run_arguments(values: dict[str, Any], path: Path) -> dict[str, Any]:
    """With what each of the `RunKeys` names in its place."""
    if ("scenario" in values) == ("checkpoint" in values):
        raise ScenarioError("give scenario or checkpoint, and not both")
    with chdir(path.parent):
        if "checkpoint" in values:
            values["scenario"] = Simulation.load(values.pop("checkpoint"))
        else:
            values["scenario"] = load_scenario(values["scenario"])
    values["out"] = path.parent / Path(values.get("out", f"{path.stem}-results")).expanduser()
    if "record" in values:
        values["record"] = _record(values["record"])
    scripts: dict[Path, dict[str, Any]] = {}
    return values | {
        key: _function(key, values[key], path.parent, scripts) for key in _FUNCTIONS if key in values
    }


def _record(values: dict[str, Any]) -> Record:
    """TOML has no None, so false or 0 turns a part off. Frames are off unless they are asked for."""
    chosen: dict[str, Any] = {"frames": None}
    for name, value in values.items():
        amount = arguments.in_unit(f"record.{name}", value, "s") if name in INTERVALS else value
        chosen[name] = amount if name in ("pedigree", "compress") else amount or None
    return Record(**chosen)


def _function(key: str, reference: str, folder: Path, scripts: dict[Path, dict[str, Any]]) -> Any:
    """The file is run, not imported, so that its functions travel whole and workers need not find it."""
    file, _, name = reference.rpartition(":")
    path = folder / Path(file).expanduser()
    if not path.is_file():
        raise ScenarioError(f"{key}: {no_file(path)}")
    if path not in scripts:
        sys.path.append(str(path.parent))  # for the modules beside it
        try:
            scripts[path] = runpy.run_path(str(path), run_name="sweep_functions")
        except Exception as error:
            raise ScenarioError(f"{key}: {path} fails with {type(error).__name__}: {error}") from None
    functions = [own for own, value in scripts[path].items() if callable(value)]
    if name not in functions:
        raise ScenarioError(f"{key}: {path} has no function {brief(name)}; {suggest(name, functions)}")
    return scripts[path][name]
