"""From the user's elevation and land cover to the heights and the ground of a world."""

import json
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, warn
from ecosim.scenarios.world import World
from ecosim.terrain.cover import FOREST_TREES, OF_GROUND
from ecosim.terrain.draft import Draft
from ecosim.terrain.georeference import metres_in
from ecosim.terrain.grid import Grid, footprint, interpolate, nearest, warped
from ecosim.terrain.raster import Raster, Request
from ecosim.terrain.raster_files import is_netcdf, read_raster
from ecosim.terrain.terrain import Terrain

_LOWEST, _HIGHEST = -12_000, 100_000  # m; beyond them, a height is an undeclared NODATA value
_USUAL_MARKS = (-9999, -(2**15), 2**15 - 1, 2**16 - 1)
_MOST_LISTED = 40  # codes in a message


def _fill_gaps(values: NDArray[Any]) -> NDArray[Any]:
    """With the nearest height, smoothed away from the data so that pictures show no streaks."""
    from scipy import ndimage

    distance, closest = ndimage.distance_transform_edt(np.isnan(values), return_indices=True)
    filled = values[tuple(closest)]
    return np.asarray(np.where(distance < 2, filled, ndimage.uniform_filter(filled, 5)))


def _height_scale(world: World, raster: Raster) -> float:
    declared = metres_in(raster.unit or "")
    if world.height_scale != 1:
        if declared not in (None, 1) and not math.isclose(declared or 1, world.height_scale, rel_tol=1e-3):
            warn(
                f"world.height_scale: {world.height_scale:g} takes the place of the file's own unit,"
                f" {raster.unit!r}; leave it unset to use that"
            )
        return world.height_scale
    if raster.unit is None:
        warn(
            "world.elevation: its coordinates are not metres and its heights name no unit, so they are taken"
            " as metres; if they are feet, set world.height_scale = 0.3048"
        )
    elif raster.unit and declared is None:
        warn(
            f"world.elevation: its heights are in {raster.unit[:40]!r}, which is no known length, so they are"
            " taken as metres; if they are not, set world.height_scale"
        )
    return declared or 1


def _heights(world: World, grid: Grid) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The heights, with gaps filled from their neighbours, and where the gaps are."""
    scale = _height_scale(world, grid.raster) * (-1 if grid.raster.downward else 1)
    values = np.where(np.isfinite(grid.raster.values), grid.raster.values, np.nan) * scale
    x, y = grid.centres()
    gaps = np.isnan(nearest(values, x, y))
    if gaps.all():
        raise ScenarioError("world.elevation: leaves the world with no land to walk on; all of it is NODATA")
    low, high = np.nanmin(values), np.nanmax(values)
    marks = _USUAL_MARKS if world.height_scale == 1 else _USUAL_MARKS[:1]  # a stretched picture has any value
    if low < _LOWEST or high > _HIGHEST or any(mark * scale in (low, high) for mark in marks):
        raise ScenarioError(
            f"world.elevation: heights run from {low:g} to {high:g} m; if one stands for NODATA,"
            " declare it in the file or make it NaN, and if they are not metres, set world.height_scale"
        )
    if world.resolution:
        _check_elevation_detail(world, grid, scale)
    if np.isnan(values).any():
        values = _fill_gaps(values)
    return interpolate(interpolate(values, y).T, x).T, gaps


def _land_cover(world: World, raster: Raster, grid: Grid) -> NDArray[Any]:
    """Its codes on the world's grid."""
    own = grid.raster
    aligned = (raster.transform, raster.crs, raster.values.shape) == (
        own.transform,
        own.crs,
        own.values.shape,
    )
    needs_no_gis = aligned and is_netcdf(world.ground or "")
    if raster is own or raster.transform is None or own.transform is None or needs_no_gis:
        if raster.values.shape != own.values.shape:
            raise ScenarioError(
                f"world.ground: has {raster.values.shape} cells and world.elevation"
                f" {own.values.shape}; rasters that are not both georeferenced must have one shape"
            )
        return nearest(raster.values, *grid.centres())
    codes = warped("world.ground", raster, grid.shape, grid.transform(), own.crs)
    if np.isnan(codes).all():
        raise ScenarioError("world.ground: does not overlap world.elevation")
    return codes


def _classes(world: World, raster: Raster) -> dict[str, list[int]]:
    """The raster's values in each class. Numbers match no colour."""
    if world.by_colour and not raster.in_colour:
        raise ScenarioError("world.classes: names colours, but world.ground holds numbers")
    if raster.in_colour and not world.by_colour:
        return {}
    classes = world.classes or {name: (code,) for code, name in enumerate(Terrain.GROUND)}
    return {
        name: [int(code[1:], 16) if isinstance(code, str) else code for code in group]
        for name, group in classes.items()
    }


def _require_classes(codes: NDArray[Any], classes: dict[str, list[int]], in_colour: bool) -> None:
    unlisted = np.setdiff1d(codes[~np.isnan(codes)], [code for group in classes.values() for code in group])
    if not len(unlisted):
        return
    names = [f"#{int(code):06x}" if in_colour else f"{code:.15g}" for code in unlisted[:_MOST_LISTED]]
    more = f" and {len(unlisted) - len(names):,} more" if len(unlisted) > len(names) else ""
    what, example = ("colour", f'["{names[0]}"]') if in_colour else ("code", "[1], grass = [2, 3]")
    blended = "; a map must be in flat colours, with no smoothed edges" if in_colour and more else ""
    raise ScenarioError(
        f"world.classes: world.ground has the {what}s {', '.join(names)}{more}, which are in no class;"
        f" list every {what}, as in classes = {{ water = {example} }}{blended}"
    )


