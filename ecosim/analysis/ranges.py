"""Home ranges: minimum convex polygons and kernel estimates."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief
from ecosim._base.units import Quantity
from ecosim.analysis import landscape
from ecosim.analysis.choices import known_name
from ecosim.analysis.steps import independent, require_columns

Range = tuple[float, list[NDArray[np.float64]]]
"""An area, and the closed rings of [x, y] that outline it."""
Mask = Callable[[NDArray[Any], NDArray[Any]], NDArray[np.bool_]]
_FEWEST_FIXES = 5
_CELLS_A_BANDWIDTH, _CELLS_WITH_SHORES = 6, 24  # in the kernel's grid
_REACH = 4.5  # bandwidths
_MOST_CELLS = 2000  # along a side of that grid


def convex_polygon(points: NDArray[Any], level: float) -> Range:
    """Around the share of the points that is nearest to their mean."""
    from scipy.spatial import ConvexHull, QhullError

    distances = np.linalg.norm(points - points.mean(axis=0), axis=1)
    kept = points[distances <= np.quantile(distances, level)]
    try:
        hull = ConvexHull(kept)
    except QhullError:  # they lie on one line
        return 0.0, []
    return float(hull.volume), [kept[[*hull.vertices, hull.vertices[0]]]]


def _density(
    points: NDArray[Any], bandwidth: float, cells: int
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The x and y of a grid's cells, and each one's share of the Gaussian kernels, indexed [y, x]."""
    from scipy.ndimage import gaussian_filter

    span = np.ptp(points, axis=0) + 2 * _REACH * bandwidth
    cell = max(bandwidth / cells, span.max() / _MOST_CELLS)
    if cell > bandwidth / 2:
        raise ScenarioError(
            f"a bandwidth of {bandwidth:.3g} m is too small for fixes that lie {span.max():.3g} m apart;"
            f" give a bandwidth of {2.1 * cell:.3g} m or more"
        )
    corner = points.min(axis=0) - _REACH * bandwidth
    x, y = (low + cell * np.arange(side / cell + 1) for low, side in zip(corner, span, strict=True))
    counts = np.histogram2d(points[:, 1], points[:, 0], (y, x))[0]
    shares = gaussian_filter(counts, bandwidth / cell, mode="constant", truncate=_REACH)
    return x[:-1] + cell / 2, y[:-1] + cell / 2, shares / shares.sum()


def _kernel_range(points: NDArray[Any], level: float, bandwidth: float | None, is_open: Mask | None) -> Range:
    """The smallest area that holds a share of the density. The usual bandwidth is Worton's h_ref."""
    from contourpy import contour_generator

    if not (bandwidth := bandwidth or points.var(axis=0, ddof=1).mean() ** 0.5 * len(points) ** (-1 / 6)):
        return 0.0, []
    x, y, shares = _density(points, bandwidth, _CELLS_WITH_SHORES if is_open else _CELLS_A_BANDWIDTH)
    if is_open:
        if not (shares := shares * is_open(*np.meshgrid(x, y))).any():
            raise ScenarioError("some animal has no fix near the world's open ground")
        shares /= shares.sum()
    falling = np.sort(shares, axis=None)[::-1]
    cells = int(np.searchsorted(np.cumsum(falling), level))
    rings: Any = contour_generator(x, y, shares, line_type="Separate").lines(falling[cells])
    return float((cells + 0.5) * (x[1] - x[0]) ** 2), list(rings)


def _open_ground(world: landscape.World, swims: bool) -> Mask:
    terrain = landscape.terrain_in(world)
    is_open = np.append(landscape.open_ground(terrain, swims=swims), False)  # the last is for outside
    return lambda x, y: is_open[landscape.cells_under(terrain, x, y)]


def home_ranges(
    tracks: pd.DataFrame,
    method: Literal["mcp", "kernel"] = "mcp",
    *,
    level: float = 0.95,
    by: str = "id",
    bandwidth: Quantity | None = None,
    world: landscape.World | None = None,
    swims: bool = False,
) -> pd.DataFrame:
    """The home range of each animal, or of each value of the column `by`, as a row of a table.

    A row has the number of fixes, the area (m²) and the outline, which is a list of closed rings of [x, y].
    With fewer than 5 fixes, the area is NaN.

    The method "mcp" gives the minimum convex polygon around the share `level` of the fixes that is nearest to
    their mean. "kernel" gives the smallest area with that share of a Gaussian kernel density, which a `world`
    confines to its open ground.
    """
    tracks = require_columns(tracks, "time", "x", "y")
    known_name("column", by, tracks.columns)
    is_kernel = known_name("method", method, ("mcp", "kernel")) == "kernel"
    level = arguments.number("level", level, low=0.01, high=0.999 if is_kernel else 1)
    if (bandwidth is not None or world is not None) and not is_kernel:
        raise ScenarioError(f'bandwidth and world are for the method "kernel", not {brief(method)}')
    width = None if bandwidth is None else arguments.positive("bandwidth", bandwidth, unit="m")
    is_open = None if world is None else _open_ground(world, swims)
    estimate = partial(_kernel_range, bandwidth=width, is_open=is_open) if is_kernel else convex_polygon
    rows = {}
    for name, fixes in independent(tracks, by).groupby(by, observed=True)[["x", "y"]]:
        enough = len(fixes) >= _FEWEST_FIXES
        rows[name] = len(fixes), *(estimate(fixes.to_numpy(float), level) if enough else (math.nan, []))
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name=by), ["fixes", "area", "outline"])
