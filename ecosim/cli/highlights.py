"""`ecosim highlights`: list what is worth filming in a run, or film it."""

from pathlib import Path
from typing import Annotated

import typer

import ecosim
from ecosim._base import arguments
from ecosim._base.errors import ScenarioError
from ecosim.cli.options import Force, quantity_option
from ecosim.scenarios import clock


def highlights(
    run: Annotated[Path, typer.Argument(help="A run file.")],
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Film one, as a .mp4 or .gif file.")] = None,
    number: Annotated[
        int | None, typer.Option(help="The one of the list to film; by default 0, the best.")
    ] = None,
    kind: Annotated[str | None, typer.Option(help="Only those of a kind: kill, birth or dance.")] = None,
    style: Annotated[str, typer.Option(help="fast, default or print.")] = "default",
    fps: Annotated[float, quantity_option("1/s", "RATE", "Pictures a second.")] = 30,
    width: Annotated[int, typer.Option(help="In pixels.")] = 1280,
    height: Annotated[int, typer.Option(help="In pixels.")] = 720,
    force: Force = False,
) -> None:
    """List the kills, births and dances of a run that are worth filming, or film one."""
    if number is not None and out is None:
        raise ScenarioError("--number chooses the highlight to film, and so needs --out")
    with ecosim.open(run) as stored:
        table = stored.highlights(kind)
        if table.empty:
            raise ScenarioError(f"{run} has no {kind or 'kill, birth or dance'} to film")
        if out is None:
            for index, (time, title) in enumerate(zip(table["time"], table["title"], strict=True)):
                print(f"{index:>2}  {clock.moment_text(stored.scenario, time):>10}  {title}")
            return
        row = table.iloc[arguments.whole("--number", number or 0, high=len(table) - 1)]
        stored.save_highlight(out, row, style=style, fps=fps, width=width, height=height, overwrite=force)
    print(f"Wrote {out}")
