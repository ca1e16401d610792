"""`ecosim demo` and `ecosim thesis`: experiments that come ready to run."""

from pathlib import Path
from typing import Annotated

import typer

import ecosim
from ecosim._base.outputs import check_output
from ecosim.cli.analysis import plot
from ecosim.cli.options import Force
from ecosim.cli.run import run

_SECONDS = 5000


def _tell(step: str) -> None:
    print(step, flush=True)


def demo(
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder to write in.")] = Path("demo"),
    force: Force = False,
) -> None:
    """Run both models, and make a plot and a short film of a hunt, a bee's trip and an island."""
    from ecosim.cli import demo_film
    from ecosim.render.video import save_shots

    out.mkdir(parents=True, exist_ok=True)
    run_file, figure, video = (out / name for name in ("run.h5", "populations.png", "run.mp4"))
    for path in (run_file, figure, video):
        check_output(path, overwrite=force)
    _tell(f"1/4  Rabbits, deer, wolves and bears live for {_SECONDS:,} s (the thesis model)")
    run("balanced", run_file, seed=1, seconds=_SECONDS, counts=5, frames=10, force=force)
    print()
    plot(run_file, figure, force=force)
    with ecosim.open(run_file) as recorded:
        assert isinstance(recorded, ecosim.Run)
        shots = demo_film.hunt(recorded)
    _tell("\n2/4  Two hives of bees forage in a meadow")
    shots += demo_film.bee_trip()
    _tell("3/4  Wolves and moose live on an island for some years (the wildlife model)")
    shots += demo_film.island()
    _tell("4/4  Filming a hunt, a bee's trip and the island, which takes longest")
    print(save_shots(shots, video, fps=24, width=960, height=540, overwrite=force))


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
    from ecosim.thesis.replication import markdown, replicate

    table = replicate(
        out, figures=figures, replicates=replicates, seed=seed, workers=workers, overwrite=force
    )
    print(f"{markdown(table)}\nThe table and the figures are in {out}")
