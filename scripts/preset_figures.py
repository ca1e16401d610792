"""Measures the figures that docs/populations.md gives for the presets: `python -m scripts.preset_figures`."""

import itertools
import sys
from typing import Any

import numpy as np
import pandas as pd

import ecosim
from ecosim import analysis

RECORD = ecosim.Record(frames=None, genes=None, events=["death"])
SETTLING_YEARS = 5


def red_deer(run: ecosim.Run) -> dict[str, float]:
    growth = analysis.growth(run, "deer")._asdict()
    return {name: value for name, value in growth.items() if name not in ("intrinsic_rate", "unseen")}


def culled_deer(run: ecosim.Run) -> dict[str, float]:
    return {"final_herd": run.populations["deer"].iloc[-1]}


def cycle(counts: pd.DataFrame) -> dict[str, float]:
    """From the counts of each March. A peak is the highest count within three years on either side.

    A cycle runs from one peak of the hares to the next, and the lynx's peak is their highest count in it.
    """
    spring = counts[counts.index.month == 3]
    spring = spring.groupby(spring.index.year).mean().iloc[SETTLING_YEARS:]
    hares, lynx = spring["hare"], spring["lynx"]
    peaks = hares.index[hares == hares.rolling(7, center=True).max()]
    spans, period = list(itertools.pairwise(peaks)), np.diff(peaks).mean()
    shifts = range(-round(period / 2), round(period / 2) + 1)
    return {
        "period": period,
        "fold": np.exp(np.mean([np.log(hares[a] / hares.loc[a:b].min()) for a, b in spans])),
        "lynx_fold": np.exp(np.mean([np.log(lynx.loc[a:b].max() / lynx.loc[a:b].min()) for a, b in spans])),
        "lag": np.mean([lynx.loc[a:b].idxmax() - a for a, b in spans]),
        "closest_lag": max(shifts, key=lambda years: np.log1p(hares).corr(np.log1p(lynx).shift(-years))),
        "peak_hares": hares[peaks].mean(),
        "mean_lynx": lynx.mean(),
    }


def hare_lynx(run: ecosim.Run) -> dict[str, float]:
    kills = analysis.kill_rates(run, "lynx", "hare", season=("11-01", "03-31"), per="1 day")["kill_rate"]
    return cycle(run.populations) | {
        "least_kills": kills.min(),
        "most_kills": kills.max(),
        "adult_survival": analysis.life_table(run, "hare")["survival"].iloc[1],
    }


STUDIES: dict[str, tuple[Any, ...]] = {
    "red-deer": ("red-deer", red_deer, 20),
    "culled": ({"base": "red-deer", "parameters.cull": 0.064}, culled_deer, 100),
    "hare-lynx": ("hare-lynx", hare_lynx, 10),
}


def study(title: str) -> None:
    scenario, measure, replicates = STUDIES[title]
    runs = (
        ecosim.Simulation(scenario, seed=seed, threads=1).run(record=RECORD)
        for seed in range(1, replicates + 1)
    )
    table = pd.DataFrame(map(measure, runs))
    print(f"{title}, seeds 1 to {replicates}: the mean with its 95 % interval, and the range")
    for name, values in table.items():
        print(
            f"  {name:<18}{analysis.mean_of(values)!s:<28}{values.min():.4g} to {values.max():.4g}",
            flush=True,
        )


if __name__ == "__main__":
    for title in sys.argv[1:] or STUDIES:
        study(title)
