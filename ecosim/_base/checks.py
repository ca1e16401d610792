"""Checks on the arguments of cameras, styles, renderers and rays. Each message names the argument."""

import math
import re
from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, suggest


def positive(name: str, value: object) -> float:
    """Return `value` if it is a finite number above 0."""
    result = arguments.number(name, value, low=-math.inf)
    if result <= 0:
        raise ScenarioError(f"{name} must be above 0, not {value!r}")
    return result


def angle(name: str, value: object) -> float:
    """Return `value` if it is a finite number of degrees."""
    return arguments.number(name, value, low=-math.inf)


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
