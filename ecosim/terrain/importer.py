"""From the user's elevation and land cover to one grid of square cells."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, ScenarioWarning, listed
from ecosim.scenarios.world import World
from ecosim.terrain.draft import Draft, check_size
from ecosim.terrain.raster_files import Raster, read_raster
from ecosim.terrain.terrain import Terrain, Transform

_LOWEST, _HIGHEST = -12_000, 100_000  # m; beyond them, a height is an undeclared NODATA value
_FOREST_TREES = 150.0  # a hectare


def _warn(message: str) -> None:
    warnings.warn(message, ScenarioWarning, stacklevel=3)


class _Grid:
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
        self.raster = raster

    def centres(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Of the world's columns and rows, in cells of the raster."""
        x, y = (self.start[i] + (np.arange(self.shape[1 - i]) + 0.5) * self.step[i] for i in (0, 1))
        return x, y

    def transform(self) -> Transform | None:
        if self.raster.transform is None:
            return None
        a, _, c, _, e, f = self.raster.transform
        return a * self.step[0], 0.0, c + a * self.start[0], 0.0, e * self.step[1], f + e * self.start[1]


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
    if not 0.01 <= north <= 1e5:
        raise ScenarioError(f"world.cell_size: the raster's cells are {north:g} m wide; set their true size")
    if world.size and raster.transform and abs(north / raster.cell[1] - 1) > 0.01:
        _warn(
            f"world.size: turns the file's cells of {raster.cell[1]:g} m into {north:g} m; unset, they stay"
        )
    return east, north


def _window(world: World, width: float, height: float) -> tuple[float, float, float, float]:
    west, south, east, north = world.window or (0, 0, width, height)
    if east > width * 1.0001 or north > height * 1.0001:
        raise ScenarioError(
            f"world.window: {[west, south, east, north]} reaches past the raster, "
            f"which is {width:g} × {height:g} m (a window is in metres from its south-west corner)"
        )
    return west, south, east - west, north - south


