"""Reads a design from a text file of columns. A number that can be read in two ways is refused."""

import json
import math
import re
from itertools import accumulate, takewhile, zip_longest
from pathlib import Path
from typing import Any

from ecosim._base.csv_cells import MISSING, NUMBER, Row, decimal_mark, folded, number_in
from ecosim._base.errors import ScenarioError, brief, shortened
from ecosim._base.limits import TOO_DEEP, check_size
from ecosim.scenarios import Scenario
from ecosim.scenarios.reference import key_unit
from ecosim.sweeps.csv_table import Table, read_table

_QUANTITY = re.compile(rf"((?>{NUMBER.pattern}))\s*(?P<unit>[A-Za-z/*].*)")
_WORDS = {"true": True, "false": False, "none": None, "null": None}
_CHOICES = ("founders", "mutation")  # keys whose values are fixed lower-case words
_TOTAL = re.compile(
    r"(grand |sub-?)?(total(s|t|e)?|totaal|sum(ma|me|a)?|somme|gesamt(summe)?)\W*", re.IGNORECASE
)


def read_csv(path: Path, scenario: Scenario) -> tuple[dict[str, list[Any]], list[int]]:
    """Return the values by key, and the line of each point."""
    table, known = read_table(path), scenario.model_dump()
    names = [_spelt_as_in(known, name) for name in table.names]
    _refuse_totals(path, names, table)
    columns = _columns(path, names, table)
    mark = decimal_mark(
        (cell for key, cells in columns.items() for cell in _without_units(key, cells)),
        has_points=table.commented or table.delimiter in ", ",
        from_r=table.has_quoted_row_names,
    )
    can_be_off = {
        key for key, cells in columns.items() if {*cells} & {*MISSING} and _can_be_off(scenario, key)
    }
    values: dict[str, list[Any]] = {key: [] for key in columns}
    for place, row in enumerate(table.rows):
        for key, cells in columns.items():
            try:
                values[key].append(_value(key, cells[place], mark, can_be_off=key in can_be_off))
            except ValueError as error:
                reason = str(error).removeprefix(f"{key}: ")
                raise ScenarioError(f"{path}, line {row.line}: {shortened(key)}: {reason}") from None
    return values, [row.line for row in table.rows]


def _spelt_as_in(known: Any, key: str) -> str:
    """A key with the scenario's own letter case and accents, as far as the scenario has it."""
    parts = []
    for part in (part.strip() for part in key.split(".")):
        known = known if isinstance(known, dict) else {}
        alike = [name for name in known if folded(name) == folded(part)]
        parts.append(alike[0] if len(alike) == 1 else part)
        known = known.get(parts[-1])
    return ".".join(parts)


def _adds_up(rows: list[Row]) -> bool:
    """Whether the last row has a number that is the sum of two or more right above it, or of all."""
    for column in zip_longest(*(row.cells for row in reversed(rows)), fillvalue=""):
        last, *above = [float(cell.replace(",", ".")) for cell in takewhile(NUMBER.fullmatch, column)] or [0]
        if last and any(
            math.isclose(last, total, rel_tol=0.01) for total in [*accumulate(above)][len(above) > 1 :]
        ):
            return True
    return False


def _refuse_totals(path: Path, names: list[str], table: Table) -> None:
    """In a column of free text, the word would pass, and the sums beside it would be run as a point."""
    for place, row in enumerate(table.rows):
        for name, cell in zip(names, row.cells, strict=False):
            if name in ("description", "") and _TOTAL.fullmatch(cell) and _adds_up(table.rows[: place + 1]):
                raise ScenarioError(
                    f"{path}, line {row.line}: {brief(cell)} looks like a row of totals; remove it, or if it"
                    " is a point, describe it in other words"
                )


def _columns(path: Path, names: list[str], table: Table) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    rows = table.rows
    for place in range(max(len(names), *(len(row.cells) for row in rows))):
        key = names[place] if place < len(names) else ""
        cells = [row.cells[place] if place < len(row.cells) else "" for row in rows]
        if key in columns:
            raise ScenarioError(f"{path}, line {table.header.line}: there are two columns {shortened(key)}")
        if key:
            columns[key] = cells
        elif any(cells) and not (place == 0 and (table.has_quoted_row_names or _are_row_numbers(cells))):
            line, cell = next((row.line, cell) for row, cell in zip(rows, cells, strict=True) if cell)
            raise ScenarioError(
                f"{path}, line {line}: {brief(cell)} is in column {place + 1}, which has no name (decimal"
                ' commas need semicolons between the columns, a list needs quotes as in "[4, 5.5]", and row'
                " names need an empty name)"
            )
    return columns


def _are_row_numbers(cells: list[str]) -> bool:
    """As pandas and R write them, under an empty name."""
    return all(cell.isdigit() for cell in cells) and len(set(cells)) == len(cells)


def _without_units(key: str, cells: list[str]) -> list[str]:
    if not key_unit(key):
        return cells
    return [quantity[1] if (quantity := _QUANTITY.fullmatch(cell)) else cell for cell in cells]


def _can_be_off(scenario: Scenario, key: str) -> bool:
    """Whether the key has no value once it is unset. Any other would take its default."""
    try:
        value: Any = scenario.replace({key: None}).model_dump()
    except ScenarioError:
        return False
    for part in key.split("."):
        value = value.get(part) if isinstance(value, dict) else value
    return value is None


def _value(key: str, cell: str, mark: str, *, can_be_off: bool) -> Any:
    if key == "description":
        return cell
    if cell in MISSING and can_be_off:
        return None
    if not cell or cell in MISSING:
        raise ValueError(f"the cell is {cell or 'empty'}; write a value, or none to unset the key")
    if (number := number_in(cell, mark)) is not None:
        return number
    if key_unit(key) and (quantity := _QUANTITY.fullmatch(cell.replace("−", "-"))):
        return f"{number_in(quantity[1], mark)} {quantity['unit']}"
    if cell.startswith(("[", "{")):
        return _nested(key, cell)
    return _WORDS.get(cell.lower(), cell.lower() if key.rpartition(".")[2] in _CHOICES else cell)


def _nested(key: str, cell: str) -> Any:
    try:
        value = json.loads(cell if '"' in cell else cell.replace("'", '"'))
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    except ValueError:
        raise ValueError(
            f"""cannot read {brief(cell)}; write a list as "[4, 5.5]" or "['rabbit', 'deer']", in quotes"""
        ) from None
    check_size({key: value})
    return value
