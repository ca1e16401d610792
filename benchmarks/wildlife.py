"""The wildlife model: against the thesis model and SLiM, and over animals, area and years."""

import argparse
import json
import sys
import time
from collections.abc import Iterator

import ecosim
from benchmarks.baselines import in_slim
from benchmarks.stepping import Row, core, ratio
from benchmarks.timing import Timer, step_cost

YEAR = 365  # steps of `island`


def island(*, animals: int = 1, area: int = 1) -> ecosim.Scenario:
    """With so many times its founders, browse and land."""
    base = ecosim.scenario("island")
    changes = {f"species.{name}.count": animals * one.count for name, one in base.species.items()}
    return base.replace(
        changes
        | {"world.size": [68_000, 8_000 * area]}
        | {"forage.browse.capacity": f"{800 * max(animals / area, 1)} * MJ / ha"}
    )


def whole_run(scenario: ecosim.Scenario, years: int) -> Timer:
    return lambda: step_cost(ecosim.Simulation(scenario, seed=1, threads=1), years * YEAR)


def recorded_run(scenario: ecosim.Scenario, years: int) -> Timer:
    """Nanoseconds an animal-step, from the set-up to a run with the default recording."""

    def timer() -> float:
        began = time.perf_counter()
        sim = ecosim.Simulation(scenario, seed=1, threads=1)
        sim.run(duration=f"{years} years", progress=False)
        return 1e9 * (time.perf_counter() - began) / sim.animal_steps

    return timer


def against_slim(rounds: int, animals: int = 20_000, warm_up: int = 30, ticks: int = 32) -> Row:
    """Both sides time the same ticks, after the same warm-up, on one thread."""

    def ours() -> float:
        with ecosim.Simulation(in_slim.scenario(animals), seed=1, threads=1) as sim:
            sim.step(warm_up)
            return step_cost(sim, ticks)

    def theirs() -> float:
        return in_slim.nanoseconds(animals, warm_up=warm_up, ticks=ticks)

    return ratio("SLiM / one thread, 2e4", theirs, ours, rounds, at_least=15)


def targets(rounds: int) -> Iterator[Row]:
    """Each is a ratio of the costs of an animal-step."""
    if in_slim.PROGRAM:
        yield against_slim(rounds)
    else:
        print(in_slim.MISSING, file=sys.stderr)
    small = recorded_run(island(), 3)
    yield ratio(
        "island for 60 years / thesis model, 1e3", whole_run(island(), 60), core(1_000), rounds, at_most=3
    )
    larger = {
        "the animals and the area": recorded_run(island(animals=10, area=10), 3),
        "the animals": recorded_run(island(animals=10), 3),
        "the area": recorded_run(island(area=10), 3),
        "the years": recorded_run(island(), 30),
    }
    for name, timer in larger.items():
        yield ratio(f"ten times {name} / island", timer, small, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    rows = list(targets(options.rounds))
    if options.json:
        print(json.dumps(rows))
    for row in () if options.json else rows:
        first, second = row["nanoseconds"]
        print(f"{row['name']:<50} {row['value']:5.2f}   ({first:.0f} and {second:.0f} ns)")


if __name__ == "__main__":
    main()
