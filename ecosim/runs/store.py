"""Where a run's datasets live. This file has the interface, and the store that keeps them in memory."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim.tables import Column

FORMAT, FORMAT_VERSION = "ecosim-run", 1
RUNNING, COMPLETE = "running", "complete"


class Sink(ABC):
    """The writing side: declare everything, `begin`, `append` any number of times, `finish`."""

    @abstractmethod
    def describe(self, group: str, attributes: Mapping[str, Any]) -> None:
        """Set attributes of a group; "" is the root."""

    @abstractmethod
    def put(self, path: str, column: Column, values: NDArray[Any]) -> None:
        """Store a dataset that does not grow."""

    @abstractmethod
    def declare(self, path: str, column: Column, chunk_rows: int) -> None:
        """Make an empty dataset that will grow."""

    @abstractmethod
    def begin(self) -> None: ...

    @abstractmethod
    def append(self, batch: Mapping[str, NDArray[Any]]) -> None:
        """Add rows to datasets, all or none."""

    @abstractmethod
    def finish(self, status: str) -> None: ...


class Store(ABC):
    """The reading side."""

    path: Path | None = None
    status: str = RUNNING

    @abstractmethod
    def attributes(self, group: str) -> Mapping[str, Any]: ...

    @abstractmethod
    def columns(self, group: str) -> dict[str, Column]:
        """A group's datasets, in the order of their making; empty if there is no such group."""

    @abstractmethod
    def read(self, path: str, rows: slice = slice(None)) -> NDArray[Any]: ...

    def pick(self, path: str, rows: NDArray[np.int64]) -> NDArray[Any]:
        """Some rows of a one-dimensional dataset."""
        return self.read(path)[rows]

    @abstractmethod
    def close(self) -> None: ...


class MemoryStore(Sink, Store):
    """A run without a file."""

    def __init__(self) -> None:
        self._attributes: dict[str, dict[str, Any]] = {}
        self._columns: dict[str, Column] = {}
        self._pieces: dict[str, list[NDArray[Any]]] = {}
        self._chunk_rows: dict[str, int] = {}

    def describe(self, group: str, attributes: Mapping[str, Any]) -> None:
        self._attributes.setdefault(group, {}).update(attributes)

    def put(self, path: str, column: Column, values: NDArray[Any]) -> None:
        self._columns[path], self._pieces[path] = column, [values]

    def declare(self, path: str, column: Column, chunk_rows: int) -> None:
        self.put(path, column, np.empty((0, *column.shape), column.dtype))
        self._chunk_rows[path] = chunk_rows

    def begin(self) -> None:
        self.status = RUNNING

    def append(self, batch: Mapping[str, NDArray[Any]]) -> None:
        copies = {path: np.array(rows) for path, rows in batch.items()}
        self._pieces |= {path: [*self._pieces[path], rows] for path, rows in copies.items()}

    def finish(self, status: str) -> None:
        self.status = status

    def attributes(self, group: str) -> Mapping[str, Any]:
        return self._attributes.get(group, {})

    def columns(self, group: str) -> dict[str, Column]:
        return {
            path.rpartition("/")[2]: c
            for path, c in self._columns.items()
            if path.rpartition("/")[0] == group
        }

    def read(self, path: str, rows: slice = slice(None)) -> NDArray[Any]:
        pieces = self._pieces[path]
        if len(pieces) > 1:
            pieces[:] = [np.concatenate(pieces)]
        values = pieces[0][rows]
        values.setflags(write=False)
        return values

    def close(self) -> None:
        """There is no file to close."""

    def copy_to(self, sink: Sink) -> None:
        """Write the whole run to another store."""
        for group, attributes in self._attributes.items():
            sink.describe(group, attributes)
        for path, column in self._columns.items():
            if path in self._chunk_rows:
                sink.declare(path, column, self._chunk_rows[path])
            else:
                sink.put(path, column, self.read(path))
        sink.begin()
        sink.append({path: self.read(path) for path in self._chunk_rows})
        sink.finish(self.status)
