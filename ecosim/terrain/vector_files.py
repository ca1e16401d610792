"""Points, lines and polygons from a GeoPackage, a shapefile or GeoJSON, and the cells that they cover."""

import json
import math
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError, brief, listed, no_file, shortened, suggest
from ecosim._base.once import one_at_a_time
from ecosim._base.text_files import UNICODE_OR_WINDOWS, text_of
from ecosim.scenarios.formulas import Layer
from ecosim.terrain.gdal import offline_rasterio
from ecosim.terrain.georeference import WGS84, placed
from ecosim.terrain.gis_files import check_geopackage
from ecosim.terrain.raster import Raster, Request
from ecosim.terrain.terrain import Terrain

_SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg")
# GDAL goes by content, and some of its formats name other sources. So each file must be what its name says.
_STARTS = {".shp": rb"\x00\x00\x27\x0a", ".gpkg": rb"SQLite format 3\x00.{52}GP(KG|1[01])"}
_PIECES = 256  # into which a line across all shapes is cut, since it bends in another projection


@dataclass(frozen=True)
class Shapes:
    """In the file's order."""

    geometries: NDArray[Any]
    values: list[Any]
    """Each one's attribute, or 1."""
    crs: str


def shapefile_parts(path: Path) -> list[Path]:
    """The files that belong to a shapefile; none for another format."""
    endings = (case(ending) for ending in _SHAPEFILE_PARTS for case in (str.lower, str.upper))
    parts = map(path.with_suffix, endings) if path.suffix.lower() == ".shp" else ()
    return [part for part in parts if part.is_file()]


@contextmanager
def vector_libraries(key: str, what: str) -> Iterator[tuple[Any, Any]]:
    """shapely and rasterio. What goes wrong within is the fault of `what`."""
    try:
        import pyogrio.errors
        import shapely
    except ImportError:
        raise ScenarioError(
            f"{key}: a vector file needs pyogrio and shapely: pip install 'ecosim[gis]'"
        ) from None
    faults = pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, shapely.errors.ShapelyError
    try:
        with offline_rasterio(key) as rasterio:
            yield shapely, rasterio
    except ScenarioError:
        raise
    except (
        *faults,
        OSError,
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        RecursionError,
    ) as error:
        raise ScenarioError(f"{key}: cannot read {what}: {shortened(str(error), 300)}") from None


@one_at_a_time  # it changes settings of the whole process while it reads
def read_shapes(key: str, source: str, layer: Layer) -> Shapes:
    if not (path := Path(source)).is_file():
        raise ScenarioError(f"{key}: {no_file(path)}")
    with vector_libraries(key, f"{path} as a vector file") as (shapely, rasterio):
        read = _read_with_gdal if path.suffix.lower() in _STARTS else _read_geojson
        geometries, values, crs = read(shapely, path, layer)
        kept = np.flatnonzero(~shapely.is_missing(geometries) & ~shapely.is_empty(geometries))
        if not len(kept):
            raise ValueError("it has no shapes")
        wkt = WGS84 if crs == "EPSG:4326" else crs and rasterio.CRS.from_user_input(crs).to_wkt()
        if wkt == WGS84 and np.abs(shapely.total_bounds(geometries)[1::2]).max() > 90:
            raise ValueError(
                "its coordinates are not longitude and latitude; save it with its coordinate system"
            )
        return Shapes(geometries[kept], [values[index] if layer.attribute else 1 for index in kept], wkt)


def _require_attribute(layer: Layer, names: list[str]) -> None:
    if layer.attribute is not None and layer.attribute not in names:
        raise ValueError(f"it has no attribute {brief(layer.attribute)}; {suggest(layer.attribute, names)}")


def read_features(
    shapely: Any, path: Path, layer: str | None
) -> tuple[NDArray[Any], dict[str, NDArray[Any]], str]:
    """The shapes, fields and coordinate system of a GeoPackage or a shapefile. Dates come as text."""
    import pyogrio.raw

    with path.open("rb") as file:
        if not re.match(_STARTS[path.suffix.lower()], file.read(100), re.S):
            raise ValueError("it is damaged, or not in the format that its name says")
    with tempfile.TemporaryDirectory(prefix="ecosim-") as folder:
        # Under a plain name, since pyogrio reads some as addresses or archives.
        links = {Path(folder, f"shapes{one.suffix.lower()}"): one for one in (path, *shapefile_parts(path))}
        for link, target in links.items():
            link.symlink_to(target.absolute())
        alone = next(iter(links))
        if alone.suffix == ".gpkg":
            check_geopackage(path, for_shapes=True)
        names = [name for name, kind in pyogrio.list_layers(alone) if kind]
        if (len(names) != 1) if layer is None else (layer not in names):
            raise ValueError(f"its layers are {listed(names)}; choose one with `layer`")
        facts, _, shapes, columns = pyogrio.raw.read(
            alone, layer=layer or names[0], force_2d=True, datetime_as_string=True
        )
    return shapely.from_wkb(shapes), dict(zip(facts["fields"], columns, strict=True)), facts["crs"] or ""


def _read_with_gdal(shapely: Any, path: Path, layer: Layer) -> tuple[NDArray[Any], list[Any], str]:
    shapes, fields, crs = read_features(shapely, path, layer.layer)
    _require_attribute(layer, list(fields))
    return shapes, fields[layer.attribute].tolist() if layer.attribute else [], crs


