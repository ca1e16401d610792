"""Choosing cells of a terrain, and changing their ground."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecosim._base import arguments
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, brief, suggest
from ecosim.scenarios.interventions import Ground
from ecosim.terrain import Terrain

Mask = NDArray[np.bool_]


def centres(terrain: Terrain) -> tuple[NDArray[Any], NDArray[Any]]:
    """Of the cells: x as a row and y as a column."""
    rows, columns = terrain.ground.shape
    return (np.arange(columns) + 0.5) * terrain.cell_size, (
        np.arange(rows)[:, None] + 0.5
    ) * terrain.cell_size


def _edges(area: Sequence[float]) -> list[float]:
    if not isinstance(area, Sequence | np.ndarray) or len(area) != 4:
        raise ScenarioError(f"area must be [west, south, east, north], not {brief(area)}")
    return [arguments.number("area", edge, low=-1e9) for edge in area]


def within_area(area: Sequence[float], x: NDArray[Any], y: NDArray[Any]) -> Mask:
    west, south, east, north = _edges(area)
    return np.asarray((x >= west) & (x < east) & ((y >= south) & (y < north)))


def _along_path(terrain: Terrain, path: Sequence[tuple[float, float]], width: float) -> Mask:
    """At least a cell wide, so that a thin fence has no gaps."""
    near, reach = np.zeros(terrain.ground.shape, bool), max(width / 2, 0.7072 * terrain.cell_size)
    x, y = centres(terrain)
    for (x0, y0), (x1, y1) in itertools.pairwise([*path, path[-1]]):
        columns = slice(*np.searchsorted(x, (min(x0, x1) - reach, max(x0, x1) + reach + 1e-6)))
        rows = slice(*np.searchsorted(y[:, 0], (min(y0, y1) - reach, max(y0, y1) + reach + 1e-6)))
        east, north, way_x, way_y = x[columns] - x0, y[rows] - y0, x1 - x0, y1 - y0
        share = np.clip((east * way_x + north * way_y) / max(way_x**2 + way_y**2, 1e-12), 0, 1)
        near[rows, columns] |= (east - share * way_x) ** 2 + (north - share * way_y) ** 2 <= reach**2
    return near


def chosen_by(terrain: Terrain, change: Ground) -> Mask:
    """The cells that meet an intervention's conditions."""
    chosen = np.ones(terrain.ground.shape, bool)
    if change.only is not None:
        chosen &= np.isin(terrain.ground, [Terrain.GROUND.index(kind) for kind in change.only])
    if change.area is not None:
        chosen &= within_area(change.area, *centres(terrain))
    if change.path is not None:
        chosen &= _along_path(terrain, change.path, change.width)
    if change.above is not None:
        chosen &= terrain.height > change.above
    if change.below is not None:
        chosen &= terrain.height <= change.below
    return chosen


def cells_to_change(terrain: Terrain, kind: str, where: ArrayLike) -> tuple[NDArray[np.int64], int]:
    """The flat numbers of the cells that would differ, and the code of the new ground."""
    if not isinstance(kind, str) or kind not in Terrain.GROUND:
        raise ScenarioError(f"unknown kind of ground {brief(kind)}; {suggest(kind, Terrain.GROUND)}")
    mask, code = np.asarray(where), Terrain.GROUND.index(kind)
    if mask.dtype != bool or mask.shape != terrain.ground.shape:
        raise ScenarioError(
            f"where must be booleans of the terrain's shape {terrain.ground.shape},"
            f" not {mask.dtype} of shape {mask.shape}"
        )
    return np.flatnonzero(mask & (terrain.ground != code) & (terrain.cover != lib.ES_COVER_NODATA)), code


def with_ground(terrain: Terrain, cells: NDArray[np.int64], codes: ArrayLike) -> Terrain:
    """A terrain in which the cells have new ground, and no tree or boulder."""
    ground, cover = terrain.ground.copy(), terrain.cover.copy()
    ground.flat[cells], cover.flat[cells] = codes, lib.ES_COVER_NONE
    if ground.min() > lib.ES_GROUND_BARE:
        raise ScenarioError("the change would leave the world with no land to walk on")
    return replace(terrain, ground=ground, cover=cover)


