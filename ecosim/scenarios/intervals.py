"""When a rule, driver, sample or hook is due. As in C, an interval counts steps or, below 0, years."""

import itertools

from ecosim._base import units
from ecosim.expressions import dates
from ecosim.scenarios import clock

_MOST_YEARS = 10**9


def interval_of(scenario: clock.HasClock, seconds: float) -> int:
    """Whole years follow the calendar where times are dates. Any other length is rounded to whole steps."""
    years = seconds / units.YEAR
    if clock.is_dated(scenario) and 1 <= years <= _MOST_YEARS and years % 1 == 0:
        return -int(years)
    return max(1, round(min(seconds / scenario.dt, 2**62)))


def next_end(scenario: clock.HasClock, interval: int, step: int) -> int:
    """The first step after this one with which an interval ends."""
    if interval > 0:
        return step + interval - step % interval
    years, start = -interval, scenario.dates(0)
    rounds = itertools.count(int(step * scenario.dt / units.YEAR / years))
    times = (scenario.seconds(dates.anniversary(start, years * passed)) for passed in rounds)
    return int(next(due for time in times if (due := round(time / scenario.dt)) > step))
