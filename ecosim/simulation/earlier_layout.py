"""Lets a run that an earlier release began go on with the columns and codes that its file has."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

from ecosim.storage.store import Store
from ecosim.tables import Column
from ecosim.tables.codes import recode

Axes = Mapping[str, Sequence[str]]


class EarlierLayout:
    """A newer column or state is off in an older scenario, so leaving it out loses nothing."""

    def __init__(self, store: Store, columns: Mapping[str, Column], axes: Mapping[str, Axes]) -> None:
        """`columns` and `axes` are those that a new run would have, by path."""
        self._columns, self._axes = columns, axes
        groups = {path.rpartition("/")[0] for path in columns}
        self._stored = {
            f"{group}/{name}": column for group in groups for name, column in store.declared(group).items()
        }
        self._stored_axes = {
            path: store.attributes(path.rpartition("/")[0]) for path in axes if path in self._stored
        }

    def fit(self, batch: Mapping[str, NDArray[Any]], named_causes: Sequence[str]) -> dict[str, NDArray[Any]]:
        """New rows as the file holds them."""
        return {
            path: self._fit(path, rows, named_causes) for path, rows in batch.items() if path in self._stored
        }

    def _fit(self, path: str, rows: NDArray[Any], named_causes: Sequence[str]) -> NDArray[Any]:
        for axis, (name, labels) in enumerate(self._axes.get(path, {}).items(), start=1):
            if (stored := tuple(self._stored_axes[path][name])) != tuple(labels):
                kept = rows.take([labels.index(label) for label in stored], axis)
                if name == "cause":  # a newer cause can have a user's name, which that release counted here
                    kept[..., stored.index("removed")] += rows.sum(axis, rows.dtype) - kept.sum(
                        axis, rows.dtype
                    )
                rows = kept
        column, more = self._stored[path], named_causes if self._stored[path].more_labels else ()
        return recode(rows, [*(self._columns[path].labels or ()), *more], [*(column.labels or ()), *more])
