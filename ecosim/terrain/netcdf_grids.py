"""A raster from a NetCDF variable, by the CF conventions."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError, brief, listed, suggest
from ecosim.terrain.gdal import offline_rasterio
from ecosim.terrain.georeference import WGS84, is_wgs84, metres_in, placed
from ecosim.terrain.netcdf_files import Variable, variables_of
from ecosim.terrain.raster import Raster, Request

Variables = dict[str, Variable]

_DEGREES = {"x": r"degrees?_?e(ast)?|lon|long|longitude", "y": r"degrees?_?n(orth)?|lat|latitude"}
_LENGTHS = {
    "x": r"x|xc|east(ing)?|projection_x_coordinate|grid_longitude|west_east|col(umn)?s?",
    "y": r"y|yc|north(ing)?|projection_y_coordinate|grid_latitude|south_north",
}
_PROJECTIONS = {
    "transverse_mercator": "tmerc",
    "lambert_conformal_conic": "lcc",
    "lambert_azimuthal_equal_area": "laea",
    "lambert_cylindrical_equal_area": "cea",
    "albers_conical_equal_area": "aea",
    "azimuthal_equidistant": "aeqd",
    "polar_stereographic": "stere",
    "stereographic": "stere",
    "mercator": "merc",
    "sinusoidal": "sinu",
}
_PARAMETERS = {
    "longitude_of_central_meridian": "lon_0",
    "longitude_of_projection_origin": "lon_0",
    "straight_vertical_longitude_from_pole": "lon_0",
    "latitude_of_projection_origin": "lat_0",
    "scale_factor_at_central_meridian": "k_0",
    "scale_factor_at_projection_origin": "k_0",
    "false_easting": "x_0",
    "false_northing": "y_0",
    "earth_radius": "R",
    "semi_major_axis": "a",
    "semi_minor_axis": "b",
    "inverse_flattening": "rf",
    "longitude_of_prime_meridian": "pm",
}


def read_netcdf(request: Request, path: Path) -> Raster:
    try:
        with variables_of(path) as variables:
            grid = _chosen(request, variables)
            x, y = _axes(grid, variables)
            values = _plane(request, grid, x, y)
            raster = _located(request, values, grid, variables, grid.dimensions[x], grid.dimensions[y])
    except (LookupError, TypeError, RuntimeError, OverflowError, MemoryError) as error:
        raise ValueError(f"it is damaged or cut short ({error})") from None
    downward = grid.text("positive").lower() == "down"
    return replace(raster, unit=grid.text("units") or raster.unit, downward=downward)


def _chosen(request: Request, variables: Variables) -> Variable:
    helpers = {
        name
        for one in variables.values()
        for name in f"{one.text('bounds')} {one.text('coordinates')}".split()
    }
    grids = [name for name, one in variables.items() if one.data.ndim > 1 and one.data.dtype.kind in "biuf"]
    if request.variable in grids:
        return variables[request.variable]
    grids = [name for name in grids if name not in helpers and not name.endswith(("_bnds", "_bounds"))]
    if not grids:
        raise ValueError("it holds no grid of numbers of its own (links to other files are not followed)")
    if request.variable is not None:
        raise ScenarioError(
            f"{request.variable_key}: the file has no grid {brief(request.variable)};"
            f" {suggest(request.variable, grids)}"
        )
    if len(grids) > 1:
        raise ScenarioError(
            f"{request.key}: the file has the variables {listed(grids, 40)};"
            f" choose one with {request.variable_key}"
        )
    return variables[grids[0]]


def _signs(name: str, variables: Variables) -> list[str]:
    """What tells a dimension's direction, the most reliable first."""
    axis = variables.get(name)
    declared = [axis.text(key) for key in ("axis", "standard_name", "units")] if axis else []
    return [sign.lower() for sign in (*declared, name.rpartition("/")[2])]


