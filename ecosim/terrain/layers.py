"""From a layer's sources to its rasters on the world's grid."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, brief, warn
from ecosim._base.machine import require_memory
from ecosim.scenarios.advice import NO_DATA_MARKS
from ecosim.scenarios.formulas import UNLISTED, Layer, grid_giver
from ecosim.scenarios.world import World, is_colour
from ecosim.terrain import vector_files
from ecosim.terrain.grid import Grid, nearest, warped
from ecosim.terrain.importer import grid_of_rasters
from ecosim.terrain.raster import Raster, Request
from ecosim.terrain.raster_files import read_raster
from ecosim.terrain.terrain import Terrain, Transform

_IN_CELLS: Transform = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)


def _key(name: str, time: str) -> str:
    return f"layers.{name}.source" + (f'."{time}"' if time else "")


def _read(name: str, layer: Layer, time: str) -> Raster:
    codes = [code for group in (layer.classes or {}).values() for code in group]
    request = Request(
        _key(name, time),
        "colours" if any(map(is_colour, codes)) else "codes" if codes else "numbers",
        layer.band,
        layer.variable,
        f"layers.{name}.band",
        f"layers.{name}.variable",
    )
    raster = read_raster(layer.sources()[time], request)
    if codes and not all(is_colour(code) if raster.in_colour else isinstance(code, int) for code in codes):
        held = 'colours, such as "#0000ff"' if raster.in_colour else "numbers"
        raise ScenarioError(f"layers.{name}.classes: must name {held}, which is what {request.key} holds")
    return raster


def grid_of_layers(world: World, layers: Mapping[str, Layer]) -> Grid | None:
    """That of a world with no raster of its own, if a layer has a say in it."""
    if not (giver := grid_giver(world, layers)):
        return None
    name, time = giver
    key, layer = _key(name, time), layers[name]
    if not layer.is_vector(source := layer.sources()[time]):
        raster = _read(name, layer, time)
    elif cell_size := world.resolution or world.cell_size:
        raster = vector_files.raster_around(key, vector_files.read_shapes(key, source, layer), cell_size)
    else:
        raise ScenarioError(f"{key}: a vector file has no cells for the world to take; set world.cell_size")
    if world.size or raster.transform:  # only a raster with no scale of its own takes `cell_size` for that
        resolution = world.resolution or world.cell_size or (1.0 if world.size else None)
        world = world.model_copy(update={"cell_size": None, "resolution": resolution})
    try:
        grid = Grid(world, raster)
    except ScenarioError as error:
        raise ScenarioError(f"{error} (the raster is {key})") from None
    if world.size and not world.window:
        grid.stretch_to(*(max(1, round(metres / grid.cell_size)) for metres in world.size[::-1]))
    return grid


class LayerReader:
    """Lays sources on one terrain."""

    def __init__(
        self, world: World, layers: Mapping[str, Layer], terrain: Terrain, grid: Grid | None
    ) -> None:
        self._world, self._layers, self._terrain, self._known_grid = world, layers, terrain, grid
        self._shape = terrain.ground.shape
        self.legends: dict[str, dict[str, str]] = {}
        """By a source's key, the colours that its file gives to the classes."""

    def read(self, name: str) -> NDArray[Any]:
        """Indexed [source, y, x], in the smallest type that loses nothing."""
        layer = self._layers[name]
        require_memory({f"layers.{name}.source": 16.0 * len(layer.sources()) * self._terrain.ground.size})
        return np.stack([_compact(self._values(name, layer, time)) for time in layer.sources()])

    def _values(self, name: str, layer: Layer, time: str) -> NDArray[Any]:
        key, source = _key(name, time), layer.sources()[time]
        if layer.is_vector(source):
            values = self._of_shapes(key, source, layer)
        else:
            values = self._of_raster(key, _read(name, layer, time), layer)
        return values if layer.classes else self._without_gaps(name, key, values, layer.missing)

    def _of_shapes(self, key: str, source: str, layer: Layer) -> NDArray[Any]:
        shapes = vector_files.read_shapes(key, source, layer)
        values: list[float]  # the last is for the cells of no shape
        if layer.classes:
            number_of = _class_number(layer)
            values = [*map(number_of, shapes.values), number_of(layer.missing)]
        else:
            values = [*(_number(key, layer, value) for value in shapes.values), layer.missing or 0]
        return np.array(values, np.float64).take(vector_files.shape_numbers(key, shapes, self._terrain))

    def _of_raster(self, key: str, raster: Raster, layer: Layer) -> NDArray[Any]:
        raster = replace(raster, values=np.where(np.isfinite(raster.values), raster.values, np.nan))
        method = layer.resampling or "nearest"
        if raster.transform and self._terrain.transform:
            values = _resampled(key, raster, self._shape, self._terrain.transform, self._terrain.crs, method)
        else:
            plain = replace(raster, transform=_IN_CELLS, crs="")
            values = _resampled(key, plain, self._shape, self._place_on(key, raster), "", method)
        if (gaps := np.isnan(values)).all():
            raise ScenarioError(f"{key}: has no data within the world; check that the two overlap")
        if not layer.classes:
            _warn_of_marks(key, raster.values)
            return values
        if layer.missing is None and (share := gaps[self._land()].mean()) > 0.05:
            warn(f'{key}: has no data for {share:.0%} of the land, which is therefore "{UNLISTED}"')
        codes, places = np.unique(
            values if layer.missing is None else np.where(gaps, layer.missing, values), return_inverse=True
        )
        if colors := _class_colors(raster, layer, codes[np.bincount(places.ravel()).argsort()]):
            self.legends[key.removesuffix(".source")] = colors
        return np.array(list(map(_class_number(layer), codes.tolist())))[places].reshape(self._shape)

    def _place_on(self, key: str, raster: Raster) -> Transform:
        """The world's cells in those of a raster, where the two are not both georeferenced."""
        (rows, columns), size = raster.values.shape, self._terrain.size
        if raster.transform and not self._world.window and abs(rows * raster.cell[1] / size[1] - 1) > 0.02:
            warn(
                f"{key}: is {rows * raster.cell[1]:g} m high, but is laid over the {size[1]:g} m of"
                " a world that is not georeferenced"
            )
        x, y = columns / self._shape[1], rows / self._shape[0]
        if x == y and not self._world.window and (x == 1 or not self._world.resolution):
            return x, 0.0, 0.0, 0.0, y, 0.0
        grid = self._grid()
        whole = grid.raster.values.shape
        if (rows, columns) == self._shape != whole:
            return _IN_CELLS
        alike = abs(columns - rows * whole[1] / whole[0]) <= max(0.5, 0.01 * columns)
        if (rows, columns) != whole and (self._world.window or not alike):
            raise ScenarioError(
                f"{key}: has {(rows, columns)} cells, which do not fit the world's {self._shape}; rasters"
                " that are not both georeferenced must have that shape, or that of the world's raster,"
                f" {whole}"
            )
        x, y = columns / whole[1], rows / whole[0]
        return grid.step[0] * x, 0.0, grid.start[0] * x, 0.0, grid.step[1] * y, grid.start[1] * y

    def _grid(self) -> Grid:
        """A stored terrain does not know the raster that it was cut from, which is then read again."""
        self._known_grid = (
            self._known_grid or grid_of_layers(self._world, self._layers) or grid_of_rasters(self._world)
        )
        return self._known_grid

    def _land(self) -> NDArray[np.bool_]:
        return np.asarray(self._terrain.ground <= lib.ES_GROUND_BARE)

    def _without_gaps(self, name: str, key: str, values: NDArray[Any], missing: float | None) -> NDArray[Any]:
        """Every comparison with NaN is false, so a formula would pass over a gap in silence."""
        if not (gaps := np.isnan(values)).any():
            return values
        if missing is not None:
            # A 32-bit raster stays one, since formulas compare it in its own precision.
            single = _compact(values[~gaps]).dtype == np.float32 and abs(missing) < 2**24
            return np.where(gaps, np.float32(missing) if single else missing, values)
        if len(cells := np.argwhere(gaps & self._land())):
            y, x = (cells[0] + 0.5) * self._terrain.cell_size
            raise ScenarioError(
                f"{key}: has no data for {len(cells):,} of the {self._land().sum():,} walkable cells, as at"
                f" ({x:g}, {y:g}); set layers.{name}.missing to the value that they should have"
            )
        from scipy import ndimage

        closest = ndimage.distance_transform_edt(gaps, return_distances=False, return_indices=True)
        return np.asarray(values[tuple(closest)])


