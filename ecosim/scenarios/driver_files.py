"""Reads a driver's `times` and `values`, or any column over time, from a text file of columns.

A time or a number that can be read in two ways is refused.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ecosim._base import csv_cells, units
from ecosim._base.csv_cells import Row, folded
from ecosim._base.errors import ScenarioError, brief, suggest, warn
from ecosim._base.validation import checked
from ecosim.expressions import dates
from ecosim.scenarios.advice import NO_DATA_MARKS
from ecosim.scenarios.formulas import CALENDAR_YEAR, SKIP, Driver, Drivers
from ecosim.scenarios.model import Scenario

_DRIVERS: TypeAdapter[dict[str, dict[str, Driver]]] = TypeAdapter(dict[str, Drivers])
_YEAR_FIRST = re.compile(r"(\d{4})([-/])(\d\d?)(?:\2(\d\d?)(?:[T ](\d\d?)(:.*))?)?", re.ASCII)


@dataclass(frozen=True)
class _Point:
    seconds: float
    line: int
    time: str
    value: float


def with_driver_files(values: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A scenario's keys, in which each driver with a `source` has its `times` and `values`."""
    if not isinstance(drivers := values.get("drivers"), dict):
        return values
    filled = dict(drivers)
    for name, keys in drivers.items():
        if not isinstance(keys, dict) or keys.get("source") is None:
            continue
        if keys.get("times") is None and keys.get("values") is None:
            filled[name] = keys | _read(name, keys)
        elif "source" in changes.get("drivers", {}).get(name, {}):
            _warn_if_outdated(name, keys)
    return values | {"drivers": filled}


def _warn_if_outdated(name: str, keys: dict[str, Any]) -> None:
    """A scenario that was written out has both, and its file may have been changed or exchanged since."""
    driver = _checked(name, keys)
    if Path(driver.source or "").is_file():
        read = _read(name, keys)
        if (read["times"], read["values"]) != (driver.times, driver.values):
            warn(
                f"drivers.{name}: its `times` and `values` are not those of {driver.source};"
                " remove them to read it"
            )


def _checked(name: str, keys: dict[str, Any]) -> Driver:
    return checked(_DRIVERS, {"drivers": {name: keys}})["drivers"][name]


def _read(name: str, keys: dict[str, Any]) -> dict[str, tuple[Any, ...]]:
    driver = _checked(name, keys | {"times": [0], "values": [0]})
    path = Path(driver.source or "")
    try:
        points = _ordered_points(path, driver)
    except ScenarioError as error:
        raise ScenarioError(f"drivers.{name}: {error}") from None
    for point in [point for point in points if point.value in NO_DATA_MARKS][:1]:
        warn(
            f"drivers.{name}: {path}, line {point.line}: {point.value:g} is taken as a value;"
            " if it stands for no data, leave the cell empty"
        )
    return {"times": tuple(one.time for one in points), "values": tuple(one.value for one in points)}


def read_points(path: Path, time: str, column: str, time_unit: str | None) -> list[_Point]:
    """Any column over time, in order and without its gaps."""
    keys = {"source": str(path), "time": time, "column": column, "time_unit": time_unit, "missing": SKIP}
    driver = checked(TypeAdapter(Driver), keys | {"times": [0], "values": [0]})
    return _ordered_points(path, driver)


def _ordered_points(path: Path, driver: Driver) -> list[_Point]:
    points = sorted(_points(path, driver), key=lambda point: point.seconds)
    _check_points(path, driver, points)
    return points


def _place(header: Row, name: str) -> list[int]:
    """The columns of exactly that name, or else those of it in another letter case."""
    exact = [place for place, cell in enumerate(header.cells) if cell == name]
    return exact or [place for place, cell in enumerate(header.cells) if folded(cell) == folded(name.strip())]


def _table(path: Path, names: tuple[str, str]) -> tuple[list[Row], str]:
    """From the first row that has both names on, and the delimiter."""
    text, seen = csv_cells.read_small_text(path, "a driver's file"), []
    for version in (text, re.sub(r"(?m)^#[ \t]*", "", text)):  # NumPy puts the header behind a #
        for delimiter in csv_cells.DELIMITERS:
            rows = csv_cells.split(path, version, delimiter)
            for index, row in enumerate(rows):
                if all(_place(row, name) for name in names):
                    return rows[index:], delimiter
            seen.append(max(rows[:20], key=lambda row: len(row.cells)) if rows else Row(0, [], False))
    header = max(seen[: len(csv_cells.DELIMITERS) - 1], key=lambda row: len(row.cells))
    absent = next(name for name in names if not _place(header, name))
    raise ScenarioError(f"{path} has no column {brief(absent)}; {suggest(absent, header.cells)}")


