"""A scenario's places, from the coordinates of its map to the metres of its world."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel

from ecosim._base.errors import ScenarioError
from ecosim.scenarios import Scenario
from ecosim.scenarios.fields import FrozenDict
from ecosim.terrain.terrain import Terrain

_WITH_PLACES = ("interventions", "species", "hives", "plants", "bees")
_Section = TypeVar("_Section", bound=BaseModel)


def in_world_metres(scenario: Scenario, terrain: Terrain) -> Scenario:
    """With each x and y, area and path as the engine takes them. It is for use, and never for storing."""
    if scenario.world.coordinates == "world":
        return scenario
    if terrain.transform is None:
        raise ScenarioError(
            'world.coordinates: "map" needs a world made from a georeferenced raster or layer'
        )
    parts = {name: part for name, part in vars(scenario).items() if name in _WITH_PLACES}
    return scenario.model_copy(update={name: _converted(part, name, terrain) for name, part in parts.items()})


def _converted(value: Any, key: str, terrain: Terrain) -> Any:
    if isinstance(value, tuple):
        return tuple(_converted(one, f"{key}[{index}]", terrain) for index, one in enumerate(value))
    if isinstance(value, FrozenDict):
        return FrozenDict({name: _converted(one, f"{key}.{name}", terrain) for name, one in value.items()})
    return _section(value, key, terrain) if isinstance(value, BaseModel) else value


def _section(section: _Section, key: str, terrain: Terrain) -> _Section:
    given = {name: value for name, value in vars(section).items() if value is not None}
    new = {name: _converted(value, f"{key}.{name}", terrain) for name, value in given.items()}
    if "x" in given and "y" in given:
        points = _in_world(np.column_stack(np.broadcast_arrays(given["x"], given["y"])), terrain)
        for point in points[((points < 0) | (points >= terrain.size)).any(axis=1)][:1]:
            raise _outside(key, point, terrain)
        new["x"], new["y"] = map(tuple, points.T.tolist()) if np.ndim(given["x"]) else points[0].tolist()
    for name in {"area", "path"}.intersection(given):
        points = _in_world(given[name], terrain)
        if (points.max(axis=0) < 0).any() or (points.min(axis=0) > terrain.size).any():
            raise _outside(f"{key}.{name}", points[0], terrain)
        new[name] = tuple(points.ravel().tolist() if name == "area" else map(tuple, points.tolist()))
    return section.model_copy(update=new)


def _in_world(places: ArrayLike, terrain: Terrain) -> NDArray[np.float64]:
    return np.column_stack(terrain.from_map(*np.reshape(places, (-1, 2)).T))


def _outside(key: str, point: NDArray[np.float64], terrain: Terrain) -> ScenarioError:
    (x, west, east), (y, south, north) = terrain.to_map(*np.transpose([point, (0, 0), terrain.size]))
    return ScenarioError(
        f'{key}: ({x:.10g}, {y:.10g}) is outside the world; with world.coordinates = "map", x runs from'
        f" {west:.10g} to {east:.10g}, and y from {south:.10g} to {north:.10g}"
    )
