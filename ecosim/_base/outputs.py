"""Guards for the files that ecosim writes: nothing is replaced unasked, or by half a file."""

import glob
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakKeyDictionary

from ecosim._base.claims import Claim, refuse_if_claimed
from ecosim._base.errors import FileError, OutputExistsError

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]
Inputs = Iterable[PathLike | None]

_sources: set[Path] = set()
open_runs: "WeakKeyDictionary[object, Path]" = WeakKeyDictionary()
"""The file of each reader. Only another run may replace it, as when a notebook's cell is run again."""


def protect(source: PathLike) -> None:
    """No output of this process will replace `source`: a scenario, a map, or the like."""
    _sources.add(Path(source).absolute())


def real_file(path: PathLike) -> Path:
    """The file that a symbolic link leads to; any other path as it is."""
    given = Path(path).expanduser()
    return Path(os.path.realpath(given)) if given.is_symlink() else given


def _is_same_file(target: Path, source: PathLike) -> bool:
    try:
        return target.samefile(source)
    except (OSError, ValueError):  # it is gone, or was never a file's name
        return False


def _refuse_input(target: Path, inputs: Inputs) -> None:
    for source in filter(None, [*inputs, *_sources]):
        if _is_same_file(target, source):
            raise FileError(
                f"cannot write {target}: it would replace the input {source}; choose another name"
            )


def check_output(path: PathLike, *, overwrite: bool, inputs: Inputs = (), claim: Claim | None = None) -> Path:
    """Return the file to write for `path`, if that may be done, before any work is spent on it.

    Not even `overwrite` replaces one of `inputs`, a protected file, a link, or what a live job is writing.
    That job itself gives its `claim`.
    """
    target = real_file(path)
    if target.is_dir():
        raise FileError(f"cannot write {target}: it is a folder")
    if os.path.lexists(target):
        if not target.is_file():
            raise FileError(f"cannot write {path}: it is a device, a pipe or a loop of links, and no file")
        _refuse_input(target, inputs)
    if claim:
        claim.confirm()
    else:
        refuse_if_claimed(target)
    if target.exists() and not overwrite:
        raise OutputExistsError(f"{target} exists; pass overwrite=True (--force) to replace it")
    if not target.parent.is_dir():
        raise FileError(f"cannot write {target}: the folder {target.parent} does not exist")
    if not os.access(target.parent, os.W_OK):
        raise FileError(f"cannot write {target}: no permission to write in {target.parent}")
    return target


class Scratch:
    """A hidden name beside `target`, under which a file is written until it is whole."""

    def __init__(self, target: Path, *, suffix: str = "") -> None:
        name = target.name.removesuffix(suffix)
        self.path = target.with_name(f".{name[:100]}.{secrets.token_hex(4)}.part{suffix}")
        self._target = target

    def publish(self, *, overwrite: bool, claim: Claim | None = None) -> None:
        self.path.replace(check_output(self._target, overwrite=overwrite, claim=claim))

    def publish_if_first(self) -> None:
        """Of several processes that write the same target at once, the first one's file stays."""
        try:
            self._target.hardlink_to(self.path)  # unlike a rename, it never replaces
        except OSError:
            if not self._target.exists():  # a file system without links
                self.path.rename(self._target)

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.discard()


def clear_scratch(target: Path) -> None:
    """Remove what killed writers of `target` left. A name that `Scratch` cut short may be another file's."""
    for stale in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.part"):
        with suppress(OSError):
            stale.unlink()


@contextmanager
def atomic_output(path: PathLike, *, overwrite: bool, inputs: Inputs = ()) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if the block succeeds."""
    target = check_output(path, overwrite=overwrite, inputs=[*inputs, *open_runs.values()])
    with Scratch(target, suffix=Path(path).suffix) as scratch:
        yield scratch.path
        scratch.publish(overwrite=overwrite)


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


def write_csv(table: "pd.DataFrame", path: PathLike, *, overwrite: bool, inputs: Inputs = ()) -> None:
    """Write a table as UTF-8, with the byte-order mark by which Excel recognises that."""
    safe = table.rename(columns=_as_text).apply(
        lambda column: column if column.dtype.kind in "biufM" else column.map(_as_text)
    )
    with atomic_output(path, overwrite=overwrite, inputs=inputs) as scratch:
        safe.to_csv(scratch, index=False, encoding="utf-8-sig")