def _read_geojson(shapely: Any, path: Path, layer: Layer) -> tuple[NDArray[Any], list[Any], str]:
    """Not with GDAL, which would fetch a coordinate system that the file gives as a link."""
    whole = json.loads(text_of(path.read_bytes(), UNICODE_OR_WINDOWS) or "")
    if not isinstance(whole, dict) or "type" not in whole:
        raise ValueError("it is JSON, but not GeoJSON")
    single = whole if whole["type"] == "Feature" else {"geometry": whole}
    features = whole["features"] if whole["type"] == "FeatureCollection" else [single]
    properties = [feature.get("properties") or {} for feature in features]
    _require_attribute(layer, list({name: None for own in properties for name in own}))
    shapes = [one["geometry"] and shapely.geometry.shape(one["geometry"]) for one in features]
    named = whole["crs"]["properties"].get("name", "") if whole.get("crs") else "CRS84"
    if not (code := re.search(r"CRS:?84$|EPSG:[\d.:]*?(\d+)$", named)):
        raise ValueError("its `crs` must name an EPSG code")
    values = [own.get(layer.attribute) for own in properties]
    return np.array(shapes, object), values, f"EPSG:{code[1] or 4326}"


@one_at_a_time
def raster_around(key: str, shapes: Shapes, cell_size: float) -> Raster:
    """An empty one that just holds the shapes, in their coordinate system."""
    with vector_libraries(key, "the place of its shapes") as (shapely, _):
        west, south, east, north = map(float, shapely.total_bounds(shapes.geometries))
        probe = (max(east - west, north - south) or 1) / 1024
        middle = probe, 0.0, (west + east) / 2, 0.0, probe, (south + north) / 2
        metres = placed(Request(key), np.zeros((1, 1)), middle, shapes.crs).cell
        across, up = (cell_size * (probe / own) for own in metres)
        shape = [max(1, math.ceil(cells - 1e-9)) for cells in ((north - south) / up, (east - west) / across)]
        blank = np.broadcast_to(0.0, shape)
    return Raster(blank, (cell_size, cell_size), (across, 0.0, west, 0.0, up, south), shapes.crs)


@one_at_a_time
def shape_numbers(key: str, shapes: Shapes, terrain: Terrain) -> NDArray[np.int32]:
    """For each cell, the shape that covers it, or -1.

    A polygon takes the cells whose centres it holds. Lines and points lie on top, in all that they touch.
    """
    if shapes.crs and terrain.transform is None:
        raise ScenarioError(
            f"{key}: the world has no place on the Earth for these shapes; give it a georeferenced raster,"
            " or world.cell_size without world.size"
        )
    numbers = np.full(terrain.ground.shape, -1, np.int32)
    with vector_libraries(key, "its shapes onto the world's grid") as (shapely, rasterio):
        from rasterio.features import rasterize

        parts, owners = _in_cells(shapely, rasterio, shapes, terrain), np.arange(len(shapes.geometries))
        while (shapely.get_type_id(parts) >= shapely.GeometryType.MULTIPOINT).any():
            parts, within = shapely.get_parts(parts, return_index=True)
            owners = owners[within]
        near = shapely.intersects(shapely.envelope(parts), shapely.box(0, 0, *numbers.shape[::-1]))
        for dimensions in (2, 1, 0):
            if (chosen := near & (shapely.get_dimensions(parts) == dimensions)).any():
                pairs = zip(parts[chosen], owners[chosen].tolist(), strict=True)
                own = rasterize(pairs, numbers.shape, fill=-1, all_touched=dimensions < 2, dtype="int32")
                if dimensions == 1:
                    _close_corners(own)
                np.copyto(numbers, own, where=own >= 0)
    if numbers.max() < 0:
        raise ScenarioError(f"{key}: its shapes cover no cell of the world; check their coordinate system")
    return numbers


def _close_corners(lines: NDArray[np.int32]) -> None:
    """Where a line runs exactly through a corner, an animal could slip between its two cells."""
    for view in (lines, lines[::-1]):
        first, last, beside, above = view[:-1, :-1], view[1:, 1:], view[:-1, 1:], view[1:, :-1]
        gaps = (first >= 0) & (last >= 0) & (beside < 0) & (above < 0)
        beside[gaps] = first[gaps]


def _in_cells(shapely: Any, rasterio: Any, shapes: Shapes, terrain: Terrain) -> Any:
    """The shapes, with columns and rows for coordinates."""
    across, _, west, _, up, south = terrain.transform or (terrain.cell_size, 0, 0, 0, terrain.cell_size, 0)
    geometries, size = shapes.geometries, np.array(terrain.ground.shape[::-1])
    warped = shapes.crs and terrain.crs and shapes.crs != terrain.crs
    if warped and (span := np.ptp(shapely.total_bounds(geometries).reshape(2, 2), axis=0).max()):
        geometries = shapely.segmentize(geometries, span / _PIECES)

    def to_cells(points: NDArray[Any]) -> NDArray[Any]:
        if warped:
            points = np.transpose(rasterio.warp.transform(shapes.crs, terrain.crs, *points.T))
        if not np.isfinite(points).all():
            raise ValueError("some lie where the world's projection does not reach; clip the file")
        cells = (points - (west, south)) / (across, up)
        return np.asarray(np.where(np.abs(cells - size) < 1e-6, size - 1e-6, cells))  # the far edges count

    return shapely.transform(geometries, to_cells)