def _direction(name: str, variables: Variables) -> str | None:
    for sign in _signs(name, variables):
        for direction in "xy":
            if re.fullmatch(f"{_DEGREES[direction]}|{_LENGTHS[direction]}", sign):
                return direction
    return None


def _axes(grid: Variable, variables: Variables) -> tuple[int, int]:
    """Which of the variable's dimensions run east and north."""
    directions = [_direction(name, variables) for name in grid.dimensions]
    if directions.count("x") == directions.count("y") == 1:
        return directions.index("x"), directions.index("y")
    if not any(directions) and not any(name in variables for name in grid.dimensions[-2:]):
        return len(directions) - 1, len(directions) - 2  # a bare array
    raise ValueError(
        f"nothing says which of its dimensions ({', '.join(grid.dimensions)}) run east and north;"
        " name them x and y, or lon and lat"
    )


def _plane(request: Request, grid: Variable, x: int, y: int) -> NDArray[Any]:
    """By y and x. Another dimension, such as time, counts as the bands."""
    shape = grid.data.shape
    request.check_size(shape[y], shape[x])
    if 0 in shape:
        raise ValueError("its grid is empty")
    extra = [i for i in range(len(shape)) if i not in (x, y)]
    counts, names = [shape[i] for i in extra], " and ".join(grid.dimensions[i] for i in extra)
    band = request.band_among(int(np.prod(counts)), f"bands, along {names}" if extra else "band")
    where = dict(zip(extra, np.unravel_index(band, counts), strict=True)) if extra else {}
    values = grid.read(tuple(where.get(i, slice(None)) for i in range(len(shape))))
    return values.T if x < y else values


def _located(
    request: Request, values: NDArray[Any], grid: Variable, variables: Variables, x: str, y: str
) -> Raster:
    mapping = _mapping(grid, variables)
    has_axes = x in variables and y in variables
    if not (has_axes and (mapping or variables[x].text("units"))):
        places = [variables.get(name) for name in (*grid.text("coordinates").split(), "lat", "latitude")]
        if any(one and len(one.dimensions) > 1 for one in places):
            raise ValueError("each of its cells has a place of its own; regrid it to evenly spaced axes")
    if not has_axes:
        if mapping and mapping.text("GeoTransform"):
            raise ValueError("it has a GeoTransform but no x and y values, so its direction is in doubt")
        if x in variables or y in variables or mapping:
            raise ValueError(f"it lacks the values of {y if x in variables else x}, which place its cells")
        return Raster(values)
    units = [_axis_unit(name, variables) for name in (x, y)]
    in_degrees = "degrees" in units
    if in_degrees and units[0] != units[1]:
        raise ValueError(f"only one of {x} and {y} is in degrees")
    if in_degrees and not mapping and np.abs(variables[y].read()).max() > 90.5:
        # GDAL names the axes so whenever it has no coordinate system.
        request.warn(f"its axis {y} goes past 90, so the axes are taken as metres and not as degrees")
        units = [None, None]
    crs, crs_unit = _system(request, mapping, units[0])
    (west, east), (south, north) = (
        _edge_and_step(name, variables[name], unit, crs_unit)
        for name, unit in zip((x, y), units, strict=True)
    )
    west -= 360 if is_wgs84(crs) and min(west, west + east * values.shape[1]) >= 180 else 0
    raster = placed(request, values, (east, 0.0, west, 0.0, north, south), crs)
    return replace(raster, unit=None if 0.3048 in (units[0], round(crs_unit, 4)) else "")


def _mapping(grid: Variable, variables: Variables) -> Variable | None:
    """xarray often drops the `grid_mapping` attribute and keeps its variable."""
    if name := grid.text("grid_mapping").partition(":")[0]:
        if name not in variables:
            raise ValueError(f"its grid_mapping {name!r} is not in the file")
        return variables[name]
    marks = {"grid_mapping_name", "crs_wkt", "spatial_ref"}
    found = [one for one in variables.values() if one.data.ndim < 2 and marks & one.attributes.keys()]
    return found[0] if len(found) == 1 else None


