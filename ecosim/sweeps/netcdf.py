"""Lets a sweep's Dataset be saved whole by any NetCDF writer.

A plain install has only SciPy's, whose whole numbers have 32 bits. No writer takes an array that mixes
text and numbers. An encoding changes only what is written, and not the values in memory.
"""

from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

if TYPE_CHECKING:
    import xarray as xr

_LARGEST_INT, _LARGEST_EXACT_FLOAT = 2**31 - 1, 2**53


def exact_attribute(number: int) -> int | float | str:
    """A whole number in a type that can be written exactly, since an attribute has no encoding."""
    if abs(number) <= _LARGEST_INT:
        return number
    return float(number) if abs(number) <= _LARGEST_EXACT_FLOAT else str(number)


def _stored_type(values: NDArray[Any]) -> Any:
    """None where the array's own will do."""
    if values.dtype.kind in "iu" and values.size:
        kind = type(exact_attribute(max(int(values.max()), -int(values.min()))))
        return {int: None, float: "float64", str: "U20"}[kind]
    if values.dtype.kind == "M":
        return "float64"
    if values.dtype.kind == "O" and not all(
        isinstance(value, str) or value != value for value in values.flat
    ):
        return values.astype(str).dtype
    return None


def set_encodings(labelled: "xr.Dataset") -> None:
    for variable in labelled.variables.values():
        if (dtype := _stored_type(variable.values)) is not None:
            variable.encoding["dtype"] = dtype
