"""Measures how kills, top speed and bee visits change with `dt`: the table of docs/pitfalls.md.

Run it as `python -m scripts.step_lengths`. Each figure is a mean over the seeds, with its standard error.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

import ecosim

STEP_LENGTHS = (0.05, 0.1, 0.2, 0.3, 0.5, 1, 2, 5)
SEEDS = range(8)


def _after(seconds: float, keys: dict[str, Any], seed: int) -> ecosim.Simulation:
    sim = ecosim.Simulation(ecosim.scenario(keys), seed=seed, threads=1)
    sim.step(round(seconds / sim.scenario.dt))
    return sim


def kills(dt: float, seed: int) -> float:
    """In 400 s of the main scene, with more rabbits and fewer hunters."""
    species = {"rabbit.count": 500, "wolf.count": 50, "bear.count": 20}
    keys = {"base": "dynamic", "dt": dt, "species": species, "food.bushes.count": 400}
    return _after(400, keys, seed).totals()["kills"]


def top_speed(dt: float, seed: int) -> float:
    """The fastest that any of 100 rabbits wanders, with a speed of 7 m/s and a vision of 7 m."""
    genes = {"speed.values": [7], "vision.values": [7], "maturity.values": [10]}
    sim = _after(10, {"world.size": 200, "dt": dt, "species.rabbit": {"count": 100, "genes": genes}}, seed)
    fastest = 0.0
    for _ in range(10):
        sim.step()
        fastest = max(fastest, float(sim.animals["pace"].max()))
    return fastest


def bee_visits(time_scale: float) -> Callable[[float, int], float]:
    def visits(dt: float, seed: int) -> float:
        """To plants, in 600 s of the pollination preset."""
        keys = {"base": "pollination", "dt": dt, "bees.time_scale": time_scale}
        return float(_after(600, keys, seed).flowers["visits"].sum())

    return visits


MEASURES = {
    "Kills": kills,
    "Top speed, m/s": top_speed,
    "Bee visits, `time_scale` 1": bee_visits(1),
    "Bee visits, `time_scale` 200": bee_visits(200),
}


def _summary(values: list[float]) -> str:
    mean, error = np.mean(values), np.std(values, ddof=1) / np.sqrt(len(values))
    digits = 0 if mean > 20 else 1
    return f"{mean:,.{digits}f} ± {error:,.{digits}f}"


def main() -> None:
    warnings.simplefilter("ignore", ecosim.ScenarioWarning)
    print("| `dt`, s |", " | ".join(MEASURES), "|")
    print("|---" * (1 + len(MEASURES)) + "|")
    for dt in STEP_LENGTHS:
        cells = (_summary([measure(dt, seed) for seed in SEEDS]) for measure in MEASURES.values())
        print(f"| {dt:g} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
