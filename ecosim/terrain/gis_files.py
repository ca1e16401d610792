"""The formats that GDAL reads for us."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim.terrain.gdal import offline_rasterio
from ecosim.terrain.georeference import placed
from ecosim.terrain.raster import Raster, Request, palette_of, values_of_picture
from ecosim.terrain.side_files import prj_file, world_file

# Each holds its own cells. A format that names other sources, as WMS and ERS do, must never be added.
_PICTURES = ("PNG", "JPEG", "BMP", "GIF")
DRIVERS = (
    *("GTiff", "HFA", "AIG", "EHdr", "ENVI", "SRTMHGT", "DTED", "USGSDEM", "JP2OpenJPEG", "XYZ"),
    *("GSAG", "GSBG", "GS7BG", "SAGA", "RST", "RRASTER", "PCRaster", "BT", "ZMap", *_PICTURES),
)
_UNKNOWN_TO_ARCGIS = "{B286C06B-0879-11D2-AACA-00C04FA33C20}"  # its .prj for "no coordinate system"
TEXT_DRIVERS = ("AAIGrid", "GRASSASCIIGrid")
_OTHER_FORMAT = (
    "it is damaged, or in none of the formats that ecosim opens (GeoTIFF, NetCDF, ESRI ASCII grid, PNG, .npy"
    " and the others in docs/landscapes.md); unpack an archive, or convert it with gdal_translate"
)


@contextmanager
def opened(request: Request, path: Path, drivers: tuple[str, ...] = DRIVERS) -> Iterator[Any]:
    with offline_rasterio(request.key) as rasterio:
        try:
            # Not rasterio.open, which takes no list of drivers.
            file = rasterio.io.DatasetReader(path, driver=list(drivers))
        except rasterio.errors.RasterioIOError as error:
            raise ValueError(_OTHER_FORMAT if "not recognized" in str(error) else str(error)) from None
        with file:
            if file.tags(ns="OVERVIEWS"):  # GDAL would open it, wherever and whatever it is
                raise ValueError("it names another file as its overview; save it again without overviews")
            if not file.count:
                raise ValueError(f"it holds {len(file.subdatasets)} rasters; save one of them as a GeoTIFF")
            yield file


def check_geopackage(path: Path, *, for_shapes: bool = False) -> None:
    """A view or a virtual table could call those of GDAL's SQL functions that open files."""
    plain = r"CREATE (TABLE|(UNIQUE )?INDEX|TRIGGER|VIRTUAL TABLE \"?\w+\"? USING rtree\()"
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            parts = database.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL").fetchall()
            if not all(re.match(plain, str(sql), re.IGNORECASE) for (sql,) in parts):
                raise ValueError(
                    "it holds an SQL view or a virtual table; export its data to a file of their own"
                )
            if for_shapes and ("features",) not in database.execute("SELECT data_type FROM gpkg_contents"):
                raise ValueError("it has no shapes; to read a GeoPackage as a raster, set band = 1")
    except sqlite3.Error as error:
        raise ValueError(error) from None


def copy_as_geotiff(request: Request, path: Path, drivers: tuple[str, ...], copy: Path) -> str:
    """Return the unit of its values."""
    with opened(request, path, drivers) as file:
        import rasterio.shutil

        request.check_size(file.height, file.width)
        _check_whole(file, path)
        rasterio.shutil.copy(file, copy, driver="GTiff", compress="deflate", zlevel=1, bigtiff="if_safer")
        return file.units[0] or ""


def read_gis(request: Request, path: Path, drivers: tuple[str, ...] = DRIVERS) -> Raster:
    """`path` must be in a folder that `side_files.gather` has filled."""
    with opened(request, path, drivers) as file:
        request.check_size(file.height, file.width)
        _check_whole(file, path)
        values, in_colour = _values(request, file)
        prj = prj_file(path)
        described = prj.read_text("utf-8") if prj else ""
        crs = file.crs or _crs_of(request, described)
        if not file.transform.is_identity or (file.crs and not _has_control_points(file)):
            raster = placed(request, values, file.transform[:6], crs.to_wkt() if crs else "")
        else:
            _check_plain_picture(file, path)
            raster = Raster(values[::-1])
        band = request.band or 1
        has_palette = request.meaning == "codes" and file.colorinterp[band - 1].name == "palette"
        palette = palette_of(list(file.colormap(band).values())) if has_palette else ()
        unit = file.units[band - 1]
        if not unit or unit.lower() in ("unspecified", "unknown"):
            unit = _vertical_unit(crs, described)
    downward = bool(re.search(r'AXIS\["[^"]*",DOWN\]', raster.crs))
    return replace(raster, unit=unit, downward=downward, in_colour=in_colour, palette=palette)


