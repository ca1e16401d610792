"""Draws the figure of docs/figures.md: `python -m scripts.zion_figure DATA OUT`.

DATA is a folder with nlcd.tif. OUT gets the figure, and keeps the sweep, which takes minutes the first time.
"""

import shutil
import sys
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

import ecosim
from ecosim import Camera, analysis, plots
from ecosim.sweeps.sweep_file import read_sweep_file

EXAMPLES = Path(__file__).parents[1] / "docs" / "examples"
RELEASED = "species.wolf.count"
COLORS = {"species.elk.color": "#ffffff", "species.wolf.color": "#111111"}  # plain on any cover, and in grey
MM = 1 / 25.4  # inches
JOURNAL = {"font.size": 7.5, "axes.linewidth": 0.6, "lines.linewidth": 1.2, "legend.labelspacing": 0.35}


def study(data: Path, out: Path, seeds: int = 20, **changes: Any) -> tuple[ecosim.Run, Any, ecosim.Sweep]:
    """One release of 16 wolves, the wolves' use of space in several, and the sweep with these changes."""
    out.mkdir(parents=True, exist_ok=True)
    for path in (data / "nlcd.tif", EXAMPLES / "zion.toml", EXAMPLES / "zion-sweep.toml"):
        if not (out / path.name).exists():
            shutil.copyfile(path, out / path.name)
    scenario = ecosim.scenario(out / "zion.toml").replace({RELEASED: 16} | COLORS)
    duration, record = changes.get("duration", "10 years"), ecosim.Record(frames="15 days")

    def release(seed: int) -> ecosim.Run:
        return ecosim.Simulation(scenario, seed=seed).run(duration=duration, record=record)

    fixes = pd.concat(analysis.tracks_of(release(1 + seed), species="wolf") for seed in range(seeds))
    results = ecosim.sweep(**read_sweep_file(out / "zion-sweep.toml").arguments | changes)
    run = release(1)
    return run, against_even_use(analysis.use_map(run, fixes, cell="1 km"), *run.terrain.size), results


def against_even_use(use: Any, width: float, height: float) -> Any:
    """Each square's share of the fixes over its share of the area, which is less at the edges."""
    side = use.attrs["cell_size"]
    area = (height - use["y"] + side / 2).clip(max=side) * (width - use["x"] + side / 2).clip(max=side)
    ratio = use / (area / area.sum())
    return ratio.rename("Use by wolves").assign_attrs(cell_size=side, units="times the mean")


def draw(run: ecosim.Run, use: Any, results: ecosim.Sweep, date: str, pixels: int = 3000) -> Figure:
    figure = Figure(figsize=(180 * MM, 170 * MM), layout="constrained")
    top, bottom = figure.subfigures(2, height_ratios=(8, 9))
    left, right = bottom.subfigures(1, 2, wspace=0.04)
    view, ground, risk = top.subplots(), left.subplots(), right.subplots()

    camera = Camera.orbit(("21 km", "23 km"), distance="97 km", azimuth=-68, elevation=38, fov=20)
    look = {"territories": True, "dot_size": 11}
    run.plot.scene(time=date, camera=camera, style=look, size=(pixels, pixels * 9 // 17), ax=view)

    marks = {"units": "degrees", "north_arrow": "lower left", "scale_bar": "lower right"}
    colors = {"threshold": 1, "colormap": "RdPu", "color_range": (0, 3.5)}
    plots.plot_map(use, run, style=marks | colors, ax=ground)
    ground.images[-1].colorbar.ax.set_ylim(bottom=1)  # the paler colours are not on the map

    words = {RELEASED: "Wolves\nreleased", "risk": "Risk of extinction (%)"}
    results.plot.extinction_risk(species="wolf", labels=words, ax=risk)
    risk.set_xlabel("Year")
    risk.get_legend().set(loc="lower right", bbox_to_anchor=(1.02, 0))

    for letter, part, ax in zip("abc", (top, left, right), (view, ground, risk), strict=True):
        ax.set_title("", loc="left")
        part.suptitle(f"({letter})", x=0.01, ha="left", fontweight="bold")
    return figure


def main(data: str, out: str) -> None:
    with mpl.rc_context(JOURNAL):
        figure = draw(*study(Path(data), Path(out)), date="2033-06-01")
        for name, dpi in (("zion-figure.pdf", 600), ("zion-figure.tif", 600), ("zion-figure.jpg", 115)):
            plots.save_figure(figure, Path(out) / name, dpi=dpi, overwrite=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
