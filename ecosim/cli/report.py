"""`ecosim report`."""

from pathlib import Path
from typing import Annotated

import typer

import ecosim
from ecosim.cli.options import Force
from ecosim.cli.plot import RunOrSweep, beside
from ecosim.report import write_report


def report(
    path: RunOrSweep,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="By default RUN.html.")] = None,
    force: Force = False,
) -> None:
    """Write one self-contained HTML page about a run or a sweep."""
    with ecosim.open(path) as source:
        out = out or beside(path, ".html")
        write_report(source, out, overwrite=force)
    print(out)
