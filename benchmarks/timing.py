"""Timing things side by side. Machines drift, so contenders take turns and each round gives one ratio."""

import statistics
import time
from collections.abc import Callable
from typing import Any

Timer = Callable[[], float]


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
