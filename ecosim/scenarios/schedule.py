"""When a scenario's interventions happen.

Each time that one happens is a *turn*. One that repeats has turns for as long as a simulation goes on.
"""

import heapq
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from ecosim._base import units
from ecosim._base.errors import ScenarioError
from ecosim.expressions import dates
from ecosim.scenarios.fields import at_key
from ecosim.scenarios.interventions import Intervention

_LEAP_YEAR = 2000
_REHEARSALS = 2  # so that each repeat is also tried after itself

Turn = tuple[int, int]
"""A step, and the index of an intervention."""


class HasInterventions(Protocol):
    """What of a `Scenario` its schedule depends on."""

    @property
    def dt(self) -> float: ...
    @property
    def start(self) -> str | None: ...
    @property
    def interventions(self) -> Sequence[Intervention]: ...


def _yearly(first: np.datetime64, years: int, start: str, skipped: int = 0) -> Iterator[float]:
    for passed in itertools.count(skipped, years):
        yield dates.seconds_after(start, dates.anniversary(first, passed))


def _on_day_of_year(day: str, years: int, start: str) -> Iterator[float]:
    month, day_of_month = divmod(dates.month_day(day), 100)
    known, skipped = np.datetime64(f"{_LEAP_YEAR}-{month:02}-{day_of_month:02}"), int(start[:4]) - _LEAP_YEAR
    skipped += next(_yearly(known, 1, start, skipped)) < 0
    return _yearly(known, years, start, skipped)


def _endless_times(one: Intervention, start: str | None) -> Iterator[float]:
    origin, years = start or dates.DEFAULT_START, dates.whole_years(one.every)
    if dates.is_month_day(one.at):
        return _on_day_of_year(str(one.at), years or 1, origin)
    first = dates.simulated_time(one.at, start) if isinstance(one.at, str) else one.at
    if one.every is None:
        return iter([first])
    if years:
        return _yearly(dates.dates_after(origin, first), years, origin)
    interval = dates.interval(one.every)
    return (first + count * interval for count in itertools.count())


def _last_time(one: Intervention, start: str | None) -> float:
    """A date with no time of day counts to its end."""
    if one.until is None:
        return math.inf
    is_whole_day = bool(re.fullmatch(r"\d{4}-\d\d-\d\d", str(one.until)))
    return dates.simulated_time(one.until, start) + (units.DAY - 1e-3 if is_whole_day else 1e-9)


def times_of(one: Intervention, start: str | None) -> Iterator[float]:
    """In seconds since the start."""
    last = _last_time(one, start)
    return itertools.takewhile(lambda time: time <= last, _endless_times(one, start))


def _turns_of(scenario: HasInterventions, index: int) -> Iterator[Turn]:
    """A repeat half-way between two steps takes the earlier: `round` would take each in turn."""
    one = scenario.interventions[index]
    for time in times_of(one, scenario.start):
        steps = time / scenario.dt
        yield round(steps) if one.every is None else math.ceil(steps - 0.500001), index


def turns(scenario: HasInterventions) -> Iterator[Turn]:
    """All of them in order, perhaps with no end."""
    return heapq.merge(*(_turns_of(scenario, index) for index in range(len(scenario.interventions))))


def turns_until(scenario: HasInterventions, last_step: int) -> list[Turn]:
    """Every intervention's first turn, and the repeats up to a step."""
    return sorted(
        turn
        for index in range(len(scenario.interventions))
        for _, turn in itertools.takewhile(
            lambda pair: pair[0] == 0 or pair[1][0] <= last_step, enumerate(_turns_of(scenario, index))
        )
    )


def rehearsal(scenario: HasInterventions, done: int = 0) -> list[int]:
    """The indexes of the turns that follow the first `done`, with only the next few of each repeat."""
    had = Counter(index for _, index in itertools.islice(turns(scenario), done))
    coming = (
        turn
        for index in range(len(scenario.interventions))
        for turn in itertools.islice(_turns_of(scenario, index), had[index], had[index] + _REHEARSALS)
    )
    return [index for _, index in sorted(coming)]


class Schedule:
    """The turns of one simulation, which are asked for in their order."""

    def __init__(self, scenario: HasInterventions) -> None:
        self._turns = turns(scenario)
        self._done, self._next = 0, next(self._turns, None)

    def after(self, done: int) -> Turn | None:
        """The turn that follows the first `done`, if there is one."""
        while self._done < done and self._next:
            self._done, self._next = self._done + 1, next(self._turns, None)
        return self._next


def due_by(scenario: HasInterventions, step: int) -> int:
    """How many turns there are up to a step."""
    return sum(1 for _ in itertools.takewhile(lambda turn: turn[0] <= step, turns(scenario)))


def check_times(scenario: HasInterventions, index: int) -> None:
    """Within a validator, refuse an intervention that cannot happen as it is written."""
    one, key, start = scenario.interventions[index], f"interventions[{index}]", scenario.start
    with at_key(f"{key}.at"):
        if (first := next(_endless_times(one, start))) < 0:
            raise ScenarioError(f"{one.at} is before the start, {start}")
    with at_key(f"{key}.until"):
        if _last_time(one, start) < first:
            date = dates.date_text(dates.dates_after(start or dates.DEFAULT_START, first))
            raise ScenarioError(f"{one.until} is before its first time, {date}, so it would never happen")
    with at_key(f"{key}.every"):
        if one.every is not None and dates.interval(one.every) < scenario.dt:
            raise ScenarioError(f"{one.every} is shorter than a step of {units.readable(scenario.dt, 's')}")
