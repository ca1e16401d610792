"""Stepping and rendering 100, 10,000 and 100,000 bees, and a bee-step against an animal-step."""

import argparse
import json
import math
import statistics
import time

import ecosim
from benchmarks.workloads import figure_4_16, warmed_up

SIZES = (100, 10_000, 100_000)
WORK, ROUNDS = 2_000_000, 7  # entity-steps in a round


def meadow(bees: int) -> ecosim.Scenario:
    """The preset's density of bees and plants, in steps of 0.1 s like the animals'."""
    scale, hives = bees / 600, max(1, round(bees / 300))
    return ecosim.scenario(
        {
            "world": {"size": 400 * math.sqrt(scale), "cell_size": 4, "water": 0.04},
            "bees": {"time_scale": 600, "search_time": 120},
            "hives.colony": {"count": hives, "bees": round(bees / hives)},
            "plants.white_clover": {"count": round(1400 * scale), "patches": math.ceil(9 * scale)},
            "plants.dandelion.count": round(600 * scale),
        }
    )


def nanoseconds(sim: ecosim.Simulation) -> float:
    """Of processor time, for a step of a bee or an animal."""
    with sim.fork() as fork:
        fork.step(1)
        done, start = fork.bee_steps + fork.animal_steps, time.process_time()
        fork.step(min(1000, WORK // (len(fork.bees) + len(fork.animals))))
        return 1e9 * (time.process_time() - start) / (fork.bee_steps + fork.animal_steps - done)


def frame_milliseconds(renderer: ecosim.Renderer, sim: ecosim.Simulation, **view: object) -> float:
    taken = []
    for turn in range(4):
        start = time.perf_counter()
        renderer.render(sim, camera=ecosim.Camera.orbit(azimuth=turn, **view))
        taken.append(time.perf_counter() - start)
    return 1e3 * statistics.median(taken[1:])


def measure(count: int, renderer: ecosim.Renderer | None) -> dict:
    bees, animals = warmed_up(meadow(count)), warmed_up(figure_4_16(count))
    pairs = [(nanoseconds(bees), nanoseconds(animals)) for _ in range(ROUNDS)]
    row = {
        "bees": len(bees.bees),
        "outside": float(bees.bees.is_("state", "Searching", "Outbound", "Foraging", "Returning").mean()),
        "bee_step_ns": statistics.median(bee for bee, _ in pairs),
        "animal_step_ns": statistics.median(animal for _, animal in pairs),
        "ratio": statistics.median(bee / animal for bee, animal in pairs),
    }
    if renderer:
        close = {"target": tuple(bees.hives.points()[0].tolist()), "distance": 8, "elevation": 20}
        row["overview_ms"] = frame_milliseconds(renderer, bees)
        row["close_ms"] = frame_milliseconds(renderer, bees, **close)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bees", type=int, nargs="+", default=SIZES)
    parser.add_argument("--no-rendering", action="store_true")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    renderer = None if options.no_rendering else ecosim.Renderer(1280, 720)
    rows = [measure(count, renderer) for count in options.bees]
    if options.json:
        print(json.dumps(rows))
        return
    print("".join(f"{name:>16}" for name in rows[0]))
    for row in rows:
        print("".join(f"{value:>16,.{2 * isinstance(value, float)}f}" for value in row.values()))


if __name__ == "__main__":
    main()
