"""Runs `balanced` or `four-species` with seeds that its search never used, and says whether it lasts."""

import argparse
from typing import Any

import pandas as pd

import ecosim
from ecosim import analysis
from ecosim.scenarios import ScenarioSource

# The sweep's seed and replicates. The searches used the sweep seeds 1 to 9 and 2026, and 11 and 12.
SEEDS = {"balanced": (2027, 20), "four-species": (2028, 60)}
ENOUGH = 10
NOTHING = {"counts": None, "frames": None, "genes": None, "pedigree": False}


def sample_wolves_meals(sim: ecosim.Simulation) -> None:
    """A fork has the same future. Recording every mouthful of a whole run would take a gigabyte."""
    with sim.fork() as fork:
        meals = fork.run(seconds=30, record=ecosim.Record(events="feeding", **NOTHING), progress=False).events
    meals = meals[meals["species"] == "wolf"]
    sim.log("killed", meals["amount"][meals["food"] == "prey"].sum())
    sim.log("eaten", meals["amount"].sum())


def measure(run: ecosim.Run) -> dict[str, Any]:
    return {
        "own_kills": run.series["killed"].sum() / run.series["eaten"].sum(),
        "fewest": run.populations.min(),
    }


def trial(scenario: ScenarioSource, **options: Any) -> ecosim.Sweep:
    """A sweep that measures the lowest counts, and what wolves live on. One run that fails ends it."""
    results = ecosim.sweep(
        scenario,
        record=ecosim.Record(counts=10, frames=None, genes=500, events=None, pedigree=False),
        hooks=[ecosim.every(sample_wolves_meals, seconds=500)],
        measure=measure,
        **options,
    )
    if not results.to_pandas()["status"].isin(["complete", "stopped"]).all():
        raise SystemExit(f"not every run came to its end: {results.counts()}")
    return results


def report(runs: pd.DataFrame) -> None:
    final = runs.filter(like="final_population.")
    print(f"all species at {ENOUGH} or more: {(final >= ENOUGH).all(axis=1).sum()} of {len(runs)} seeds")
    print(f"wolves' food from their own kills: {analysis.mean_of(runs['own_kills'])}")
    print(runs.filter(regex="final_population|fewest|own_kills").agg(["mean", "min", "max"]).T.round(2))
    print(f"wolves' deaths in a run:\n{runs.filter(like='deaths.wolf.').mean().round(1).to_string()}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.validate_balanced", description=__doc__)
    parser.add_argument("preset", nargs="?", choices=SEEDS, default="balanced")
    parser.add_argument("--out", help="a folder for the sweep, from which it can go on")
    parser.add_argument("--workers", type=int, help="processes; by default one a core")
    parser.add_argument("--picture", help="a PNG file for the populations over time")
    options = parser.parse_args()
    seed, replicates = SEEDS[options.preset]
    results = trial(
        options.preset, seed=seed, replicates=replicates, out=options.out, workers=options.workers
    )
    report(results.to_pandas())
    if options.picture:
        results.plot.populations().figure.savefig(options.picture)


if __name__ == "__main__":
    main()
