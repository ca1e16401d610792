"""From a raster file or an array to its values and their place. A file is known by its first bytes."""

import functools
import gzip
import shutil
import tempfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError, no_file, shortened
from ecosim._base.once import one_at_a_time
from ecosim._base.outputs import protect
from ecosim.scenarios.world import ArrayRaster
from ecosim.terrain import ascii_grids, gis_files, mosaics
from ecosim.terrain.netcdf_files import NETCDF_MARKS
from ecosim.terrain.netcdf_grids import read_netcdf
from ecosim.terrain.raster import Raster, Request, palette_of, values_of_picture
from ecosim.terrain.side_files import gather, refuse_declarations, side_files, with_suffix, world_file

MOST_UNPACKED = 2_000_000_000  # bytes
_GZIP, _NPY, _PNG, _SQLITE = b"\x1f\x8b\x08", b"\x93NUMPY", b"\x89PNG", b"SQLite format 3"
_UNREADABLE = (OSError, ValueError, EOFError, RecursionError, zlib.error)


@one_at_a_time  # it changes settings of the whole process while it reads
def read_raster(source: str, request: Request) -> Raster:
    """Read what a scenario key names. Whatever the file declares is honoured, or it is refused."""
    if isinstance(source, ArrayRaster):
        _refuse_variable(request)
        request.band_among(1)
        return Raster(source.values)
    if source.startswith(ArrayRaster.PREFIX):
        raise ScenarioError(
            f"{request.key}: this was an array, of which only a fingerprint is stored; give the array again"
        )
    path = Path(source)
    try:
        if not path.is_file():
            remote = "; only local files are read" if ":/" in source or "/vsi" in source else ""
            raise ScenarioError(f"{request.key}: {no_file(path)}{remote}")
        for file in mosaics.files_of_raster(path):
            protect(file)
        with tempfile.TemporaryDirectory(prefix="ecosim-") as folder:
            return _read(request, _alone_in(Path(folder), path), side_files(path))
    except ScenarioError:
        raise
    except _UNREADABLE as error:
        raise ScenarioError(
            f"{request.key}: cannot read {shortened(source)} as a raster: {shortened(str(error), 500)}"
        ) from None


def is_netcdf(source: str) -> bool:
    try:
        if not (path := Path(source)).is_file():
            return False
        with gzip.open(path) if _start(path).startswith(_GZIP) else path.open("rb") as file:
            return file.read(8).startswith(NETCDF_MARKS)
    except _UNREADABLE:
        return False


def _refuse_variable(request: Request) -> None:
    if request.variable is not None:
        raise ScenarioError(f"{request.variable_key}: applies to NetCDF, which {request.key} is not")


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1024)


