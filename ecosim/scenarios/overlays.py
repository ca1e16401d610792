"""A scenario's keys as plain nested dicts, and the laying of one such dict over another."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecosim._base.errors import ScenarioError, brief, shortened
from ecosim._base.limits import check_size, is_raster


class _Entire(dict[str, Any]):
    """A table that takes the place of the one below it, and is not merged with it."""


def nest(values: Mapping[Any, Any]) -> dict[str, Any]:
    """Turn dotted keys into nested dicts, and NumPy's numbers into Python's."""
    check_size(values)
    return _nest_into({}, values, ())


def _nest_into(nested: dict[str, Any], values: Mapping[Any, Any], path: tuple[str, ...]) -> dict[str, Any]:
    for dotted, value in values.items():
        parts = (brief(dotted) if isinstance(dotted, int | tuple) else str(dotted)).split(".")
        whole = (*path, *parts)
        if whole[0] == "layers" and whole[2:3] == ("source",) and len(whole) > 3:  # a time can have a dot
            parts[3 - len(path) :] = [".".join(whole[3:])]
        if whole[0] == "layers" and whole[2:] in (("source",), ("classes",)) and isinstance(value, Mapping):
            entries = {str(name): one if whole[2] == "source" else _plain(one) for name, one in value.items()}
            _table_at(nested, parts[:-1])[parts[-1]] = _Entire(entries)
        elif isinstance(value, Mapping):
            _nest_into(_table_at(nested, parts), value, (*path, *parts))
        else:
            _table_at(nested, parts[:-1])[parts[-1]] = (
                value if is_raster((*path, *parts), value) else _plain(value)
            )
    return nested


def _table_at(nested: dict[str, Any], parts: list[str]) -> dict[str, Any]:
    for part in parts:
        if not isinstance(nested.get(part), dict):
            nested[part] = {}
        nested = nested[part]
    return nested


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return _nest_into({}, value, ())
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return [_plain(item) for item in value] if isinstance(value, list | tuple | range) else value


def overlay(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return the base with the changes, table by table. None removes a key."""
    merged = dict(base)
    for name, value in changes.items():
        if isinstance(value, dict):
            below = None if isinstance(value, _Entire) else merged.get(name)
            merged[name] = overlay(below if isinstance(below, dict) else {}, value)
        elif value is None and name in merged:
            del merged[name]
        else:
            merged[name] = value
    return merged


def table_in(values: dict[str, Any], name: str) -> dict[str, Any]:
    """A table of a base, or an empty one. A base is not checked by itself, so it may hold anything."""
    if not isinstance(table := {} if values.get(name) is None else values[name], dict):
        raise ScenarioError(f"base: {shortened(name)} must be a table of keys, not {brief(table)}")
    return table
