"""The rows and numbers of a text file of columns, as spreadsheets, pandas, NumPy and R write them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ecosim._base.errors import ScenarioError, brief, no_file
from ecosim._base.limits import MOST_TOML_BYTES
from ecosim._base.outputs import protect
from ecosim._base.text_files import UNICODE_OR_WINDOWS, text_of

DELIMITERS = ";,\t| "
MISSING = ("NA", "NaN", "nan")  # as R and NumPy write a missing value
GAPS = frozenset(("", "#N/A", "N/A", "n/a", "NULL", *MISSING))
NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_LONGEST_NUMBER = 400  # characters: the largest float has 309 digits


class Row(NamedTuple):
    line: int
    cells: list[str]
    quoted: bool
    """Whether it begins with a quotation mark."""


def read_text(path: Path, what: str) -> str:
    protect(path)
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ScenarioError(f"cannot read {what} {path}: {error.strerror}") from None
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ScenarioError(f"{path} is a workbook; save its sheet as CSV")
    if (text := text_of(data, UNICODE_OR_WINDOWS)) is None:
        raise ScenarioError(f"{path} is not text that can be read; save it as UTF-8")
    return text.removesuffix("\x1a")


def read_small_text(path: Path, what: str) -> str:
    """As `read_text`, for a file whose values a scenario keeps, so that it has a scenario's limit of size."""
    if not path.is_file():
        raise ScenarioError(no_file(path))
    if path.stat().st_size > MOST_TOML_BYTES:
        raise ScenarioError(f"{path}: {what} can have {MOST_TOML_BYTES // 10**6} MB at most")
    return read_text(path, "the file")


def folded(name: str) -> str:
    """A name for comparing, whatever its letter case and however its accents are encoded."""
    return unicodedata.normalize("NFC", name).casefold()


def split(path: Path, text: str, delimiter: str) -> list[Row]:
    """Without empty rows and comments."""
    if '[\\"' in text or delimiter == " ":
        text = text.replace('\\"', '""')  # as R's write.table escapes them
    lines = io.StringIO(text, newline=None).readlines()
    reader, rows, first = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), [], 0
    try:
        for row in reader:
            cells = [cell.strip().strip("\u200b\ufeff") for cell in row]
            if any(cells) and not re.match(r"#(\s|$)", cells[0]):
                rows.append(Row(reader.line_num, cells, lines[first].startswith('"')))
            first = reader.line_num
    except csv.Error as error:
        raise ScenarioError(f"{path}, line {reader.line_num}: {error}") from None
    return rows


def without_row_names(header: Row, rows: list[Row]) -> list[Row]:
    """R writes a name before each row, with no heading for it."""
    named = header.quoted and all(row.quoted and len(row.cells) == len(header.cells) + 1 for row in rows)
    return [row._replace(cells=row.cells[1:]) for row in rows] if named else rows


def decimal_mark(cells: Iterable[str], *, has_points: bool, from_r: bool = False) -> str:
    """The mark of the unmistakable numbers, or a point where that is the custom; else empty.

    R never marks thousands, so all of its numbers are unmistakable.
    """
    clear = "".join(
        cell for cell in cells if NUMBER.fullmatch(cell) and (from_r or not _MAYBE_THOUSANDS.fullmatch(cell))
    )
    marks = [mark for mark in ".," if mark in clear]
    return marks[0] if len(marks) == 1 else "." if has_points and not marks else ""


def number_in(cell: str, mark: str) -> float | None:
    """None if it is no number. Raises `ValueError` for one that can be read in two ways."""
    if not NUMBER.fullmatch(cell := cell.replace("−", "-")):
        return None
    if len(cell) > _LONGEST_NUMBER:
        raise ValueError(f"{brief(cell)} has too many digits")
    if _MAYBE_THOUSANDS.fullmatch(cell) and cell[-4] != mark:
        whole, fraction = cell[:-4] + cell[-3:], f"{cell[:-4]}.{cell[-3:]}0"
        raise ValueError(f"{brief(cell)} can be read in two ways; write {whole} or {fraction}")
    return int(cell) if cell.lstrip("+-").isdigit() else float(cell.replace(",", "."))


def lookalikes(names: Iterable[object]) -> str:
    """Words for the first two names that are probably one name typed in two ways; empty if there are none."""
    seen: dict[str, object] = {}
    for name in names:
        plain = unicodedata.normalize("NFKC", str(name)).casefold().rstrip(".")
        if str(first := seen.setdefault(plain, name)) != str(name):
            return f"{first!a} and {name!a} look alike, but count as two; if they are one, spell them alike"
    return ""
