"""`Table`, which users read, and the description of the columns of a table in C."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecosim._base import _native, arguments
from ecosim._base._native import lib
from ecosim._base.errors import UnknownNameError, brief, suggest
from ecosim._base.units import Quantity
from ecosim.tables import neighbours
from ecosim.tables.declarations import is_internal

if TYPE_CHECKING:
    import pandas as pd

_CODES = {
    lib.ES_U8: "u1",
    lib.ES_I32: "i4",
    lib.ES_I64: "i8",
    lib.ES_F32: "f4",
    lib.ES_F64: "f8",
    lib.ES_BOOL: "?",
}
DTYPES = {code: np.dtype(name) for code, name in _CODES.items()}
Names = Mapping[str, tuple[str, ...]]
_INTERNAL = "internal: "  # a user's column may have the name of another model's internal one
_POINTER_BYTES = np.dtype(np.uintp).itemsize
_described: dict[Any, "Column"] = {}


@dataclass(frozen=True)
class Column:
    """What is known of a column, apart from its values."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...] = ()
    """That of the values in one row, which is empty for a single value."""
    unit: str = ""
    meaning: str = ""
    labels: tuple[str, ...] | None = None
    """The names of a coded column's codes."""
    more_labels: str = ""
    """In a run, the growing dataset in which those names go on."""

    def decode(self, values: NDArray[Any]) -> Any:
        """For pandas: a copy, with codes as categories. A code with no name is a missing value."""
        if self.labels is None:
            return np.array(values)
        import pandas as pd

        codes = np.where(values < len(self.labels), values.astype(np.int32), -1)
        return pd.Categorical.from_codes(codes, pd.Index(self.labels, dtype="str"))


class NativeTable:
    """The columns of an `es_table`. Its owner keeps the table alive and locked."""

    def __init__(self, pointer: Any, names: Names) -> None:
        self.pointer = pointer
        self.name = _native.text(lib.es_table_name(pointer))
        self.columns: dict[str, Column] = {}
        self.numbers: dict[str, int] = {}
        self._names, self._key = names, tuple(names.values())
        self.refresh()

    def refresh(self, pointer: Any = None) -> None:
        """Read the columns again, in place, from this table or from one that replaces it."""
        self.pointer = pointer or self.pointer
        self.columns.clear()
        for number in range(lib.es_table_columns(self.pointer)):
            info = lib.es_table_column(self.pointer, number)
            if not info.scratch:
                self.numbers[name := _native.text(info.name)] = number
                self.columns[name] = self._describe(info)

    def _describe(self, info: Any) -> Column:
        """A sweep sets up the same columns thousands of times. A built-in one's texts never move."""
        if info.own:
            return describe_column(info, self._names)
        key = _native.raw(info)[_POINTER_BYTES:], self._key  # all but its name
        if key not in _described:
            if len(_described) > 10_000:
                _described.clear()
            _described[key] = describe_column(info, self._names)
        return _described[key]

    def __len__(self) -> int:
        return int(lib.es_table_rows(self.pointer))

    def view(self, name: str) -> NDArray[Any]:
        column, data = self.columns[name], lib.es_table_view(self.pointer, self.numbers[name])
        return _native.view(data, lib.es_view_release, column.dtype, (len(self), *column.shape))


def _labels(info: Any, names: Names) -> tuple[str, ...] | None:
    """A built-in column can name a list of the scenario's, as in "*species", in place of its labels."""
    labels = _native.text(info.labels)
    if labels.startswith("*") and not info.own:
        return names[labels[1:]]
    return tuple(labels.split(",")) if labels else None


def describe_column(info: Any, names: Names) -> Column:
    """Translate an `es_column_info`."""
    mark = "" if info.own else "gene: " * info.gene + _INTERNAL * info.internal
    return Column(
        DTYPES[info.type],
        (info.width,) if info.width > 1 else (),
        _native.text(info.unit),
        mark + _native.text(info.meaning),
        _labels(info, names),
    )


def native_tables(
    getter: Any, handle: Any, names: Names, wanted: Callable[[str], object] = bool
) -> list[NativeTable]:
    """Every table that `getter(handle, index)` gives, if its name is wanted."""
    pointers = _native.listed(getter, handle)
    return [NativeTable(p, names) for p in pointers if wanted(_native.text(lib.es_table_name(p)))]


