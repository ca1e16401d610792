"""The tables and columns that C declares, whether or not a scenario switches them on."""

from dataclasses import dataclass
from typing import Any

from ecosim._base import _native
from ecosim._base._native import lib

MODEL_CODES = {"thesis": lib.ES_THESIS_MODEL, "wildlife": lib.ES_WILDLIFE_MODEL}


def suits(only: int, model: str) -> bool:
    """Whether a declaration exists in a model."""
    return only in (lib.ES_ANY_MODEL, MODEL_CODES[model])


@dataclass(frozen=True)
class DeclaredTable:
    """An `es_table_info`."""

    number: int
    columns: dict[str, Any]
    """The `es_column_info` of each, but for caches."""
    kind_column: str
    kill_order: int
    framed: bool
    only: int
    first_id: int


def _declared(number: int, info: Any) -> DeclaredTable:
    columns = {_native.text(one.name): one for one in _native.named_rows(info.columns) if not one.scratch}
    return DeclaredTable(
        number,
        columns,
        _native.text(info.kind_column),
        info.kill_order,
        info.framed,
        info.only,
        info.first_id,
    )


TABLES = {
    _native.text(info.name): _declared(number, info)
    for number, info in enumerate(_native.listed(lib.es_declared_table))
}
FRAME_TABLES = tuple(name for name, table in TABLES.items() if table.framed)


def table_of_id(id: int) -> str:
    """The framed table whose range of ids holds this one. A carcass keeps the id of its animal."""
    return max(
        (name for name in FRAME_TABLES if TABLES[name].first_id <= id), key=lambda name: TABLES[name].first_id
    )


def is_internal(table: str, column: str) -> bool:
    """Whether a column is a built-in one that users get only if they ask for it."""
    return column in TABLES[table].columns and bool(TABLES[table].columns[column].internal)


def is_reserved(model: str, table: str, column: str) -> bool:
    """Whether a user's column cannot have this name."""
    return bool(lib.es_is_reserved(MODEL_CODES[model], TABLES[table].number, column.encode()))
