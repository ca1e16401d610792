"""Tracks as files for other tools: CSV in Movebank's columns, and GeoPackage."""

import io
from pathlib import Path

import numpy as np
import pandas as pd

from ecosim._base.errors import ScenarioError
from ecosim._base.outputs import PathLike, atomic_output, check_output, write_csv
from ecosim.analysis import landscape
from ecosim.analysis.steps import STEP_COLUMNS, require_columns
from ecosim.terrain import Terrain
from ecosim.terrain.coordinates import LON_LAT
from ecosim.terrain.vector_files import vector_libraries

_MOVEBANK = {
    "timestamp": "timestamp",
    "longitude": "location-long",
    "latitude": "location-lat",
    "species": "individual-taxon-canonical-name",
    "id": "individual-local-identifier",
}
# They are written in another form, or follow from the rest. Movebank's `heading` is another angle.
_NOT_WRITTEN = ("time", "date", "x", "y", *STEP_COLUMNS[1:])


def _on_the_map(tracks: pd.DataFrame, world: landscape.World) -> pd.DataFrame:
    terrain, tracks = (
        landscape.terrain_in(world),
        require_columns(tracks, "id", "x", "y").reset_index(drop=True),
    )
    dates = (
        tracks["date"]
        if "date" in tracks
        else landscape.scenario_in(world).dates(require_columns(tracks, "time")["time"])
    )
    table = pd.DataFrame({"timestamp": dates}).astype("datetime64[us]")
    table["timestamp"] = table["timestamp"].dt.round("ms").astype("datetime64[ms]")
    if terrain.crs and terrain.transform:
        table["longitude"], table["latitude"] = terrain.to_map(tracks["x"], tracks["y"], crs=LON_LAT)
    table = table.join(tracks.drop(columns=[*_NOT_WRITTEN, *table], errors="ignore"))
    for x, y in (("x", "y"), ("home_x", "home_y")):
        if x in tracks and y in tracks:
            table[x], table[y] = (
                terrain.to_map(tracks[x], tracks[y]) if terrain.transform else (tracks[x], tracks[y])
            )
    return table


def _as_movebank(table: pd.DataFrame) -> pd.DataFrame:
    stamps = pd.Series(np.datetime_as_string(table["timestamp"].to_numpy()), dtype="str").str.replace(
        "T", " "
    )
    known = {name: table[ours] for ours, name in _MOVEBANK.items() if ours in table} | {"timestamp": stamps}
    first = {"event-id": table.index + 1, "visible": "true"}
    last = {"tag-local-identifier": table["id"], "sensor-type": "gps"}
    head = pd.DataFrame(first | known | last)
    return head.join(table.drop(columns=[*_MOVEBANK, *head], errors="ignore"))


def _as_geopackage(table: pd.DataFrame, terrain: Terrain) -> bytes:
    with vector_libraries("a GeoPackage", "the tracks") as (shapely, _):
        import pyogrio.raw

        pyogrio.raw.write(
            memory := io.BytesIO(),
            shapely.to_wkb(shapely.points(table[["x", "y"]].to_numpy())),
            [table[name].to_numpy() for name in table],
            [str(name) for name in table],
            layer="tracks",
            driver="GPKG",
            geometry_type="Point",
            crs=terrain.crs or 'LOCAL_CS["Undefined Cartesian SRS",UNIT["metre",1]]',
            gdal_tz_offsets={"timestamp": np.full(len(table), 100)},  # GDAL's code for UTC
            dataset_options={"VERSION": "1.2"},  # older readers warn of a later one
        )
    return memory.getvalue()


def write_tracks(
    tracks: pd.DataFrame, path: PathLike, world: landscape.World, *, overwrite: bool = False
) -> None:
    """Write tracks as a .csv in Movebank's columns, or a .gpkg of points. The dates are written as UTC.

    x and y are in the coordinates of the world's map. Longitude and latitude are there if the map names its
    coordinate system. A world that lies on no map keeps its own metres.
    """
    if (suffix := Path(path).suffix.lower()) not in (".csv", ".gpkg"):
        raise ScenarioError(f"{path}: the name of a file of tracks must end in .csv or .gpkg")
    check_output(path, overwrite=overwrite)
    table = _on_the_map(tracks, world)
    if suffix == ".csv":
        write_csv(_as_movebank(table), path, overwrite=overwrite)
    else:
        with atomic_output(path, overwrite=overwrite) as scratch:
            scratch.write_bytes(_as_geopackage(table, landscape.terrain_in(world)))
