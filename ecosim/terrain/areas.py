"""Rectangles of a terrain: which points and cells lie in one, and random places within it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief
from ecosim.terrain import Terrain

Mask = NDArray[np.bool_]


def edges_of(area: Sequence[float]) -> list[float]:
    if not isinstance(area, Sequence | np.ndarray) or len(area) != 4:
        raise ScenarioError(f"area must be [west, south, east, north], not {brief(area)}")
    return [arguments.number("area", edge, low=-1e9) for edge in area]


def within_area(area: Sequence[float], x: NDArray[Any], y: NDArray[Any]) -> Mask:
    west, south, east, north = edges_of(area)
    return np.asarray((x >= west) & (x < east) & ((y >= south) & (y < north)))


def _parts_within(terrain: Terrain, area: Sequence[float] | None) -> list[tuple[NDArray[Any], NDArray[Any]]]:
    """For the columns and for the rows: where each one's part of an area begins, and its length, in cells."""
    edges = np.array([0, 0, np.inf, np.inf] if area is None else edges_of(area)) / terrain.cell_size
    parts = []
    for low, high, cells in zip(edges[:2], edges[2:], terrain.ground.shape[::-1], strict=True):
        bounds = np.clip(np.arange(cells + 1), low, max(low, high))
        parts.append((bounds[:-1], np.diff(bounds)))
    return parts


def touched_by(terrain: Terrain, area: Sequence[float] | None) -> Mask:
    """The cells that lie wholly or partly in an area; all for None."""
    (_, widths), (_, heights) = _parts_within(terrain, area)
    return np.asarray((widths > 0) & (heights[:, None] > 0))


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
