"""Refusing a place or an area on which nothing can stand, with the reason."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError
from ecosim.scenarios.interventions import Ground
from ecosim.terrain import Terrain
from ecosim.terrain.areas import Mask, edges_of, touched_by
from ecosim.terrain.ground import along_path


def land_within(terrain: Terrain, area: Sequence[float]) -> Mask:
    """The walkable cells that an area touches, of which there must be some."""
    land: Mask = touched_by(terrain, area) & (terrain.ground <= lib.ES_GROUND_BARE)
    if not land.any():
        raise ScenarioError(f"the area {list(area)} has no walkable ground{if_outside(terrain, area)}")
    return land


def if_outside(terrain: Terrain, area: Sequence[float] | None) -> str:
    """The end of a message about an area that holds nothing, if the cause is that it misses the world."""
    if area is None or touched_by(terrain, area).any():
        return ""
    west, south, east, north = edges_of(area)
    return f": {_outside(terrain, west, south)}" if west < east and south < north else ""


def if_astray(terrain: Terrain, change: Ground) -> str:
    """As `if_outside`, for a change of the ground, which can also follow a path."""
    if change.path and not along_path(terrain, change.path, change.width).any():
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
