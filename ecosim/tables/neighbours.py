"""Finding rows of a table, by place or by id."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecosim._base import _native, arguments
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, brief

Rows = NDArray[np.int64]


class Located(Protocol):
    """A table with the columns id, x and y."""

    name: str

    def __len__(self) -> int: ...
    def __getitem__(self, name: str) -> NDArray[Any]: ...


def as_ids(ids: ArrayLike, name: str = "ids") -> Rows:
    try:
        values = np.asarray(sorted(ids) if isinstance(ids, set | frozenset) else ids)
    except (TypeError, ValueError):
        raise ScenarioError(f"{name} must be a list of whole numbers, not {brief(ids)}") from None
    if values.size and values.dtype.kind not in "iu":
        hint = '; for a mask, pass table["id"][mask]' if values.dtype == bool and name == "ids" else ""
        raise ScenarioError(f"{name} must be whole numbers, not {values.dtype}{hint}")
    return np.asarray(values, np.int64, order="C")


def find_rows(ids: Rows, wanted: Rows) -> Rows:
    """The row of each wanted id, or -1."""
    rows = np.flatnonzero(np.isin(ids, wanted)) if wanted.size else wanted
    if not rows.size:
        return np.full(wanted.shape, -1)
    rows = rows[np.argsort(ids[rows])]
    found = rows[np.minimum(np.searchsorted(ids[rows], wanted), len(rows) - 1)]
    return np.where(ids[found] == wanted, found, -1)


class _Places:
    """Owns an `es_places` and what it points to."""

    def __init__(self, x: NDArray[Any], y: NDArray[Any]) -> None:
        with np.errstate(over="ignore"):
            self._arrays = [np.ascontiguousarray(values, np.float32) for values in (x, y)]
        self.count = len(x)
        self.pointer = _native.new(
            "es_places *", (len(x), *(_native.pointer(a, "float") for a in self._arrays))
        )


def _queries(points: ArrayLike) -> _Places:
    points = arguments.in_unit("points", points, "m")
    try:
        array = np.asarray(points, np.float64)
    except (ValueError, TypeError, OverflowError):
        raise ScenarioError("points must be numbers, of shape (n, 2)") from None
    if array.shape in ((2,), (0,)):
        array = array.reshape(-1, 2)
    if array.ndim != 2 or array.shape[1] != 2:
        raise ScenarioError(f"points must have shape (n, 2), not {array.shape}; see table.points()")
    return _Places(array[:, 0], array[:, 1])


def _candidates(table: Located, among: ArrayLike | None) -> tuple[_Places, Rows | None]:
    if among is None:
        return _Places(table["x"], table["y"]), None
    mask = np.asarray(among)
    if mask.dtype != bool or mask.shape != (len(table),):
        raise ScenarioError(f"among must be {len(table)} booleans, one a row of {table.name}")
    rows = np.flatnonzero(mask)
    return _Places(table["x"][rows], table["y"][rows]), rows


def _one_each(name: str, values: ArrayLike, count: int, dtype: type) -> NDArray[Any]:
    try:
        with np.errstate(over="ignore"):
            return np.ascontiguousarray(np.broadcast_to(values, (count,)), dtype)
    except (ValueError, TypeError, OverflowError):
        raise ScenarioError(f"{name} must be one number, or one for each of the {count} points") from None


def within(
    table: Located, points: ArrayLike, radius: ArrayLike, among: ArrayLike | None
) -> tuple[Rows, Rows]:
    queries, (places, rows) = _queries(points), _candidates(table, among)
    radii = _one_each("radius", radius, queries.count, np.float32)
    data, count = _native.new("int64_t **"), _native.new("int64_t *")
    _native.check(
        lib.es_places_within(places.pointer, queries.pointer, _native.pointer(radii, "float"), data, count)
    )
    pairs = _native.view(data[0], lib.es_view_release, np.int64, (count[0], 2))
    return pairs[:, 0].copy(), pairs[:, 1].copy() if rows is None else rows[pairs[:, 1]]


def nearest(
    table: Located, points: ArrayLike, limit: float, among: ArrayLike | None, skip: ArrayLike | None
) -> tuple[Rows, NDArray[np.float32]]:
    queries, (places, rows) = _queries(points), _candidates(table, among)
    ids = np.ascontiguousarray(table["id"] if rows is None else table["id"][rows])
    own = None if skip is None else _one_each("skip", as_ids(skip, "skip"), queries.count, np.int64)
    if own is not None:
        own = (np.clip(own, -1, len(ids)) if rows is None else find_rows(rows, own)).astype(np.int32)
    found, distances = np.empty(queries.count, np.int64), np.empty(queries.count, np.float32)
    given = places.pointer, _native.pointer(ids, "int64_t"), queries.pointer, _native.pointer(own, "int32_t")
    results = _native.pointer(found, "int64_t"), _native.pointer(distances, "float")
    _native.check(lib.es_places_nearest(*given, limit, *results))
    return found if rows is None else np.append(rows, -1)[found], distances
