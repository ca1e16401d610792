"""Maps as GeoTIFF files, for a GIS."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError, brief
from ecosim._base.outputs import PathLike, atomic_output
from ecosim.analysis import landscape
from ecosim.analysis.maps import DEATHS_UNIT, USE_UNIT
from ecosim.terrain import Terrain
from ecosim.terrain.gdal import offline_rasterio
from ecosim.terrain.grid import warped
from ecosim.terrain.raster import Raster, Request
from ecosim.terrain.raster_files import read_raster

if TYPE_CHECKING:
    import xarray as xr

_AMOUNTS = (DEATHS_UNIT, USE_UNIT)


def grid_of(map: "xr.DataArray", terrain: Terrain) -> tuple[NDArray[Any], tuple[float, float, float, float]]:
    """A map's values from the south-west, and its west, east, south and north edge in metres."""
    import xarray as xr

    if not isinstance(map, xr.DataArray) or not {"x", "y"} <= set(map.dims) & set(map.coords) or not map.size:
        raise ScenarioError(f"map must be a DataArray with the coordinates y and x, not {brief(map)}")
    others = [name for name in map.dims if name not in ("x", "y")]
    for name in (name for name in others if map.sizes[name] > 1):
        raise ScenarioError(f"the map has several of {name}; choose one, as in map.isel({name}=-1)")
    flat, edges = map.squeeze(others).sortby(["y", "x"]).transpose("y", "x"), list[float]()
    for centres in (flat["x"].to_numpy(), flat["y"].to_numpy()):
        gaps = np.diff(centres) if len(centres) > 1 else [map.attrs.get("cell_size", terrain.cell_size)]
        if not np.allclose(gaps, side := np.mean(gaps), rtol=1e-6) or side <= 0:
            raise ScenarioError("the map's x and y must be evenly spaced")
        edges += [centres[0] - side / 2, centres[-1] + side / 2]
    return flat.to_numpy(), (edges[0], edges[1], edges[2], edges[3])


def labels_of(map: "xr.DataArray") -> list[str]:
    """The names of its codes. A comparison such as `cover == 0` keeps the attribute, but not its meaning."""
    return ["false", "true"] if map.dtype == bool else list(map.attrs.get("labels", ()))


def _placed(map: "xr.DataArray", terrain: Terrain) -> Raster:
    values, (west, east, south, north) = grid_of(map, terrain)
    if terrain.transform:
        (west, east), (south, north) = terrain.to_map([west, east], [south, north])
    transform = (east - west) / values.shape[1], 0.0, west, 0.0, (north - south) / values.shape[0], south
    if values.dtype.kind in "bi":  # older readers know neither booleans nor 64-bit integers
        values = values.astype(np.int32 if np.abs(values).max() < 2**31 else np.float64)
    return Raster(values, transform=transform, crs=terrain.crs)


def _is_amount(map: "xr.DataArray") -> bool:
    """Whether its values add up to a total, which another grid must keep."""
    return map.attrs.get("units") in _AMOUNTS and map.dtype != bool


def _on_source_columns(raster: Raster, terrain: Terrain, *, amount: bool) -> Raster:
    """A world has square cells, and a source in degrees has not. Coarser maps keep their own squares."""
    if not (terrain.source_columns and terrain.transform and raster.transform):
        return raster
    (across, _, start, _, up, south), (west, width, count) = raster.transform, terrain.source_columns
    if not np.isclose(across / terrain.transform[0], 1):
        return raster
    old = start + across * np.arange(raster.values.shape[1] + 1)
    # The world's edge misses the source's by up to half a cell.
    ends = np.clip(np.round((old[[0, -1]] - west) / width), 0, count)
    at_edge = np.abs(old[[0, -1]] - terrain.to_map([0, terrain.size[0]], 0)[0]) < across / 2
    first, last = np.where(at_edge, [0, count], ends)
    new = west + width * np.arange(first, max(first + 1, last) + 1)
    if amount:
        values = _shared_out(raster.values, old, new)
    else:
        values = raster.values[:, np.searchsorted(old[1:-1], new[1:] - width / 2, "right")]
    return Raster(values, transform=(width, 0.0, new[0], 0.0, up, south), crs=raster.crs)


