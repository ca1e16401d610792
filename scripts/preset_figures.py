"""Measures the figures that docs/populations.md gives for the presets: `python -m scripts.preset_figures`."""

import itertools
import sys

import numpy as np
import pandas as pd

import ecosim
from ecosim import analysis

RECORD = ecosim.Record(frames=None, genes=None, events=["death"])
SETTLING_YEARS = 5


def red_deer(run: ecosim.Run) -> dict[str, float]:
    growth = analysis.growth(run, "deer")._asdict()
    return {name: value for name, value in growth.items() if name not in ("intrinsic_rate", "unseen")}


def cycle(counts: pd.DataFrame) -> dict[str, float]:
    """From the counts of each March. A peak is the highest count within three years on either side."""
    spring = counts[counts.index.month == 3]
    spring = spring.groupby(spring.index.year).mean().iloc[SETTLING_YEARS:]
    hares, lynx = spring["hare"], spring["lynx"]
    peaks = hares.index[hares == hares.rolling(7, center=True).max()]
    spans = list(itertools.pairwise(peaks))
    return {
        "period": np.diff(peaks).mean(),
        "fold": np.exp(np.mean([np.log(hares[a] / hares.loc[a:b].min()) for a, b in spans])),
        "lynx_fold": np.exp(np.mean([np.log(lynx.loc[a:b].max() / lynx.loc[a:b].min()) for a, b in spans])),
        "lag": np.mean([lynx.loc[peak - 3 : peak + 3].idxmax() - peak for peak in peaks]),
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


STUDIES = {"red-deer": (red_deer, 20), "hare-lynx": (hare_lynx, 10)}


def study(preset: str) -> None:
    measure, replicates = STUDIES[preset]
    runs = (
        ecosim.Simulation(preset, seed=seed, threads=1).run(record=RECORD)
        for seed in range(1, replicates + 1)
    )
    table = pd.DataFrame(map(measure, runs))
    print(f"{preset}, seeds 1 to {replicates}: the mean with its 95 % interval, and the range")
    for name, values in table.items():
        print(
            f"  {name:<18}{analysis.mean_of(values)!s:<28}{values.min():.4g} to {values.max():.4g}",
            flush=True,
        )


if __name__ == "__main__":
    for preset in sys.argv[1:] or STUDIES:
        study(preset)
