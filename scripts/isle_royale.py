"""Fits `island` to the counts of Isle Royale, and then predicts what was not fitted.

The priors, measures and seed were fixed before the first run. The observations are computed
from the winter counts of Vucetich and Peterson's Wolves and Moose of Isle Royale project, 1959 to 2011.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

import ecosim
from ecosim.calibration import Census
from ecosim.calibration.summary import summary

PRIORS = {
    "parameters.search": stats.loguniform(1, 20),
    "parameters.regrowth": stats.loguniform(1, 6),
    "species.wolf.groups.spacing": (stats.uniform(10, 12), "km"),
}
TO_FIT = {
    "wolf.mean": 23.3,
    "wolf.sd": 8.6,
    "wolf.log_autocorrelation": 0.73,
    "moose.mean": 977,
    "moose.sd": 425,
    "moose.log_autocorrelation": 0.89,
}
TO_PREDICT = {
    "kill rate": 0.71,
    "kill rate, SD": 0.27,
    "share killed": 0.099,
    "share killed, SD": 0.051,
    "correlation with moose per wolf": 0.72,
    "correlation with moose": 0.56,
    "share of calves": 0.13,
    "share of calves, SD": 0.045,
    "age": 6.5,
}
SEED, RUNS_A_ROUND, KEPT_A_ROUND = 1959, 120, 15

YEARS = np.arange(1959, 2012)
YEARS_OF_KILLS = YEARS[-41:]
MONTH = 365.25 / 12 * 86400  # s
CENSUS = Census.at(
    [f"{year}-02-01" for year in YEARS], ["wolf", "moose"], ["mean", "sd", "log_autocorrelation"]
)
AGES = {
    "series.calves": {"species": "moose", "mean": "age < year"},
    "series.years": {"species": "moose", "when": "age >= year", "mean": "age / year"},
}


def steps(days: int, between_moves_of_moose: int) -> dict[str, Any]:
    """A move grows with the root of its interval, so that animals spread as they do in the preset."""
    changes: dict[str, Any] = {"dt": f"{days} days"}
    for name, interval, daily_scale in (("moose", between_moves_of_moose, 250), ("wolf", days, 3000)):
        changes[f"species.{name}.movement.interval"] = f"{interval} days"
        changes[f"species.{name}.movement.length.scale"] = f"{daily_scale * interval**0.5:.0f} m"
    return changes


def scenario() -> ecosim.Scenario:
    """Ten years before the first count let the founders' ages and packs settle. Weekly steps are cheap."""
    return ecosim.scenario("island").replace({"start": "1949-01-01", "duration": "63.2 years"} | steps(7, 28))


def wolves_are_gone(sim: ecosim.Simulation) -> bool:
    return sim.counts()["wolf"] == 0


def field_study(run: ecosim.Run) -> dict[str, float]:
    """Animals are counted on 1 February. Kill rates are those of January and February."""

    def dates(day: str, years: Any) -> Any:
        return run.scenario.seconds([f"{year}-{day}" for year in years])

    def at(series: "pd.Series[Any]", day: str, years: Any) -> Any:
        return np.interp(dates(day, years), run.scenario.seconds(series.index), series)

    if run.populations["wolf"].iloc[-1] == 0:
        return {}
    years, killed = YEARS_OF_KILLS, run.deaths["moose", "predation"]
    wolves, moose = (at(run.populations[name], "02-01", years) for name in ("wolf", "moose"))
    months = (dates("03-01", years) - dates("01-01", years)) / MONTH
    rate = (at(killed, "03-01", years) - at(killed, "01-01", years)) / wolves / months
    share = (at(killed, "02-01", years + 1) - at(killed, "02-01", years)) / moose
    calves, age = (at(run.series[name], "02-01", YEARS) for name in ("calves", "years"))
    return CENSUS(run) | {
        "kill rate": rate.mean(),
        "kill rate, SD": rate.std(ddof=1),
        "share killed": share.mean(),
        "share killed, SD": share.std(ddof=1),
        "correlation with moose per wolf": np.corrcoef(rate, np.log(moose / wolves))[0, 1],
        "correlation with moose": np.corrcoef(rate, np.log(moose))[0, 1],
        "share of calves": calves.mean(),
        "share of calves, SD": calves.std(ddof=1),
        "age": age.mean(),
    }


def compared(predictions: ecosim.Sweep) -> str:
    """Over the runs in which wolves lasted, as the real ones did."""
    runs, observed = predictions.to_pandas(), pd.Series(TO_FIT | TO_PREDICT)
    lasted = runs.reindex(columns=observed.index).dropna()
    table = lasted.quantile([0.5, 0.05, 0.95]).T.assign(observed=observed)
    table["inside"] = table["observed"].between(table[0.05], table[0.95])
    heading = f"wolves lasted in {len(lasted)} of {len(runs)} runs: {runs['status'].value_counts().to_dict()}"
    return f"{heading}\n{table.to_string(float_format='{:.4g}'.format)}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.isle_royale", description=__doc__)
    parser.add_argument("out", type=Path, help="a folder for the runs, from which it can go on")
    parser.add_argument("--workers", type=int, help="processes; by default one a core")
    parser.add_argument("--rounds", type=int, default=4, help=f"of {RUNS_A_ROUND} runs each")
    parser.add_argument("--weekly", type=int, default=100, help="predictions with the fit's steps")
    parser.add_argument("--daily", type=int, default=20, help="predictions with the preset's steps")
    given = parser.parse_args()
    options = {"workers": given.workers, "stop": wolves_are_gone, "stop_every": "364 days"}
    options["record"] = ecosim.Record(counts="7 days", frames=None, genes=None, events=None, pedigree=False)
    sizes = {"runs": RUNS_A_ROUND * given.rounds, "keep": KEPT_A_ROUND * given.rounds}
    sizes |= {"rounds": given.rounds, "checks": 0, "seed": SEED}
    fit = ecosim.calibrate(
        scenario(), PRIORS, TO_FIT, measure=CENSUS, out=given.out / "fit", **sizes, **options
    )
    print(summary(fit), fit.coverage(), sep="\n\n", flush=True)
    for name, count, changes in (("weekly", given.weekly, {}), ("daily", given.daily, steps(1, 1))):
        if not count:
            continue
        runs = fit.predict(
            AGES | changes, replicates=count, measure=field_study, out=given.out / name, **options
        )
        print(f"\nwith {name} steps, {compared(runs)}", flush=True)


if __name__ == "__main__":
    main()