def _points(path: Path, driver: Driver) -> Iterator[_Point]:
    names = driver.time or "", driver.column or ""
    (header, *rows), delimiter = _table(path, names)
    for name in (name for name in names if len(_place(header, name)) > 1):
        raise ScenarioError(f"{path}, line {header.line}: there are two columns {brief(name)}")
    width, places = len(header.cells), [_place(header, name)[0] for name in names]
    rows = csv_cells.without_row_names(header, rows) if delimiter != "," else rows
    pairs = [[(row.cells + [""] * width)[place] for place in places] for row in rows]
    mark = csv_cells.decimal_mark((cell for pair in pairs for cell in pair), has_points=delimiter in ", ")
    for row, (time, value) in zip(rows, pairs, strict=True):
        try:
            if any(row.cells[width:]) or (
                delimiter == " " and len(row.cells) < width - (not header.cells[-1])
            ):
                raise ValueError(
                    f"it has {len(row.cells)} cells under {width} names (decimal commas need semicolons"
                    " between the columns)"
                )
            written = _time(time, mark, driver.time_unit)
            if (number := _value(value, mark, driver)) is not None:
                yield _Point(dates.simulated_time(written, dates.DEFAULT_START), row.line, written, number)
        except (ValueError, OverflowError, ScenarioError) as error:
            raise ScenarioError(f"{path}, line {row.line}: {error}") from None


def _value(cell: str, mark: str, driver: Driver) -> float | None:
    """None for a row to leave out."""
    if cell in csv_cells.GAPS:
        if driver.missing is None:
            raise ValueError(
                f'{driver.column} is {cell or "empty"}; set missing = "{SKIP}" to leave such rows out,'
                " or `missing` to the number that they stand for"
            )
        return None if driver.missing == SKIP else float(driver.missing)
    if (number := csv_cells.number_in(cell, mark)) is None or not math.isfinite(number):
        raise ValueError(f"{driver.column} must be a number, not {brief(cell)}")
    return float(number)


def _time(cell: str, mark: str, unit: str | None) -> str:
    """As `times` takes it."""
    if (number := csv_cells.number_in(cell, mark)) is not None:
        if unit is None:
            raise ValueError(
                f'the time {cell} has no unit; set time_unit = "{CALENDAR_YEAR}" for years such as 1959,'
                ' or a unit such as "day" for times since the start'
            )
        return _date_of_year(number) if unit == CALENDAR_YEAR else f"{number!r} {unit}"
    if unit is not None:
        raise ValueError(f"with `time_unit`, a time must be a plain number, not {brief(cell)}")
    if parts := _YEAR_FIRST.fullmatch(cell):
        year, _, month, day, hour, rest = parts.groups()
        return f"{year}-{month:0>2}-{day or '1':0>2}" + (f"T{hour:0>2}{rest}" if hour else "")
    if re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)? ?[A-Za-z]+", cell):
        return cell
    raise ValueError(
        f"a time must be a date with the year first, as in 1960-01-31, or a time since the start,"
        f' as in "3 days", not {brief(cell)}'
    )


def _date_of_year(year: float) -> str:
    """1959 is the first moment of that year, and 1959.5 its middle."""
    if not 1 <= year < 9999:
        raise ValueError(f"{brief(year)} is no year of the calendar")
    first, following = (datetime(int(year) + later, 1, 1) for later in (0, 1))
    return (first + (following - first) * (year % 1)).isoformat(timespec="seconds").removesuffix("T00:00:00")


def _check_points(path: Path, driver: Driver, points: list[_Point]) -> None:
    if not points:
        raise ScenarioError(f"{path} has no values under {brief(driver.column)}")
    for one, other in pairwise(points):
        if dates.is_date(one.time) != dates.is_date(other.time):
            raise ScenarioError(
                f"{path}, lines {one.line} and {other.line}: one has a date, and the other none"
            )
        if one.seconds == other.seconds:
            raise ScenarioError(f"{path}, lines {one.line} and {other.line}: both are for {one.time}")
    in_years = (
        driver.time_unit not in (None, CALENDAR_YEAR) and units.unit(driver.time_unit or "")[0] == units.YEAR
    )
    if in_years and 1000 <= points[0].seconds / units.YEAR <= 3000:
        raise ScenarioError(
            f"{path} would begin {points[0].time}s after the start; if these are years of the calendar,"
            f' set time_unit = "{CALENDAR_YEAR}"'
        )


def warn_of_held_drivers(scenario: Scenario, begin: float, end: float) -> None:
    """Warn where a run between these times reaches past a file's data. Its last step is as long as any."""
    for name, driver in scenario.drivers.items():
        if driver.source is None or not driver.times:
            continue
        times = driver.seconds(scenario.start)
        last_step = 0 if driver.interpolate else max((b - a for a, b in pairwise(times[-6:])), default=0)
        if begin < times[0]:
            warn(
                f"drivers.{name}: the run begins before its first time, {driver.times[0]},"
                " whose value is used until then"
            )
        if end > times[-1] + last_step + scenario.dt / 2:
            warn(
                f"drivers.{name}: the run goes on past its last time, {driver.times[-1]},"
                " whose value is held from then on"
            )
