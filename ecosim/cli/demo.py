"""`ecosim demo`."""

from pathlib import Path
from typing import Annotated

import typer

import ecosim
from ecosim.cli.options import Force
from ecosim.cli.plot import plot
from ecosim.cli.run import run
from ecosim.outputs import check_output


def demo(
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder to write in.")] = Path("demo"),
    force: Force = False,
) -> None:
    """Make a run file, a plot and a short video."""
    out.mkdir(parents=True, exist_ok=True)
    run_file, figure, video = (
        check_output(out / name, overwrite=force) for name in ("run.h5", "populations.png", "run.mp4")
    )
    run("forest", run_file, seed=1, force=force)
    print()
    plot(run_file, figure, force=force)
    with ecosim.open(run_file) as recorded:
        recorded.save_video(
            video, start=120, stop=130, speed=2, fps=24, width=960, height=540, overwrite=force
        )
    print(video)
