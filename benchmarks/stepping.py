"""The thesis model's step: against Mesa and Numba, over sizes and threads, and in a crowd."""

import argparse
import functools
import statistics
import time
from collections.abc import Iterator

import ecosim
from benchmarks.memory import bytes_an_animal
from benchmarks.ratios import Row, printed, ratio
from benchmarks.timing import Timer, side_by_side, step_cost
from benchmarks.workloads import BUSHES, MIX, WARM_UP, figure_4_16

WINDOW = 128  # steps; a multiple of the time between sorts of the rows, so each window pays its share
SIZES = (100, 1_000, 10_000, 100_000, 1_000_000)
THESIS_OBJECTS = (500, 2_000, 7_000)  # animals and bushes together
LARGEST = SIZES[-1]


@functools.cache
def warmed_up(animals: int, crowding: float = 1) -> ecosim.Simulation:
    sim = ecosim.Simulation(figure_4_16(animals, crowding=crowding), seed=1)
    sim.step(round(WARM_UP / sim.scenario.dt))
    return sim


def core(animals: int, *, threads: int = 1, crowding: float = 1) -> Timer:
    """Times the same window each time. A small world's is the median of several, as it is over so soon."""

    def window() -> float:
        with warmed_up(animals, crowding).fork(threads=threads) as sim:
            sim.step(2)  # a copy starts with empty caches
            return step_cost(sim, WINDOW)

    return lambda: statistics.median(window() for _ in range(max(1, min(15, 50_000 // animals))))


def baseline(name: str, animals: int, steps: int) -> Timer:
    """It takes over the core's state, and its rounds move on through the same window."""
    from benchmarks.baselines import in_mesa, in_numba

    model = {"Mesa": in_mesa, "Numba": in_numba}[name].Model.from_simulation(warmed_up(animals))
    model.step(2)  # Numba compiles and sorts here
    return lambda: step_cost(model, steps)


def build_time_in_steps(step_nanoseconds: float) -> Row:
    scenario = figure_4_16(LARGEST).replace({"world.seed": 2})  # not the map that is already in use
    began = time.perf_counter()
    ecosim.Simulation(scenario, seed=1, threads=1).close()
    steps = (time.perf_counter() - began) / (1e-9 * step_nanoseconds * len(warmed_up(LARGEST).animals))
    return {"name": "building the 1e6 world, in its steps", "value": steps, "at_most": 200}


def targets(rounds: int, largest: bool) -> Iterator[Row]:
    yield ratio(
        "Mesa / one thread, 1e3",
        baseline("Mesa", 1_000, WINDOW // rounds),
        core(1_000),
        rounds,
        at_least=1000,
    )
    yield ratio("Mesa / one thread, 1e4", baseline("Mesa", 10_000, 2), core(10_000), rounds, at_least=1000)
    numba = baseline("Numba", 100_000, WINDOW // rounds)
    yield ratio("Numba / one thread, 1e5", numba, core(100_000), rounds, at_least=3.5)
    yield ratio("one thread / two, 1e5", core(100_000), core(100_000, threads=2), rounds, at_least=1.7)
    # A world this small runs serially whatever it is allowed, so this ratio is 1 but for noise.
    yield ratio("one thread / two, 1e3", core(1_000), core(1_000, threads=2), rounds)
    yield ratio("crowded / usual, 1e5", core(100_000, crowding=20), core(100_000), rounds, at_most=2)
    yield {"name": "bytes an animal, 1e5", "value": bytes_an_animal(100_000), "at_most": 256}
    if largest:
        yield {"name": "bytes an animal, 1e6", "value": bytes_an_animal(LARGEST), "at_most": 256}
        yield (scaling := ratio("1e6 / 1e4", core(LARGEST), core(10_000), 3, at_most=1.5))
        yield build_time_in_steps(scaling["nanoseconds"][0])


def throughput(largest: bool) -> Iterator[Row]:
    share = sum(MIX.values()) / (sum(MIX.values()) + BUSHES)
    worlds = {f"{objects:,} objects": round(objects * share) for objects in THESIS_OBJECTS}
    worlds |= {f"{animals:,} animals": animals for animals in SIZES if largest or animals < LARGEST}
    for name, animals in worlds.items():
        rounds = 1 if animals == LARGEST else 3
        _, *costs = side_by_side(core(animals), core(animals, threads=2), rounds)
        yield {
            "name": f"million animal-steps/s, {name}",
            "value": 1e3 / costs[0],
            "nanoseconds": costs,
            "animals": animals,
        }


def plot(rows: list[Row], path: str) -> None:
    from matplotlib.figure import Figure

    from ecosim.plots.axes import FIGURE_SIZE, label

    ax = Figure(figsize=FIGURE_SIZE, layout="constrained").subplots()
    sizes = [row for row in rows if row["name"].endswith("animals")]
    for index, (name, color) in enumerate(
        (("ecosim, one thread", "#0072b2"), ("ecosim, two threads", "#56b4e9"))
    ):
        speeds = [1e9 / row["nanoseconds"][index] for row in sizes]
        ax.loglog([row["animals"] for row in sizes], speeds, "o-", color=color, label=name)
    for name, color in (("Numba", "#009e73"), ("Mesa", "#d55e00")):
        points = [
            (float(row["name"].split()[-1]), 1e9 / row["nanoseconds"][0])
            for row in rows
            if name in row["name"]
        ]
        ax.loglog(*zip(*points, strict=True), "s-", color=color, label=name)
    label(ax, "Founders (animals)", "Animal-steps a second")
    ax.legend(frameon=False, loc="lower right")
    ax.figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON list")
    parser.add_argument("--rounds", type=int, default=7, help="pairs of timings for each ratio")
    parser.add_argument("--small", action="store_true", help="leave out the million animals")
    parser.add_argument("--plot", metavar="PNG", help="draw speed against size")
    options = parser.parse_args()
    largest = not options.small
    rows = printed(targets(options.rounds, largest), throughput(largest), as_json=options.json)
    if options.plot:
        plot(rows, options.plot)


if __name__ == "__main__":
    main()
