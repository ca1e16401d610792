"""The two experiments of docs/bees.md, each over 20 seeds."""

import argparse
import json

import numpy as np
from scipy import stats

import ecosim

SEEDS = range(20)
SWAP, END = 14_400, 28_800


def feeders(seed: int, *, dancing: bool) -> np.ndarray:
    """The bees that work the richer and the poorer feeder, just before the swap and 4 hours after it."""
    sim = ecosim.Simulation(ecosim.scenario("two-feeders").replace({"bees.dancing": dancing}), seed=seed)
    counted = []
    for time, order in ((SWAP - 1, ("south", "north")), (END, ("north", "south"))):
        sim.step(time - sim.steps)
        counted.append([sim.bees.is_("plant", feeder).sum() for feeder in order])
    return np.array(counted)


def food_web(seed: int, *, hives: bool, seconds: float | None = None) -> dict[str, float]:
    """Berries grown, and the mean of each population over the second half of the run."""
    scenario = ecosim.scenario("pollination")
    sim = ecosim.Simulation(scenario if hives else scenario.replace({"hives.colony.count": 0}), seed=seed)
    record = ecosim.Record(counts=10, frames=None, genes=None, events=["growth"], pedigree=False, trips=False)
    run = sim.run(seconds=seconds, record=record, progress=False)
    berries = float(run.events["amount"].sum()) / scenario.food.bushes.berry_value
    late = run.populations.loc[sim.time / 2 :].mean().to_dict()
    return {"berries": berries, **late, "smallest_colony": float(sim.hives["bees"].min()) if hives else 0}


def interval(values: np.ndarray) -> list[float]:
    """The mean and its 95 % interval."""
    half = stats.sem(values) * stats.t.ppf(0.975, len(values) - 1)
    return [round(float(values.mean() + side * half), 3) for side in (0, -1, 1)]


def results() -> dict[str, list[float]]:
    found = {}
    for dancing in (True, False):
        bees = np.array([feeders(seed, dancing=dancing) for seed in SEEDS])
        for index, when in enumerate(("before the swap", "4 h after")):
            rich, poor = bees[:, index].T
            name, share = f"dancing {'on' if dancing else 'off'}, {when}", rich / (rich + poor)
            found[f"{name}: bees at the richer"] = interval(rich)
            found[f"{name}: share at the richer"] = interval(share)
            found[f"{name}: least share"] = [round(float(share.min()), 3)]
    pairs = [[food_web(seed, hives=hives) for hives in (True, False)] for seed in SEEDS]
    for name in ("berries", "rabbit", "wolf"):
        kept, removed = np.array([[one[name] for one in pair] for pair in pairs]).T
        found[f"{name}: with hives"], found[f"{name}: change without"] = (
            interval(kept),
            interval(removed - kept),
        )
    found["smallest colony at the end"] = [min(pair[0]["smallest_colony"] for pair in pairs)]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    as_json, found = parser.parse_args().json, results()
    print(
        json.dumps(found) if as_json else "\n".join(f"{name:<52}{values}" for name, values in found.items())
    )


if __name__ == "__main__":
    main()
