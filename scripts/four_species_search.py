"""The search whose winner is the preset `four-species`: `python -m scripts.four_species_search`.

Candidates are changes to `balanced`. Each round runs those that are left with new seeds, and keeps the best.
"""

import argparse
import itertools
from pathlib import Path
from typing import Any

import pandas as pd

import ecosim
from scripts.validate_balanced import trial

ROUNDS = ((11, 2, 3), (12, 3, 1))  # the sweep's seed, its replicates, and the candidates kept
HOPELESS = 20  # a run ends when a species has fewer animals
LEAST_OWN_KILLS = 0.5  # of the wolves' food, in every run

COMMON = {
    # Fewer plant eaters make a run cheaper.
    "food.bushes.count": 100,
    "food.grass.regrowth": 0.001,
    "species.rabbit.count": 300,
    "species.deer.count": 400,
    "species.bear.count": 100,
    "species.bear.genes.hunger_rate": {"values": [0.4], "range": [0.4, 0.5], "single": 0.4},
    # Neither dead rabbits nor dead rivals are to feed the wolves.
    "species.rabbit.carcass_value": 10,
    "species.wolf.carcass_value": 0,
    "species.wolf.count": 100,
    "species.wolf.newborn_hunger": 10,  # a litter scatters before it is hungry enough to fight
}
WOLVES: tuple[list[dict[str, Any]], ...] = (
    [
        {"eats": ["rabbit", "deer", "carcass"], "flees_own_kind": True},
        {"eats": ["rabbit", "deer", "wolf", "carcass"], "flees_own_kind": False},
    ],
    [{"attack_failure": chance} for chance in (0.85, 0.9)],
    [{"mating_cooldown": seconds} for seconds in (450, 700)],
    [{"genes.hunger_rate.values": [rate], "genes.hunger_rate.range": [rate, 0.5]} for rate in (0.12, 0.15)],
)


def common_scenario() -> ecosim.Scenario:
    return ecosim.scenario("balanced").replace(COMMON)


def candidates() -> list[dict[str, Any]]:
    return [
        {f"species.wolf.{key}": value for choice in choices for key, value in choice.items()}
        for choices in itertools.product(*WOLVES)
    ]


def hopeless(sim: ecosim.Simulation) -> bool:
    return min(sim.counts().values()) < HOPELESS


def ranking(runs: pd.DataFrame) -> pd.DataFrame:
    """Best first, by the lowest count of any species in any run. Wolves must live by their own kills."""
    runs = runs.assign(fewest=runs.filter(like="fewest.").min(axis=1))
    scores = runs.groupby("candidate").agg(
        fewest=("fewest", "min"), own_kills=("own_kills", "min"), runs=("fewest", "size")
    )
    return scores[scores["own_kills"] >= LEAST_OWN_KILLS].sort_values(
        "fewest", ascending=False, kind="stable"
    )


def search(out: Path | None, workers: int | None) -> dict[str, Any]:
    points, runs = candidates(), pd.DataFrame()
    left = list(range(len(points)))
    for seed, replicates, kept in ROUNDS:
        table = trial(
            common_scenario(),
            design=[points[index] for index in left],
            seed=seed,
            replicates=replicates,
            stop=hopeless,
            stop_every=100,
            out=out and out / f"seed-{seed}",
            workers=workers,
        ).to_pandas()
        runs = pd.concat([runs, table.assign(candidate=[left[point] for point in table["point"]])])
        scores = ranking(runs[runs["candidate"].isin(left)])
        print(f"after sweep seed {seed}:\n{scores.round(2)}", flush=True)
        left = scores.index[:kept].tolist()
    return points[left[0]]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.four_species_search", description=__doc__)
    parser.add_argument("--out", type=Path, help="a folder for the sweeps, from which they can go on")
    parser.add_argument("--workers", type=int, help="processes; by default one a core")
    for key, value in (COMMON | search(**vars(parser.parse_args()))).items():
        print(f"{key} = {value}")


if __name__ == "__main__":
    main()