def _shared_out(amounts: NDArray[Any], old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
    """From the columns between the `old` edges to those between the `new`, by their overlap."""
    cuts = np.union1d(old, np.clip(new[1:-1], old[0], old[-1]))
    source, target = (np.searchsorted(edges[1:-1], cuts[:-1], "right") for edges in (old, new))
    shared = np.zeros((len(new) - 1, len(amounts)))
    np.add.at(shared, target, (amounts[:, source] * (np.diff(cuts) / np.diff(old)[source])).T)
    return shared.T


def _within_world(raster: Raster, terrain: Terrain) -> Raster:
    """Amounts in the world's cells. A coarse square overhangs the world, but what it counts does not."""
    values, (across, _, west, _, up, south), sides = raster.values, raster.transform or [0] * 6, []
    (east, north), cells = terrain.to_map(*terrain.size), terrain.transform or [0] * 6
    for start, side, end, cell in ((west, across, east, cells[0]), (south, up, north, cells[4])):
        old = start + side * np.arange(values.shape[1] + 1)
        old[-1] = end if old[-2] < end < old[-1] else old[-1]
        new, step = np.linspace(start, old[-1], 1 + max(1, round((old[-1] - start) / cell)), retstep=True)
        values = _shared_out(values, old, new).T
        sides.append(float(step))
    return Raster(values, transform=(sides[0], 0.0, west, 0.0, sides[1], south), crs=raster.crs)


def _on_grid_of(like: PathLike, raster: Raster, terrain: Terrain, *, amount: bool) -> Raster:
    other = read_raster(os.fspath(like), Request("like", "codes", band=1))
    if not (other.transform and terrain.transform):
        raise ScenarioError("like: both that raster and the world must be georeferenced")
    own = _within_world(raster, terrain) if amount else replace(raster, values=raster.values.astype(float))
    values = warped(
        "like", own, other.values.shape, other.transform, other.crs, "sum" if amount else "nearest"
    )
    if np.isnan(values).all():
        raise ScenarioError(f"like: {like} does not overlap the map")
    return Raster(values, transform=other.transform, crs=other.crs or raster.crs)


def write_map(
    map: "xr.DataArray",
    path: PathLike,
    world: landscape.World,
    *,
    like: PathLike | None = None,
    overwrite: bool = False,
) -> None:
    """Write a map of a world as a north-up GeoTIFF, in the coordinate system of the world's source.

    A map of the world's own cells gets those of the source, unless the world has a `resolution`. With `like`,
    it gets the grid of that raster file. Where cells and squares differ, use and deaths are shared out by
    area, and any other cell takes the value of the square at its centre.
    """
    if Path(path).suffix.lower() not in (".tif", ".tiff"):
        raise ScenarioError(f"{path}: a map's name must end in .tif or .tiff")
    terrain = landscape.terrain_in(world)
    regrid = _on_source_columns if like is None else partial(_on_grid_of, like)
    raster = regrid(_placed(map, terrain), terrain, amount=_is_amount(map))
    (rows, columns), (across, _, west, _, up, south) = raster.values.shape, raster.transform or [0] * 6
    with (
        atomic_output(path, overwrite=overwrite) as scratch,
        offline_rasterio("a GeoTIFF") as rasterio,
        rasterio.MemoryFile() as memory,  # since GDAL reads some names as addresses or archives
    ):
        with memory.open(
            driver="GTiff",
            height=rows,
            width=columns,
            count=1,
            dtype=raster.values.dtype,
            crs=raster.crs or None,
            transform=rasterio.Affine(across, 0, west, 0, -up, south + up * rows),
            nodata=np.nan if raster.values.dtype.kind == "f" else None,
            compress="deflate",
        ) as file:
            file.write(raster.values[::-1], 1)
            file.descriptions, file.units = [str(map.name or "")], [map.attrs.get("units", "")]
            file.update_tags(1, **{f"class_{n}": name for n, name in enumerate(labels_of(map))})
        scratch.write_bytes(memory.getbuffer())
