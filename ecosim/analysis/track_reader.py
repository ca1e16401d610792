"""The tracks of real animals, in the table that a run's tracks have."""

import os
import re
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base import arguments, csv_cells
from ecosim._base.errors import ScenarioError, brief, warn
from ecosim._base.outputs import PathLike
from ecosim._base.units import Quantity
from ecosim.analysis import landscape
from ecosim.analysis.choices import known_name
from ecosim.analysis.steps import with_steps
from ecosim.analysis.track_files import NAMES, NUMBERS, read_fixes
from ecosim.terrain import Terrain
from ecosim.terrain.coordinates import LON_LAT, Points, reprojected, system

_WHOLE = re.compile(r"-?(0|[1-9]\d{0,17})", re.ASCII)


def _choose_places(fixes: pd.DataFrame, crs: str | int | None, prefers_xy: bool) -> tuple[pd.DataFrame, Any]:
    """With the pair of coordinates to go by as x and y, and their system."""
    if {"longitude", "latitude"} <= set(fixes) and not (prefers_xy and {"x", "y"} <= set(fixes)):
        homes = ["home_x", "home_y"]  # they are in the system of x and y
        if crs is not None and not system(crs).is_geographic:
            raise ValueError(f"it has longitude and latitude, which cannot be in the system {brief(crs)}")
        fixes = fixes.assign(x=fixes["longitude"], y=fixes["latitude"]).drop(columns=homes, errors="ignore")
        crs = crs or LON_LAT
    fixes = fixes.drop(columns=["longitude", "latitude"], errors="ignore")
    return fixes.astype(dict.fromkeys(fixes.columns.intersection(list(NUMBERS)), float)), crs


def _good_fixes(fixes: pd.DataFrame) -> pd.DataFrame:
    """Without the attempts that failed, and those that Movebank marks as outliers."""
    good = fixes["x"].notna() & fixes["y"].notna()
    if "visible" in fixes:
        good &= ~fixes["visible"].map(lambda cell: str(cell).lower()).isin(["false", "0"])
    fixes = fixes[good].drop(columns="visible", errors="ignore")
    if fixes.empty:
        raise ValueError("it has no fixes")
    for role in fixes.columns.intersection(["time", "id"]):
        if fixes[role].isna().any():
            raise ValueError(f"{fixes[role].isna().idxmax()}: the fix has no {role}")
    for role in fixes.columns.intersection(["id", "group"]):
        if all(_WHOLE.fullmatch(str(cell)) for cell in fixes[role].unique()):
            fixes = fixes.astype({role: np.int64})
    return fixes if "id" in fixes else fixes.assign(id=0)


def _with_times(fixes: pd.DataFrame, world: landscape.World | None, time_unit: str | None) -> pd.DataFrame:
    scenario = None if world is None or isinstance(world, Terrain) else landscape.scenario_in(world)
    odd = fixes["time"].map(lambda cell: isinstance(cell, datetime)) != (time_unit is None)
    if odd.any():
        line, cell = odd.idxmax(), fixes["time"][odd].iloc[0]
        if time_unit is None:
            raise ValueError(
                f"{line}: the time {cell:.15g} is no date; write it as 2008-03-30 18:00:00 or, if it counts"
                ' from the start, give a time_unit such as "hour"'
            )
        raise ValueError(f"{line}: with time_unit, a time must be a plain number, not {cell}")
    if time_unit is not None:
        seconds = fixes["time"].astype(float) * arguments.positive("time_unit", f"1 {time_unit}", unit="s")
        return fixes.assign(time=seconds, **({"date": scenario.dates(seconds)} if scenario else {}))
    dates = np.array(fixes["time"].tolist(), "datetime64[us]")
    since = scenario.seconds(dates) if scenario else (dates - dates.min()) / np.timedelta64(1, "s")
    return fixes.assign(time=since, date=dates)


