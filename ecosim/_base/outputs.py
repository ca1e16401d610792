"""Guards for the files that ecosim writes: nothing is replaced unasked, or by half a file."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecosim._base.errors import FileError, OutputExistsError

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, *, overwrite: bool) -> Path:
    """Return `path` if a file may be written there, before any work is spent on it."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise FileError(f"cannot write {target}: it is a folder")
    if target.exists() and not overwrite:
        raise OutputExistsError(f"{target} exists; pass overwrite=True (--force) to replace it")
    if not target.parent.is_dir():
        raise FileError(f"cannot write {target}: the folder {target.parent} does not exist")
    if not os.access(target.parent, os.W_OK):
        raise FileError(f"cannot write {target}: no permission to write in {target.parent}")
    return target


@contextmanager
def atomic_output(path: PathLike, *, overwrite: bool) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if the block succeeds."""
    target = check_output(path, overwrite=overwrite)
    scratch = target.with_name(f".{target.stem[:100]}.{secrets.token_hex(4)}.part{target.suffix}")
    try:
        yield scratch
        scratch.replace(check_output(target, overwrite=overwrite))
    finally:
        scratch.unlink(missing_ok=True)


def make_folder(path: PathLike) -> Path:
    """Return a folder, made if need be."""
    folder = Path(path).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"cannot make the folder {folder}: {error.strerror}") from None
    return folder


def _as_text(value: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    risky = isinstance(value, str) and (value.lstrip()[:1] in tuple("=+-@") or value[:1] in ("\t", "\r"))
    return f"'{value}" if risky else value


def write_csv(table: "pd.DataFrame", path: PathLike, *, overwrite: bool) -> None:
    """In UTF-8, with the byte-order mark by which Excel knows it."""
    safe = table.rename(columns=_as_text).apply(
        lambda column: column if column.dtype.kind in "biuf" else column.map(_as_text)
    )
    with atomic_output(path, overwrite=overwrite) as scratch:
        safe.to_csv(scratch, index=False, encoding="utf-8-sig")