def _ground_of(name: str) -> int:
    return Terrain.GROUND.index("grass" if name == "forest" else name)


def _keep_classes(raster: Raster, codes: NDArray[Any], classes: dict[str, list[int]], draft: Draft) -> None:
    """For pictures. Where the file has colours, each code stays a class of its own."""
    by_code = (raster.in_colour or raster.palette) and sum(map(len, classes.values())) <= 256
    draft.source_classes = np.zeros(codes.shape, np.uint8)
    legend: list[tuple[str, str | None, int]] = []
    for name, group in classes.items():
        for part in [[code] for code in dict.fromkeys(group)] if by_code else [group]:
            color = raster.color_of(part[0]) if by_code else None
            label = name if part == group else f"{name} ({color if raster.in_colour else part[0]})"
            draft.source_classes[np.isin(codes, part)] = len(legend)
            legend.append((label, color, _ground_of(name)))
    draft.legends = json.dumps({OF_GROUND: legend})


def _classify(world: World, codes: NDArray[Any], classes: dict[str, list[int]], draft: Draft) -> None:
    for name, group in classes.items():
        draft.ground[np.isin(codes, group)] = _ground_of(name)
    if "forest" in classes:
        draws = np.random.PCG64(world.seed).random_raw(codes.shape) / 2.0**64
        wooded = np.isin(codes, classes["forest"]) & (draws < FOREST_TREES * draft.cell_size**2 / 1e4)
        draft.cover[wooded] = lib.ES_COVER_TREE


def _has_thin_parts(mask: NDArray[np.bool_], step: tuple[float, float]) -> bool:
    """Whether some of a mask could fall between cells of this size, other than the rim of a wide patch."""
    from scipy import ndimage

    span = np.maximum(1, np.ceil(np.array(step[::-1]) - 0.01)).astype(int)
    if span.max() == 1 or not mask.any():
        return False
    wide = ndimage.minimum_filter(mask, span, mode="constant")
    return bool((mask & ~ndimage.maximum_filter(wide, 3 * span)).any())


def _warn_of_coarsening(grid: Grid, key: str, step: tuple[float, float], cause: str, thin: bool) -> None:
    own = grid.cell_size / max(step)
    loss = "water and barriers narrower than that get gaps or vanish" if thin else "its detail is lost"
    warn(
        f"world.resolution: {key} has cells of {own:.4g} m, but {cause} makes the world's"
        f" {grid.cell_size:.4g} m, so {loss}; set world.resolution = {own:.4g} to keep it whole"
    )


def _check_cover_detail(world: World, raster: Raster, grid: Grid, classes: dict[str, list[int]]) -> None:
    codes, step = footprint("world.ground", raster, grid)
    barriers = np.isin(codes, classes.get("water", []) + classes.get("blocked", [])) | np.isnan(codes)
    thin = _has_thin_parts(barriers, step)
    by_elevation = not world.resolution and step[1] > 1.01
    if thin or (by_elevation and step[1] >= 1.5):
        cause = "world.elevation" if by_elevation else "this key" if world.resolution else "squaring them"
        _warn_of_coarsening(grid, "world.ground", step, cause, thin)


def _check_elevation_detail(world: World, grid: Grid, scale: float) -> None:
    values, step = footprint("world.elevation", grid.raster, grid)
    level = -math.inf if world.water_level is None else world.water_level
    if _has_thin_parts(np.isnan(values) | (values * scale <= level), step):
        _warn_of_coarsening(grid, "world.elevation", step, "this key", thin=True)


def _read_both(world: World) -> tuple[Raster | None, Raster | None]:
    """`variable` is the elevation's, unless only the land cover is NetCDF."""
    for_cover = bool(world.ground) and not (world.ground_variable or is_netcdf(world.elevation or ""))
    heights = Request(
        "world.elevation", "numbers", world.band, None if for_cover else world.variable, "world.band"
    )
    cover = Request(
        "world.ground",
        "colours" if world.by_colour else "codes",
        variable=world.variable if for_cover else world.ground_variable,
        variable_key="world.variable" if for_cover else "world.ground_variable",
    )
    return (
        read_raster(world.elevation, heights) if world.elevation else None,
        read_raster(world.ground, cover) if world.ground else None,
    )


def grid_of_rasters(world: World) -> Grid:
    elevation, cover = _read_both(world)
    return Grid(world, elevation or cover or Raster(np.zeros((1, 1))))


def import_rasters(world: World) -> tuple[Draft, Grid]:
    """Read, crop and resample the rasters. NODATA in either is blocked ground."""
    elevation, cover = _read_both(world)
    grid = Grid(world, elevation or cover or Raster(np.zeros((1, 1))))
    height, gaps = _heights(world, grid) if elevation else (np.zeros(grid.shape), np.zeros(grid.shape, bool))
    blank = np.zeros(grid.shape, np.uint8)
    draft = Draft(np.ascontiguousarray(height, np.float32), blank, blank.copy(), grid.cell_size)
    grid.place(draft)
    if cover:
        codes, classes = _land_cover(world, cover, grid), _classes(world, cover)
        _require_classes(codes, classes, cover.in_colour)
        _classify(world, codes, classes, draft)
        _keep_classes(cover, codes, classes, draft)
        _check_cover_detail(world, cover, grid, classes)
        if elevation and (uncovered := np.isnan(codes[~gaps]).mean()) > 0.05:
            warn(f"world.ground: has no data for {uncovered:.0%} of the land, which is therefore blocked")
        gaps = gaps | np.isnan(codes)
    draft.ground[gaps], draft.cover[gaps] = lib.ES_GROUND_BLOCKED, lib.ES_COVER_NODATA
    return draft, grid
