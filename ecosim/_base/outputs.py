"""Guards for the files that ecosim writes: nothing is replaced unasked, or by half a file."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ecosim._base.errors import FileError, OutputExistsError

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