def _in_metres(x: NDArray[Any], y: NDArray[Any], crs: Any, own: Points) -> Points:
    """With no world: east and north of the middle of the fixes `own`, if their system is known."""
    if crs is None:
        return x, y
    lon, lat = reprojected(*own, crs, LON_LAT)
    middle = np.angle(np.exp(1j * np.radians(lon)).mean(), deg=True)
    return reprojected(x, y, crs, f"+proj=aeqd +datum=WGS84 +lon_0={middle} +lat_0={lat.mean()}")


def _in_world(fixes: pd.DataFrame, crs: Any, terrain: Terrain | None) -> pd.DataFrame:
    own = fixes["x"].to_numpy(), fixes["y"].to_numpy()
    for names in (["x", "y"], ["home_x", "home_y"]):
        if set(names) <= set(fixes):
            x, y = fixes[names].to_numpy().T
            if terrain is None:
                x, y = _in_metres(x, y, crs, own)
            elif terrain.transform or crs:
                x, y = terrain.from_map(x, y, crs=crs)
            fixes = fixes.assign(**dict(zip(names, (x, y), strict=True)))
    like_degrees = crs is None and np.abs(own[0]).max() <= 180 and np.abs(own[1]).max() <= 90
    hint = 'if x and y are longitude and latitude, give crs="EPSG:4326"'
    if terrain is None and like_degrees:
        warn(f"the tracks' x and y are taken as metres; {hint}")
    if terrain and (landscape.cells_under(terrain, *fixes[["x", "y"]].to_numpy().T) < 0).all():
        raise ValueError(
            f"no fix lies in the world; the first is at ({own[0][0]:.10g}, {own[1][0]:.10g});"
            f" {hint if like_degrees else 'check its coordinate system, which crs can name'}"
        )
    return fixes


def _given(columns: Mapping[str, str] | None) -> dict[str, str]:
    if not isinstance(columns, Mapping | None) or not all(
        isinstance(n, str) for n in (columns or {}).values()
    ):
        raise ScenarioError(f'columns must be a dict such as {{"time": "acquired"}}, not {brief(columns)}')
    return {known_name("role of a column", role, NAMES): name for role, name in (columns or {}).items()}


def read_tracks(
    path: PathLike,
    world: landscape.World | None = None,
    *,
    crs: str | int | None = None,
    columns: Mapping[str, str] | None = None,
    time_unit: str | None = None,
    layer: str | None = None,
    interval: Quantity | None = None,
    tolerance: Quantity | None = None,
) -> pd.DataFrame:
    """Read fixes from Movebank's CSV, a CSV with x, y and time, or a GeoPackage, into a table of tracks.

    x and y become the metres of `world`. In the file they are in `crs`, or else in the coordinates of the
    world's map. `columns` names those that it does not find, as in {"id": "collar"}. Times that are plain
    numbers need a `time_unit`. `interval` and `tolerance` are those of `with_steps`.
    """
    if not isinstance(path, str | os.PathLike):
        raise ScenarioError(f"path must be the name of a file, not {brief(path)}")
    given, terrain = _given(columns), None if world is None else landscape.terrain_in(world)
    try:
        fixes, named = read_fixes(Path(path).expanduser(), given, layer)
        unnamed = terrain is not None and not terrain.crs
        fixes, crs = _choose_places(fixes, crs or named or None, bool(crs or "x" in given or unnamed))
        fixes = _in_world(_with_times(_good_fixes(fixes), world, time_unit), crs, terrain)
    except ValueError as error:
        raise ScenarioError(str(error) if str(path) in str(error) else f"{path}: {error}") from None
    for role in fixes.columns.intersection(["id", "group", "species"]):
        if alike := csv_cells.lookalikes(fixes[role].dropna().unique()):
            warn(f"{path}: as a fix's {role}, {alike}")
    first = [name for name in ("id", "species", "time", "date", "x", "y") if name in fixes]
    fixes = fixes[[*first, *fixes.columns.drop(first)]].drop_duplicates(["id", "time", "x", "y"])
    return with_steps(fixes.infer_objects(), interval=interval, tolerance=tolerance)
