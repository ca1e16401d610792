"""What the baselines work out about a map before the first step."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation, distance_transform_edt

from ecosim.terrain import Terrain

SHORE_INSET = 0.01  # cells; keeps a shore point on dry land in spite of rounding


@dataclass(frozen=True)
class Survey:
    """Rasters indexed [y, x], and the shores."""

    walkable: NDArray[np.bool_]
    grass: NDArray[np.bool_]
    clearance: NDArray[np.float64]
    """Metres that can be walked in any direction from anywhere in the cell."""
    shore_distance: NDArray[np.float64]
    """Metres from anywhere in the cell within which there is no shore."""
    shores: NDArray[np.float64]
    """West, south, east and north end of each side that a walkable cell shares with water."""


@lru_cache(maxsize=1)
def survey(terrain: Terrain) -> Survey:
    """Survey a map."""
    grass, bare, water = (terrain.ground == Terrain.GROUND.index(name) for name in ("grass", "bare", "water"))
    walkable = grass | bare
    obstacles = np.pad(~walkable, 1, constant_values=True)
    return Survey(
        walkable,
        grass,
        clearance=_gap_to(obstacles)[1:-1, 1:-1] * terrain.cell_size,
        shore_distance=(_gap_to(water) - 2 * SHORE_INSET) * terrain.cell_size,
        shores=_shores(walkable, water) * terrain.cell_size,
    )


def _gap_to(cells: NDArray[np.bool_]) -> Any:
    """The least distance from any point of each cell to any point of `cells`, in cells."""
    if not cells.any():
        return np.full(cells.shape, np.inf)
    return distance_transform_edt(~binary_dilation(cells, np.ones((3, 3), bool)))


def _shores(walkable: NDArray[np.bool_], water: NDArray[np.bool_]) -> NDArray[np.float64]:
    low, high, wet = SHORE_INSET, 1 - SHORE_INSET, np.pad(water, 1)
    sides = (
        (wet[1:-1, :-2], (low, low, low, high)),
        (wet[1:-1, 2:], (high, low, high, high)),
        (wet[:-2, 1:-1], (low, low, high, low)),
        (wet[2:, 1:-1], (low, high, high, high)),
    )
    return np.concatenate([np.argwhere(walkable & beside)[:, [1, 0, 1, 0]] + side for beside, side in sides])
