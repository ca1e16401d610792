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
from ecosim.runs.store import FORMAT, FORMAT_VERSION, Store
from ecosim.tables import Column


def _open(path: Path) -> Any:
    if not path.is_file():
        raise FileError(
            f"{path} is a folder, not a run file" if path.is_dir() else f"there is no file {path}"
        )
    if not h5py.is_hdf5(path):
        raise FileError(f"{path} is not an ecosim run: it is no HDF5 file")
    try:
        return h5py.File(path, "r", rdcc_nbytes=0)
    except OSError as error:
        if "truncated" in str(error):
            raise
        return h5py.File(path, "r", swmr=True, rdcc_nbytes=0)  # its writer is at work, or was killed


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

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser()
        self._datasets: dict[str, Any] = {}
        self._columns: dict[str, dict[str, Column]] = {}
        self._closed = False
        with self._reading():
            self._file = _open(self.path)
            self._check_format()
            self.status = self._file["status"][()].decode(errors="replace")
            commit = self._file["commit"]
            self._lengths = dict(zip(commit.attrs["datasets"], commit[()].tolist(), strict=True))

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
        except (OSError, KeyError, RuntimeError) as error:
            raise FileError(f"{self.path} is damaged or cut short: {error}") from None

    def _check_format(self) -> None:
        attributes = self._file.attrs
        if str(attributes.get("format")) != FORMAT:
            raise FileError(f"{self.path} is an HDF5 file, but not an ecosim run")
        if attributes["format_version"] > FORMAT_VERSION:
            raise FileError(
                f"{self.path} has format version {attributes['format_version']}, and this ecosim reads up to"
                f" {FORMAT_VERSION}; upgrade ecosim"
            )

    def attributes(self, group: str) -> Mapping[str, Any]:
        with self._reading():
            return {name: _plain(value) for name, value in self._file[group or "/"].attrs.items()}

    def columns(self, group: str) -> dict[str, Column]:
        with self._reading():
            if group not in self._columns:
                members = self._file[group].items() if group in self._file else ()
                self._columns[group] = {
                    name: _column(item) for name, item in members if isinstance(item, h5py.Dataset)
                }
        return dict(self._columns[group])

    def _dataset(self, path: str) -> Any:
        if path not in self._datasets:
            self._datasets[path] = self._file[path]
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
            values: NDArray[Any] = dataset[slice(*rows.indices(self._lengths.get(path, len(dataset))))]
        values.setflags(write=False)
        return values

    def close(self) -> None:
        self._closed = True
        self._file.close()


def _column(dataset: Any) -> Column:
    attributes = dataset.attrs
    labels = _plain(attributes.get("labels"))
    return Column(
        dataset.dtype, dataset.shape[1:], attributes.get("units", ""), attributes.get("meaning", ""), labels
    )
