"""The world's grid of square cells, and how a raster is laid on it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError, warn
from ecosim.scenarios.world import World
from ecosim.terrain.draft import Draft, check_size
from ecosim.terrain.gdal import offline_rasterio
from ecosim.terrain.raster import Raster
from ecosim.terrain.terrain import Transform

_IN_GDAL = {"linear": "bilinear", "mean": "average"}


class Grid:
    """The world's cells, as places on the raster that sets its extent."""

    def __init__(self, world: World, raster: Raster) -> None:
        rows, columns = raster.values.shape
        east, north = _scaled_cell(world, raster)
        west, south, width, height = _window(world, columns * east, rows * north)
        self.cell_size = world.resolution or north
        self.shape = max(1, round(height / self.cell_size)), max(1, round(width / self.cell_size))
        check_size("world.resolution", *self.shape, advice="use coarser cells or a window", bytes_a_cell=40)
        self.step = self.cell_size / east, self.cell_size / north  # in cells of the raster, like the start
        self.start = (
            _start(west / east, self.step[0], columns - self.shape[1]),
            _start(south / north, self.step[1], rows - self.shape[0]),
        )
        self.spanned = round(west / east), min(columns, round((west + width) / east))  # its columns
        self.raster = raster

    def stretch_to(self, rows: int, columns: int) -> None:
        """Lay exactly so many cells over the whole raster."""
        whole = self.raster.values.shape
        self.shape, self.start, self.step = (rows, columns), (0, 0), (whole[1] / columns, whole[0] / rows)

    def centres(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Of the world's columns and rows, in cells of the raster."""
        x, y = (self.start[i] + (np.arange(self.shape[1 - i]) + 0.5) * self.step[i] for i in (0, 1))
        return x, y

    def transform(self) -> Transform | None:
        if self.raster.transform is None:
            return None
        a, _, c, _, e, f = self.raster.transform
        return a * self.step[0], 0.0, c + a * self.start[0], 0.0, e * self.step[1], f + e * self.start[1]

    def place(self, draft: Draft) -> None:
        """Give it its place on the map."""
        draft.crs, draft.transform = self.raster.crs, self.transform()
        if self.raster.transform and self.step[1] == 1 != self.step[0]:
            (width, _, west, *_), (first, last) = self.raster.transform, self.spanned
            draft.source_columns = west + first * width, width, max(1, last - first)


def _start(wanted: float, step: float, last: int) -> float:
    """Where cells keep their size, a window starts on a whole one, so that no value is blurred needlessly."""
    return max(0, min(round(wanted), last)) if step == 1 else wanted


def _scaled_cell(world: World, raster: Raster) -> tuple[float, float]:
    (east, north), (rows, columns) = raster.cell, raster.values.shape
    wanted = world.size[1] / rows if world.size else world.cell_size or north
    east, north = east / north * wanted, wanted
    if world.size and abs(world.size[0] - east * columns) > max(east, 0.01 * world.size[0]):
        raise ScenarioError(
            f"world.size: {list(world.size)} would stretch the raster, which at that height is"
            f" {east * columns:g} m wide; leave it unset, or cut a part out with world.window"
        )
    if not 0.01 <= (world.resolution or north) <= 1e5:
        raise ScenarioError(
            f"world.resolution: the raster's cells are {north:,g} m high, and the limits are 1 cm and 100 km;"
            " set world.resolution to resample them, or world.cell_size if that is not their true size"
        )
    if world.size and raster.transform and abs(north / raster.cell[1] - 1) > 0.01:
        warn(f"world.size: turns the file's cells of {raster.cell[1]:g} m into {north:g} m; unset, they stay")
    return east, north


def _window(world: World, width: float, height: float) -> tuple[float, float, float, float]:
    west, south, east, north = world.window or (0, 0, width, height)
    if east > width * 1.0001 or north > height * 1.0001:
        raise ScenarioError(
            f"world.window: {[west, south, east, north]} reaches past the raster, "
            f"which is {width:g} × {height:g} m (a window is in metres from its south-west corner)"
        )
    return west, south, east - west, north - south


def nearest(values: NDArray[Any], x: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
    rows, columns = (
        np.clip(np.floor(at), 0, count - 1).astype(np.intp)
        for at, count in zip((y, x), values.shape, strict=True)
    )
    return np.asarray(values[np.ix_(rows, columns)])


def interpolate(values: NDArray[Any], centres: NDArray[Any]) -> NDArray[Any]:
    """Linearly, between rows."""
    at = np.clip(centres - 0.5, 0, len(values) - 1)
    below = at.astype(np.intp)
    above, share = np.minimum(below + 1, len(values) - 1), (at - below)[:, np.newaxis]
    return np.asarray(values[below] + (values[above] - values[below]) * share)


def warped(
    key: str, raster: Raster, shape: tuple[int, ...], to: Transform | None, crs: str, method: str = "nearest"
) -> NDArray[Any]:
    """Its values on another grid. A raster that names no coordinate system is in the other's."""
    values = np.full(shape, np.nan)
    shared = raster.crs or crs or "EPSG:3857"
    try:
        with offline_rasterio(key) as rasterio:
            rasterio.warp.reproject(
                np.ascontiguousarray(raster.values),
                values,
                src_transform=rasterio.Affine(*raster.transform or ()),
                src_crs=shared,
                src_nodata=np.nan,
                dst_transform=rasterio.Affine(*to or ()),
                dst_crs=crs or shared,
                resampling=rasterio.enums.Resampling[_IN_GDAL.get(method, method)],
                dst_nodata=np.nan,
                tolerance=0,
            )
    except ScenarioError:
        raise
    except ValueError as error:
        raise ScenarioError(f"{key}: cannot be warped to the world's grid: {error!s:.200}") from None
    return values


def footprint(key: str, raster: Raster, grid: Grid) -> tuple[NDArray[Any], tuple[float, float]]:
    """The raster's values under the world, and how many of its cells one of the world's spans in x and y."""
    (x, y), step, target = grid.centres(), grid.step, grid.transform()
    x, y = x[[0, -1]], y[[0, -1]]
    if raster is not grid.raster and raster.transform and target:
        x = target[2] + target[0] * np.array([0.5, grid.shape[1] - 0.5])
        y = target[5] + target[4] * np.array([0.5, grid.shape[0] - 0.5])
        east, _, west, _, north, south = raster.transform
        step = target[0] / east, target[4] / north
        if raster.crs and grid.raster.crs and raster.crs != grid.raster.crs:
            with offline_rasterio(key) as rasterio:
                bounds = rasterio.warp.transform_bounds(grid.raster.crs, raster.crs, x[0], y[0], x[1], y[1])
            x, y = np.array(bounds[::2]), np.array(bounds[1::2])
            metres = np.multiply(grid.step, grid.raster.cell)
            step = metres[0] / raster.cell[0], metres[1] / raster.cell[1]
        x, y = (x - west) / east, (y - south) / north
    columns, rows = (
        slice(*np.clip(np.round(at + np.array([-span, span]) / 2), 0, 2**31).astype(int))
        for at, span in zip((x, y), step, strict=True)
    )
    return raster.values[rows, columns], step
