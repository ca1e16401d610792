"""Where a raster lies: its orientation, its units, and the size of its cells on the ground."""

import cmath
import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim.terrain.gdal import offline_rasterio
from ecosim.terrain.raster import Raster, Request
from ecosim.terrain.terrain import Transform

WGS84 = (
    'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],'
    'UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]'
)
_EQUATOR_RADIUS, _ECCENTRICITY2 = 6378137.0, 0.00669438  # WGS 84
_MOST_SKEW = 5  # degrees by which its axes may be off a right angle on the ground
_METRE = "met(er|re)s?"
_LENGTHS = {
    f"mm|milli{_METRE}": 0.001,
    f"cm|centi{_METRE}": 0.01,
    f"dm|deci{_METRE}": 0.1,
    f"km|kilo{_METRE}": 1000.0,
    f"m|{_METRE}|masl|mamsl|gpm": 1.0,
    r"((us|u\.s\.|international|survey) ?)*(foot|feet|ft|ftus)": 0.3048,
    "in|inch|inches": 0.0254,
    "yd|yards?": 0.9144,
    "fathoms?": 1.8288,
}


def metres_in(unit: str) -> float | None:
    """The length of a unit such as "cm" or "feet above sea level"; None if it is no known length."""
    name = re.sub(r"[\s_-]+", " ", unit.lower()).strip()
    for names, metres in _LENGTHS.items():
        if re.fullmatch(rf"({names})\.?( \(?[a-z][a-z.]+.*)?", name):
            return metres
    return None


def is_wgs84(wkt: str) -> bool:
    """Whether it is plain longitude and latitude, which needs no rasterio."""
    return bool(re.match(r'GEOG(CS|CRS)\["(GCS_)?WGS[ _](19)?84"', wkt))


def placed(request: Request, values: NDArray[Any], transform: Transform, crs: str) -> Raster:
    """A raster from values in a file's own order. `crs` is WKT, or empty."""
    values, transform = _south_up(values, transform)
    return Raster(values, _cell_in_metres(request, transform, crs, values.shape), transform, crs)


def _south_up(values: NDArray[Any], transform: Transform) -> tuple[NDArray[Any], Transform]:
    east, turn_x, west, turn_y, north, south = transform
    if turn_x or turn_y:
        raise ValueError("its grid is rotated; warp it to north-up first")
    if not (east and north and np.isfinite(transform).all()):
        raise ValueError(f"its cells measure {east:g} × {north:g}, from a corner at ({west:g}, {south:g})")
    if north < 0:
        values, north, south = values[::-1], -north, south + north * values.shape[0]
    if east < 0:
        values, east, west = values[:, ::-1], -east, west + east * values.shape[1]
    return values, (east, 0.0, west, 0.0, north, south)


def _cell_in_metres(
    request: Request, transform: Transform, crs: str, shape: tuple[int, ...]
) -> tuple[float, float]:
    east, _, west, _, north, south = transform
    x, y = west + east * shape[1] / 2, south + north * shape[0] / 2
    if is_wgs84(crs):
        return _cell_of_degrees(east, north, y)
    if crs:
        return _cell_in_system(request, crs, x, y, east, north)
    if abs(x) <= 360 and abs(y) < 90:
        unnamed = f"the file names no coordinate system; its cell size of {north:g} is taken as"
        if north < 0.05:
            request.warn(f"{unnamed} degrees")
            return _cell_of_degrees(east, north, y)
        if north < 1 and max(abs(west), abs(south)) > 1:
            request.warn(f"{unnamed} metres; if it is degrees, give the file its coordinate system")
    return east, north


def _cell_in_system(
    request: Request, wkt: str, x: float, y: float, east: float, north: float
) -> tuple[float, float]:
    with offline_rasterio(request.key) as rasterio:
        crs = rasterio.CRS.from_wkt(wkt)
        unit = crs.units_factor[1]  # in radians or metres
        if crs.is_geographic:
            degrees = round(math.degrees(unit), 9)
            return _cell_of_degrees(east * degrees, north * degrees, y * degrees)
        nominal = east * unit, north * unit
        if not crs.is_projected:
            return nominal
        true = _ground_cell(*rasterio.warp.transform(crs, "EPSG:4326", [x, x + east, x], [y, y, y + north]))
    # A local projection is trusted; one like Web Mercator, whose metres are not the ground's, is not.
    return nominal if np.allclose(nominal, true, rtol=0.02) else _rounded(*true)


def _cell_of_degrees(east: float, north: float, latitude: float) -> tuple[float, float]:
    if abs(latitude) >= 90:
        raise ValueError(
            f"its coordinates are said to be degrees, but its middle is at latitude {latitude:g}"
        )
    across, up = _metres_a_degree(latitude)
    return _rounded(east * across, north * up)


def _metres_a_degree(latitude: float) -> tuple[float, float]:
    flattening = 1 - _ECCENTRICITY2 * math.sin(math.radians(latitude)) ** 2
    across = math.radians(_EQUATOR_RADIUS) / math.sqrt(flattening)
    return across * math.cos(math.radians(latitude)), across * (1 - _ECCENTRICITY2) / flattening


def _ground_cell(lon: list[float], lat: list[float]) -> tuple[float, float]:
    """The metres from a place to the next cell's along x, and along y."""
    across, up = _metres_a_degree(lat[0])
    along_x, along_y = (
        complex(math.remainder(lon[i] - lon[0], 360) * across, (lat[i] - lat[0]) * up) for i in (1, 2)
    )
    skew = abs(90 - abs(math.degrees(cmath.phase(along_y / along_x))))
    if skew > _MOST_SKEW:
        raise ValueError(
            f"its projection shears the land by {skew:.0f}°; warp it to a local one, such as UTM"
        )
    return abs(along_x), abs(along_y)


def _rounded(east: float, north: float) -> tuple[float, float]:
    """The last bits of sine and cosine differ between machines, and must not reach the map."""
    return float(f"{east:.5g}"), float(f"{north:.5g}")
