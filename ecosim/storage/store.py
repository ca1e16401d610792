"""Where a run's datasets live. This file has the interface, and the store that keeps them in memory."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base._native import lib
from ecosim._base.version import __version__
from ecosim.scenarios import Scenario
from ecosim.tables import Column

FORMAT, CHECKPOINT_FORMAT, FORMAT_VERSION = "ecosim-run", "ecosim-checkpoint", 1
RUNNING, COMPLETE, INTERRUPTED = "running", "complete", "interrupted"
_COPY_BYTES = 16 << 20


def model_version(model: str) -> int:
    """The version of a model's rules in this ecosim."""
    return int(lib.es_model_version() if model == "thesis" else lib.es_wildlife_version())


def identity(kind: str, scenario: Scenario) -> dict[str, Any]:
    """The root attributes that say what a file is, and what made it."""
    versions = {"model_version": model_version(scenario.model), "ecosim_version": __version__}
    return {"format": kind, "format_version": FORMAT_VERSION} | versions


class Sink(ABC):
    """The writing side: declare everything, `begin`, `publish`, `append` any number of times, `finish`."""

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

    def append_meanwhile(self, batch: Mapping[str, NDArray[Any]]) -> None:
        """As `append`, but it may return first. `settle` must come before any other call."""
        self.append(batch)

    def settle(self) -> None:  # noqa: B027
        """Wait for `append_meanwhile`, and raise what it raised."""

    @abstractmethod
    def publish(self) -> None:
        """Let others see it."""

    @abstractmethod
    def finish(self, status: str) -> None: ...


class Store(ABC):
    """The reading side."""

    path: Path | None = None
    status: str = RUNNING

    @abstractmethod
    def attributes(self, group: str) -> Mapping[str, Any]: ...

    @abstractmethod
    def groups(self) -> list[str]: ...

    @abstractmethod
    def declared(self, group: str) -> dict[str, Column]:
        """A group's datasets, in the order of their making; empty if there is no such group."""

    @abstractmethod
    def growth(self) -> dict[str, tuple[int, int]]:
        """The length and the rows in a chunk of each growing dataset."""

    def columns(self, group: str) -> dict[str, Column]:
        """As `declared`, with the labels that were added as the run went."""
        return {name: self._labelled(column) for name, column in self.declared(group).items()}

    def _labelled(self, column: Column) -> Column:
        if not column.more_labels:
            return column
        more = (name.decode(errors="replace") for name in self.read(column.more_labels))
        return replace(column, labels=(*(column.labels or ()), *more))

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
        for path, rows in {path: np.array(rows) for path, rows in batch.items()}.items():
            self._pieces[path].append(rows)

    def publish(self) -> None:
        """It has no name to take."""

    def finish(self, status: str) -> None:
        self.status = status

    def attributes(self, group: str) -> Mapping[str, Any]:
        return self._attributes.get(group, {})

    def groups(self) -> list[str]:
        return list(dict.fromkeys([*self._attributes, *(path.rpartition("/")[0] for path in self._columns)]))

    def growth(self) -> dict[str, tuple[int, int]]:
        return {path: (sum(map(len, self._pieces[path])), rows) for path, rows in self._chunk_rows.items()}

    def declared(self, group: str) -> dict[str, Column]:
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


def _pieces(
    growth: Mapping[str, tuple[int, int]], columns: Mapping[str, Column], lengths: Mapping[str, int] | None
) -> Iterator[tuple[str, slice, int]]:
    """The path, rows and bytes of each piece of a copy. No chunk lies in two pieces."""
    for path, (length, chunk_rows) in growth.items():
        end = length if lengths is None else lengths[path]
        row_bytes = max(1, columns[path].dtype.itemsize * int(np.prod(columns[path].shape)))
        stride = chunk_rows * max(1, _COPY_BYTES // (row_bytes * chunk_rows))
        for first in range(0, end, stride):
            last = min(first + stride, end)
            yield path, slice(first, last), (last - first) * row_bytes


def copy_store(
    store: Store,
    sink: Sink,
    lengths: Mapping[str, int] | None = None,
    root: Mapping[str, Any] | None = None,
    on_progress: Callable[[float], object] = lambda share: None,
) -> None:
    """Begin a sink with a store's rows, or with the first `lengths` of them and some new root attributes."""
    growth, columns = store.growth(), {}
    for group in store.groups():
        sink.describe(group, {**store.attributes(group), **(root if root and not group else {})})
        for name, column in store.declared(group).items() if group else ():
            columns[path := f"{group}/{name}"] = column
            if path in growth:
                sink.declare(path, column, growth[path][1])
            else:
                sink.put(path, column, store.read(path))
    sink.begin()
    pieces = list(_pieces(growth, columns, lengths))
    batch: dict[str, NDArray[Any]] = {}
    total, done = sum(size for *_, size in pieces), 0
    for path, rows, size in pieces:
        if path in batch or sum(values.nbytes for values in batch.values()) > _COPY_BYTES:
            sink.append(batch)
            on_progress(done / total)
            batch = {}
        batch[path], done = store.read(path, rows), done + size
    sink.append(batch)