def _nearest(values: NDArray[Any], x: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
    rows, columns = (
        np.clip(np.floor(at), 0, count - 1).astype(np.intp)
        for at, count in zip((y, x), values.shape, strict=True)
    )
    return np.asarray(values[np.ix_(rows, columns)])


def _interpolate(values: NDArray[Any], centres: NDArray[Any]) -> NDArray[Any]:
    """Linearly, between rows."""
    at = np.clip(centres - 0.5, 0, len(values) - 1)
    below = at.astype(np.intp)
    above, share = np.minimum(below + 1, len(values) - 1), (at - below)[:, np.newaxis]
    return np.asarray(values[below] + (values[above] - values[below]) * share)


def _fill_gaps(values: NDArray[Any]) -> NDArray[Any]:
    """With the nearest height, smoothed away from the data so that pictures show no streaks."""
    from scipy import ndimage

    distance, nearest = ndimage.distance_transform_edt(np.isnan(values), return_indices=True)
    filled = values[tuple(nearest)]
    return np.asarray(np.where(distance < 2, filled, ndimage.uniform_filter(filled, 5)))


def _height_scale(world: World, raster: Raster) -> float:
    if world.height_scale == 1 and raster.height_unit is None:
        _warn(
            "world.elevation: its coordinates are not metres and its heights name no unit, so they are taken"
            " as metres; if they are feet, set world.height_scale = 0.3048"
        )
    return world.height_scale if world.height_scale != 1 else raster.height_unit or 1


def _heights(world: World, grid: _Grid) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The heights, with gaps filled from their neighbours, and where the gaps are."""
    scale = _height_scale(world, grid.raster)
    values = np.where(np.isfinite(grid.raster.values), grid.raster.values, np.nan) * scale
    x, y = grid.centres()
    gaps = np.isnan(_nearest(values, x, y))
    if gaps.all():
        raise ScenarioError("world.elevation: leaves the world with no land to walk on; all of it is NODATA")
    low, high = np.nanmin(values), np.nanmax(values)
    if low < _LOWEST or high > _HIGHEST or low == -9999 * scale or high in (2**15 - 1, 2**16 - 1):
        raise ScenarioError(
            f"world.elevation: heights run from {low:g} to {high:g} m; if one stands for NODATA,"
            " declare it in the file or make it NaN, and if they are not metres, set world.height_scale"
        )
    if np.isnan(values).any():
        values = _fill_gaps(values)
    return _interpolate(_interpolate(values, y).T, x).T, gaps


def _land_cover(raster: Raster, grid: _Grid) -> NDArray[Any]:
    """Its codes on the world's grid."""
    target = grid.transform()
    if raster is grid.raster or raster.transform is None or target is None:
        if raster.values.shape != grid.raster.values.shape:
            raise ScenarioError(
                f"world.ground: has {raster.values.shape} cells and world.elevation"
                f" {grid.raster.values.shape}; rasters that are not both georeferenced must have one shape"
            )
        return _nearest(raster.values, *grid.centres())
    codes = _reproject(raster, target, grid)
    if np.isnan(codes).all():
        raise ScenarioError("world.ground: does not overlap world.elevation")
    return codes


def _reproject(raster: Raster, target: Transform, grid: _Grid) -> NDArray[Any]:
    from rasterio import Affine
    from rasterio.warp import reproject

    codes = np.full(grid.shape, np.nan)
    shared = raster.crs or grid.raster.crs or "EPSG:3857"  # a raster that names none is in the other's
    with warnings.catch_warnings():
        warnings.simplefilter(
            "ignore"
        )  # rasterio takes a transform like (1, 0, 0, 0, 1, 0) for a missing one
        reproject(
            np.ascontiguousarray(raster.values),
            codes,
            src_transform=Affine(*raster.transform or ()),
            src_crs=shared,
            src_nodata=np.nan,
            dst_transform=Affine(*target),
            dst_crs=grid.raster.crs or shared,
            dst_nodata=np.nan,
            tolerance=0,
        )
    return codes


def _classify(world: World, codes: NDArray[Any], draft: Draft) -> None:
    classes = world.classes or {name: (code,) for code, name in enumerate(Terrain.GROUND)}
    classed = [code for group in classes.values() for code in group]
    if unlisted := [f"{code:g}" for code in np.setdiff1d(codes[~np.isnan(codes)], classed)]:
        raise ScenarioError(
            f"world.classes: world.ground has the codes {listed(unlisted, 12)}, which are in no class;"
            " list every code, as in classes = { water = [1], grass = [2, 3] }"
        )
    for name, group in classes.items():
        draft.ground[np.isin(codes, group)] = Terrain.GROUND.index("grass" if name == "forest" else name)
    if "forest" in classes:
        draws = np.random.PCG64(world.seed).random_raw(codes.shape) / 2.0**64
        wooded = np.isin(codes, classes["forest"]) & (draws < _FOREST_TREES * draft.cell_size**2 / 1e4)
        draft.cover[wooded] = lib.ES_COVER_TREE


def import_rasters(world: World) -> Draft:
    """Read, crop and resample the rasters. NODATA in either is blocked ground."""
    elevation = read_raster("world.elevation", world.elevation, world.band) if world.elevation else None
    cover = read_raster("world.ground", world.ground) if world.ground else None
    grid = _Grid(world, elevation or cover or Raster(np.zeros((1, 1))))
    height, gaps = _heights(world, grid) if elevation else (np.zeros(grid.shape), np.zeros(grid.shape, bool))
    blank = np.zeros(grid.shape, np.uint8)
    draft = Draft(np.ascontiguousarray(height, np.float32), blank, blank.copy(), grid.cell_size)
    draft.crs, draft.transform = grid.raster.crs, grid.transform()
    if cover:
        codes = _land_cover(cover, grid)
        _classify(world, codes, draft)
        if elevation and (uncovered := np.isnan(codes[~gaps]).mean()) > 0.05:
            _warn(f"world.ground: has no data for {uncovered:.0%} of the land, which is therefore blocked")
        gaps = gaps | np.isnan(codes)
    draft.ground[gaps], draft.cover[gaps] = lib.ES_GROUND_BLOCKED, lib.ES_COVER_NODATA
    return draft
