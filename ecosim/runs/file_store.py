"""Reads a run file, closed or still being written."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from ecosim.errors import Error, FileError, StateError
from ecosim.outputs import PathLike
from ecosim.runs.store import CHECKPOINT_FORMAT, FORMAT, FORMAT_VERSION, Store
from ecosim.tables import Column

_KINDS = {FORMAT: "an ecosim run", CHECKPOINT_FORMAT: "an ecosim checkpoint"}
_HINTS = {FORMAT: "ecosim.open", CHECKPOINT_FORMAT: "Simulation.load"}


def _open_either_way(path: Path, **options: Any) -> Any:
    try:
        return h5py.File(path, "r", rdcc_nbytes=0, **options)
    except OSError as error:
        if "already open for write" not in str(error) and "SWMR" not in str(error):
            raise
        return h5py.File(
            path, "r", swmr=True, rdcc_nbytes=0, **options
        )  # its writer is at work, or was killed


def _open(path: Path, kind: str) -> Any:
    if not path.is_file():
        raise FileError(f"{path} is a folder, not a file" if path.is_dir() else f"there is no file {path}")
    try:
        try:
            return _open_either_way(path)
        except OSError as error:
            if "lock" not in str(error).replace(str(path), "").replace("block", ""):
                raise
            return _open_either_way(path, locking=False)  # a file system with no locks, or our own writer
    except OSError as error:
        if "signature not found" in str(error):
            raise FileError(f"{path} is not {_KINDS[kind]}: it is no HDF5 file") from None
        if "truncated" not in str(error) or not _is_unclosed(path):
            raise
    return h5py.File(path, "r", swmr=True, rdcc_nbytes=0, locking=False)


def _is_unclosed(path: Path) -> bool:
    """By the flags of HDF5's superblock. An open file can be shorter than the space that it has claimed."""
    with path.open("rb") as file:
        return file.read(12)[11:] not in (b"", b"\0")


def _plain(value: Any) -> Any:
    return (
        tuple(value.tolist())
        if isinstance(value, np.ndarray)
        else value.item()
        if isinstance(value, np.generic)
        else value
    )


class FileStore(Store):
    """Shows the rows that were committed when it was opened."""

    path: Path

    def __init__(self, path: PathLike, kind: str = FORMAT) -> None:
        self.path = Path(path).expanduser()
        self._datasets: dict[str, Any] = {}
        self._columns: dict[str, dict[str, Column]] = {}
        self._closed = False
        self.lengths: dict[str, int] = {}
        with self._reading():
            self._file = _open(self.path, kind)
            try:
                self._check_format(kind)
                if kind == FORMAT:
                    self._read_commit()
            except BaseException:
                self._file.close()
                raise

    def _read_commit(self) -> None:
        self.status = self._file["status"][()].decode(errors="replace")
        commit = self._file["commit"]
        self.lengths = dict(zip(commit.attrs["datasets"], commit[()].tolist(), strict=True))

    @property
    def plain(self) -> bool:
        """Whether its writer closed it."""
        return not _is_unclosed(self.path)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        if self._closed:
            raise StateError(f"the run {self.path} is closed")
        try:
            yield
        except Error:
            raise
        except PermissionError:
            raise FileError(f"no permission to read {self.path}") from None
        except (OSError, KeyError, RuntimeError, ValueError, TypeError) as error:
            raise FileError(f"{self.path} is damaged or cut short: {error}") from None

    def _check_format(self, kind: str) -> None:
        attributes = self._file.attrs
        if (found := str(attributes.get("format"))) != kind:
            if found in _KINDS:
                raise FileError(f"{self.path} is {_KINDS[found]}, not {_KINDS[kind]}; use {_HINTS[found]}")
            raise FileError(f"{self.path} is an HDF5 file, but not {_KINDS[kind]}")
        if attributes["format_version"] > FORMAT_VERSION:
            raise FileError(
                f"{self.path} has format version {attributes['format_version']}, and this ecosim reads up to"
                f" {FORMAT_VERSION}; upgrade ecosim"
            )

    def attributes(self, group: str) -> Mapping[str, Any]:
        with self._reading():
            stored = self._file[group or "/"].attrs.items()
            return {name: value if name == "seed" else _plain(value) for name, value in stored}

    def groups(self) -> list[str]:
        with self._reading():
            return list(_groups(self._file))

    def growth(self) -> dict[str, tuple[int, int]]:
        with self._reading():
            return {path: (length, self._dataset(path).chunks[0]) for path, length in self.lengths.items()}

    def declared(self, group: str) -> dict[str, Column]:
        with self._reading():
            if group not in self._columns:
                members = self._file[group].items() if group in self._file else ()
                self._columns[group] = {
                    name: _column(item) for name, item in members if isinstance(item, h5py.Dataset)
                }
        return dict(self._columns[group])

    def _dataset(self, path: str) -> Any:
        if path not in self._datasets:
            dataset = self._datasets[path] = self._file[path]
            if len(dataset) < self.lengths.get(path, 0):
                raise FileError(f"{self.path} is damaged or cut short: {path} lacks rows")
        return self._datasets[path]

    def pick(self, path: str, rows: NDArray[np.int64]) -> NDArray[Any]:
        with self._reading():
            dataset = self._dataset(path)
            values, source = np.empty(len(rows), dataset.dtype), dataset.id.get_space()
            source.select_elements(rows.reshape(-1, 1))
            dataset.id.read(h5py.h5s.create_simple(values.shape), source, values)
        return values

    def read(self, path: str, rows: slice = slice(None)) -> NDArray[Any]:
        with self._reading():
            dataset = self._dataset(path)
            values: NDArray[Any] = dataset[slice(*rows.indices(self.lengths.get(path, len(dataset))))]
        values.setflags(write=False)
        return values

    def close(self) -> None:
        self._closed = True
        self._file.close()


def _groups(group: Any) -> Iterator[str]:
    yield group.name.lstrip("/")
    for member in group.values():
        if isinstance(member, h5py.Group):
            yield from _groups(member)


def _column(dataset: Any) -> Column:
    attributes = dataset.attrs
    labels = _plain(attributes.get("labels"))
    unit, meaning, more_labels = (attributes.get(name, "") for name in ("units", "meaning", "more_labels"))
    return Column(dataset.dtype, dataset.shape[1:], unit, meaning, labels, more_labels)