def _axis_unit(name: str, variables: Variables) -> float | str | None:
    """Metres, "degrees", or None for those of the coordinate system."""
    unit = variables[name].text("units")
    if metres := metres_in(unit):
        return metres
    if unit.lower().startswith("degree"):
        return "degrees"
    if unit not in ("", "1"):
        raise ValueError(f"its axis {name} is in {unit[:40]!r}, which is neither a length nor degrees")
    signs = _signs(name, variables)
    return "degrees" if any(re.fullmatch("|".join(_DEGREES.values()), sign) for sign in signs) else None


def _edge_and_step(
    name: str, axis: Variable, unit: float | str | None, crs_unit: float
) -> tuple[float, float]:
    centres = axis.read()
    if centres.ndim != 1 or len(centres) < 2:
        raise ValueError(f"its axis {name} must be a list of two or more places, to give a cell size")
    rounding = (
        2 * float(np.spacing(np.float32(np.abs(centres).max()))) if axis.data.dtype.itemsize == 4 else 0
    )
    centres = np.unwrap(centres, period=360) if unit == "degrees" else centres
    step = (centres[-1] - centres[0]) / (len(centres) - 1)
    off = np.abs(centres - (centres[0] + step * np.arange(len(centres)))).max()
    if not off < min(0.02 * abs(step) + rounding, 0.5 * abs(step)):
        steps = np.diff(centres)
        raise ValueError(
            f"its axis {name} is not evenly spaced (its steps run from {steps.min():g} to {steps.max():g});"
            " sort it, or regrid it to even steps"
        )
    scale = unit / crs_unit if isinstance(unit, float) and abs(unit / crs_unit - 1) > 1e-4 else 1
    return float(centres[0] - step / 2) * scale, float(step) * scale


def _system(request: Request, mapping: Variable | None, unit: float | str | None) -> tuple[str, float]:
    """The coordinate system as WKT, and its unit in metres."""
    if mapping is None:
        return WGS84 if unit == "degrees" else "", 1.0
    wkt, kind = mapping.text("crs_wkt") or mapping.text("spatial_ref"), mapping.text("grid_mapping_name")
    if kind == "rotated_latitude_longitude":
        raise ValueError("its grid is about a rotated pole; warp it to a local projection, such as UTM")
    if not isinstance(unit, float) and (is_wgs84(wkt) or (not wkt and kind == "latitude_longitude")):
        return wkt or WGS84, 1.0
    with offline_rasterio(request.key) as rasterio:
        crs = rasterio.CRS.from_wkt(wkt) if wkt else rasterio.CRS.from_dict(_projection(mapping, unit))
        if unit is not None and crs.is_geographic != (unit == "degrees"):
            raise ValueError("its axes and its grid_mapping disagree on whether it is in degrees")
        return crs.to_wkt(), 1.0 if crs.is_geographic else crs.units_factor[1]


def _projection(mapping: Variable, unit: float | str | None) -> dict[str, Any]:
    """PROJ's parameters, for a grid mapping that has only those of CF."""
    said, kind = mapping.attributes, mapping.text("grid_mapping_name")
    if kind not in _PROJECTIONS:
        raise ValueError(f"its grid_mapping {kind[:40]!r} has no crs_wkt; add that, or save it as a GeoTIFF")
    found = {short: float(said[name]) for name, short in _PARAMETERS.items() if said.get(name, 0)}
    for name in found.keys() & {"x_0", "y_0"}:  # CF gives them in the unit of the axes
        found[name] *= unit if isinstance(unit, float) else 1
    names = ("lat_1", "lat_2") if _PROJECTIONS[kind] in ("lcc", "aea") else ("lat_ts",)
    found |= zip(names, np.atleast_1d(said.get("standard_parallel", [])).tolist(), strict=False)
    return {"proj": _PROJECTIONS[kind], **({} if found.keys() & {"a", "R"} else {"ellps": "WGS84"}), **found}
