"""Points from one coordinate system to another."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief, shortened
from ecosim.terrain.gdal import offline_rasterio

Points = tuple[NDArray[np.float64], NDArray[np.float64]]
LON_LAT = "EPSG:4326"


def as_points(x: ArrayLike, y: ArrayLike, unit: str = "") -> Points:
    """Arrays of one shape."""
    x, y = arguments.in_unit("x", x, unit), arguments.in_unit("y", y, unit)
    try:
        east, north = np.broadcast_arrays(np.asarray(x, np.float64), np.asarray(y, np.float64))
    except (TypeError, ValueError, OverflowError):
        raise ScenarioError(
            f"x and y must be numbers, as many of each, not {brief(x)} and {brief(y)}"
        ) from None
    return east, north


def system(crs: str | int) -> Any:
    """rasterio's CRS of an EPSG code, WKT or PROJ text."""
    try:
        with offline_rasterio("crs") as rasterio:
            return rasterio.CRS.from_user_input(crs)
    except ScenarioError:
        raise
    except ValueError:
        raise ScenarioError(
            f'crs must be a coordinate system such as "EPSG:4326", not {brief(crs)}'
        ) from None


def reprojected(
    x: NDArray[Any], y: NDArray[Any], source: str | int, target: str | int, *, near: float = 0
) -> Points:
    """Longitude is x, whatever order a system declares, and comes within 180° of `near`. NaN stays NaN."""
    start, end = system(source), system(target)
    known = np.isfinite(x) & np.isfinite(y)
    if start.is_geographic and (np.abs(y[known]) > 90).any():
        raise ScenarioError(
            f"{y[known][np.abs(y[known]).argmax()]:.10g} is no latitude; x is longitude, and y latitude"
        )
    east, north = np.full(x.shape, np.nan), np.full(y.shape, np.nan)
    try:
        with offline_rasterio("crs") as rasterio:
            east[known], north[known] = rasterio.warp.transform(start, end, x[known], y[known])
    except ValueError as error:
        raise ScenarioError(f"cannot convert the points: {shortened(str(error))}") from None
    if not (np.isfinite(east[known]) & np.isfinite(north[known])).all():
        raise ScenarioError("cannot convert the points: some lie where the projection does not reach")
    if end.is_geographic:
        circle = round(2 * np.pi / end.units_factor[1], 6)
        east -= circle * np.round((east - near) / circle)
    return east, north
