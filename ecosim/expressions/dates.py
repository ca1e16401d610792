"""Dates and days of the year, as a scenario writes them. The calendar is the Gregorian one, with no zones."""

import re
from datetime import date, datetime, timedelta
from numbers import Real
from typing import Any

import numpy as np

from ecosim._base import units
from ecosim._base.errors import ScenarioError, brief

_EPOCH = datetime(1970, 1, 1)
_SECOND = np.timedelta64(1, "s")
_TICKS = 1_000_000  # in a second. Dates count microseconds, since nanoseconds run out in the year 2262
DEFAULT_START = "2001-01-01"


def is_month_day(text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch(r"\d\d?-\d\d?", text, re.ASCII))


def month_day(text: object) -> int:
    """100 times the month, and the day, of a text such as "03-31"."""
    try:
        month, day = map(int, str(text).split("-") if is_month_day(text) else ())
        date(2000, month, day)
    except ValueError:
        raise ScenarioError(f'must be a month and a day, such as "03-31", not {brief(text)}') from None
    return 100 * month + day


def is_date(value: object) -> bool:
    is_text = isinstance(value, str) and bool(re.match(r"\d{4}-\d", value))
    return is_text or isinstance(value, date | np.datetime64)


def date_text(moment: np.datetime64) -> str:
    """With no time of day if that is midnight."""
    return str(np.datetime_as_string(moment, "s")).removesuffix(":00").removesuffix("T00:00")


def seconds_since_1970(value: object) -> float:
    """Of a date, with or without a time of day."""
    try:
        moment = datetime.fromisoformat(str(value) if is_date(value) else "")
    except ValueError:
        raise ScenarioError(
            f"must be a date such as 1960-01-31 or 1960-01-31T06:00, not {brief(value)}"
        ) from None
    if moment.tzinfo is not None:
        raise ScenarioError(f"must be a local time with no zone, not {brief(str(value))}")
    return (moment - _EPOCH).total_seconds()


def simulated_time(value: object, start: str | None) -> float:
    """The seconds from the start to a date, or those of a quantity such as "3 years"."""
    if not is_date(value):
        return units.measured(value, units.TIME)
    if start is None:
        raise ScenarioError(
            f"is the date {value}, so the scenario needs a `start`, such as start = {str(value)[:10]}"
        )
    return seconds_since_1970(value) - seconds_since_1970(start)


def _origin(start: str) -> np.datetime64:
    return np.datetime64(datetime.fromisoformat(start), "us")


def dates_after(start: str, seconds: Any) -> Any:
    """The `datetime64` of one time since the start, or an array of those of several."""
    times = np.asarray(seconds, float)
    ticks = np.where(np.abs(times) < 2**62 / _TICKS, np.rint(times * _TICKS), np.nan)
    return _origin(start) + ticks.astype("timedelta64[us]")


def seconds_after(start: str, moments: Any) -> Any:
    """The seconds since the start of one date, quantity or number, or an array of those of several."""
    values = np.asarray(moments, object if isinstance(moments, list | tuple) else None)
    if values.dtype.kind == "M":
        seconds = (values.astype("datetime64[us]") - _origin(start)) / _SECOND
    elif values.dtype.kind == "m":
        seconds = values / _SECOND
    elif values.dtype.kind in "fiu":
        seconds = values.astype(float)
    else:
        seconds = np.reshape([_seconds_of(start, one) for one in values.ravel().tolist()], values.shape)
    return seconds if values.ndim else float(seconds)


def _seconds_of(start: str, moment: object) -> float:
    if moment is None or moment != moment:  # NaN or NaT
        return np.nan
    if isinstance(moment, np.datetime64 | np.timedelta64):
        return float(seconds_after(start, moment))
    if isinstance(moment, timedelta):
        return moment.total_seconds()
    if isinstance(moment, Real) and not isinstance(moment, bool):
        return float(moment)
    if is_date(moment) or (isinstance(moment, str) and units.looks_like_quantity(moment)):
        return simulated_time(moment, start)
    raise ScenarioError(
        f'must be seconds, a time such as "3 years" or a date such as "1960-01-31", not {brief(moment)}'
    )


def interval(text: object) -> float:
    """The seconds of a time such as "2 weeks". A unit alone is one of it."""
    return units.measured(f"1 {text}" if isinstance(text, str) and text.isalpha() else text, units.TIME)


def whole_years(text: object) -> int | None:
    """The number in "year", "1 year" or "2 years", which follow the calendar. None for any other interval."""
    match = re.fullmatch(r"\s*(?:(\d{1,9})(?:\.0*)?)?\s*(?:years?|yrs?|y)\s*", str(text), re.ASCII)
    return int(match[1] or 1) if match else None


def anniversary(moment: np.datetime64, years: int) -> np.datetime64:
    """The same day and time of day in another year. Where that has no 29 February, the 28th stands in."""
    month = moment.astype("datetime64[M]")
    later = month + np.timedelta64(12 * years, "M")
    same: np.datetime64 = later + (moment - month)
    return same if same < later + np.timedelta64(1, "M") else same - np.timedelta64(1, "D")
