"""Tells whether a sweep's maps are those that it began with.

A raster's bytes do not settle its map: side files, and the libraries that read it, have a say too.
So the maps themselves are compared, as they were built.
"""

import functools
import hashlib
import math
from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from ecosim.scenarios import Scenario
from ecosim.scenarios.genomes import genomes_of
from ecosim.sweeps.design import Design, chooses_source
from ecosim.terrain import Terrain, has_sources, terrain_of
from ecosim.terrain.builder import files_of, sources_of

MapIdentity = dict[str, Any]
LAYER, _DRIVER = "layer ", "driver "


def raster_identity(source: Any) -> Any:
    """A raster file is known by its bytes, so a project may move, but a map cannot change unseen."""
    if isinstance(source, dict):
        return {time: raster_identity(one) for time, one in source.items()}
    if not isinstance(source, str) or not Path(source).is_file():
        return source
    with Path(source).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _identity(part: Any) -> Any:
    """As it comes back from JSON."""
    if isinstance(part, np.ndarray):
        return f"{part.shape} {hashlib.sha256(np.ascontiguousarray(part).data).hexdigest()[:16]}"
    if isinstance(part, tuple):
        return [float(number) for number in part]
    return None if isinstance(part, float) and math.isnan(part) else part


def parts_of(terrain: Terrain) -> dict[str, Any]:
    """Its fields, with each layer as one of its own."""
    parts = {field.name: getattr(terrain, field.name) for field in fields(Terrain) if field.name != "layers"}
    return parts | {LAYER + name: values for name, values in terrain.layers.items()}


def map_identity(terrain: Terrain) -> MapIdentity:
    """Without the parts that change no run, which an older folder lacks."""
    idle = ("source_columns", "source_classes", "legends")
    return {name: _identity(part) for name, part in parts_of(terrain).items() if name not in idle}


def _first_readers(design: Design) -> list[dict[str, Any]]:
    """Of the points that read the same rasters, the first. The others' maps differ from its by their keys."""
    sources = [key for key in design.values if chooses_source(key)]
    if design.grid or not sources:
        values = {key: values if key in sources else values[:1] for key, values in design.values.items()}
        design = replace(design, values=values)
    first: dict[str, dict[str, Any]] = {}
    for changes in map(design.changes, range(len(design))):
        first.setdefault(repr([changes[key] for key in sources]), changes)
    return list(first.values())


def drop_read_files(values: dict[str, Any]) -> None:
    """Take from a scenario's keys the names of the files whose contents it holds, so that those may move."""
    for driver in values["drivers"].values():
        driver.pop("source", None)
    for species in values["species"].values():
        species.get("genome", {}).pop("founders", None)


def _data_identity(point: Scenario) -> MapIdentity:
    drivers = {
        _DRIVER + name: hashlib.sha256(repr((driver.times, driver.values)).encode()).hexdigest()[:16]
        for name, driver in point.drivers.items()
        if driver.source is not None
    }
    return (map_identity(terrain_of(point)) if has_sources(point) else {}) | drivers


def imported_maps(scenario: Scenario, design: Design) -> list[MapIdentity]:
    """One for each choice of files in a design that changes the world or a source, with its drivers."""
    points = (scenario.replace(changes) for changes in _first_readers(design))
    return list(filter(None, map(_data_identity, points)))


@functools.lru_cache(maxsize=4096)
def _digest(path: Path, _changed: int) -> Any:
    return raster_identity(str(path))


def raster_digests(scenario: Scenario) -> dict[str, list[Any]]:
    """By source, those of its files. They tell a worker that reads them whether they were edited."""
    return {
        source: [_digest(file, file.stat().st_ctime_ns) for file in files_of(source)]
        for source in (
            *sources_of(scenario.world, scenario.layers),
            *(one.source for one in scenario.drivers.values()),
            *(one.founders for one in genomes_of(scenario.species).values()),
        )
        if source and Path(source).is_file()
    }


def design_digests(scenario: Scenario, design: Design) -> dict[str, list[Any]]:
    points = map(scenario.replace, _first_readers(design))
    return {source: digests for point in points for source, digests in raster_digests(point).items()}


def map_differences(old: list[MapIdentity], new: list[MapIdentity]) -> Iterator[str]:
    for was, now in zip(old, new, strict=False):
        for name in (name for name in was if was[name] != now.get(name)):
            if isinstance(was[name], str):
                yield f"the {name} differs" if name.startswith(_DRIVER) else f"the map's {name} differs"
            else:
                yield f"the map's {name} was {was[name]} and is now {now.get(name)}"
