"""Tables as CSV files."""

from typing import Any

import pandas as pd

from ecosim._base.outputs import PathLike, atomic_output


def _as_text(value: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    risky = isinstance(value, str) and (value.lstrip()[:1] in tuple("=+-@") or value[:1] in ("\t", "\r"))
    return f"'{value}" if risky else value


def write_csv(table: pd.DataFrame, path: PathLike, *, overwrite: bool) -> None:
    """In UTF-8, with the byte-order mark by which Excel knows it."""
    safe = table.rename(columns=_as_text).apply(
        lambda column: column if column.dtype.kind in "biuf" else column.map(_as_text)
    )
    with atomic_output(path, overwrite=overwrite) as scratch:
        safe.to_csv(scratch, index=False, encoding="utf-8-sig")
