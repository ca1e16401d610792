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
_BEFORE_KILL, _SWOOP, _AFTER_KILL = 10, 5, 2  # simulated seconds of the video


def _film_a_hunt(recorded: "ecosim.Run", video: Path, *, overwrite: bool) -> None:
    """Swoop from a view of the land down to a wolf, shortly before it brings down a grown deer."""
    kills = recorded.events.query("cause == 'predation' and species == 'deer' and time > 200")
    kill = kills[recorded.pedigree.loc[kills["id"], "born"].to_numpy() == 0].iloc[0]
    start, wolf = kill["time"] - _BEFORE_KILL, int(kill["other"])
    camera = ecosim.Camera.path(
        {
            start: ecosim.Camera.follow(wolf, distance=420, azimuth=-20, elevation=42),
            start + _SWOOP: ecosim.Camera.follow(wolf, distance=26, azimuth=20, elevation=24),
            kill["time"]: ecosim.Camera.follow(wolf, distance=15, azimuth=45, elevation=17),
        }
    )
    hunt = recorded.replay(start, kill["time"] + _AFTER_KILL)
    hunt.save_video(video, camera=camera, speed=2, fps=24, width=960, height=540, overwrite=overwrite)


def demo(
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder to write in.")] = Path("demo"),
    force: Force = False,
) -> None:
    """Run the balanced ecosystem, and make a plot and a short video."""
    out.mkdir(parents=True, exist_ok=True)
    run_file, figure, video = (out / name for name in ("run.h5", "populations.png", "run.mp4"))
    for path in (run_file, figure, video):
        check_output(path, overwrite=force)
    run("balanced", run_file, seed=1, seconds=_SECONDS, counts=5, frames=10, force=force)
    print()
    plot(run_file, figure, force=force)
    with ecosim.open(run_file) as recorded:
        assert isinstance(recorded, ecosim.Run)
        _film_a_hunt(recorded, video, overwrite=force)
    print(video)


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
