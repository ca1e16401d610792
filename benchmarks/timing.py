"""Timing things side by side. Machines drift, so contenders take turns and each round gives one ratio."""

import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

Timer = Callable[[], float]


class Timed(NamedTuple):
    wall: float
    cpu: float
    output: bytes


def _children_cpu() -> float:
    """Seconds, of all the processes that this one has waited for."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def command_seconds(*arguments: object) -> Timed:
    """Of a new Python with these arguments, from its start to its exit, with what it printed."""
    began, cpu = time.perf_counter(), _children_cpu()
    output = subprocess.check_output([sys.executable, *map(str, arguments)])
    return Timed(time.perf_counter() - began, _children_cpu() - cpu, output)


def step_cost(model: Any, steps: int) -> float:
    """Wall-clock nanoseconds for each animal-step really done."""
    before, began = model.animal_steps, time.perf_counter()
    model.step(steps)
    return 1e9 * (time.perf_counter() - began) / (model.animal_steps - before)


def side_by_side(first: Timer, second: Timer, rounds: int) -> tuple[float, float, float]:
    """The medians of first / second, of first and of second."""
    pairs = [(first(), second()) for _ in range(rounds)]
    ratios = [a / b for a, b in pairs]
    return statistics.median(ratios), *map(statistics.median, zip(*pairs, strict=True))


def costs(sim: Any, ways: dict[str, Callable[[Any], object]], repeats: int) -> dict:
    """The median wall-clock and processor seconds of each way, taken in turn on forks of `sim`."""
    taken: dict[str, list[tuple[float, float]]] = {name: [] for name in ways}
    for _ in range(repeats):
        for name, way in ways.items():
            with sim.fork() as fork:
                wall, processor = time.perf_counter(), time.process_time()
                way(fork)
                taken[name].append((time.perf_counter() - wall, time.process_time() - processor))
    return {
        name: [statistics.median(part) for part in zip(*pairs, strict=True)] for name, pairs in taken.items()
    }
