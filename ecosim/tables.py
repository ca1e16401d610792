"""Tables of entities, live or stored."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ecosim import _native
from ecosim._native import lib
from ecosim.errors import UnknownNameError, suggest

if TYPE_CHECKING:
    import pandas as pd

_DTYPES = {lib.ES_U8: "u1", lib.ES_I32: "i4", lib.ES_I64: "i8", lib.ES_F32: "f4", lib.ES_F64: "f8"}


@dataclass(frozen=True)
class Column:
    """What is known of a column, apart from its values."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...] = ()
    """Of one row."""
    unit: str = ""
    meaning: str = ""
    labels: tuple[str, ...] | None = None
    """The names of a coded column's codes."""

    def decode(self, values: NDArray[Any]) -> Any:
        """For pandas: a copy, with codes as categories. A code with no name is a missing value."""
        if self.labels is None:
            return np.array(values)
        import pandas as pd

        codes = np.where(values < len(self.labels), values.astype(np.int16), -1)
        return pd.Categorical.from_codes(codes, pd.Index(self.labels, dtype="str"))


class NativeTable:
    """The columns of an `es_table`. Its owner keeps the table alive and locked."""

    def __init__(self, pointer: Any, species: Sequence[str]) -> None:
        self.pointer = pointer
        self.name = _native.text(lib.es_table_name(pointer))
        self.columns: dict[str, Column] = {}
        self.numbers: dict[str, int] = {}
        for number in range(lib.es_table_columns(pointer)):
            info = lib.es_table_column(pointer, number)
            if not info.scratch:
                self.numbers[name := _native.text(info.name)] = number
                self.columns[name] = describe_column(info, species)

    def __len__(self) -> int:
        return int(lib.es_table_rows(self.pointer))

    def view(self, name: str) -> NDArray[Any]:
        column, data = self.columns[name], lib.es_table_view(self.pointer, self.numbers[name])
        return _native.view(data, lib.es_view_release, column.dtype, (len(self), *column.shape))


def describe_column(info: Any, species: Sequence[str]) -> Column:
    """Translate an `es_column_info`."""
    labels = _native.text(info.labels)
    return Column(
        np.dtype(_DTYPES[info.type]),
        (info.width,) if info.width > 1 else (),
        _native.text(info.unit),
        _native.text(info.meaning),
        tuple(species) if labels == "*species" else tuple(labels.split(",")) if labels else None,
    )


def native_tables(getter: Any, handle: Any, species: Sequence[str]) -> list[NativeTable]:
    """Every table that `getter(handle, index)` gives."""
    tables: list[NativeTable] = []
    while pointer := getter(handle, len(tables)):
        tables.append(NativeTable(pointer, species))
    return tables


class Table(ABC):
    """Entities of one kind. `table["x"]` is a read-only array with a value for each of `len(table)` rows."""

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
            raise UnknownNameError(f"{self.name} has no column {name!r}; {suggest(name, self._columns)}")
        return self._columns[name]

    def labels(self, name: str) -> tuple[str, ...]:
        """The names of a coded column's values, by code; empty for any other column."""
        return self._column(name).labels or ()

    def unit(self, name: str) -> str:
        """A column's unit; empty if it has none."""
        return self._column(name).unit

    def to_pandas(self) -> "pd.DataFrame":
        """A copy, with coded columns as categories. Internal and wide columns are left out."""
        import pandas as pd

        shown = {
            name: c
            for name, c in self._columns.items()
            if not c.shape and not c.meaning.startswith("internal")
        }
        return pd.DataFrame({name: column.decode(self[name]) for name, column in shown.items()}, copy=False)

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self):,} rows of {', '.join(self._columns)}>"
