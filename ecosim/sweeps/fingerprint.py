"""Tells whether a user's function is the one that a sweep began with.

Pickles differ from one process to the next, and a lambda's source cannot be told from the rest of its line.
So this hashes bytecode, and the state of whatever the code refers to. Libraries are known by name,
and so are ecosim's own functions, wherever it keeps them.
"""

import copyreg
import dataclasses
import functools
import hashlib
import random
import sys
from collections import ChainMap
from collections.abc import Iterator, Mapping, MappingView
from contextlib import suppress
from enum import Enum
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from pydantic import BaseModel

from ecosim.scenarios.fields import FrozenDict, Section
from ecosim.scenarios.first_keys import first_keys
from ecosim.scenarios.world import ArrayRaster, World
from ecosim.simulation import Simulation
from ecosim.simulation.hooks import Hook
from ecosim.storage.record import Record, as_given, stored_fields

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
METHOD = 3
"""Fingerprints compare only within one version of Python, and one of this way of taking them."""

_DEEPEST = 100  # objects within objects; well inside Python's limit on recursion
_SHARED_GENERATORS = (vars(random)["_inst"], vars(np.random.mtrand)["_rand"])  # seeded anew in each process
_ANNOTATORS = {"__annotate__", "__annotate_func__"}  # from Python 3.14; pickling makes them anew

_Parts = str | list[Any]


def fingerprint(function: Any) -> str:
    return _Hasher().digest(function)


def matches_method_2(function: Any, stored: str) -> bool | None:
    """Compare with a fingerprint of the first release. None if a difference may not be the user's."""
    hasher = _Method2Hasher()
    if hasher.digest(function) == stored:
        return True
    return None if hasher.unsure else False


class _Hasher:
    def __init__(self) -> None:
        self._open: set[int] = set()
        self._done: ChainMap[int, tuple[Any, str]] = ChainMap()  # holds each value, so that no id is reused

    def digest(self, value: Any) -> str:
        if id(value) in self._open or len(self._open) > _DEEPEST:
            return "itself"
        if id(value) not in self._done:
            self._open.add(id(value))
            parts = self._unordered(value) if isinstance(value, set | frozenset) else self.parts(value)
            text = parts if isinstance(parts, str) else ",".join(map(self.digest, parts))
            self._open.remove(id(value))
            self._done[id(value)] = value, hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
        return self._done[id(value)][1]

    def parts(self, value: Any) -> _Parts:
        return _own_parts(value) or _parts(value)

    def _unordered(self, members: set[Any] | frozenset[Any]) -> str:
        """A set's order differs between processes, so no member may leave anything for the next."""
        before, digests = self._done, []
        for member in members:
            self._done = before.new_child()
            digests.append(self.digest(member))
        self._done = before
        return ",".join(sorted(digests))


class _Method2Hasher(_Hasher):
    """The first release's method, which also hashed ecosim's own code and fields.

    It can be repeated for hooks, scenarios and records. Any other part of ecosim makes it `unsure`.
    """

    unsure = False

    def parts(self, value: Any) -> _Parts:
        if _is_own(value) and isinstance(value, Section):
            return [_kind(value), None, *_as_first_released(value)]
        if type(value) is Record:
            state = {
                name: part
                for name, part in stored_fields(as_given(value)).items()
                if (name, part) != ("layers", None)
            }
            return [*_object_parts(value)[:4], state, None, None]
        self.unsure |= _is_own(value) and not isinstance(value, Hook | FrozenDict | ArrayRaster)
        if isinstance(value, type) and not _is_library(value):
            self.unsure |= not _ANNOTATORS.isdisjoint(vars(value))  # it took those in too
        return _parts(value)


def _as_first_released(table: Section) -> list[tuple[str, Any]]:
    """The keys that it had then, and any later one that is off its default."""
    first = first_keys(type(table))
    later = [(key, value) for key, value in _chosen_keys(table) if key not in first]
    return [*((key, getattr(table, key)) for key in first), *later]


def _is_own(value: Any) -> bool:
    """Whether it is a function or an object of ecosim's. `functools.wraps` can fake `__module__`."""
    module = value.__globals__.get("__name__") if isinstance(value, FunctionType) else type(value).__module__
    return str(module).partition(".")[0] == "ecosim"


def _own_parts(value: Any) -> _Parts | None:
    """Nothing that a new version of ecosim may change: no code, and no field that is at its default."""
    if not _is_own(value):
        return None
    if isinstance(value, FunctionType):
        return None if "<" in value.__qualname__ else _name(value)  # one made on request has no name
    if isinstance(value, BaseModel):
        return [_kind(value), *_chosen_keys(value)]
    if dataclasses.is_dataclass(value):
        fields = ((field, getattr(value, field.name)) for field in dataclasses.fields(value))
        return [type(value), *((f.name, part) for f, part in fields if not _is_default(part, f.default))]
    return None


def _kind(value: Any) -> type:
    """A world is the same with or without its terrain on board."""
    return World if isinstance(value, World) else type(value)


