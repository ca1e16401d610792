"""Writes the reference pages from the code: `python -m scripts.reference`."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import typer

import ecosim
import ecosim.analysis
import ecosim.calibration
import ecosim.plots
import ecosim.rays
import ecosim.render
from ecosim.cli import app
from ecosim.plots import CalibrationPlots, RunPlots, SweepPlots
from ecosim.tables.declarations import TABLES
from ecosim.tables.table import describe_column
from ecosim.viewer import Viewer

NOTE = "<!-- Written by `python -m scripts.reference`. -->\n"


def public_objects() -> dict[str, Any]:
    """What `ecosim` exports, and what users reach through that."""
    exported = {name: getattr(ecosim, name) for name in ecosim.__all__}
    sim = ecosim.Simulation("testing-ground", seed=1)
    reached = {
        "sim.animals": type(sim.animals),
        "run.plot": RunPlots,
        "results.plot": SweepPlots,
        "fit.plot": CalibrationPlots,
        "sim.view()": Viewer,
        **{f"plots.{name}": getattr(ecosim.plots, name) for name in ecosim.plots.__all__ if name.islower()},
        "plots.MapStyle": ecosim.plots.MapStyle,
        "rays.raycast": ecosim.rays.raycast,
        "viewer.Viewer": Viewer,
    }
    for module in (ecosim.render, ecosim.analysis, ecosim.calibration):
        prefix = module.__name__.removeprefix("ecosim.")
        reached |= {
            f"{prefix}.{name}": getattr(module, name) for name in module.__all__ if name not in exported
        }
    return {name: value for name, value in (exported | reached).items() if callable(value)}


def members(owner: type) -> dict[str, Any]:
    """The public methods and properties that ecosim gives a class."""
    ours = [base for base in reversed(owner.__mro__) if base.__module__.startswith("ecosim")]
    names = {name: None for base in ours for name in vars(base) if not name.startswith(("_", "model_"))}
    found = {name: getattr(owner, name) for name in names} | (
        {"model_version": owner.model_version} if hasattr(owner, "model_version") else {}
    )
    kept = {
        name: m
        for name, m in found.items()
        if inspect.isroutine(m) or isinstance(m, property | cached_property)
    }
    return {
        name: member for name, member in kept.items() if not (member.__doc__ or "").startswith("Internal")
    }


def parameters(value: Any) -> list[inspect.Parameter] | None:
    """None for a property, and for a class that users do not call."""
    if isinstance(value, property | cached_property) or (
        inspect.isclass(value) and value.__name__ not in CALLED
    ):
        return None
    listed = inspect.signature(value).parameters.values()
    return [p.replace(annotation=p.empty) for p in listed if p.name != "self"]


CALLED = ("Census", "MapStyle", "Simulation", "Record", "Renderer", "Style", "Viewer")


def signature(name: str, value: Any) -> str:
    listed = parameters(value)
    return name if listed is None else f"{name}{inspect.Signature(listed)}"


def _summary(value: Any) -> str:
    return " ".join((inspect.getdoc(value) or "").split("\n\n")[0].split()).replace("|", "\\|")


def api() -> str:
    lines = [
        "# Python API\n",
        NOTE,
        "Lengths are in metres and times in simulated seconds, unless they are given as"
        " [quantities](scenarios.md#quantities). `help()` has the details of each name.\n",
    ]
    objects = public_objects()
    del objects["sim.view()"]  # it is listed as viewer.Viewer
    classes = {name: value for name, value in objects.items() if inspect.isclass(value) and members(value)}
    tables = {"Functions, errors and plain classes": {n: v for n, v in objects.items() if n not in classes}}
    for name, owner in classes.items():
        tables[f"`{name}`\n\n{_summary(owner)}"] = ({name: owner} if parameters(owner) else {}) | members(
            owner
        )
    for title, entries in tables.items():
        lines += [f"## {title}\n", "| Name | Meaning |", "|---|---|"]
        lines += [
            *(f"| `{signature(name, value)}` | {_summary(value)} |" for name, value in entries.items()),
            "",
        ]
    return "\n".join(lines)


def commands() -> dict[str, Any]:
    return typer.main.get_command(app).commands


def _command_rows(command: Any) -> Iterator[str]:
    for parameter in command.params:
        is_option = parameter.opts[0].startswith("-")
        name = ", ".join(parameter.opts) if is_option else parameter.metavar or parameter.name.upper()
        value = f" {parameter.metavar}" if is_option and parameter.metavar else ""
        default = "" if parameter.default in (None, False) else f" Default: {parameter.default}."
        yield f"| `{name}{value}` | {parameter.help or ''}{' Required.' * parameter.required}{default} |"


def cli() -> str:
    lines = [
        "# Command line\n",
        NOTE,
        "Bad input gets one message and exit status 2. Nothing is replaced without `--force`."
        " A TIME is in seconds, or is a [quantity](scenarios.md#quantities) such as `2h`."
        " A MOMENT is a TIME since the start, or a [date](scenarios.md#dates).\n",
    ]
    for name, command in commands().items():
        rows = list(_command_rows(command))
        lines += [
            f"## `ecosim {name}`\n",
            f"{command.help}\n",
            *(["| Argument | Meaning |", "|---|---|", *rows, ""] if rows else []),
        ]
    return "\n".join(lines)


def _column_rows(columns: dict[str, Any]) -> Iterator[str]:
    yield "| Column | Type | Unit | Meaning |\n|---|---|---|---|"
    for name, column in columns.items():
        labels = f": {', '.join(column.labels)}" if column.labels else ""
        yield f"| `{name}` | {column.dtype} | {column.unit} | {column.meaning}{labels} |"
    yield ""


def columns() -> str:
    lines = [
        "# Columns\n",
        NOTE,
        "Optional columns exist where the scenario needs them. Internal ones may change between releases.\n",
    ]
    no_names = dict.fromkeys(("species", "plants", "hives", "forage"), ())
    for name, table in TABLES.items():
        described = {}
        for own, info in table.columns.items():
            column, optional = (
                describe_column(info, no_names),
                bool(info.optional or info.when or info.width_in),
            )
            described[own] = replace(column, meaning="(optional) " * optional + column.meaning)
        lines += [f"## `{name}`\n", *_column_rows(described)]
    return "\n".join(lines)


PAGES: dict[str, Callable[[], str]] = {"api.md": api, "cli.md": cli, "columns.md": columns}

if __name__ == "__main__":
    for file_name, write in PAGES.items():
        (Path(__file__).parents[1] / "docs" / file_name).write_text(write())
