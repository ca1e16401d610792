"""A terrain in the making."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError
from ecosim._base.machine import require_memory
from ecosim.terrain.terrain import Terrain, Transform, rasters_struct

MAX_CELLS_A_SIDE = 32768


def check_size(key: str, rows: int, columns: int, *, advice: str, bytes_a_cell: int = 9) -> None:
    """Refuse a raster that is too large, before it is made or read."""
    try:
        require_memory({key: float(rows) * columns * bytes_a_cell})
    except ScenarioError as error:
        raise ScenarioError(f"{error} ({columns:,} × {rows:,} cells); {advice}") from None
    if max(rows, columns) > MAX_CELLS_A_SIDE:
        raise ScenarioError(
            f"{key}: {columns:,} × {rows:,} cells, but {MAX_CELLS_A_SIDE:,} a side is the most; {advice}"
        )


@dataclass
class Draft:
    """The fields of a `Terrain`, still writable."""

    height: NDArray[np.float32]
    ground: NDArray[np.uint8]
    cover: NDArray[np.uint8]
    cell_size: float
    water_level: float = math.nan
    crs: str = ""
    transform: Transform | None = None
    source_columns: tuple[float, float, float] | None = None
    source_classes: NDArray[np.uint8] | None = None
    legends: str = ""

    def struct(self) -> Any:
        return rasters_struct(self.height, self.ground, self.cover, self.cell_size, self.water_level)

    def finish(self) -> Terrain:
        return Terrain(**vars(self))
