"""The `[world]` table."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    BeforeValidator,
    PlainValidator,
    StrictBool,
    TypeAdapter,
    model_validator,
)

from ecosim._base.errors import suggest
from ecosim._base.outputs import protect
from ecosim.scenarios.fields import (
    AS_IS,
    Amount,
    Named,
    Number,
    Positive,
    Section,
    Several,
    Share,
    Whole,
    key,
    problem,
)

GROUND_CLASSES = ("grass", "bare", "water", "blocked", "forest")
_WHOLE: TypeAdapter[int] = TypeAdapter(Whole)


class ArrayRaster(str):
    """A raster given as an array. As text it is a fingerprint, which is what files and comparisons see."""

    PREFIX = "<array "
    values: NDArray[np.float64]

    def __new__(cls, array: NDArray[Any]) -> Self:
        values = np.ma.filled(np.ma.array(array, dtype=np.float64, copy=True, order="C"), np.nan)
        values.setflags(write=False)
        shape = " x ".join(map(str, values.shape))
        raster = super().__new__(
            cls, f"{cls.PREFIX}{shape}, sha256 {hashlib.sha256(values.data).hexdigest()[:16]}>"
        )
        raster.values = values
        return raster

    def __reduce__(self) -> tuple[Any, ...]:
        return ArrayRaster, (self.values,)


def raster_source(value: Any) -> str:
    if isinstance(value, str | Path):
        protect(value)
        return value if isinstance(value, str) else str(value)
    try:
        array = np.asanyarray(value)
    except ValueError as error:
        raise problem("", "must be a file name or a 2-D array, whose rows are equally long") from error
    if array.ndim != 2 or array.size == 0 or array.dtype.kind not in "biuf":
        raise problem(
            "", f"must be a file name or a 2-D array of numbers, not {array.dtype} of shape {array.shape}"
        )
    return ArrayRaster(array)


def _square(size: Any) -> Any:
    return size if isinstance(size, list | tuple) else (size, size)


def is_colour(code: Any) -> bool:
    return isinstance(code, str) and bool(re.fullmatch("#[0-9a-fA-F]{6}", code))


def code_or_colour(value: Any) -> int | str:
    if is_colour(value):
        return str(value).lower()
    try:
        return _WHOLE.validate_python(value)
    except ValueError:
        raise problem("", f'must be a whole number or a colour like "#0000ff", not {value!r:.40}') from None


def codes_by_class(classes: Any) -> Any:
    """Also take the other way round, as in `{1 = "water"}`."""
    if not isinstance(classes, dict) or not all(re.fullmatch(r"-?\d+|#.*", str(code)) for code in classes):
        return classes
    by_class: dict[str, list[int | str]] = {}
    for code, name in classes.items():
        by_class.setdefault(str(name), []).append(code if str(code).startswith("#") else int(code))
    return by_class


def check_codes_differ(classes: Mapping[str, tuple[int | str, ...]]) -> None:
    """Within a validator, refuse a code that is in two classes."""
    seen: dict[int | str, str] = {}
    for name, codes in classes.items():
        for code in codes:
            if seen.setdefault(code, name) != name:
                raise problem("classes", f"the code {code} is both {seen[code]} and {name}")


Code = Annotated[int | str, PlainValidator(code_or_colour), AS_IS]
RasterSource = Annotated[str, PlainValidator(raster_source), AS_IS]


class World(Section):
    """The landscape: made from noise, or read from `elevation` and `ground`."""

    seed: Whole = key(1, "the seed of the landscape, which is separate from that of the run", ge=0, lt=2**63)
    size: Annotated[tuple[Positive, Positive], BeforeValidator(_square)] | None = key(
        None, "the width and the height, or one number for both; unset, 750 or the raster's own", "m"
    )
    cell_size: Positive | None = key(
        None,
        "the width of a cell, which changes a raster's scale; unset, the raster's own, or else 1. In the"
        " wildlife model, a generated world with a `size` has 500 cells along its longer side instead",
        "m",
        ge=0.01,
        le=1e5,
    )
    water_level: Number | None = key(None, "all ground at or below this height is water", "m")
    slope_limit: Amount | None = key(None, "steeper ground is blocked", "degrees", le=90)
    trees: Amount | None = key(
        None,
        "the density of trees, which block nothing; unset, 25, or 0 on a raster or in the wildlife model",
        "1/ha",
    )
    boulders: Amount | None = key(
        None,
        "the density of boulders, which block their cells; unset, 3, or 0 on a raster or in the wildlife"
        " model",
        "1/ha",
    )
    boulders_block: StrictBool = key(
        True, "whether boulders block their cells; false makes them scenery, which suits large cells"
    )

    water: Share = key(
        0.06, "the share of a generated world that is water; in the wildlife model, 0 by default"
    )
    rivers: Share = key(0.5, "the share of that water that is in rivers")
    lake_size: Positive = key(175.0, "the scale of generated lakes and of their spacing", "m", ge=5)
    relief: Amount = key(5.0, "the height of generated hills; in the wildlife model, 0 by default", "m")
    hill_size: Positive = key(240.0, "the horizontal scale of generated hills", "m", ge=5)
    beach: Amount = key(1.5, "the width of the bare ground along generated water", "m")

    elevation: RasterSource | None = key(
        None, "the heights, as a GeoTIFF, NetCDF, ASCII grid or other raster, or as an array"
    )
    height_scale: Positive = key(1.0, "the metres that one unit of `elevation` stands for", "m")
    band: Whole | None = key(None, "the band of `elevation` to read, counted from 1, if it has several", ge=1)
    ground: RasterSource | None = key(None, "the land cover, in any of the formats of `elevation`")
    variable: str | None = key(
        None, "the variable to read from a NetCDF raster; if both rasters are NetCDF, that of `elevation`"
    )
    ground_variable: str | None = key(None, "the variable to read from `ground`, if both rasters are NetCDF")
    classes: Annotated[Named[Several[Code]], BeforeValidator(codes_by_class)] | None = key(
        None,
        "the codes or colours of `ground` that are grass, bare, water, blocked or forest (grass with trees)",
    )
    window: tuple[Amount, Amount, Amount, Amount] | None = key(
        None,
        "the west, south, east and north edge of the part to use, from the raster's south-west corner",
        "m",
    )
    resolution: Positive | None = key(
        None, "the rasters are resampled to cells of this width", "m", ge=0.01, le=1e5
    )
    coordinates: Literal["world", "map"] = key(
        "world",
        'the scenario gives places in metres from the south-west corner ("world"), or in the'
        ' coordinates of the raster ("map")',
    )

    @property
    def imported(self) -> bool:
        """Whether the landscape comes from rasters."""
        return self.elevation is not None or self.ground is not None

    @property
    def by_colour(self) -> bool:
        """Whether `classes` names colours."""
        return any(isinstance(code, str) for codes in (self.classes or {}).values() for code in codes)

    def __eq__(self, other: object) -> bool:
        """By the keys alone, whatever a subclass carries besides."""
        return self.__dict__ == other.__dict__ if isinstance(other, World) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(self.__dict__.values()))

    @model_validator(mode="after")
    def _check_keys_apply(self) -> Self:
        needs = {
            "band": self.elevation,
            "classes": self.ground,
            "variable": self.elevation if self.ground_variable else self.imported,
            "ground_variable": self.ground,
        }
        for name, raster in needs.items():
            if getattr(self, name) is not None and not raster:
                source = "ground" if name in ("classes", "ground_variable") else "elevation"
                raise problem(name, f"applies to a raster, and world.{source} is not set")
        if self.imported and self.size and self.cell_size:
            raise problem("size", "a raster takes its scale from size or from cell_size, not both")
        if self.window and (self.window[0] >= self.window[2] or self.window[1] >= self.window[3]):
            raise problem("window", f"must be [west, south, east, north], not {list(self.window)}")
        return self

    @model_validator(mode="after")
    def _check_classes(self) -> Self:
        classes = self.classes or {}
        for name in classes:
            if name not in GROUND_CLASSES:
                raise problem(f"classes.{name}", f"unknown kind of ground; {suggest(name, GROUND_CLASSES)}")
        check_codes_differ(classes)
        if self.by_colour and not all(is_colour(code) for codes in classes.values() for code in codes):
            raise problem("classes", "must name either codes or colours, not both")
        return self
