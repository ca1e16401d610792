"""Reads a run file, closed or still being written."""

import ctypes
import json
import math
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from h5py._objects import phil  # the lock that h5py holds around each call of HDF5
from numpy.typing import NDArray

from ecosim._base.errors import Error, FileError, StateError, no_file
from ecosim._base.outputs import PathLike, open_runs
from ecosim.storage.store import CHECKPOINT_FORMAT, FORMAT, FORMAT_VERSION, Store
from ecosim.tables import Column

_KINDS = {FORMAT: "an ecosim run", CHECKPOINT_FORMAT: "an ecosim checkpoint"}
_READ_ATTEMPTS = 31  # two seconds in all
_HINTS = {FORMAT: "ecosim.open", CHECKPOINT_FORMAT: "Simulation.load"}


def _open_unclosed(path: Path, *, locking: bool | None) -> Any:
    """As a SWMR reader. That retries a bad checksum with pauses that double from 1 ns, by default 100 times,
    so a damaged file would hang it; h5py does not wrap the setting."""
    access = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    access.set_cache(0, 521, 0, 0.75)
    if locking is not None:
        access.set_file_locking(locking, False)
    hdf5 = ctypes.CDLL(h5py.h5p.__file__)
    with phil:
        hdf5.H5Pset_metadata_read_attempts(ctypes.c_int64(access.id), ctypes.c_uint(_READ_ATTEMPTS))
    flags = h5py.h5f.ACC_RDONLY | h5py.h5f.ACC_SWMR_READ
    return h5py.File(h5py.h5f.open(os.fsencode(path), flags, access))


def _open_either_way(path: Path, *, locking: bool | None = None) -> Any:
    try:
        return h5py.File(path, "r", rdcc_nbytes=0, locking=locking)
    except OSError as error:
        marked = "already open for write" in str(error) or "SWMR" in str(error)
        if not marked and not ("truncated" in str(error) and _is_unclosed(path)):
            raise
        return _open_unclosed(path, locking=locking)  # its writer is at work, or was killed


def _open(path: Path, kind: str) -> Any:
    if not path.is_file():
        raise FileError(f"{path} is a folder, not a file" if path.is_dir() else no_file(path))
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
        raise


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
                self.number = self._file.id.fileno  # the same for all who share the open file
                self.plain = not _is_unclosed(self.path)
                self._check_format(kind)
                if kind == FORMAT:
                    self._read_commit()
                    if self._file.swmr_mode:
                        self._refresh_shared()
            except BaseException:
                self._file.close()
                raise
            open_runs[self] = self.path.absolute()

    def _read_commit(self) -> None:
        self.status = self._file["status"][()].decode(errors="replace")
        commit = self._file["commit"]
        self.lengths = dict(zip(commit.attrs["datasets"], commit[()].tolist(), strict=True))

    def _refresh_shared(self) -> None:
        """In one process, the readers of a file share HDF5's cache, which is as old as the first of them.

        Refreshing a dataset that is open twice leaves its index stale, so the others let go of theirs first.
        """
        others = [one for one in list(open_runs) if isinstance(one, FileStore) and one.number == self.number]
        for other in others:
            other.release_datasets()
        for path in self.lengths if others else ():
            self._file[path].refresh()

    def release_datasets(self) -> None:
        """They are opened again when they are read."""
        while self._datasets:
            self._datasets.popitem()[1].id.close()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        if self._closed:
            raise StateError(f"the run {self.path} is closed")
        try:
            with phil:  # so that no other thread releases a dataset in the middle of a read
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

    @property
    def awaits_compression(self) -> bool:
        """Whether the run's record asks for compression, and the file has none yet."""
        with self._reading():
            return self.to_be_compressed and not self._dataset(next(iter(self.lengths))).compression

    @property
    def to_be_compressed(self) -> bool:
        with self._reading():
            return bool(json.loads(self._file.attrs["record"]).get("compress"))

    def groups(self) -> list[str]:
        with self._reading():
            return list(_groups(self._file))

    def growth(self) -> dict[str, tuple[int, int]]:
        with self._reading():
            return {path: (length, self._dataset(path).chunks[0]) for path, length in self.lengths.items()}

    def declared(self, group: str) -> dict[str, Column]:
        with self._reading():
            if group not in self._columns:
                members = _walkable(self._file[group]).items() if group in self._file else ()
                self._columns[group] = {
                    name: _column(item) for name, item in members if isinstance(item, h5py.Dataset)
                }
        return dict(self._columns[group])

    def _is_cut_short(self, dataset: Any, rows: int) -> bool:
        """Past the end of a file that was never closed, HDF5 reads zeros and says nothing."""
        if self.plain:
            return False
        first = (rows - 1) // dataset.chunks[0] * dataset.chunks[0]
        start = dataset.id.get_chunk_info_by_coord((first,) + (0,) * (dataset.ndim - 1)).byte_offset
        size = os.fstat(self._file.id.get_vfd_handle()).st_size
        return start is None or bool(start + (rows - first) * dataset.nbytes // len(dataset) > size)

    def _open_dataset(self, path: str) -> Any:
        """A compressed one keeps its last chunks, which frame after frame would otherwise unpack again."""
        dataset = self._file[path]
        if not dataset.compression:
            return dataset
        access = h5py.h5p.create(h5py.h5p.DATASET_ACCESS)
        access.set_chunk_cache(7, 2 * math.prod(dataset.chunks) * dataset.dtype.itemsize, 0)
        del dataset  # only the first to open it sets its cache
        return h5py.Dataset(h5py.h5d.open(self._file.id, path.encode(), access), readonly=True)

    def _dataset(self, path: str) -> Any:
        if path not in self._datasets:
            dataset, rows = self._open_dataset(path), self.lengths.get(path, 0)
            if len(dataset) < rows or (rows and dataset.size and self._is_cut_short(dataset, rows)):
                raise FileError(f"{self.path} is damaged or cut short: {path} lacks rows")
            self._datasets[path] = dataset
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
        open_runs.pop(self, None)
        self._file.close()


def _walkable(group: Any) -> Any:
    """HDF5 1.14 crashes if it meets damage while it sorts a group's members. Unsorted, it only fails."""
    group.id.links.iterate(lambda _: None, order=h5py.h5.ITER_NATIVE)
    return group


def _groups(group: Any) -> Iterator[str]:
    yield group.name.lstrip("/")
    for member in _walkable(group).values():
        if isinstance(member, h5py.Group):
            yield from _groups(member)


def _column(dataset: Any) -> Column:
    attributes = dataset.attrs
    labels = _plain(attributes.get("labels"))
    unit, meaning, more_labels = (attributes.get(name, "") for name in ("units", "meaning", "more_labels"))
    return Column(dataset.dtype, dataset.shape[1:], unit, meaning, labels, more_labels)
