"""`ecosim plot`."""

from pathlib import Path
from typing import Annotated

import typer

import ecosim
from ecosim.cli.options import Force, RunFile
from ecosim.outputs import atomic_output

_FORMATS = (".png", ".pdf", ".svg")


def plot(
    path: RunFile,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="PNG, PDF or SVG; by default RUN.png.")
    ] = None,
    log: Annotated[bool, typer.Option("--log", help="Use a logarithmic axis.")] = False,
    force: Force = False,
) -> None:
    """Plot a run's populations."""
    from matplotlib.figure import Figure

    from ecosim.plots.axes import FIGURE_SIZE

    with ecosim.open(path) as run:
        out = out or path.with_suffix(".png")
        if out.suffix.lower() not in _FORMATS:
            raise ecosim.ScenarioError(f"{out}: a plot's name must end in one of {', '.join(_FORMATS)}")
        with atomic_output(out, overwrite=force) as scratch:
            figure = Figure(figsize=FIGURE_SIZE, layout="constrained")
            run.plot.populations(log=log, ax=figure.subplots())
            figure.savefig(scratch, dpi=200)
    print(out)
