"""`ecosim scenario`."""

from typing import Annotated

import typer

import ecosim
from ecosim.cli.options import Settings, scenario_with


def scenario(
    name: Annotated[str | None, typer.Argument(help="A preset's name or a TOML file.")] = None,
    settings: Settings = None,
) -> None:
    """List the presets, or check a scenario and print all of it with units and comments."""
    if name is not None:
        print(scenario_with(name, settings).to_toml(), end="")
        return
    width = max(map(len, ecosim.presets()))
    for preset in ecosim.presets():
        print(f"{preset:<{width}}  {ecosim.scenario(preset).description}")
