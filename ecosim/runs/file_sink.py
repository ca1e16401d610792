"""Writes a run to HDF5, so that a killed job leaves every committed row readable.

The file is in single-writer, multiple-reader mode, in which nothing can be created and only numbers can be
appended. After each batch is flushed, `commit` gets the new length of every growing dataset.
"""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from ecosim.errors import FileError
from ecosim.outputs import PathLike, check_output
from ecosim.runs.store import RUNNING, Sink
from ecosim.tables import Column

_STATUS_BYTES = 512


def _attribute(value: Any) -> Any:
    is_names = isinstance(value, tuple | list) and all(isinstance(item, str) for item in value)
    return np.array(value, h5py.string_dtype()) if is_names else value


class FileSink(Sink):
    """It is set up under a scratch name, and takes its own at `begin`."""

    def __init__(self, path: PathLike, *, overwrite: bool) -> None:
        self.path, self._overwrite = check_output(path, overwrite=overwrite), overwrite
        self._scratch = self.path.with_name(f".{self.path.name[:100]}.{secrets.token_hex(4)}.part")
        self._growing: dict[str, Any] = {}
        self._lengths: dict[str, int] = {}
        with self._writing():
            # No chunk cache: rows go straight from the simulation's buffers to the file.
            self._file = h5py.File(
                self._scratch, "x", libver=("v110", "v110"), rdcc_nbytes=0, track_order=True
            )

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError) as error:
            raise FileError(f"cannot write {self.path}: {error}") from None

    def _group(self, name: str) -> Any:
        if not name or name in self._file:
            return self._file[name or "/"]
        parent, _, own = name.rpartition("/")
        return self._group(parent).create_group(own, track_order=True)

    def _create(self, path: str, column: Column, **options: Any) -> Any:
        group, _, name = path.rpartition("/")
        with self._writing():
            dataset = self._group(group).create_dataset(name, dtype=column.dtype, **options)
            dataset.attrs["units"], dataset.attrs["meaning"] = column.unit, column.meaning
            if column.labels is not None:
                dataset.attrs["labels"] = _attribute(column.labels)
        return dataset

    def describe(self, group: str, attributes: Mapping[str, Any]) -> None:
        with self._writing():
            self._group(group).attrs.update({name: _attribute(value) for name, value in attributes.items()})

    def put(self, path: str, column: Column, values: NDArray[Any]) -> None:
        self._create(path, column, data=values)

    def declare(self, path: str, column: Column, chunk_rows: int) -> None:
        chunks = (chunk_rows, *(max(1, length) for length in column.shape))
        self._growing[path] = self._create(
            path,
            column,
            shape=(0, *column.shape),
            maxshape=(None, *chunks[1:]),
            chunks=chunks,
            fill_time="never",
        ).id
        self._lengths[path] = 0

    def begin(self) -> None:
        lengths = Column(np.dtype(np.int64), meaning="rows of each growing dataset that are safely written")
        status = Column(np.dtype(f"S{_STATUS_BYTES}"), meaning="running, complete, or why it stopped")
        self._commit = self._create("commit", lengths, data=list(self._lengths.values()))
        self._status = self._create("status", status, data=RUNNING.encode())
        with self._writing():
            self._commit.attrs["datasets"] = _attribute(list(self._lengths))
            self._file.swmr_mode = True
            self._file.flush()
        self._scratch.replace(check_output(self.path, overwrite=self._overwrite))

    def _write_rows(self, path: str, rows: NDArray[Any]) -> int:
        """Through h5py's low-level calls, which cost a fifth of its indexing."""
        dataset, start = self._growing[path], self._lengths[path]
        dataset.set_extent((start + len(rows), *rows.shape[1:]))
        if rows.size:
            target = dataset.get_space()
            target.select_hyperslab((start,) + (0,) * (rows.ndim - 1), rows.shape)
            dataset.write(h5py.h5s.create_simple(rows.shape), target, np.ascontiguousarray(rows))
        return start + len(rows)

    def append(self, batch: Mapping[str, NDArray[Any]]) -> None:
        with self._writing():
            lengths = self._lengths | {path: self._write_rows(path, rows) for path, rows in batch.items()}
            self._file.flush()
            self._commit[:] = list(lengths.values())
            self._commit.flush()
        self._lengths = lengths

    def finish(self, status: str) -> None:
        with self._writing():
            self._status[()] = status.encode()[:_STATUS_BYTES]
            self._file.close()

    def discard(self) -> None:
        """Remove a file that was never begun."""
        with suppress(OSError, RuntimeError):
            self._file.close()
        self._scratch.unlink(missing_ok=True)