def _alone_in(folder: Path, path: Path) -> Path:
    """A link to the file, or its unpacked content."""
    alone = folder / (path.stem if path.suffix.lower() == ".gz" else path.name)
    if not _start(path).startswith(_GZIP):
        alone.symlink_to(path.absolute())
        return alone
    most = min(MOST_UNPACKED, shutil.disk_usage(folder).free // 2)
    with gzip.open(path) as packed, alone.open("wb") as unpacked:
        while piece := packed.read(1 << 20):
            if unpacked.tell() + len(piece) > most:
                raise ValueError(f"it unpacks to over {most / 1e9:.2g} GB, the limit; gunzip it yourself")
            unpacked.write(piece)
    return alone


def _read(request: Request, path: Path, sides: list[Path]) -> Raster:
    if not (start := _start(path)):
        raise ValueError("it is empty")
    if start.startswith((*NETCDF_MARKS, _NPY)) or mosaics.is_vrt(path):
        refuse_declarations(sides)
    if start.startswith(NETCDF_MARKS):
        return read_netcdf(request, path)
    _refuse_variable(request)
    if start.startswith(_NPY):
        return _read_npy(request, path)
    if mosaics.is_vrt(path):
        mosaics.localise(path, functools.cache(functools.partial(_as_geotiff, request, path.parent)))
        return gis_files.read_gis(request, path, ("VRT",))
    drivers = _prepared(request, path, sides)
    if start.startswith(_PNG) and not (world_file(path) or with_suffix(sides, ".xml", ".msk", ".aux")):
        return _read_png(request, path)
    return gis_files.read_gis(request, path, drivers)


def _prepared(request: Request, path: Path, sides: list[Path]) -> tuple[str, ...]:
    """Make a file in a scratch folder ready for GDAL, and return the drivers that may open it."""
    gather(sides, path)
    if _start(path).startswith(_SQLITE) and path.suffix.lower() != ".zip":  # GDAL would look inside a .zip
        gis_files.check_geopackage(path)
        return ("GPKG",)
    if not ascii_grids.is_ascii_grid(_start(path)):
        return gis_files.DRIVERS
    text = ascii_grids.tidied(request, path)
    path.unlink()  # the link, so that the user's file is not written through it
    path.write_text(text)
    return gis_files.TEXT_DRIVERS


def _as_geotiff(request: Request, scratch: Path, source: Path) -> tuple[Path, str]:
    """A copy of a mosaic's source, and the unit of its values."""
    copy = Path(tempfile.mkdtemp(dir=scratch)) / "copy.tif"
    try:
        alone = _alone_in(Path(tempfile.mkdtemp(dir=scratch)), source)
        return copy, gis_files.copy_as_geotiff(
            request, alone, _prepared(request, alone, side_files(source)), copy
        )
    except ScenarioError:
        raise
    except _UNREADABLE as error:
        raise ValueError(f"its source {source.name}: {error}") from None


def _read_npy(request: Request, path: Path) -> Raster:
    values = np.load(path, mmap_mode="r", allow_pickle=False)
    if values.ndim != 2 or values.size == 0 or values.dtype.kind not in "biuf":
        raise ValueError(f"it holds {values.dtype} of shape {values.shape}, not a 2-D array of numbers")
    request.band_among(1)
    request.check_size(*values.shape)
    return Raster(np.array(values, np.float64))


def _read_png(request: Request, path: Path) -> Raster:
    """One with no side files, for which a plain install will do."""
    from PIL import PngImagePlugin

    try:
        # Not Image.open, whose own limit on size is lower than ours.
        with PngImagePlugin.PngImageFile(path) as image:
            request.check_size(image.height, image.width)
            gis_files.check_upright(path)
            pixels, transparent = _png_pixels(request, path, image)
            table = image.getpalette() if image.mode == "P" and request.meaning == "codes" else None
    except SyntaxError as error:
        raise ValueError(error) from None
    pixels = pixels[..., : 3 if pixels.shape[2] >= 3 else 1]
    if request.band:
        pixels = pixels[..., [request.band_among(pixels.shape[2])]]
    values, in_colour = values_of_picture(request, pixels)
    values = np.where(transparent, np.nan, values.astype(np.float32))[::-1]
    return Raster(
        values, in_colour=in_colour, palette=palette_of(np.reshape(table, (-1, 3))) if table else ()
    )


def _png_pixels(request: Request, path: Path, image: Any) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """By row, column and channel; and which are transparent."""
    if image.mode == "P" or (image.mode == "1" and request.meaning == "colours"):
        colours = np.asarray(image.convert("RGBA"))
        pixels = np.atleast_3d(np.asarray(image)) if request.meaning == "codes" else colours
        return pixels, colours[..., 3] == 0
    if _start(path)[24] == 16 and len(image.getbands()) > 1:  # Pillow would keep only the high bytes
        with gis_files.opened(request, path) as file:
            pixels = np.moveaxis(file.read(), 0, -1)
    else:
        pixels = np.atleast_3d(np.asarray(image))
    if pixels.shape[2] in (2, 4):
        return pixels, pixels[..., -1] == 0
    return pixels, (pixels == np.array(image.info.get("transparency", -1))).all(axis=2)