def _check_whole(file: Any, path: Path) -> None:
    """GDAL fills what these formats lack with zeros."""
    if any(dtype.startswith("complex") for dtype in file.dtypes):
        raise ValueError("it holds complex numbers")
    if file.driver == "ENVI" and file.tags(ns="ENVI").get("file_compression", "0") == "0":
        needed = file.width * file.height * sum(np.dtype(dtype).itemsize for dtype in file.dtypes)
        if path.stat().st_size < needed:
            raise ValueError(f"it is cut short: its header needs {needed:,} bytes")


def _has_control_points(file: Any) -> bool:
    return bool(file.gcps[0] or file.rpcs)


def _check_plain_picture(file: Any, path: Path) -> None:
    if _has_control_points(file):
        raise ValueError("it is placed by control points, not on a grid; warp it to north-up first")
    if side := world_file(path):
        raise ValueError(f"its world file {side.name} gives it no place; save the raster as a GeoTIFF")
    check_upright(path)


def check_upright(path: Path) -> None:
    """A viewer turns a picture by its orientation tag, and a GIS does not."""
    from PIL import Image

    try:
        with Image.open(path, formats=("PNG", "JPEG", "TIFF")) as image:
            orientation = image.getexif().get(274, 1)
    except (OSError, Image.DecompressionBombError, Image.DecompressionBombWarning):
        return  # no picture that a viewer opens
    if orientation > 1:
        raise ValueError("its orientation tag turns or mirrors it; save it upright, without the tag")


def _crs_of(request: Request, described: str) -> Any:
    """GDAL reads a .prj beside only some formats, and passes over a broken one."""
    if described.strip() in ("", _UNKNOWN_TO_ARCGIS):
        return None
    with offline_rasterio(request.key) as rasterio:
        try:
            return rasterio.CRS.from_wkt(described)
        except ValueError:
            raise ValueError("its .prj file holds no coordinate system as WKT") from None


def _vertical_unit(crs: Any, described: str) -> str | None:
    text = f"{crs.to_wkt() if crs else ''}\n{described}"
    if found := re.search(r'(?:VERT_?CS|VERTCRS)\[.*?UNIT\["([^"]+)"|Zunits\s+(?!NO\b)(\S+)', text, re.S):
        return found[1] or found[2]
    return None if crs and not crs.is_geographic and crs.units_factor[1] != 1 else ""


def _values(request: Request, file: Any) -> tuple[NDArray[Any], bool]:
    """In the file's order; and whether they are colours."""
    roles = [role.name for role in file.colorinterp]
    # A fourth band of bytes is called alpha by default, so it hides nothing in a band that was chosen.
    alpha = len(roles) if roles[-1:] == ["alpha"] and not (request.band and len(roles) > 2) else 0
    if request.band is None and roles[:3] == ["red", "green", "blue"]:
        channels = file.read([1, 2, 3], masked=True)
        if request.meaning == "numbers" and (channels.data != channels.data[0]).any():
            request.band_among(file.count, "bands, in colour")
        values, in_colour = values_of_picture(request, np.moveaxis(channels.data, 0, -1))
        hidden, index = np.ma.getmaskarray(channels).all(axis=0), 1
    else:
        index = 1 + request.band_among(file.count - bool(alpha and not request.band))
        band = file.read(index, masked=True)
        hidden = np.ma.getmaskarray(band) | (band.data == file.nodatavals[index - 1])  # a mask hides the mark
        values, in_colour = _through_palette(request, file, index, band.data)
    values = values.astype(np.float64)
    if not in_colour:
        values *= file.scales[index - 1]
        values += file.offsets[index - 1]
    values[hidden | (file.read(alpha) == 0 if alpha else False)] = np.nan
    return values, in_colour


def _through_palette(
    request: Request, file: Any, index: int, band: NDArray[Any]
) -> tuple[NDArray[Any], bool]:
    if file.colorinterp[index - 1].name != "palette" or band.dtype.kind != "u":
        return values_of_picture(request, band[..., None]) if request.meaning == "colours" else (band, False)
    palette = np.array(list(file.colormap(index).values()), np.uint8)
    if request.meaning == "codes":
        values, in_colour = band, False
    elif request.meaning == "colours" or file.driver in _PICTURES:
        values, in_colour = values_of_picture(request, palette[band, :3])
    else:
        used = np.unique(band[band < len(palette)])
        if (palette[used, :3] != used[:, None]).any():
            request.warn("the file has a palette, as land cover does; its codes are taken as the values")
        return band, False
    return (
        np.where(palette[band, 3] == 0, np.nan, values) if file.driver in _PICTURES else values
    ), in_colour
