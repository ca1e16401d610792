"""Random places for flowers and hives: scattered, or in patches, on some classes of land cover."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError
from ecosim.scenarios.bees import Placed, Plant
from ecosim.terrain import Terrain, areas, place_checks

Draw = Callable[[str, NDArray[np.int64]], NDArray[np.float64]]
Places = tuple[NDArray[np.float32], NDArray[np.float32]]
_TRIES = 64


def suitable(terrain: Terrain, kind: Placed, area: Sequence[float] | None) -> areas.Mask:
    """The cells of an area on which a plant or hive can stand, of which there must be some."""
    grass, trees = terrain.ground == lib.ES_GROUND_GRASS, terrain.cover == lib.ES_COVER_TREE
    classes = {"grass": grass & ~trees, "forest": grass & trees, "bare": terrain.ground == lib.ES_GROUND_BARE}
    mask: areas.Mask = np.logical_or.reduce([classes[name] for name in kind.on])
    mask &= areas.touched_by(terrain, area)
    if not mask.any():
        raise ScenarioError(
            f"there is no {' or '.join(kind.on)} {'in the world' if area is None else 'in its area'}"
            + place_checks.if_outside(terrain, area)
        )
    return mask


def _holds(terrain: Terrain, mask: areas.Mask, x: NDArray[Any], y: NDArray[Any]) -> areas.Mask:
    rows, columns = (
        np.clip(values / np.float32(terrain.cell_size), 0, cells - 1).astype(np.intp)
        for values, cells in zip((y, x), mask.shape, strict=True)
    )
    return np.asarray(terrain.walkable(x, y) & mask[rows, columns])


def places(
    terrain: Terrain, kind: Placed, area: Sequence[float] | None, ids: NDArray[np.int64], draw: Draw
) -> Places:
    """A plant that finds no suitable spot within its patch stands at the patch's centre, which is one."""
    area = kind.area if area is None else area
    mask = suitable(terrain, kind, area)
    if not isinstance(kind, Plant) or not kind.patches or not len(ids):
        return areas.places_on(terrain, mask, area, lambda part: draw(f"place {part}", ids))
    patches = ids[0] + (ids - ids[0]) % kind.patches
    x, y = areas.places_on(terrain, mask, area, lambda part: draw(f"patch {part}", patches))
    left = np.arange(len(ids))
    for attempt in range(_TRIES):
        east, north = (2 * draw(f"patch {axis} {attempt}", ids[left]) - 1 for axis in ("east", "north"))
        new_x, new_y = (
            (at[left] + kind.patch_radius * by).astype(np.float32) for at, by in ((x, east), (y, north))
        )
        fits = (east * east + north * north <= 1) & _holds(terrain, mask, new_x, new_y)
        fits &= area is None or areas.within_area(area, new_x, new_y)
        x[left[fits]], y[left[fits]], left = new_x[fits], new_y[fits], left[~fits]
        if not len(left):
            break
    return x, y
