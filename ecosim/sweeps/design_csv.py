"""Reads a design from a CSV file, as spreadsheets, R and pandas save them. It guesses at no number."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ecosim._base.errors import ScenarioError, brief
from ecosim._base.text_files import UNICODE_OR_WINDOWS, text_of
from ecosim.scenarios import Scenario

_Rows = list[tuple[int, list[str]]]  # with the number of each one's line

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_WORDS = {"true": True, "false": False, "none": None, "null": None}
_CHOICES = ("founders", "mutation")  # keys whose values are fixed lower-case words


def read_csv(path: Path, scenario: Scenario) -> tuple[dict[str, list[Any]], list[int]]:
    """Return the values by key, and the line of each point."""
    delimiter, ((header_line, header), *rows) = _table(path, _text(path))
    if not rows:
        raise ScenarioError(f"{path}: no points follow the header in line {header_line}")
    known = scenario.model_dump()
    columns = _columns(path, header_line, [_spelt_as_in(known, name) for name in header], rows)
    mark = _decimal_mark(columns.values(), commas=delimiter == ",")
    values: dict[str, list[Any]] = {key: [] for key in columns}
    for place, (line, _) in enumerate(rows):
        for key, cells in columns.items():
            try:
                values[key].append(_value(key, cells[place], mark))
            except ValueError as error:
                raise ScenarioError(f"{path}, line {line}: {key}: {error}") from None
    return values, [line for line, _ in rows]


def _text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ScenarioError(f"cannot read the design {path}: {error.strerror}") from None
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ScenarioError(f"{path} is a workbook; save its sheet as CSV")
    if (text := text_of(data, UNICODE_OR_WINDOWS)) is None:
        raise ScenarioError(f"{path} is not text that can be read; save it as UTF-8")
    return text.removesuffix("\x1a")


def _split(path: Path, text: str, delimiter: str) -> _Rows:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip().strip("\u200b\ufeff") for cell in row]) for row in reader]
    except csv.Error as error:
        raise ScenarioError(f"{path}, line {reader.line_num}: {error}") from None
    return [(line, cells) for line, cells in rows if any(cells) and not re.match(r"#(\s|$)", cells[0])]


def _is_key(cell: str) -> bool:
    return cell.partition(".")[0].lower() in Scenario.model_fields and not re.search(r"[,;\t|]", cell)


def _table(path: Path, text: str) -> tuple[str, _Rows]:
    """The delimiter, and the rows from the header on: the first row that has the most scenario keys."""
    best: tuple[int, str, _Rows] = (0, "", [])
    for delimiter in ";,\t|":
        rows = _split(path, text, delimiter)
        keys = [sum(map(_is_key, cells)) for _, cells in rows]
        if max(keys, default=0) > best[0]:
            best = max(keys), delimiter, rows[keys.index(max(keys)) :]
    if not best[0]:
        raise ScenarioError(
            f"{path}: no line names the columns by scenario keys, such as species.wolf.count;"
            f" the file begins {brief(text.strip()[:60])}"
        )
    return best[1:]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _spelt_as_in(known: Any, key: str) -> str:
    """A key with the scenario's own letter case and accents, as far as the scenario has it."""
    parts = []
    for part in (part.strip() for part in key.split(".")):
        known = known if isinstance(known, dict) else {}
        alike = [name for name in known if _folded(name) == _folded(part)]
        parts.append(alike[0] if len(alike) == 1 else part)
        known = known.get(parts[-1])
    return ".".join(parts)


def _columns(path: Path, header_line: int, header: list[str], rows: _Rows) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for place in range(max(len(header), *(len(cells) for _, cells in rows))):
        key = header[place] if place < len(header) else ""
        cells = [cells[place] if place < len(cells) else "" for _, cells in rows]
        if key in columns:
            raise ScenarioError(f"{path}, line {header_line}: there are two columns {key}")
        if key:
            columns[key] = cells
        elif any(cells) and not (place == 0 and _are_row_numbers(cells)):
            line, cell = next((line, cell) for (line, _), cell in zip(rows, cells, strict=True) if cell)
            raise ScenarioError(
                f"{path}, line {line}: {brief(cell)} is in column {place + 1}, which has no name"
                " (decimal commas need semicolons between the columns)"
            )
    return columns


def _are_row_numbers(cells: list[str]) -> bool:
    """As pandas and R write them, under an empty name."""
    return all(cell.isdigit() for cell in cells) and len(set(cells)) == len(cells)


def _decimal_mark(columns: Iterable[list[str]], *, commas: bool) -> str:
    """The mark of the file's unmistakable numbers, or a point if commas part its columns; else empty."""
    clear = "".join(
        cell
        for cells in columns
        for cell in cells
        if _NUMBER.fullmatch(cell) and not _MAYBE_THOUSANDS.fullmatch(cell)
    )
    marks = [mark for mark in ".," if mark in clear]
    return marks[0] if len(marks) == 1 else "." if commas and not marks else ""


def _value(key: str, cell: str, decimal_mark: str) -> Any:
    if key == "description":
        return cell
    if not cell:
        raise ValueError("the cell is empty; write a value, or none to unset the key")
    if _NUMBER.fullmatch(number := cell.replace("−", "-")):
        return _number(number, decimal_mark)
    if cell.startswith(("[", "{")):
        with suppress(json.JSONDecodeError):
            return json.loads(cell if '"' in cell else cell.replace("'", '"'))
        raise ValueError(f'cannot read {brief(cell)}; write a list as [4, 5.5] or ["rabbit", "deer"]')
    return _WORDS.get(cell.lower(), cell.lower() if key.rpartition(".")[2] in _CHOICES else cell)


def _number(cell: str, decimal_mark: str) -> float:
    if _MAYBE_THOUSANDS.fullmatch(cell) and cell[-4] != decimal_mark:
        whole, fraction = cell[:-4] + cell[-3:], f"{cell[:-4]}.{cell[-3:]}0"
        raise ValueError(f"{brief(cell)} can be read in two ways; write {whole} or {fraction}")
    return int(cell) if cell.lstrip("+-").isdigit() else float(cell.replace(",", "."))
