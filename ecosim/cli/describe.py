"""`ecosim describe`: a scenario's methods table."""

from typing import Annotated

import typer

from ecosim._base import arguments
from ecosim.cli.options import Settings, scenario_with
from ecosim.scenarios.description import as_latex, as_markdown

_FORMATS = {
    "markdown": as_markdown,
    "csv": lambda table: table.to_csv(index=False, lineterminator="\n"),
    "latex": as_latex,
}


def describe(
    name: Annotated[str, typer.Argument(metavar="SCENARIO", help="A preset's name or a TOML file.")],
    settings: Settings = None,
    format: Annotated[str, typer.Option(help="markdown, csv or latex.")] = "markdown",
) -> None:
    """Print a methods table: each key that has an effect, with its value, unit and meaning."""
    write = _FORMATS[arguments.choice("--format", format, _FORMATS)]
    print(write(scenario_with(name, settings).describe()), end="")
