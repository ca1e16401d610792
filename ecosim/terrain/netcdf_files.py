"""The variables of a NetCDF file, classic or NetCDF-4, without the NetCDF library and its own libhdf5."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

NETCDF_MARKS = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF\r\n\x1a\n")
# What the NetCDF library leaves in cells that were never written.
_DEFAULT_FILL = {"i2": -32767, "i4": -2147483647, "f4": 9.969209968386869e36, "f8": 9.969209968386869e36}
_ONLY_A_DIMENSION = "This is a netCDF dimension but not"


@dataclass(frozen=True)
class Variable:
    dimensions: tuple[str, ...]
    attributes: dict[str, Any]
    data: Any
    """Sliced like an array, while the file is open."""

    def text(self, name: str) -> str:
        return str(self.attributes.get(name, "")).strip()

    def read(self, where: Any = ...) -> NDArray[np.float64]:
        """Unpacked, and NaN where the file marks no data."""
        stored, said = np.array(self.data[where]), self.attributes
        kind = stored.dtype.str[1:]
        unsigned = kind[0] == "i" and self.text("_Unsigned").lower() == "true"

        def as_stored(value: Any) -> NDArray[np.float64]:
            with np.errstate(over="ignore"):  # a mark of 64 bits must match its cells of 32
                numbers = np.asarray(value, kind if kind[0] == "f" else np.float64).astype(np.float64)
            return np.where(numbers < 0, numbers + 256.0**stored.itemsize, numbers) if unsigned else numbers

        values = as_stored(stored)
        fill = said.get("_FillValue", np.nan if unsigned else _DEFAULT_FILL.get(kind, np.nan))
        marks = np.append(as_stored(fill), as_stored(said.get("missing_value", np.nan)))
        unpacked = values * float(said.get("scale_factor", 1)) + float(said.get("add_offset", 0))
        hidden = np.isin(values, marks)
        low, high = said.get("valid_range", (said.get("valid_min"), said.get("valid_max")))
        for bound, beyond in ((low, np.less), (high, np.greater)):
            if bound is not None:  # a fractional type on packed whole numbers bounds the unpacked ones
                after = kind[0] != "f" and np.asarray(bound).dtype.kind == "f"
                hidden |= beyond(unpacked, bound) if after else beyond(values, as_stored(bound))
        return np.where(hidden, np.nan, unpacked)


def _plain(attributes: Mapping[str, Any]) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        value = value.flat[0] if isinstance(value, np.ndarray) and value.size == 1 else value
        return value.decode(errors="replace").rstrip("\0") if isinstance(value, bytes) else value

    return {name: plain(attributes[name]) for name in attributes if not name.endswith("_LIST")}


@contextmanager
def variables_of(path: Path) -> Iterator[dict[str, Variable]]:
    """By name; one in a group is named `group/name`."""
    if h5py.is_hdf5(path):
        with h5py.File(path, "r", locking=False) as file:
            yield _hdf5_variables(file)
        return
    from scipy.io import netcdf_file

    with path.open("rb") as stream:
        if stream.read(4) == b"CDF\x05":
            raise ValueError("it is in the CDF-5 format; convert it with `nccopy -k nc4`")
        stream.seek(0)
        classic = netcdf_file(stream, mmap=False)
    yield {
        name: Variable(one.dimensions, _plain(vars(one)["_attributes"]), one.data)
        for name, one in classic.variables.items()
    }


def _hdf5_variables(file: Any) -> dict[str, Variable]:
    names: list[str] = []
    file.visit(names.append)  # hard links only, so none that leads to another file
    found = {}
    for name in names:
        if not isinstance(data := file[name], h5py.Dataset) or data.shape is None:
            continue
        if data.is_virtual or data.external:
            raise ValueError(f"its variable {name!r} is kept in other files; save it as one file")
        attributes = _plain(data.attrs)
        if not str(attributes.get("NAME")).startswith(_ONLY_A_DIMENSION):
            own = [name] if data.ndim == 1 and data.is_scale else [""] * data.ndim
            scales = [axis[0].name.lstrip("/") if len(axis) else own[i] for i, axis in enumerate(data.dims)]
            found[name] = Variable(tuple(scales), attributes, data)
    return found
