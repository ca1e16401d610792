"""Finds the table in a design's file, as spreadsheets, pandas, NumPy and R write it."""

import re
from dataclasses import dataclass
from pathlib import Path

from ecosim._base.csv_cells import DELIMITERS, Row, read_text, split
from ecosim._base.errors import ScenarioError, brief
from ecosim.scenarios.model import MODELS

_TOP_KEYS = {key for model in MODELS.values() for key in model.model_fields}


@dataclass(frozen=True)
class Table:
    header: Row
    rows: list[Row]
    delimiter: str
    commented: bool
    """Whether the header stood behind a #, where NumPy puts it."""

    @property
    def has_quoted_row_names(self) -> bool:
        """As R writes them: under an empty name, or under none, so that the header is a cell short."""
        names = self.header.cells
        first_is_unnamed = not names[0] or all(
            len(row.cells) == len(names) + 1 and row.cells[-1] for row in self.rows
        )
        return bool(self.rows) and first_is_unnamed and all(row.quoted for row in (self.header, *self.rows))

    @property
    def names(self) -> list[str]:
        """A name a column, which is empty for a column of row names."""
        names = self.header.cells
        counts_rows = all(
            len(row.cells) == len(names) + 1 and row.cells[-1] and row.cells[0] == str(number)
            for number, row in enumerate(self.rows, 1)
        )
        # Between commas, 1,5 may as well be one number.
        short = names[0] and (self.has_quoted_row_names or (counts_rows and self.delimiter != ","))
        return ["", *names] if short else names


def read_table(path: Path) -> Table:
    """From the header on, which is the first row that has the most scenario keys."""
    text = read_text(path, "the design")
    table = _best_table(path, text, commented=False) or _best_table(path, _uncommented(text), commented=True)
    if table is None:
        raise ScenarioError(
            f"{path}: no line names the columns by scenario keys, such as species.wolf.count;"
            f" the file begins {brief(text.strip()[:60])}"
        )
    if not table.rows:
        raise ScenarioError(f"{path}: no points follow the header in line {table.header.line}")
    return table


def _is_key(cell: str) -> bool:
    return cell.partition(".")[0].lower() in _TOP_KEYS and not re.search(r"[,;\t|]", cell)


def _uncommented(text: str) -> str:
    """Without the # of each line that goes on with a scenario key."""
    return re.sub(r'(?m)^#[ \t]*("?)(\w+)', lambda m: m[1] + m[2] if _is_key(m[2]) else m[0], text)


def _keys_in(row: Row, delimiter: str) -> int:
    """Spaces also part the words of a title, so between them only a row of nothing but keys counts."""
    if row.cells[0].startswith("#") and _is_key(row.cells[0][1:]):
        return 0  # until it is uncommented
    keys = sum(map(_is_key, row.cells))
    return keys if delimiter != " " or keys == sum(map(bool, row.cells)) else 0


def _best_table(path: Path, text: str, *, commented: bool) -> Table | None:
    """A header of one key fits every delimiter, and then row names can tell which it is."""
    best, found = (0, True), None
    for delimiter in DELIMITERS:
        rows = split(path, text, delimiter)
        if keys := [_keys_in(row, delimiter) for row in rows]:
            header, *below = rows[keys.index(max(keys)) :]
            table = Table(header, below, delimiter, commented)
            if (fit := (max(keys), table.has_quoted_row_names)) > best:
                best, found = fit, table
    return found
