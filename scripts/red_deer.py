"""Fits step selection to a collared red deer, simulates it, and compares: the tables of docs/movement.md.

Run it as `python -m scripts.red_deer FOLDER [PICTURE]`. The folder holds red_deer_track.csv and
red_deer_forest.tif, which are `deer` and `sh_forest` of the R package amt.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import ecosim
from ecosim import analysis, plots

FOREST = 'cover == "forest"'
MODELS = {"Forest": [FOREST], "Forest and home": [FOREST, "from_home ** 2"]}
REPLICATES = 200
CANDIDATES = 128  # the choice is among so many, and few would weaken the selection


def landscape_and_track(folder: Path) -> tuple[ecosim.Scenario, pd.DataFrame]:
    """The layer `from_home` is the distance in km from the mean of the fixes."""
    cover = {"source": folder / "red_deer_forest.tif", "classes": {"forest": [1]}}
    world = ecosim.scenario({"model": "wildlife", "dt": "6 hours", "layers.cover": cover})
    real = analysis.read_tracks(folder / "red_deer_track.csv", world)
    x, y = real[["x", "y"]].mean()
    distance = f"sqrt((x - {x:.0f} * m) ** 2 + (y - {y:.0f} * m) ** 2) / km"
    return world.replace({"layers.from_home.value": distance}), real


def simulated(
    world: ecosim.Scenario, fit: analysis.StepSelection, real: pd.DataFrame, replicates: int
) -> pd.DataFrame:
    """Deer that ignore each other, from the real one's first fix, seen only when its collar gave a fix."""
    first = {"x": real["x"].iloc[0], "y": real["y"].iloc[0]}
    deer = {"table": [first] * replicates, "movement": fit.movement | {"candidates": CANDIDATES}}
    sim = ecosim.Simulation(world.replace({"species.deer": deer}), seed=1, threads=1)
    times = (real["time"].diff().fillna(0) / fit.interval).round().cumsum() * fit.interval
    record = ecosim.Record(frames=fit.interval, columns=())
    tracks = analysis.tracks_of(sim.run(seconds=times.iloc[-1], record=record, progress=False))
    seen = tracks[tracks["time"].isin(times)]
    return analysis.with_steps(seen.assign(burst=np.tile(real["burst"], replicates)))


def statistics(tracks: pd.DataFrame, world: ecosim.Scenario) -> pd.DataFrame:
    """A row an animal."""
    cover = analysis.layer_map(world, "cover")
    rows, columns = (tracks[["y", "x"]].to_numpy().T // cover.attrs["cell_size"]).astype(int)
    in_forest = cover.to_numpy()[rows, columns] == cover.attrs["labels"].index("forest")
    animals = tracks.assign(in_forest=100 * in_forest, cosine=np.cos(tracks["turn"])).groupby("id")
    return pd.DataFrame(
        {
            "Mean step, m": animals["step_length"].mean(),
            "Median step, m": animals["step_length"].median(),
            "95th percentile of steps, m": animals["step_length"].quantile(0.95),
            "Mean cosine of turns": animals["cosine"].mean(),
            "Fixes in forest, %": animals["in_forest"].mean(),
            "95 % polygon, km²": analysis.home_ranges(tracks)["area"] / 1e6,
            "95 % kernel range, km²": analysis.home_ranges(tracks, "kernel")["area"] / 1e6,
            "50 % kernel range, km²": analysis.home_ranges(tracks, "kernel", level=0.5)["area"] / 1e6,
        }
    )


def study(
    folder: Path, replicates: int = REPLICATES
) -> tuple[ecosim.Scenario, dict[str, analysis.StepSelection], dict[str, pd.DataFrame]]:
    """The world, each model's fit, and the tracks of the real deer and of each model."""
    world, real = landscape_and_track(folder)
    fits = {
        name: analysis.fit_step_selection(real, world, terms, random_steps=200)
        for name, terms in MODELS.items()
    }
    return (
        world,
        fits,
        {"Real": real} | {n: simulated(world, fit, real, replicates) for n, fit in fits.items()},
    )


def _summary(values: pd.Series) -> str:
    low, middle, high = (f"{float(f'{one:.3g}'):,g}" for one in values.quantile([0.025, 0.5, 0.975]))
    return middle if len(values) == 1 else f"{middle} ({low} to {high})"


def picture(world: ecosim.Scenario, tracks: dict[str, pd.DataFrame]) -> Figure:
    """The real deer and the first of each model on the forest map, and the steps of all."""
    figure = Figure(figsize=(10, 7), layout="constrained")
    above, below = figure.subfigures(2, height_ratios=(4, 3))
    firsts = {name: table[table["id"] == table["id"].min()] for name, table in tracks.items()}
    (west, south), (east, north) = pd.concat(firsts.values())[["x", "y"]].agg(["min", "max"]).to_numpy()
    for ax, (name, first) in zip(above.subplots(1, len(firsts)), firsts.items(), strict=True):
        style = {"fade": 0.3, "cover_colors": {"other": "#f4f2ec"}, "cover_legend": name == "Real"}
        plots.plot_tracks(first, world, style=style, ax=ax).get_legend().remove()
        ax.set_title(name, loc="left")
        ax.set(xlim=(west - 500, east + 500), ylim=(max(south - 500, 0), north + 500))
    lengths, turns = below.subplots(1, 2)
    plots.plot_step_lengths(tracks, ax=lengths).get_legend().remove()
    plots.plot_turns(tracks, ax=turns)
    return figure


def main(folder: str, image: str | None = None) -> None:
    world, fits, tracks = study(Path(folder))
    for name, fit in fits.items():
        print(name, fit, fit.tentative, fit.movement, sep="\n", end="\n\n")
    columns = [statistics(table, world).apply(_summary) for table in tracks.values()]
    print("| |", " | ".join(tracks), "|\n" + "|---" * (1 + len(tracks)) + "|")
    for name in columns[0].index:
        print(f"| {name} |", " | ".join(column[name] for column in columns), "|")
    if image:
        picture(world, tracks).savefig(image, dpi=90)


if __name__ == "__main__":
    main(*sys.argv[1:])
