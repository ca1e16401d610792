"""Reads a wild species' `table` of founders from a text file of columns, or from a DataFrame."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ecosim._base import csv_cells
from ecosim._base.csv_cells import Row
from ecosim._base.errors import ScenarioError, brief, listed, warn
from ecosim._base.validation import checked
from ecosim.scenarios.wildlife.founders import Founder

_FOUNDER = TypeAdapter(Founder)
_HEADING = re.compile(r"(x|y|sex|group)|(age)(?:[\s_.(\[]+([a-z]+)[.)\]]?)?")
_SEXES = {"f": "female", "m": "male"}


def with_founder_tables(values: dict[str, Any]) -> dict[str, Any]:
    """A scenario's keys, in which each `table` is a list of rows."""
    if values.get("model") != "wildlife" or not isinstance(species := values.get("species"), dict):
        return values
    read = {
        name: keys | {"table": _rows(f"species.{name}.table", keys["table"])}
        for name, keys in species.items()
        if isinstance(keys, dict)
        and (isinstance(keys.get("table"), str) or hasattr(keys.get("table"), "to_csv"))
    }
    return values | {"species": species | read}


def _rows(key: str, table: Any) -> list[dict[str, Any]]:
    path = Path(table if isinstance(table, str) else "the DataFrame")
    try:
        if isinstance(table, str):
            return _founders(key, path, csv_cells.read_small_text(path, "a table of founders"))
        return _founders(key, path, table.to_csv(index=False, float_format="%.17e"))
    except ScenarioError as error:
        raise ScenarioError(f"{key}: {error}") from None


def _columns(header: Row) -> list[tuple[int, str, str]]:
    """The place, key and unit of each that is known."""
    found = ((place, _HEADING.fullmatch(cell.casefold())) for place, cell in enumerate(header.cells))
    return [(place, match[1] or match[2], match[3] or "") for place, match in found if match]


def _layout(path: Path, text: str) -> tuple[list[Row], str]:
    """From the header on, by the delimiter with which that has the most known columns."""
    best: tuple[int, list[Row], str] = 0, [], ""
    for delimiter in csv_cells.DELIMITERS:
        rows = csv_cells.split(path, text, delimiter)
        for index, row in enumerate(rows[:20]):
            if len(_columns(row)) > best[0] and (delimiter != " " or not best[0]):
                best = len(_columns(row)), rows[index:], delimiter
    if not best[0]:
        raise ScenarioError(f"{path} has none of the columns x, y, age, sex and group")
    return best[1:]


def _founders(key: str, path: Path, text: str) -> list[dict[str, Any]]:
    (header, *rows), delimiter = _layout(path, text)
    columns, width = _columns(header), len(header.cells)
    names = [name for _, name, _ in columns]
    for name in (name for name in names if names.count(name) > 1):
        raise ScenarioError(f"{path}, line {header.line}: there are two columns {brief(name)}")
    if not rows:
        raise ScenarioError(f"{path} has no rows below its header")
    read = {place for place, _, _ in columns}
    if unread := [cell for place, cell in enumerate(header.cells) if cell and place not in read]:
        warn(f"{key}: only x, y, age, sex and group are read from {path}, and not {listed(unread)}")
    rows = csv_cells.without_row_names(header, rows) if delimiter != "," else rows
    numbers = (
        cell
        for row in rows
        for cell in _cells(row, (p for p, name, _ in columns if name in ("x", "y", "age")))
    )
    mark = csv_cells.decimal_mark(numbers, has_points=delimiter in ", ")
    founders = [_founder(path, row, width, columns, mark) for row in rows]
    if alike := csv_cells.lookalikes(one["group"] for one in founders if "group" in one):
        warn(f"{key}: in {path}, the groups {alike}")
    return founders


def _cells(row: Row, places: Iterable[int]) -> list[str]:
    return [row.cells[place] if place < len(row.cells) else "" for place in places]


def _founder(
    path: Path, row: Row, width: int, columns: Sequence[tuple[int, str, str]], mark: str
) -> dict[str, Any]:
    cells = _cells(row, (place for place, _, _ in columns))
    try:
        if any(row.cells[width:]):
            raise ValueError(f"it has {len(row.cells)} cells, but the header has {width}")
        keys = {
            name: _value(name, unit, cell, mark)
            for (_, name, unit), cell in zip(columns, cells, strict=True)
            if cell not in csv_cells.GAPS
        }
        checked(_FOUNDER, keys)
    except (ValueError, ScenarioError) as error:
        raise ScenarioError(f"{path}, line {row.line}: {error}") from None
    return keys


def _value(name: str, unit: str, cell: str, mark: str) -> Any:
    if name == "sex":
        return _SEXES.get(cell.casefold(), cell.casefold())
    if name == "group" or (number := csv_cells.number_in(cell, mark)) is None:
        return cell
    if name == "age" and number and not unit:
        raise ValueError(f'the age {cell} needs its unit; write "{cell} years", or name the column age_years')
    return f"{number} {unit}" if unit else number
