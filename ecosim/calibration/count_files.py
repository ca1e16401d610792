"""Reads field counts from a text file of columns, as a driver's values are read."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from ecosim._base.errors import ScenarioError, brief
from ecosim._base.outputs import PathLike
from ecosim.expressions import dates
from ecosim.scenarios.driver_files import read_points
from ecosim.scenarios.formulas import CALENDAR_YEAR

_LEAP_DAY = 229


def read_counts(
    path: PathLike,
    columns: str | Sequence[str] | Mapping[str, str],
    *,
    time: str = "date",
    time_unit: str | None = None,
    day: str | None = None,
) -> pd.DataFrame:
    """Read field counts from a CSV file, as a DataFrame that `Census` takes.

    Args:
        path: The file.
        columns: The names of the species, or a dict from each species to the name of its column in the file.
        time: The name of the file's column of dates or times.
        time_unit: What that column's numbers mean, such as "day", if they are times since the start.
        day: When in each year the animals were counted, as in "02-01", if that column holds years.

    Returns:
        A table with a column for each species, an index of dates or of seconds, and NaN for a gap.
    """
    if not isinstance(columns, Mapping):
        columns = {name: name for name in ([columns] if isinstance(columns, str) else columns)}
    if not columns:
        raise ScenarioError("columns must name at least one species")
    if day is not None and time_unit not in (None, CALENDAR_YEAR):
        raise ScenarioError("day is for a column of years; leave it out, or time_unit")
    file, unit = Path(path).expanduser(), time_unit if day is None else CALENDAR_YEAR
    table = pd.DataFrame({name: _column(file, time, own, unit, day) for name, own in columns.items()})
    return table.sort_index().rename_axis(
        index="date" if table.index.dtype.kind == "M" else "time", columns="species"
    )


def _column(path: Path, time: str, column: str, unit: str | None, day: str | None) -> "pd.Series[float]":
    try:
        points = read_points(path, time, column, unit)
    except ScenarioError as error:
        advice = (
            f'set time_unit = "{CALENDAR_YEAR}" for years',
            'give the day of the count, as in day = "02-01", for years',
        )
        raise ScenarioError(str(error).replace(*advice)) from None
    for point in points:
        if point.value < 0:
            raise ScenarioError(
                f"{path}, line {point.line}: {column} is {point.value:g}; if that stands for no count, leave"
                " the cell empty"
            )
        if day is not None and not point.time.endswith("-01-01"):
            raise ScenarioError(f"{path}, line {point.line}: with day, {time} must be a whole year")
    values = [point.value for point in points]
    if not dates.is_date(points[0].time):
        return pd.Series(values, [point.seconds for point in points])
    moments = [point.time if day is None else f"{point.time[:4]}-{_month_day(day)}" for point in points]
    seconds = dates.seconds_after(dates.DEFAULT_START, moments)
    return pd.Series(values, dates.dates_after(dates.DEFAULT_START, seconds))


def _month_day(day: str) -> str:
    try:
        if (number := dates.month_day(day)) == _LEAP_DAY:
            raise ScenarioError(f"must be one that every year has, not {brief(day)}")
    except ScenarioError as error:
        raise ScenarioError(f"day {error}") from None
    return "{:02}-{:02}".format(*divmod(number, 100))
