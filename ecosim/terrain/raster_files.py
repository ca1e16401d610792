"""Raster files and arrays, as values with row 0 at the south edge and NaN for NODATA."""

import cmath
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError, ScenarioWarning
from ecosim.scenarios.world import ArrayRaster
from ecosim.terrain.draft import check_size
from ecosim.terrain.terrain import Transform

_EQUATOR_RADIUS, _ECCENTRICITY2 = 6378137.0, 0.00669438  # WGS 84
_ASCII_HEADER = re.compile(r"\s*(ncols|nrows|[xy]ll|cellsize|d[xy]|nodata)", re.IGNORECASE)
_MOST_SKEW = 5  # degrees by which its axes may be off a right angle on the ground
_BYTES_A_CELL = 32  # while it is read and resampled


@dataclass(frozen=True)
class Raster:
    """One band."""

    values: NDArray[np.floating[Any]]
    cell: tuple[float, float] = (1.0, 1.0)
    """Metres east and north."""
    transform: Transform | None = None
    crs: str = ""
    height_unit: float | None = 1.0
    """In metres; None where it is in doubt."""


def read_raster(key: str, source: str, band: int | None = None) -> Raster:
    """Read what a scenario key names."""
    if isinstance(source, ArrayRaster):
        return Raster(source.values)
    if source.startswith(ArrayRaster.PREFIX):
        raise ScenarioError(
            f"{key}: this was an array, of which only a fingerprint is stored; give the array again"
        )
    path = Path(source)
    if not path.is_file():
        raise ScenarioError(f"{key}: there is no file {path}")
    try:
        if path.suffix.lower() == ".png":
            return _read_png(key, path)
        return _read_npy(path) if path.suffix.lower() == ".npy" else _read_gis(key, path, band)
    except ScenarioError:
        raise
    except (OSError, ValueError, EOFError) as error:
        raise ScenarioError(f"{key}: cannot read {path} as a raster: {error.__cause__ or error}") from None


def _read_npy(path: Path) -> Raster:
    values = np.load(path, mmap_mode="r")
    if values.ndim != 2 or values.size == 0 or values.dtype.kind not in "biuf":
        raise ValueError(f"it holds {values.dtype} of shape {values.shape}, not a 2-D array of numbers")
    return Raster(np.array(values, np.float64))


def _read_png(key: str, path: Path) -> Raster:
    from PIL import PngImagePlugin

    try:
        # Not Image.open, whose own limit on size is lower than ours.
        image = PngImagePlugin.PngImageFile(path)
    except SyntaxError as error:
        raise ValueError(error) from None
    with image:
        check_size(key, image.height, image.width, advice="shrink the image", bytes_a_cell=_BYTES_A_CELL)
        pixels, transparent = _png_pixels(key, path, image)
    if pixels.shape[2] >= 3 and (pixels[..., 1:3] != pixels[..., :1]).any():
        raise ValueError("it is in colour, and only greys stand for numbers")
    return Raster(np.where(transparent, np.nan, pixels[..., 0].astype(np.float32))[::-1])


def _png_pixels(key: str, path: Path, image: Any) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """By row, column and channel; and which are transparent."""
    if image.mode == "P":
        colours = np.asarray(image.convert("RGBA"))
        is_cover = key == "world.ground"  # whose codes are the palette's indices
        return np.atleast_3d(np.asarray(image)) if is_cover else colours, colours[..., 3] == 0
    with path.open("rb") as header:
        bits = header.read(25)[24]
    if bits == 16 and len(image.getbands()) > 1:  # Pillow would keep only the high bytes
        with _opened(key, path) as file:
            pixels = np.moveaxis(file.read(), 0, -1)
    else:
        pixels = np.atleast_3d(np.asarray(image))
    if pixels.shape[2] in (2, 4):
        return pixels, pixels[..., -1] == 0
    return pixels, (pixels == np.array(image.info.get("transparency", -1))).all(axis=2)


@contextmanager
def _opened(key: str, path: Path) -> Iterator[Any]:
    try:
        import rasterio
    except ImportError:
        raise ScenarioError(f"{key}: reading {path.name} needs rasterio: pip install 'ecosim[gis]'") from None
    # Left to guess the type of an ASCII grid, GDAL reads "nan" among whole numbers as 0.
    with warnings.catch_warnings(), rasterio.Env(AAIGRID_DATATYPE="Float64"):
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        warnings.simplefilter("ignore", PendingDeprecationWarning)  # rasterio's own use of affine
        with rasterio.open(path) as file:
            yield file


def _height_unit(file: Any, band: int | None) -> float | None:
    """In metres. None if the file leaves it open although its coordinates are not metres."""
    name = (file.units[(band or 1) - 1] or "").lower()
    if name:
        return 0.3048 if re.search(r"foot|feet|\bft|ftus", name) else 1.0
    return None if file.crs and file.crs.is_projected and file.crs.linear_units_factor[1] != 1 else 1.0