def _is_default(value: Any, default: Any) -> bool:
    if isinstance(value, BaseModel):
        return default is not None and not _chosen_keys(value)
    return isinstance(value, str | int | float | tuple | dict | None) and repr(value) == repr(default)


def _chosen_keys(table: BaseModel) -> list[tuple[str, Any]]:
    fields = type(table).model_fields
    values = ((key, getattr(table, key)) for key in sorted(fields))
    return [(key, value) for key, value in values if not _is_default(value, fields[key].default)]


def _is_library(value: Any) -> bool:
    """Whether a class or a function is Python's, ecosim's or an installed package's."""
    module = str(getattr(value, "__module__", None))
    if file := getattr(sys.modules.get(module), "__file__", None):
        folders = PurePath(file).parents
        installed = any(folder.name in ("site-packages", "dist-packages") for folder in folders)
        return installed or PurePath(random.__file__).parent in folders or module.split(".")[0] == "ecosim"
    return module in sys.builtin_module_names


def _name(value: Any) -> str:
    """With the package alone, since libraries move things between their private modules."""
    package = str(getattr(value, "__module__", None)).partition(".")[0]
    return f"{package}.{getattr(value, '__qualname__', None) or getattr(value, '__name__', '')}"


def _parts(value: Any) -> _Parts:
    if isinstance(value, Enum):
        return [type(value).__qualname__, value.name, value.value]
    if value is None or isinstance(value, int | float | str | bytes | range | PurePath | np.generic):
        return repr(value)
    return _array_parts(value) or _container_parts(value) or _code_parts(value) or _object_parts(value)


def _array_parts(value: Any) -> _Parts | None:
    """By their contents, since they also hold caches."""
    if isinstance(value, np.ndarray):
        data = value.tolist() if value.dtype.hasobject else hashlib.sha256(value.tobytes()).digest()
        return [value.shape, str(value.dtype), data]
    kind = _name(type(value))
    if kind in ("pandas.DataFrame", "pandas.Series"):
        return [np.asarray(part) for part in (value, *value.axes)]
    return [value.to_dict(data="array")] if kind in ("xarray.DataArray", "xarray.Dataset") else None


def _container_parts(value: Any) -> _Parts | None:
    if not isinstance(value, Mapping | MappingView | list | tuple | BaseModel):
        return None
    items: Any = value.items() if isinstance(value, Mapping) else value
    attributes = None if _is_library(type(value)) else getattr(value, "__dict__", None)
    return [_kind(value), attributes, *items]


def _code_parts(value: Any) -> _Parts | None:
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, FunctionType):
        return _function_parts(value)
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, type):
        return _name(value) if _is_library(value) else _class_parts(value)
    if isinstance(value, property):
        return [value.fget, value.fset]
    if isinstance(value, functools.cached_property):
        return [value.func]
    if isinstance(value, classmethod | staticmethod):
        return [value.__func__]
    if _name(type(value)).startswith("numba.") and hasattr(value, "__wrapped__"):
        return [value.__wrapped__]  # its own state has a random id
    return value.__name__ if isinstance(value, ModuleType) else None


def _class_parts(kind: type) -> list[Any]:
    """Python and pickle keep notes of their own in a class, under names with two underscores."""
    own = [pair for pair in vars(kind).items() if not pair[0].startswith("__") or callable(pair[1])]
    return [kind.__bases__, *(pair for pair in own if pair[0] not in _ANNOTATORS)]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _function_parts(function: FunctionType) -> list[Any]:
    parts: list[Any] = [function.__code__, function.__defaults__, function.__kwdefaults__]
    if not _is_library(function):
        parts.append(vars(function))
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # an empty cell
            parts.append(cell.cell_contents)
    for name in dict.fromkeys(_names(function.__code__)):
        if name in function.__globals__:
            value = function.__globals__[name]
            parts.append((name, _name(value) if _is_imported(value, function) else value))
    return parts


def _is_imported(value: Any, user: FunctionType) -> bool:
    """Whether it is a function that a library offers to another module, and not one made on request."""
    if not isinstance(value, FunctionType) or value.__module__ == user.__module__:
        return False
    return _is_library(value) and "<locals>" not in value.__qualname__


def _object_parts(value: Any) -> _Parts:
    """What pickle would send to a worker. Of what cannot be sent, such as a lock, only the type."""
    if any(value is generator for generator in _SHARED_GENERATORS):
        return [type(value)]
    try:
        if isinstance(value, Simulation):
            return [value.digest(), value.scenario]
        reduce = copyreg.dispatch_table.get(type(value))
        reduced: Any = reduce(value) if reduce else value.__reduce_ex__(4)
    except Exception:
        return [type(value)]
    if isinstance(reduced, str):  # a builtin, a ufunc, or a function in a cache
        return [_name(value), reduced, None if _is_library(value) else getattr(value, "__wrapped__", None)]
    maker, *state = (list(part) if isinstance(part, Iterator) else part for part in reduced)
    call = getattr(type(value), "__call__", None)  # noqa: B004
    code = call if isinstance(call, FunctionType) else None
    return [type(value), code, _name(maker) if _is_library(maker) else maker, *state]
