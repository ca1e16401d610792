"""The columns of a file of fixes: CSV, as Movebank, R and spreadsheets write it, or a GeoPackage."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ecosim._base import csv_cells
from ecosim._base.errors import ScenarioError, brief, listed, no_file, warn
from ecosim._base.machine import require_memory
from ecosim._base.once import one_at_a_time
from ecosim._base.outputs import protect
from ecosim.terrain.vector_files import read_features, vector_libraries

NAMES = {
    "time": ("timestamp", "datetime", "date_time", "time", "t", "date"),
    "x": ("x", "easting"),
    "y": ("y", "northing"),
    "longitude": ("location_long", "longitude", "long", "lon"),
    "latitude": ("location_lat", "latitude", "lat"),
    "id": (
        "individual_local_identifier",
        "id",
        "animal_id",
        "animal",
        "individual",
        "individual_id",
        "tag_local_identifier",
    ),
    "species": ("individual_taxon_canonical_name", "species"),
    **{name: (name,) for name in ("burst", "group", "visible", "home_x", "home_y")},
}
"""For each role, the names of its column in order of preference."""
NUMBERS = ("x", "y", "longitude", "latitude", "home_x", "home_y")
_GAPS = frozenset(("", "#N/A", "N/A", "n/a", "NULL", *csv_cells.MISSING))
_HEADER_WITHIN = 20_000  # characters
_BYTES_A_BYTE = 25  # of memory, while a file is read
_YEAR_FIRST = re.compile(r"(\d{4})([-/])(\d\d?)\2(\d\d?)(?:[T ]+(\d\d?)(:.*?))? ?(UTC|GMT)?", re.ASCII)


def _folded(name: str) -> str:
    """Movebank's downloads have dashes, its API underscores and R dots; amt's names end in an underscore."""
    return re.sub(r"[-_. ]+", "_", name.casefold()).strip("_")


def _places(header: Sequence[str], given: Mapping[str, str]) -> dict[str, list[int]]:
    """The columns that each role can have."""
    folded, found = [_folded(name) for name in header], {}
    for role, names in NAMES.items():
        for name in [_folded(given[role])] if role in given else names:
            if role not in found and name in folded:
                found[role] = [place for place, other in enumerate(folded) if other == name]
    return found


def _lacking(places: Mapping[str, Any], given: Mapping[str, str], *, has_points: bool = False) -> list[str]:
    placed = has_points or {"longitude", "latitude"} <= set(places)
    needed = dict.fromkeys([*given, "time", *(() if placed else ("x", "y"))])
    return [
        f"{role} ({brief(given[role])})" if role in given else role for role in needed if role not in places
    ]


def _roles(header: Sequence[str], given: Mapping[str, str], *, has_points: bool = False) -> dict[str, int]:
    places = _places(header, given)
    if lacking := _lacking(places, given, has_points=has_points):
        raise ValueError(
            f"it has no column for {listed(lacking)} among {listed(header, 30) or 'none'};"
            ' name them, as in columns={"time": "acquired", "x": "east", "y": "north"}'
        )
    for role in (role for role, found in places.items() if len(found) > 1):
        raise ValueError(f"it has two columns {brief(header[places[role][0]])}")
    roles = {role: found[0] for role, found in places.items()}
    unread = [name for place, name in enumerate(header) if name and place not in roles.values()]
    if unread and "id" not in roles:
        warn(
            f"the fixes are taken as one animal's; if one of {listed(unread)} tells several apart, name it,"
            f' as in columns={{"id": {brief(unread[0])}}}'
        )
    return roles


def date_in(cell: str) -> datetime:
    """In UTC, which is also what a time with no zone is taken for."""
    try:
        year, _, month, day, hour, rest, _ = _YEAR_FIRST.fullmatch(cell).groups()  # type: ignore[union-attr]
        moment = datetime.fromisoformat(
            f"{year}-{month:0>2}-{day:0>2}" + (f"T{hour:0>2}{rest}" if hour else "")
        )
    except (AttributeError, ValueError):
        raise ValueError(
            f"a time must be a date with the year first, as in 2008-03-30 18:00:00, not {brief(cell)}"
        ) from None
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def _value(role: str, cell: str, mark: str) -> Any:
    if cell in _GAPS:
        return None
    if role not in (*NUMBERS, "time"):
        return re.sub(r"^'(?=[-=+@])", "", cell)  # the apostrophe that kept it from a spreadsheet
    if (number := csv_cells.number_in(cell, mark)) is not None and abs(number) < 1e300:
        return float(number)
    if role == "time":
        return date_in(cell)
    raise ValueError(f"{role} must be a number, not {brief(cell)}")


def _layout(path: Path, text: str, given: Mapping[str, str]) -> tuple[str, int]:
    """The delimiter and the line of the row that is most like a header."""
    rows = [
        (len(_lacking(_places(row.cells, given), given)), order, row.line, delimiter)
        for order, delimiter in enumerate(csv_cells.DELIMITERS)
        for row in csv_cells.split(path, text[:_HEADER_WITHIN], delimiter)[:30]
        if len(row.cells) > 1
    ]
    if not rows:
        raise ValueError("it has no columns")
    *_, line, delimiter = min(rows)
    return delimiter, line


def _read_csv(path: Path, given: Mapping[str, str]) -> pd.DataFrame:
    text = csv_cells.read_text(path, "the tracks")
    delimiter, line = _layout(path, text, given)
    header, *rows = (row for row in csv_cells.split(path, text, delimiter) if row.line >= line)
    roles, width = _roles(header.cells, given), len(header.cells)
    if header.quoted and all(row.quoted and len(row.cells) == width + 1 for row in rows):
        rows = [row._replace(cells=row.cells[1:]) for row in rows]  # R's row names, which have no heading
    rows = [row._replace(cells=row.cells + [""] * (width - len(row.cells))) for row in rows]
    numbers = (row.cells[place] for role, place in roles.items() if role in NUMBERS for row in rows)
    mark, values = csv_cells.decimal_mark(numbers, has_points=delimiter in ", "), []
    for row in rows:
        try:
            if any(row.cells[width:]):
                raise ValueError(
                    f"it has {len(row.cells)} cells under {width} names (decimal commas need semicolons"
                    " between the columns)"
                )
            values.append([_value(role, row.cells[place], mark) for role, place in roles.items()])
        except ValueError as error:
            raise ValueError(f"line {row.line}: {error}") from None
    return pd.DataFrame(values, [f"line {row.line}" for row in rows], list(roles), object)


@one_at_a_time  # it changes settings of the whole process while it reads
def _read_geopackage(path: Path, given: Mapping[str, str], layer: str | None) -> tuple[pd.DataFrame, str]:
    protect(path)
    with vector_libraries("tracks", f"{path} as a GeoPackage") as (shapely, _):
        shapes, fields, crs = read_features(shapely, path, layer)
        if (shapely.get_type_id(shapes) > shapely.GeometryType.POINT).any():
            raise ValueError("it must hold a point for each fix, and no lines or polygons")
        shapes[shapely.is_empty(shapes)] = None
        x, y = shapely.get_x(shapes), shapely.get_y(shapes)
    names, table = list(fields), pd.DataFrame(index=[f"point {n + 1}" for n in range(len(shapes))])
    for role, place in _roles(names, given, has_points=True).items():
        if role not in NUMBERS[:4]:
            cells = ["" if pd.isna(cell) else str(cell) for cell in fields[names[place]].tolist()]
            table[role] = np.array([_value(role, cell, ".") for cell in cells], object)
    return table.assign(x=x, y=y), crs if re.match(r"(?!LOCAL_CS|ENGCRS|GEOG\w+\[.Undefined)", crs) else ""


def read_fixes(path: Path, given: Mapping[str, str], layer: str | None) -> tuple[pd.DataFrame, str]:
    """A column for each role, indexed by the place in the file, and the file's coordinate system."""
    if not path.is_file():
        raise ScenarioError(no_file(path))
    require_memory({str(path): _BYTES_A_BYTE * path.stat().st_size})
    if path.suffix.lower() == ".gpkg":
        return _read_geopackage(path, given, layer)
    if layer is not None:
        raise ValueError("only a GeoPackage has a layer to choose")
    return _read_csv(path, given), ""
