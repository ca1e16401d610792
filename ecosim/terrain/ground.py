"""Choosing cells of a terrain, and changing their ground."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, brief, suggest
from ecosim.scenarios.interventions import Ground
from ecosim.terrain import Terrain
from ecosim.terrain.areas import Mask, within_area


def centres(terrain: Terrain) -> tuple[NDArray[Any], NDArray[Any]]:
    """Of the cells: x as a row and y as a column."""
    rows, columns = terrain.ground.shape
    return (np.arange(columns) + 0.5) * terrain.cell_size, (
        np.arange(rows)[:, None] + 0.5
    ) * terrain.cell_size


def along_path(terrain: Terrain, path: Sequence[tuple[float, float]], width: float) -> Mask:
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
        chosen &= along_path(terrain, change.path, change.width)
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
