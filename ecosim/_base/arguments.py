"""Checks on the arguments of public functions. Each returns the value, or raises an error that names it.

Bounds and choices reach pydantic as its context, since an adapter takes far longer to make than to use.
"""

import math
import sys
from collections.abc import Collection
from numbers import Integral, Real
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import AfterValidator, BeforeValidator, Field, StrictInt, StrictStr, TypeAdapter, ValidationInfo

from ecosim._base.errors import brief, figure, shortened, suggest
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


def number(name: str, value: object, *, low: float = 0, high: float = math.inf) -> float:
    """A finite number within bounds."""
    return checked(_NUMBER, value, name, (low, high))


def whole(name: str, value: object, *, low: float = 0, high: float = math.inf) -> int:
    """A whole number within bounds; 3.0 passes."""
    return checked(_WHOLE, value, name, (low, high))


def positive(name: str, value: object) -> float:
    """A finite number above 0."""
    return checked(_POSITIVE, value, name)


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


def points(name: str, value: ArrayLike, lengths: Collection[int] = (2, 3)) -> NDArray[np.float64]:
    """One point or many, as a finite array of shape (n, length)."""
    return checked(_POINTS, value, name, lengths)
