"""`ecosim thesis`."""

from pathlib import Path
from typing import Annotated

import typer

from ecosim.cli.options import Force


def thesis(
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder to write in.")] = Path("thesis"),
    figures: Annotated[
        list[str] | None, typer.Option("--figure", metavar="4.N", help="Only this one; may be repeated.")
    ] = None,
    replicates: Annotated[int, typer.Option(help="Seeds for each experiment.")] = 30,
    seed: Annotated[int, typer.Option(help="From which each replicate's follows.")] = 1,
    workers: Annotated[int | None, typer.Option(help="Processes; by default one a core.")] = None,
    force: Force = False,
) -> None:
    """Repeat the thesis's experiments with many seeds, and test its claims."""
    from ecosim.thesis.replicating import markdown, replicate

    table = replicate(
        out, figures=figures, replicates=replicates, seed=seed, workers=workers, overwrite=force
    )
    print(f"{markdown(table)}\nThe table and the figures are in {out}")
