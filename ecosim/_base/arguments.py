"""Checks on the arguments of public functions."""

import math
from numbers import Integral, Real
from typing import Any

from ecosim._base.errors import ScenarioError


def number(name: str, value: Any, *, low: float = 0, high: float = math.inf) -> float:
    """Return a finite number within bounds, or raise an error that names the argument."""
    if isinstance(value, bool) or not isinstance(value, Real) or not -math.inf < float(value) < math.inf:
        raise ScenarioError(f"{name} must be a finite number, not {value!r}")
    _check_bounds(name, value, low, high)
    return float(value)


def whole(name: str, value: Any, *, low: float = 0, high: float = math.inf) -> int:
    """Likewise a whole number; 3.0 passes."""
    is_whole = isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer())
    if isinstance(value, bool) or not is_whole:
        raise ScenarioError(f"{name} must be a whole number, not {value!r}")
    _check_bounds(name, int(value), low, high)
    return int(value)


def _check_bounds(name: str, value: Any, low: float, high: float) -> None:
    if not low <= value <= high:
        bounds = f"at least {low}" if high == math.inf else f"from {low} to {high}"
        raise ScenarioError(f"{name} must be {bounds}, not {value}")