def _warn_of_marks(key: str, values: NDArray[Any]) -> None:
    marks = [*NO_DATA_MARKS, *np.array(NO_DATA_MARKS, np.float32).tolist()]  # as 32 bits round them too
    if (marked := values[np.isin(values, marks) | (np.abs(values) > 1e30)]).size:
        warn(
            f"{key}: {marked[0]:g} is taken as a value; if it stands for no data, declare it as the file's"
            " NODATA, or write NaN in its place"
        )


def _resampled(
    key: str, raster: Raster, shape: tuple[int, ...], to: Transform, crs: str, method: str
) -> NDArray[Any]:
    """Within one coordinate system, the nearest cell is found without rasterio."""
    if method != "nearest" or (raster.crs and crs and raster.crs != crs):
        return warped(key, raster, shape, to, crs, method)
    own, (rows, columns) = raster.transform or _IN_CELLS, raster.values.shape
    x = (to[2] - own[2] + (np.arange(shape[1]) + 0.5) * to[0]) / own[0]
    y = (to[5] - own[5] + (np.arange(shape[0]) + 0.5) * to[4]) / own[4]
    inside = ((x >= 0) & (x <= columns + 1e-6)) & ((y >= 0) & (y <= rows + 1e-6))[:, np.newaxis]
    return np.where(inside, nearest(raster.values, x, y), np.nan)


def _class_number(layer: Layer) -> Callable[[Any], int]:
    """From a code, a colour as a number, or an attribute's text, to its place among the labels."""
    labels = layer.labels() or ()
    numbers: dict[Any, int] = {
        int(str(code)[1:], 16) if is_colour(code) and not layer.attribute else code: labels.index(label)
        for label, group in (layer.classes or {}).items()
        for code in group
    }
    other = labels.index(UNLISTED)
    return lambda code: numbers.get(code, other) if isinstance(code, str | int | float) else other


def _class_colors(raster: Raster, layer: Layer, codes: NDArray[Any]) -> dict[str, str]:
    """Each class has the colour of its commonest code, which is the last in `codes`."""
    labels, number_of = layer.labels() or (), _class_number(layer)
    colors = {labels[number_of(code)]: raster.color_of(code) for code in codes[~np.isnan(codes)].tolist()}
    return {label: color for label, color in colors.items() if color and label != UNLISTED}


def _number(key: str, layer: Layer, value: Any) -> float:
    if value is not None and not isinstance(value, int | float):
        raise ScenarioError(
            f"{key}: its attribute {brief(layer.attribute)} holds {brief(value)}, which is no number;"
            " name such values with `classes`"
        )
    return float(value) if value is not None and abs(value) < 1e308 else np.nan


def _compact(values: NDArray[Any]) -> NDArray[Any]:
    for dtype in (np.uint8, np.float32):
        with np.errstate(all="ignore"):
            if np.array_equal(smaller := values.astype(dtype), values):
                return smaller
    return values
