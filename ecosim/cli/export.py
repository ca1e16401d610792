"""`ecosim export`."""

from pathlib import Path
from typing import Annotated

import typer

import ecosim
from ecosim.cli.options import Force
from ecosim.cli.plot import RunOrSweep


def export(
    path: RunOrSweep,
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder to write in.")],
    json: Annotated[bool, typer.Option("--json", help="Write JSON in place of CSV.")] = False,
    tables: Annotated[
        list[str] | None,
        typer.Option(
            "--table", metavar="NAME", help="Only this one; may be repeated. animals has all frames."
        ),
    ] = None,
    force: Force = False,
) -> None:
    """Write the tables of a run or a sweep as CSV or JSON files."""
    from ecosim import analysis

    with ecosim.open(path) as source:
        paths = analysis.export(source, out, format="json" if json else "csv", tables=tables, overwrite=force)
    print(*paths, sep="\n")
