"""Arguments and options that several commands share."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

import ecosim

RunFile = Annotated[Path, typer.Argument(metavar="RUN", help="A run file.")]
Force = Annotated[bool, typer.Option("--force", help="Replace what is there.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a scenario key, as in species.wolf.count=50."),
]


def parse_settings(settings: list[str] | None) -> dict[str, Any]:
    """Each value is read as TOML, or else taken as text; `none` unsets a key."""
    changes: dict[str, Any] = {}
    for setting in settings or ():
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals or not key:
            raise ecosim.ScenarioError(f"--set needs KEY=VALUE, not {setting!r}")
        try:
            changes[key] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            changes[key] = {"true": True, "false": False, "none": None}.get(text.lower(), text)
    return changes


def scenario_with(source: str, settings: list[str] | None) -> ecosim.Scenario:
    """A preset or a file, with the changes of `--set`."""
    return ecosim.scenario(source).replace(parse_settings(settings))
