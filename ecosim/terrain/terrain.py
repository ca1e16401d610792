"""The rasters of a world."""

import math
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecosim._base import _native
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError
from ecosim._base.once import one_at_a_time
from ecosim.scenarios.fields import FrozenDict
from ecosim.tables.codes import GROUND
from ecosim.terrain.coordinates import LON_LAT, as_points, reprojected

Transform = tuple[float, float, float, float, float, float]


def rasters_struct(
    height: NDArray[Any], ground: NDArray[Any], cover: NDArray[Any], cell: float, level: float
) -> Any:
    """An `es_rasters *` over arrays that the caller keeps alive."""
    pointers = (
        _native.pointer(height, "float"),
        _native.pointer(ground, "uint8_t"),
        _native.pointer(cover, "uint8_t"),
    )
    return _native.new("es_rasters *", (height.shape[1], height.shape[0], cell, level, *pointers))


def _frozen(array: ArrayLike, dtype: type) -> NDArray[Any]:
    """A view that cannot be made writable, since C indexes the terrain once."""
    values: NDArray[Any] = np.ascontiguousarray(array, dtype)
    return np.frombuffer(values.data.toreadonly(), dtype).reshape(values.shape)


@dataclass(frozen=True, eq=False, repr=False)
class Terrain:
    """A landscape. Its rasters are read-only and indexed [y, x], with row 0 at the south edge.

    Attributes:
        height: The height in metres at the centre of each cell.
        ground: The code of each cell's ground, whose name is in `Terrain.GROUND`.
        cover: The code of what stands on each cell, whose name is in `Terrain.COVER`.
        cell_size: The width of a cell in metres.
        water_level: The height of the water in metres, or NaN where the water lies on the heights themselves.
        crs: The coordinate system of an imported raster, as WKT.
        transform: For a world on a map, six numbers (a, b, c, d, e, f). The corner of the cell [row, column]
            is at (a × column + c, e × row + f) in `crs`.
        layers: The rasters of each layer that has a `source`, indexed [source, y, x].
        source_columns: The west edge, width and number of the source raster's columns, where the world has
            its rows but other columns.
    """

    GROUND: ClassVar = GROUND
    COVER: ClassVar = ("none", "tree", "boulder", "nodata")

    height: NDArray[np.float32]
    ground: NDArray[np.uint8]
    cover: NDArray[np.uint8]
    cell_size: float
    water_level: float = math.nan
    crs: str = ""
    transform: Transform | None = None
    layers: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    source_columns: tuple[float, float, float] | None = None
    source_classes: NDArray[np.uint8] | None = None
    """Internal: each cell's class in `world.ground`. See `land_cover`."""
    legends: str = ""
    """Internal: the names and colours of the sources' classes, as JSON."""

    def __post_init__(self) -> None:
        for name, dtype in (("height", np.float32), ("ground", np.uint8), ("cover", np.uint8)):
            object.__setattr__(self, name, _frozen(getattr(self, name), dtype))
        object.__setattr__(self, "cell_size", float(np.float32(self.cell_size)))
        if self.height.ndim != 2 or not self.height.shape == self.ground.shape == self.cover.shape:
            raise ScenarioError("a terrain's rasters must be 2-D and of one shape")
        if self.source_classes is not None:
            if np.shape(self.source_classes) != self.height.shape:
                raise ScenarioError("a terrain's classes of land cover do not lie on its grid")
            object.__setattr__(self, "source_classes", _frozen(self.source_classes, np.uint8))
        layers = {name: _frozen(values, values.dtype.type) for name, values in self.layers.items()}
        object.__setattr__(self, "layers", FrozenDict(layers))
        for name, values in layers.items():
            if values.shape[1:] != self.height.shape or values.dtype not in (
                np.uint8,
                np.float32,
                np.float64,
            ):
                raise ScenarioError(f"layers.{name}: does not lie on the world's grid")
        # Made at once and never replaced, since C keeps pointers to it on any thread.
        made = rasters_struct(self.height, self.ground, self.cover, self.cell_size, self.water_level)
        object.__setattr__(self, "_rasters", made)

    @property
    def size(self) -> tuple[float, float]:
        """The width and the height of the world, in metres."""
        return self.height.shape[1] * self.cell_size, self.height.shape[0] * self.cell_size

    @cached_property
    def has_water(self) -> bool:
        """Whether any cell is water."""
        return bool((self.ground == lib.ES_GROUND_WATER).any())

    def walkable(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.bool_]:
        """Whether an animal can stand at each point, given in metres."""
        east, north = (metres.astype(np.float32) for metres in as_points(x, y, "m"))
        inside = (east >= 0) & (north >= 0) & (east < self.size[0]) & (north < self.size[1])
        rows, columns = (
            np.minimum((np.where(inside, metres, 0) / np.float32(self.cell_size)).astype(np.intp), cells - 1)
            for metres, cells in zip((north, east), self.ground.shape, strict=True)
        )
        return np.asarray(inside & (self.ground[rows, columns] <= lib.ES_GROUND_BARE))

    def to_map(self, x: ArrayLike, y: ArrayLike, *, crs: str | int | None = None) -> tuple[Any, Any]:
        """Turn points of the world (m) into the coordinates of its map, or into those of `crs`.

        With `crs="EPSG:4326"`, they are longitude and latitude.
        """
        across, _, west, _, up, south = self._place_on_map(crs)
        east, north = as_points(x, y, "m")
        east, north = west + across * (east / self.cell_size), south + up * (north / self.cell_size)
        if crs is not None:
            east, north = reprojected(np.asarray(east), np.asarray(north), self.crs, crs)
        return east[()], north[()]

    def from_map(self, x: ArrayLike, y: ArrayLike, *, crs: str | int | None = None) -> tuple[Any, Any]:
        """Points in the map's coordinates, or in `crs`, as metres from the world's south-west corner."""
        across, _, west, _, up, south = self._place_on_map(crs)
        east, north = as_points(x, y)
        if crs is not None:
            east, north = reprojected(east, north, crs, self.crs, near=self.to_map(self.size[0] / 2, 0)[0])
        return (east - west) / across * self.cell_size, (north - south) / up * self.cell_size

    def _place_on_map(self, crs: str | int | None) -> Transform:
        if self.transform is None:
            raise ScenarioError("this world lies on no map; make it from a georeferenced raster or layer")
        if crs is not None and not self.crs:
            raise ScenarioError("the world's map names no coordinate system, so no other can be used with it")
        return self.transform

    @property
    def rasters(self) -> Any:
        """Internal: the `es_rasters *` for C."""
        return vars(self)["_rasters"]

    def __reduce__(self) -> tuple[Any, ...]:
        return Terrain, tuple(getattr(self, one.name) for one in fields(self))

    def __repr__(self) -> str:
        return f"<Terrain: {self.size[0]:g} × {self.size[1]:g} m in cells of {self.cell_size:g} m>"


def true_north(terrain: Terrain) -> float:
    """Degrees clockwise from the y axis, at the world's centre; 0 if it names no coordinate system."""
    if not (terrain.transform and terrain.crs):
        return 0
    lon, lat = terrain.to_map(terrain.size[0] / 2, terrain.size[1] / 2, crs=LON_LAT)
    east, north = terrain.from_map(lon, np.clip([lat - 0.001, lat + 0.001], -90, 90), crs=LON_LAT)
    return math.degrees(math.atan2(east[1] - east[0], north[1] - north[0]))


_indexed: weakref.WeakKeyDictionary[Terrain, Any] = weakref.WeakKeyDictionary()


@one_at_a_time
def indexed(terrain: Terrain) -> Any:
    """The `es_terrain *` with its shores and routes. It is made once, and lasts as long as the terrain."""
    if terrain not in _indexed:
        _indexed[terrain] = _native.create(
            "es_terrain", lib.es_terrain_create, lib.es_terrain_destroy, terrain.rasters
        )
    return _indexed[terrain]
