"""The unit of time in which a run's ages and rates are given, its classes of age, and its seasons."""

import calendar
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief
from ecosim._base.units import YEAR, Instant, Quantity
from ecosim.analysis.choices import several, time_span
from ecosim.expressions.dates import month_day
from ecosim.scenarios import clock

if TYPE_CHECKING:
    from ecosim.runs.run import Run
    from ecosim.scenarios import Scenario

Classes = Quantity | Sequence[Quantity] | None
MOST_CLASSES = 1000
MOST_PERIODS = 100_000
_USUAL_PARTS = 20


def time_unit(scenario: "Scenario") -> tuple[str, float]:
    """The name and the seconds of the unit of ages and rates."""
    return ("year", YEAR) if clock.is_dated(scenario) else ("second", 1.0)


def chosen_time(run: "Run", name: str, value: Instant | None) -> float:
    """In seconds; by default the run's end."""
    first, last = time_span(run)
    return last if value is None else clock.moment(run.scenario, name, value, low=first, high=last)


def seconds_of(scenario: "Scenario", times: Any, low: float, high: float) -> NDArray[np.float64]:
    """One date or time or several, in seconds."""
    return np.array([clock.moment(scenario, "times", time, low=low, high=high) for time in several(times)])


def chosen_times(scenario: "Scenario", times: Any, low: float, high: float) -> NDArray[np.float64]:
    """The `seconds_of` at least one time, rounded to nanoseconds."""
    if not len(seconds := seconds_of(scenario, times, low, high)):
        raise ScenarioError("times is empty")
    return seconds.round(9)


def time_index(scenario: "Scenario", seconds: Any) -> "pd.Index[Any]":
    """As a run's tables have it."""
    if not clock.is_dated(scenario):
        return pd.Index(np.asarray(seconds, np.float64), dtype=float, name="time")
    return pd.DatetimeIndex(scenario.dates(seconds), name="date")


def length_of_time(scenario: "Scenario", name: str, value: object) -> float:
    """In seconds. A step is the least, so that a 1 that was meant as a year is refused."""
    seconds = arguments.positive(name, value, unit="s")
    if seconds < scenario.dt * (1 - 1e-9):
        raise ScenarioError(
            f"{name} must be at least a step, {clock.length_text(scenario, scenario.dt)}, not {seconds:g} s;"
            ' give a unit, as in "1 year"'
        )
    return seconds


def usual_width(scenario: "Scenario", seconds: float) -> float:
    """A year for wildlife; else the round length that cuts `seconds` into at most 20 parts."""
    if clock.is_dated(scenario):
        return YEAR
    least = max(seconds / _USUAL_PARTS, scenario.dt)
    return next(w for digit in (1, 2, 5, 10) if (w := digit * 10.0 ** math.floor(math.log10(least))) >= least)


def class_starts(scenario: "Scenario", classes: Classes, oldest: float) -> NDArray[np.float64]:
    """The age in seconds at which each class begins, from their width or their list. The last has no end."""
    if isinstance(classes, str) or not isinstance(classes, Sequence | np.ndarray):
        width = (
            usual_width(scenario, oldest) if classes is None else length_of_time(scenario, "classes", classes)
        )
        _check_class_count(count := math.floor(oldest / width + 1e-9) + 1)
        return width * np.arange(count, dtype=np.float64)
    _check_class_count(len(classes))
    starts = np.array([arguments.number("classes", age, unit="s") for age in classes])
    if not len(starts) or starts[0] != 0 or (np.diff(starts) < scenario.dt * (1 - 1e-9)).any():
        raise ScenarioError(
            'classes must begin with 0 and rise by at least a step, as in [0, "1 year", "3 years"],'
            f" not {brief(classes)}"
        )
    return starts


def _check_class_count(count: int) -> None:
    if count > MOST_CLASSES:
        raise ScenarioError(f"that makes {count:,} classes of age, and {MOST_CLASSES:,} is the most")


def even_periods(start: float, stop: float, width: float) -> NDArray[np.float64]:
    """Rows of a beginning and an end, in seconds. The last may be shorter."""
    if (count := math.ceil((stop - start) / width - 1e-9)) > MOST_PERIODS:
        raise ScenarioError(f"that makes {count:,} periods, and {MOST_PERIODS:,} is the most")
    edges = np.append(start + width * np.arange(count), stop)
    return np.column_stack([edges[:-1], edges[1:]])


def _midnight(year: int, month_and_day: int, *, after: bool) -> np.datetime64:
    """Before or after a day. In a common year, both are the start of March for 29 February."""
    month, day = divmod(month_and_day, 100)
    days = min(day - 1 + after, calendar.monthrange(year, month)[1])
    return np.datetime64(f"{year:04}-{month:02}-01") + np.timedelta64(days, "D")


def seasons(scenario: "Scenario", start: float, stop: float, season: Sequence[str]) -> NDArray[np.float64]:
    """The part of each year's season that lies from `start` to `stop`. Both of its end dates count."""
    if isinstance(season, str) or not isinstance(season, Sequence) or len(season) != 2:
        raise ScenarioError(f'season must be two days, as in ("12-01", "03-31"), not {brief(season)}')
    try:
        first, last = map(month_day, season)
    except ScenarioError as error:
        raise ScenarioError(f"season: each end {error}") from None
    earliest, latest = scenario.dates([start, stop]).astype("datetime64[Y]").astype(int) + 1970
    dates = [
        (_midnight(year, first, after=False), _midnight(year + (last < first), last, after=True))
        for year in range(earliest - 1, latest + 1)
    ]
    periods: NDArray[np.float64] = scenario.seconds(np.array(dates)).clip(start, stop)
    return periods[periods[:, 1] > periods[:, 0]]