class Table(ABC):
    """The animals, or other things of one kind, in a simulation or a frame, with one row for each.

    `table["x"]` is a read-only array with a value for each of the `len(table)` rows. Rows change places
    between steps, so follow an animal by its `id`.
    """

    def __init__(self, name: str, columns: Mapping[str, Column]) -> None:
        self.name = name
        self._columns = columns

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _values(self, name: str) -> NDArray[Any]: ...

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns."""
        return tuple(self._columns)

    def __getitem__(self, name: str) -> NDArray[Any]:
        self._column(name)
        return self._values(name)

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def _column(self, name: str) -> Column:
        if not isinstance(name, str) or name not in self._columns:
            raise UnknownNameError(f"{self.name} has no column {brief(name)}; {suggest(name, self._columns)}")
        return self._columns[name]

    def labels(self, name: str) -> tuple[str, ...]:
        """The names that the codes 0, 1, 2, ... of a column such as "species" stand for.

        It is empty for a column of plain numbers.
        """
        return self._column(name).labels or ()

    def unit(self, name: str) -> str:
        """The unit of a column, which is empty if it has none."""
        return self._column(name).unit

    def is_(self, name: str, *labels: str) -> NDArray[np.bool_]:
        """A mask of the rows in which a column has one of some labels, as in `is_("species", "wolf")`."""
        known = self.labels(name)
        for label in labels:
            if label not in known:
                raise UnknownNameError(
                    f"{self.name}.{name} has no value {brief(label)}; {suggest(label, known)}"
                )
        return np.isin(self[name], [known.index(label) for label in labels])

    def rows(self, ids: ArrayLike) -> NDArray[np.int64]:
        """The row that each id has now, or -1 if it is not in the table."""
        return neighbours.find_rows(self["id"], neighbours.as_ids(ids))

    def points(self, rows: Any = slice(None)) -> NDArray[np.float32]:
        """The x and y of the rows in metres, as an array of shape (n, 2).

        Args:
            rows: A mask or an index that picks some rows. By default, all.
        """
        return np.column_stack((self["x"][rows], self["y"][rows]))

    def within(
        self, points: ArrayLike, radius: ArrayLike, *, among: ArrayLike | None = None
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Find every row that lies within a distance of each of some points.

        Args:
            points: Their x and y in metres, with shape (n, 2).
            radius: The distance in metres, as one number for all points or one for each.
            among: A mask of the rows that can be found. By default, all.

        Returns:
            Two equally long arrays, with the number of the point and the row of each pair. They are ordered
            by point, and then by row.
        """
        return neighbours.within(self, points, arguments.in_unit("radius", radius, "m"), among)

    def nearest(
        self,
        points: ArrayLike,
        *,
        max_distance: Quantity = math.inf,
        among: ArrayLike | None = None,
        skip: ArrayLike | None = None,
    ) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """Find the row that is nearest to each of some points. The lowest id wins a tie.

        Args:
            points: Their x and y in metres, with shape (n, 2).
            max_distance: Rows that are farther away than this are not found.
            among: A mask of the rows that can be found. By default, all.
            skip: For each point a row that cannot be found, such as the animal's own.

        Returns:
            The rows, and their distances in metres. A point that finds none gets -1 and infinity.
        """
        limit = (
            math.inf if max_distance == math.inf else arguments.number("max_distance", max_distance, unit="m")
        )
        return neighbours.nearest(self, points, limit, among, skip)

    def to_pandas(self) -> "pd.DataFrame":
        """A copy as a DataFrame, in which columns with labels are categories.

        Internal columns, and those that hold several values in a row, are left out.
        """
        import pandas as pd

        shown = {
            name: c
            for name, c in self._columns.items()
            if not c.shape and not (c.meaning.startswith(_INTERNAL) and is_internal(self.name, name))
        }
        return pd.DataFrame({name: column.decode(self[name]) for name, column in shown.items()}, copy=False)

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self):,} rows of {', '.join(self._columns)}>"
