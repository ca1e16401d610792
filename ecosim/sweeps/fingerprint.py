"""Tells whether a user's function is the one that a sweep began with.

Pickles differ from one process to the next, and a lambda's source cannot be told from the rest of its line.
So this hashes bytecode, and the plain values and functions of the same module that the code refers to.
"""

import functools
import hashlib
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
"""Fingerprints compare only within one version of Python."""


def fingerprint(function: Any) -> str:
    return _Hasher().digest(function)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


class _Hasher:
    def __init__(self) -> None:
        self._open: set[int] = set()

    def digest(self, value: Any) -> str:
        if id(value) in self._open:
            return "itself"
        self._open.add(id(value))
        parts = self._parts(value)
        text = parts if isinstance(parts, str) else ",".join(self.digest(part) for part in parts)
        self._open.remove(id(value))
        return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]

    def _parts(self, value: Any) -> str | list[Any]:
        if value is None or isinstance(value, int | float | str | bytes | range | PurePath | np.generic):
            return repr(value)
        if isinstance(value, Mapping | list | tuple):
            return list(value.items() if isinstance(value, Mapping) else value)
        if isinstance(value, set | frozenset):
            return ",".join(sorted(map(self.digest, value)))
        if isinstance(value, np.ndarray):
            data = value.tolist() if value.dtype.hasobject else hashlib.sha256(value.tobytes()).digest()
            return [value.shape, data]
        if type(value).__name__ in ("DataFrame", "Series"):
            return [np.asarray(part) for part in (value, *value.axes)]
        return self._callable_parts(value)

    def _callable_parts(self, value: Any) -> str | list[Any]:
        if isinstance(value, CodeType):
            return [value.co_code, value.co_consts, value.co_names]
        if isinstance(value, FunctionType):
            return _function_parts(value)
        if isinstance(value, functools.partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        call = getattr(type(value), "__call__", None)  # noqa: B004
        if isinstance(call, FunctionType) or (is_dataclass(value) and not isinstance(value, type)):
            return [call, getattr(value, "__dict__", None)]
        return type(value).__qualname__


def _function_parts(function: FunctionType) -> list[Any]:
    parts: list[Any] = [function.__code__, function.__defaults__, function.__kwdefaults__]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # an empty cell
            parts.append(cell.cell_contents)
    for name in dict.fromkeys(_names(function.__code__)):
        value = function.__globals__.get(name)
        from_elsewhere = callable(value) and getattr(value, "__module__", None) != function.__module__
        if name in function.__globals__ and (not from_elsewhere or isinstance(value, functools.partial)):
            parts.append((name, value))
    return parts