def _read_gis(key: str, path: Path, band: int | None) -> Raster:
    with _opened(key, path) as file:
        values = _read_band(key, file, band)
        transform, crs, unit = file.transform, file.crs, _height_unit(file, band)
        if file.driver == "AAIGrid":
            _check_ascii_grid(path, values.size)
    if transform.is_identity and not crs:  # a plain picture, top row first
        return Raster(values[::-1])
    values, south_up = _south_up(values, transform)
    cell = _cell_in_metres(key, south_up, crs, values.shape)
    return Raster(values, cell, south_up, crs.to_wkt() if crs else "", unit)


def _check_ascii_grid(path: Path, cells: int) -> None:
    """GDAL reads a word as 0, and drops the numbers that the header has no room for."""
    found = 0
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if not found and _ASCII_HEADER.match(line):
                continue
            try:
                found += len([float(word) for word in line.replace(",", ".").split()])
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from None
    if found != cells:
        raise ValueError(f"it has {found} values, but ncols and nrows make {cells}")


def _read_band(key: str, file: Any, band: int | None) -> NDArray[Any]:
    if (band or file.count) > (file.count if band else 1):
        choice = "choose one with world.band" if key == "world.elevation" else "land cover must have one"
        raise ScenarioError(f"{key}: {Path(file.name).name} has {file.count} band(s); {choice}")
    check_size(key, file.height, file.width, advice="crop the file", bytes_a_cell=_BYTES_A_CELL)
    index = band or 1
    values: NDArray[Any] = file.read(index, masked=True).astype(np.float64).filled(np.nan)
    values *= file.scales[index - 1]
    values += file.offsets[index - 1]
    return values


def _south_up(values: NDArray[Any], transform: Any) -> tuple[NDArray[Any], Transform]:
    if transform.b or transform.d:
        raise ValueError("its grid is rotated; warp it to north-up first")
    east, west, north, south = transform.a, transform.c, transform.e, transform.f
    if north < 0:
        values, north, south = values[::-1], -north, south + north * values.shape[0]
    if east < 0:
        values, east, west = values[:, ::-1], -east, west + east * values.shape[1]
    return values, (east, 0.0, west, 0.0, north, south)


def _metres_a_degree(latitude: float) -> tuple[float, float]:
    flattening = 1 - _ECCENTRICITY2 * math.sin(math.radians(latitude)) ** 2
    across = math.radians(_EQUATOR_RADIUS) / math.sqrt(flattening)
    return across * math.cos(math.radians(latitude)), across * (1 - _ECCENTRICITY2) / flattening


def _ground_cell(crs: Any, x: float, y: float, east: float, north: float) -> tuple[float, float]:
    """The metres on the ground that a cell at (x, y) spans."""
    from rasterio.warp import transform

    lon, lat = transform(crs, "EPSG:4326", [x, x + east, x], [y, y, y + north])
    across, up = _metres_a_degree(lat[0])
    along_x, along_y = (complex((lon[i] - lon[0]) * across, (lat[i] - lat[0]) * up) for i in (1, 2))
    skew = abs(90 - abs(math.degrees(cmath.phase(along_y / along_x))))
    if skew > _MOST_SKEW:
        raise ValueError(
            f"its projection shears the land by {skew:.0f}°; warp it to a local one, such as UTM"
        )
    return abs(along_x), abs(along_y)


def _cell_in_metres(key: str, transform: Transform, crs: Any, shape: tuple[int, ...]) -> tuple[float, float]:
    east, _, west, _, north, south = transform
    x, y = west + east * shape[1] / 2, south + north * shape[0] / 2
    if not crs and north < 0.05 and abs(x) <= 360 and abs(y) < 90:
        message = (
            f"{key}: the file names no coordinate system; its cell size of {north:g} is taken as degrees"
        )
        warnings.warn(message, ScenarioWarning, stacklevel=2)
    elif not crs or not (crs.is_geographic or crs.is_projected):
        return east, north
    elif crs.is_projected:
        nominal = east * crs.linear_units_factor[1], north * crs.linear_units_factor[1]
        true = _ground_cell(crs, x, y, east, north)
        # A local projection is trusted; one like Web Mercator, whose metres are not the ground's, is not.
        return nominal if np.allclose(nominal, true, rtol=0.02) else _rounded(*true)
    across, up = _metres_a_degree(y)
    return _rounded(east * across, north * up)


def _rounded(east: float, north: float) -> tuple[float, float]:
    """The last bits of sine and cosine differ between machines, and must not reach the map."""
    return float(f"{east:.5g}"), float(f"{north:.5g}")
