"""Checks on the arguments of public functions. Each returns the value, or raises an error that names it.

Bounds and choices reach pydantic as its context, since an adapter takes far longer to make than to use.
"""

import math
import sys
from collections.abc import Collection
from functools import partial
from numbers import Integral, Real
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, BeforeValidator, Field, StrictInt, StrictStr, TypeAdapter, ValidationInfo

from ecosim._base import units
from ecosim._base.errors import ScenarioError, brief, figure, shortened, suggest
from ecosim._base.validation import checked, must_be, problem


def _real(value: Any) -> Any:
    """pydantic would also take text, True, a Decimal and an array of one element."""
    if isinstance(value, bool) or not isinstance(value, int | float | Real):
        raise ValueError
    return value


def _exact_int(value: Any) -> Any:
    """pydantic would round a large NumPy integer, and refuse a large float."""
    return int(value) if isinstance(_real(value), int | Integral) or float(value).is_integer() else value


def _within(value: float, info: ValidationInfo) -> float:
    low, high = info.context or (-math.inf, math.inf)
    if low <= value <= high and abs(value) > sys.float_info.max:
        raise problem("", f"is too large a number: {brief(value)}")
    if not low <= value <= high:
        bounds = f"at least {figure(low)}" if high == math.inf else f"from {figure(low)} to {figure(high)}"
        raise problem("", f"must be {bounds}, not {figure(value)}")
    return value


def _known(value: Any, info: ValidationInfo) -> str:
    known = info.context or ()
    if not (isinstance(value, str) and value in known):
        raise problem("", f"cannot be {brief(value)}; {suggest(value, known)}")
    return value


def _coordinates(value: Any, info: ValidationInfo) -> NDArray[np.float64]:
    try:
        array = np.atleast_2d(np.asarray(value, dtype=np.float64))
    except (TypeError, ValueError, OverflowError) as error:
        raise problem("", f"must be numbers: {shortened(str(error))}") from None
    lengths = info.context or ()
    if array.ndim != 2 or array.shape[1] not in lengths:
        wanted = " or ".join(map(str, lengths))
        raise problem("", f"needs {wanted} coordinates a point, but has shape {np.shape(value)}")
    if not np.isfinite(array).all():
        raise problem("", "must be finite")
    return array


def _above_zero(value: float) -> float:
    if value <= 0:
        raise problem("", f"must be above 0, not {value:g}")
    return value


_Finite = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_real), must_be("a finite number")]
_Whole = Annotated[StrictInt, BeforeValidator(_exact_int), must_be("a whole number")]
_Color = Annotated[StrictStr, Field(pattern="^#[0-9a-fA-F]{6}$"), must_be("a colour such as '#ffffff'")]

_NUMBER: TypeAdapter[float] = TypeAdapter(Annotated[_Finite, AfterValidator(_within)])
_POSITIVE: TypeAdapter[float] = TypeAdapter(Annotated[_Finite, AfterValidator(_above_zero)])
_WHOLE: TypeAdapter[int] = TypeAdapter(Annotated[_Whole, AfterValidator(_within)])
_COLOR: TypeAdapter[str] = TypeAdapter(_Color)
_CHOICE: TypeAdapter[str] = TypeAdapter(Annotated[Any, AfterValidator(_known)])
_POINTS: TypeAdapter[NDArray[np.float64]] = TypeAdapter(Annotated[Any, AfterValidator(_coordinates)])


def _is_numeric(value: Any) -> bool:
    """NumPy looks through a long list much faster than Python does."""
    try:
        return not isinstance(value, str) and np.asarray(value).dtype.kind in "biuf"
    except (TypeError, ValueError):
        return False


def in_unit(name: str, value: Any, unit: str) -> Any:
    """The value with each quantity as a number in `unit`, if there is a unit. It checks nothing else."""
    if not unit or _is_numeric(value):
        return value
    if getattr(getattr(value, "dtype", None), "kind", None) in ("U", "O"):
        value = value.tolist()
    try:
        return units.each(partial(units.number_in, unit), value)
    except ScenarioError as error:
        raise ScenarioError(f"{name} {error}") from None


def run_length(seconds: object, duration: object) -> float | None:
    """The length of a run in seconds, from whichever of its two arguments was given."""
    if seconds is not None and duration is not None:
        raise ScenarioError("give seconds or duration, which are two names for one thing, not both")
    name, value = ("seconds", seconds) if duration is None else ("duration", duration)
    return None if value is None else number(name, value, unit="s")


def number(name: str, value: object, *, low: float = 0, high: float = math.inf, unit: str = "") -> float:
    """A finite number within bounds; with a `unit`, also a quantity."""
    return checked(_NUMBER, in_unit(name, value, unit), name, (low, high))


def whole(name: str, value: object, *, low: float = 0, high: float = math.inf) -> int:
    """A whole number within bounds; 3.0 passes."""
    return checked(_WHOLE, value, name, (low, high))


def positive(name: str, value: object, *, unit: str = "") -> float:
    """A finite number above 0; with a `unit`, also a quantity."""
    return checked(_POSITIVE, in_unit(name, value, unit), name)


def angle(name: str, value: object) -> float:
    """A finite number of degrees."""
    return number(name, value, low=-math.inf)


def choice(name: str, value: object, known: Collection[str]) -> str:
    """One of `known`."""
    return checked(_CHOICE, value, name, known)


def color(name: str, value: object) -> tuple[int, int, int]:
    """A "#rrggbb" colour, as its bytes."""
    red, green, blue = bytes.fromhex(checked(_COLOR, value, name)[1:])
    return red, green, blue


def points(
    name: str, value: object, lengths: Collection[int] = (2, 3), *, unit: str = ""
) -> NDArray[np.float64]:
    """One point or many, as a finite array of shape (n, length)."""
    return checked(_POINTS, in_unit(name, value, unit), name, lengths)
