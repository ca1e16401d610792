"""The files in a sweep's folder, and the guards that a calibration's folder shares with it."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ecosim._base.claims import Claim, claims_folder
from ecosim._base.errors import FileError, OutputExistsError, warn
from ecosim._base.outputs import PathLike, Scratch, make_folder, real_file
from ecosim.sweeps.manifest import FORMAT, FORMAT_VERSION, Manifest, maps_digest
from ecosim.sweeps.rows import STATUSES, Row, read_rows
from ecosim.sweeps.start import CHECKPOINT, LANDSCAPE

MANIFEST, ROWS, RUNS, LOGS = "manifest.json", "rows", "runs", "logs"
NAMES = (MANIFEST, ROWS, RUNS, LOGS, LANDSCAPE, CHECKPOINT)
DISCARD_ADVICE = "choose another folder, or pass overwrite=True (--force) to discard its results"
_ROW_FILES = f"{ROWS}/[!.]*.jsonl"
_CONTENTS = (_ROW_FILES, f"{RUNS}/point-*-replicate-*.h5", LANDSCAPE, CHECKPOINT)


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        manifest = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise FileError(f"{folder} is not a sweep's folder: it has no {MANIFEST}") from None
    except (OSError, ValueError, RecursionError) as error:
        raise FileError(f"cannot read {path}: {error}") from None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise FileError(f"{path} is not the manifest of a sweep")
    if (version := manifest.get("format_version")) != FORMAT_VERSION:
        raise FileError(
            f"{folder} has format version {version}, and this ecosim reads {FORMAT_VERSION}; upgrade ecosim"
        )
    return manifest


def holds_results(folder: Path, manifest: str, kind: str) -> bool:
    """Whether a folder has a manifest of that name. It raises unless it is otherwise free for new results.

    Hidden files do not count, since they may be from a shard that is starting.
    """
    if folder.exists() and not folder.is_dir():
        raise OutputExistsError(f"{folder} is a file, and a {kind} needs a folder")
    names = {path.name for path in folder.glob("[!.]*")}
    if names and manifest not in names:
        raise OutputExistsError(f"{folder} holds other files and no {kind}; choose a new or an empty folder")
    return bool(names)


def existing_manifest(folder: Path) -> Manifest | None:
    """None where a new sweep can go."""
    return read_manifest(folder) if holds_results(folder, MANIFEST, "sweep") else None


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Shards write side by side, and nothing may discard the sweep until the last has ended."""
    if not os.access(folder, os.W_OK):  # a finished sweep can be read all the same
        yield
        return
    with Claim(folder, shared=True) as claim:
        yield
        claim.confirm()


def copy_folder(folder: Path, to: PathLike) -> None:
    """Copy the results to a new folder, without the marks of the jobs that are writing them."""
    if (target := Path(to).expanduser()).exists():
        raise OutputExistsError(f"{target} exists; choose a new folder")
    shutil.copytree(folder, real_file(target), ignore=shutil.ignore_patterns(claims_folder(folder).name))


def make(folder: Path) -> None:
    """A symbolic link stays one, also if it leads to a folder that is yet to be made."""
    make_folder(real_file(folder))


def write_if_first(path: Path, values: dict[str, Any]) -> None:
    """As JSON. Of shards that write together, the first one's file stays."""
    try:
        with Scratch(path) as scratch:
            with scratch.path.open("x", encoding="utf-8") as file:
                json.dump(values, file, indent=1)
                file.flush()
                os.fsync(file.fileno())
            scratch.publish_if_first()
    except OSError as error:
        raise FileError(f"cannot write in {path.parent}: {error.strerror or error}") from None


def create(folder: Path, manifest: Manifest) -> Manifest:
    """Return the manifest that holds: of shards that start together, the first one's."""
    write_if_first(folder / MANIFEST, manifest)
    return read_manifest(folder)


def own_files(folder: Path) -> list[Path]:
    """The files that a sweep has written, with the manifest last."""
    return [path for pattern in (*_CONTENTS, MANIFEST) for path in folder.glob(pattern)]


def check_clearing(folder: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse to discard a symbolic link, or a file that the new sweep reads."""
    read = {os.path.realpath(path) for path in inputs}
    for path in own_files(folder):
        if path.is_symlink() or os.path.realpath(path) in read:
            what = "a symbolic link" if path.is_symlink() else "an input of the new sweep"
            raise FileError(f"cannot discard {path}: it is {what}; move it away, or choose another folder")


def clear(folder: Path) -> None:
    """Remove a sweep's own files and no others; the manifest last, so that this can be repeated."""
    check_clearing(folder)
    for path in own_files(folder):
        path.unlink()
    for name in (ROWS, RUNS, LOGS):
        with suppress(OSError):
            (folder / name).rmdir()


def _checked_rows(path: Path, manifest: Manifest) -> Iterator[Row]:
    """A file may have been copied from another folder. Older rows name no functions or maps."""
    changed: set[str] = set()
    maps = maps_digest(manifest)
    for row in read_rows(path):
        if row["sweep"] != manifest["id"]:
            raise FileError(f"{path} holds the results of another sweep; move it away")
        if "maps" in manifest and row.get("maps", maps) != maps:
            raise FileError(f"{path} holds the results of a sweep on another map; move it away")
        changed |= {
            name for name, code in row.get("functions", {}).items() if code != manifest["functions"][name]
        }
        yield row
    if changed:
        message = (
            f"{path} comes from a sweep with another {' and '.join(sorted(changed))} function (or another"
            " version of Python or ecosim), so these results may mix two experiments; if so, move it away"
        )
        warn(message, RuntimeWarning)


def rows_of(folder: Path, manifest: Manifest, statuses: bytearray) -> Iterator[Row]:
    """Each row that is the best of its run so far, noting its place in `STATUSES` as it goes."""
    for path in sorted(folder.glob(_ROW_FILES)):
        for row in _checked_rows(path, manifest):
            if (rank := STATUSES.index(row["status"])) >= statuses[row["run"]]:
                statuses[row["run"]] = rank
                yield row


def statuses_of(folder: Path, manifest: Manifest, runs: int) -> bytearray:
    """A byte a run: the place of its status in `STATUSES`."""
    statuses = bytearray(runs)
    for _ in rows_of(folder, manifest, statuses):
        pass
    return statuses
