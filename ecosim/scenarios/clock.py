"""A scenario's times as people give and read them: seconds in the thesis model, and dates for wildlife."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from ecosim._base import arguments, units
from ecosim._base.errors import ScenarioError, brief
from ecosim.expressions import dates

if TYPE_CHECKING:
    import pandas as pd

_LONGEST_SHORT_STEP = 10  # s
_LATEST_YEAR = 3000


class HasClock(Protocol):
    """What of a `Scenario` its times depend on."""

    @property
    def model(self) -> str: ...
    @property
    def dt(self) -> float: ...
    def dates(self, seconds: Any) -> Any: ...
    def seconds(self, dates: Any) -> Any: ...


def is_dated(scenario: HasClock) -> bool:
    """Whether its times are shown as dates."""
    return scenario.model != "thesis"


def stored_start(keys: Mapping[str, Any]) -> str | None:
    """From a stored scenario, the date of time 0 if its times are shown as dates."""
    return None if keys.get("model", "thesis") == "thesis" else keys.get("start", dates.DEFAULT_START)


def time_after(steps: int, dt: float) -> float:
    """The time after some steps, computed as in C.

    Dividing makes three steps of 0.1 s exactly 0.3 s, but would be slightly off for steps of days.
    """
    return steps * dt if dt > _LONGEST_SHORT_STEP else steps / (1 / dt)


def seconds_of(scenario: HasClock, name: str, value: object) -> float:
    """The seconds since the start of an argument that is a number, a quantity or a date."""
    if not dates.is_date(value):
        if is_dated(scenario) and isinstance(value, str) and not units.looks_like_quantity(value):
            raise ScenarioError(
                f'{name} must be a date such as "1990-01-31" or a time such as "30 years", not {brief(value)}'
            )
        return arguments.number(name, value, low=-math.inf, unit="s")
    try:
        return arguments.number(name, scenario.seconds(value), low=-math.inf)
    except ScenarioError as error:
        raise ScenarioError(f"{name} {str(error).removeprefix(f'{name} ')}") from None


def moment(scenario: HasClock, name: str, value: object, *, low: float = 0, high: float = math.inf) -> float:
    """As `seconds_of`, but it refuses a time outside the bounds, which are in seconds."""
    seconds = seconds_of(scenario, name, value)
    if not (is_dated(scenario) or dates.is_date(value)):
        return arguments.number(name, seconds, low=low, high=high)
    refuse_stray_number(scenario, name, value)
    if not low <= seconds <= high:
        first, given = (dates.date_text(scenario.dates(one)) for one in (low, seconds))
        if seconds < low:
            raise ScenarioError(f"{name} must be {first} or later, not {given}")
        raise ScenarioError(
            f"{name} must be from {first} to {dates.date_text(scenario.dates(high))}, not {given}"
        )
    return seconds


def refuse_stray_number(scenario: HasClock, name: str, value: object) -> None:
    """A bare 30 or 1990 is seconds, which nobody means where a step takes longer."""
    if is_dated(scenario) and isinstance(value, Real) and 0 < float(value) < min(scenario.dt, _LATEST_YEAR):
        step = length_text(scenario, scenario.dt)
        raise ScenarioError(
            f"{name} is {float(value):g} s, which is less than a step of {step};"
            ' give a time with its unit, such as "30 years", or a date'
        )


def timestamp(scenario: HasClock, seconds: float) -> "pd.Timestamp":
    import pandas as pd

    moment: np.datetime64 = scenario.dates(seconds)
    return pd.Timestamp(moment)


def moment_text(scenario: HasClock, seconds: float, digits: int = 6) -> str:
    """Such as "12.5 s" or "1960-03-01"."""
    return dates.date_text(scenario.dates(seconds)) if is_dated(scenario) else f"{seconds:.{digits}g} s"


def span_text(scenario: HasClock, first: float, last: float) -> str:
    """Such as "0 to 60 s" or "1960-01-01 to 1990-01-01"."""
    return f"{moment_text(scenario, first).removesuffix(' s')} to {moment_text(scenario, last)}"


def length_text(scenario: HasClock, seconds: float) -> str:
    """Such as "60 s" or "30 years"."""
    return units.readable(seconds, "s") if is_dated(scenario) else f"{seconds:g} s"
