"""Checks on the arguments of cameras, styles, renderers and rays. Each message names the argument."""

import math
import re
from collections.abc import Collection
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecosim.errors import ScenarioError, suggest


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` if it is a finite number from `low` to `high`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        result = float(value)
        if math.isfinite(result) and low <= result <= high:
            return result
    limits = f" from {low:g} to {high:g}" if high < math.inf else f" of {low:g} or more" * (low > -math.inf)
    raise ScenarioError(f"{name} must be a finite number{limits}, not {value!r}")


def positive(name: str, value: object) -> float:
    """Return `value` if it is a finite number above 0."""
    result = number(name, value)
    if result <= 0:
        raise ScenarioError(f"{name} must be above 0, not {value!r}")
    return result


def whole(name: str, value: object, low: int = 0, high: int = 2**63 - 1) -> int:
    """Return `value` if it is an integer from `low` to `high`."""
    if isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high:
        return int(value)
    limits = f"from {low} to {high}" if high < 2**63 - 1 else f"of {low} or more"
    raise ScenarioError(f"{name} must be a whole number {limits}, not {value!r}")


def choice(name: str, value: object, known: Collection[str]) -> str:
    """Return `value` if it is one of `known`."""
    if isinstance(value, str) and value in known:
        return value
    raise ScenarioError(f"{name} cannot be {value!r}; {suggest(value, known)}")


def color(name: str, value: object) -> tuple[int, int, int]:
    """Return the bytes of a "#rrggbb" colour."""
    if not (isinstance(value, str) and re.fullmatch("#[0-9a-fA-F]{6}", value)):
        raise ScenarioError(f"{name} must be a colour such as '#ffffff', not {value!r}")
    red, green, blue = bytes.fromhex(value[1:])
    return red, green, blue


def points(name: str, value: ArrayLike, lengths: Collection[int] = (2, 3)) -> NDArray[np.float64]:
    """Return one point or many as a finite array of shape (n, length)."""
    try:
        array = np.atleast_2d(np.asarray(value, dtype=np.float64))
    except (TypeError, ValueError) as error:
        raise ScenarioError(f"{name} must be numbers: {error}") from None
    if array.ndim != 2 or array.shape[1] not in lengths:
        wanted = " or ".join(map(str, lengths))
        raise ScenarioError(f"{name} needs {wanted} coordinates a point, but has shape {np.shape(value)}")
    if not np.isfinite(array).all():
        raise ScenarioError(f"{name} must be finite")
    return array
