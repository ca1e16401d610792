"""Runs the `balanced` preset with 20 seeds that its search never used, and says whether it lasts."""

import argparse
from typing import Any

import ecosim
from ecosim import analysis

SEED, REPLICATES, ENOUGH = 2027, 20, 10  # the search used the sweep seeds 1 to 9 and 2026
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


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.validate_balanced", description=__doc__)
    parser.add_argument("--out", help="a folder for the sweep, from which it can go on")
    parser.add_argument("--workers", type=int, help="processes; by default one a core")
    options = parser.parse_args()
    results = ecosim.sweep(
        "balanced",
        replicates=REPLICATES,
        seed=SEED,
        record=ecosim.Record(counts=10, frames=None, genes=500, events=None, pedigree=False),
        hooks=[ecosim.every(sample_wolves_meals, seconds=500)],
        measure=measure,
        **vars(options),
    )
    runs = results.to_pandas()
    final = runs.filter(like="final_population.")
    print(f"all species at {ENOUGH} or more: {(final >= ENOUGH).all(axis=1).sum()} of {len(runs)} seeds")
    print(f"wolves' food from their own kills: {analysis.mean_of(runs['own_kills'])}")
    print(runs.filter(regex="final_population|fewest|own_kills").agg(["mean", "min", "max"]).T.round(2))


if __name__ == "__main__":
    main()
