"""Arguments and options that several commands share."""

import tomllib
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

import ecosim
from ecosim._base.errors import brief, shortened
from ecosim._base.text_files import parse_toml
from ecosim._base.units import number_in
from ecosim.scenarios import clock

_FREE_TEXT = ("description", ".meaning", ".unit", "world.elevation", "world.ground")

RunFile = Annotated[Path, typer.Argument(metavar="RUN", help="A run file.")]
Force = Annotated[bool, typer.Option("--force", help="Replace what is there.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a scenario key, as in species.wolf.count=50."),
]


def quantity_option(unit: str, metavar: str, meaning: str, *names: str) -> Any:
    """An option that takes a number in that unit, or a quantity such as 2h or "30 min"."""

    def parse(text: str) -> float:
        try:
            return float(number_in(unit, text))
        except ecosim.ScenarioError as error:
            raise typer.BadParameter(str(error)) from None
        except ValueError:
            raise typer.BadParameter(f"must be a number, with or without a unit, not {brief(text)}") from None

    return typer.Option(*names, parser=parse, metavar=metavar, help=meaning)


def time_option(meaning: str, *names: str) -> Any:
    """An option for a length of time, which it gives in seconds."""
    return quantity_option("s", "TIME", meaning, *names)


def moment_option(meaning: str) -> Any:
    """An option that takes a time or a date, which `seconds_of` reads once the scenario is known."""
    return typer.Option(metavar="MOMENT", help=meaning)


def seconds_of(scenario: ecosim.Scenario, flag: str, text: str | None) -> float | None:
    """Since the start, of what a `moment_option` was given."""
    if text is None:
        return None
    with suppress(ValueError):
        return float(text)
    return clock.seconds_of(scenario, flag, text)


def parse_settings(settings: list[str] | None, option: str = "--set") -> dict[str, Any]:
    """Each value is read as TOML, or else taken as text; `none` unsets a key."""
    changes: dict[str, Any] = {}
    for setting in settings or ():
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals or not key:
            raise ecosim.ScenarioError(f"{option} needs KEY=VALUE, not {brief(setting)}")
        try:
            changes[key] = parse_toml(f"value = {text}")["value"]
        except ecosim.ScenarioError as error:
            raise ecosim.ScenarioError(
                f"{option} {shortened(key)}: {str(error).removeprefix('value: ')}"
            ) from None
        except tomllib.TOMLDecodeError:
            if text.startswith(("[", "{")) and not key.endswith(_FREE_TEXT):
                raise ecosim.ScenarioError(
                    f"{option} {shortened(key)}: cannot read {brief(text)}; write a list as [4, 5.5],"
                    """ or with all its quotes as '["rabbit", "deer"]', and a table as '{at = 10}'"""
                ) from None
            changes[key] = {"true": True, "false": False, "none": None}.get(text.lower(), text)
        if key.endswith(_FREE_TEXT) and isinstance(changes[key], int | float | date):
            changes[key] = text
    return changes


def scenario_with(source: str, settings: list[str] | None) -> ecosim.Scenario:
    """A preset or a file, with the changes of `--set`."""
    return ecosim.scenario(source).replace(parse_settings(settings))