def _parts_within(terrain: Terrain, area: Sequence[float] | None) -> list[tuple[NDArray[Any], NDArray[Any]]]:
    """For the columns and for the rows: where each one's part of an area begins, and its length, in cells."""
    edges = np.array([0, 0, np.inf, np.inf] if area is None else _edges(area)) / terrain.cell_size
    parts = []
    for low, high, cells in zip(edges[:2], edges[2:], terrain.ground.shape[::-1], strict=True):
        bounds = np.clip(np.arange(cells + 1), low, max(low, high))
        parts.append((bounds[:-1], np.diff(bounds)))
    return parts


def touched_by(terrain: Terrain, area: Sequence[float] | None) -> Mask:
    """The cells that lie wholly or partly in an area; all for None."""
    (_, widths), (_, heights) = _parts_within(terrain, area)
    return np.asarray((widths > 0) & (heights[:, None] > 0))


def land_within(terrain: Terrain, area: Sequence[float]) -> Mask:
    """The walkable ones of those, of which there must be some."""
    land: Mask = touched_by(terrain, area) & (terrain.ground <= lib.ES_GROUND_BARE)
    if not land.any():
        raise ScenarioError(f"the area {list(area)} has no walkable ground{if_outside(terrain, area)}")
    return land


def if_outside(terrain: Terrain, area: Sequence[float] | None) -> str:
    """The end of a message about an area that holds nothing, if the cause is that it misses the world."""
    if area is None or touched_by(terrain, area).any():
        return ""
    west, south, east, north = _edges(area)
    return f": {_outside(terrain, west, south)}" if west < east and south < north else ""


def if_astray(terrain: Terrain, change: Ground) -> str:
    """Likewise about a change of the ground, which can also follow a path."""
    if change.path and not _along_path(terrain, change.path, change.width).any():
        return f": {_outside(terrain, *change.path[0])}"
    return if_outside(terrain, change.area)


def require_walkable(terrain: Terrain, x: ArrayLike, y: ArrayLike) -> None:
    """Refuse the first point on which nothing can stand, and say why."""
    east, north = (np.ravel(metres) for metres in np.broadcast_arrays(x, y))
    if len(bad := np.flatnonzero(~terrain.walkable(east, north))):
        at = float(east[bad[0]]), float(north[bad[0]])
        raise ScenarioError(f"({at[0]:.8g}, {at[1]:.8g}) is not walkable ground: {_obstacle(terrain, *at)}")


def _obstacle(terrain: Terrain, x: float, y: float) -> str:
    if not (0 <= x < terrain.size[0] and 0 <= y < terrain.size[1]):
        return _outside(terrain, x, y)
    cell = int(y / terrain.cell_size), int(x / terrain.cell_size)
    causes = {
        lib.ES_COVER_NODATA: "the raster has no data there",
        lib.ES_COVER_BOULDER: "a boulder lies there",
    }
    return causes.get(terrain.cover[cell], f"it is {Terrain.GROUND[terrain.ground[cell]]}")


def _outside(terrain: Terrain, x: float, y: float) -> str:
    width, height = terrain.size
    words = f"it is outside the world, whose {width:g} × {height:g} m count from its south-west corner"
    if terrain.transform:
        x, y = terrain.from_map(x, y)
        if 0 <= x < width and 0 <= y < height:
            return (
                f"{words}; if these are the raster's own coordinates, that place is ({x:.6g}, {y:.6g}),"
                ' and a scenario can keep them with world.coordinates = "map"'
            )
    return words


def places_on(
    terrain: Terrain, mask: Mask, area: Sequence[float] | None, draw: Callable[[str], NDArray[Any]]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Points spread evenly over the mask's part of an area. `draw` gives each a number in [0, 1)."""
    (west, widths), (south, heights) = _parts_within(terrain, area)
    cells, shares = np.flatnonzero(mask), draw("cell")
    if area is None:
        chosen = (shares * len(cells)).astype(np.intp)
    else:
        ends = np.cumsum(heights[cells // len(widths)] * widths[cells % len(widths)])
        chosen = np.searchsorted(ends[:-1], shares * ends[-1], side="right")
    rows, columns = np.divmod(cells[chosen], len(widths))
    x = west[columns] + widths[columns] * (0.01 + 0.98 * draw("x"))
    y = south[rows] + heights[rows] * (0.01 + 0.98 * draw("y"))
    return (x * terrain.cell_size).astype(np.float32), (y * terrain.cell_size).astype(np.float32)
