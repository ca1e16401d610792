"""The wildlife model: against the thesis model and SLiM, and over animals, area and years."""

import argparse
import functools
import sys
import time
from collections.abc import Iterator

import ecosim
from benchmarks.baselines import in_slim
from benchmarks.memory import bytes_an_animal
from benchmarks.ratios import Row, printed, ratio
from benchmarks.stepping import WINDOW, core
from benchmarks.timing import Timer, step_cost
from benchmarks.workloads import island

YEAR = 365  # steps of `island`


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


@functools.cache
def warmed_up(times: int) -> ecosim.Simulation:
    """In its second year, when the first calves are there and the packs have settled."""
    sim = ecosim.Simulation(island(animals=times, area=times), seed=1)
    sim.step(YEAR + 100)
    return sim


def window(times: int, threads: int = 1) -> Timer:
    """The same 128 days each time, with births, weanings and one sort of the rows."""

    def timer() -> float:
        with warmed_up(times).fork(threads=threads) as sim:
            sim.step(2)  # a copy starts with empty caches
            return step_cost(sim, WINDOW)

    return timer


def sizes(rounds: int, largest: bool) -> Iterator[Row]:
    yield ratio("one thread / two, 1e5", window(100), window(100, threads=2), rounds, at_least=1.7)
    yield {"name": "bytes an animal, 1e5", "value": bytes_an_animal(100_000, "wildlife"), "at_most": 200}
    if largest:
        yield ratio("1e6 / 1e4", window(1000), window(10), 3, at_most=1.5)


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
        "60 years of island / thesis model, 1e3", whole_run(island(), 60), core(1_000), rounds, at_most=2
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
    parser.add_argument("--small", action="store_true", help="leave out the million animals")
    options = parser.parse_args()
    printed(targets(options.rounds), sizes(options.rounds, not options.small), as_json=options.json)


if __name__ == "__main__":
    main()
