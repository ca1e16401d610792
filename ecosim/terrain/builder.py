"""From a scenario's `[world]` to its terrain."""

import math
import weakref
from collections import deque
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import PrivateAttr

from ecosim._base import _native
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError
from ecosim._base.once import one_at_a_time
from ecosim.scenarios import Scenario
from ecosim.scenarios.world import World
from ecosim.terrain.draft import Draft, check_size
from ecosim.terrain.mosaics import files_of_raster
from ecosim.terrain.terrain import Terrain

_DEFAULT_SIZE = (750.0, 750.0)
_DEFAULT_TREES, _DEFAULT_BOULDERS = 25.0, 3.0
_CELLS_WORTH_KEEPING = 16_000_000

# Replicates share a map: one that is in use is found again, and the latest is kept unless it is large.
_in_use: weakref.WeakValueDictionary[Any, Terrain] = weakref.WeakValueDictionary()
_latest: deque[Terrain] = deque(maxlen=1)


class BuiltWorld(World):
    """A `[world]` that brings its terrain along, through `replace` and pickling: it needs no raster file."""

    _terrain: Terrain = PrivateAttr()

    @classmethod
    def of(cls, world: World, terrain: Terrain) -> Self:
        built: Self = cls.model_construct(set(world.model_fields_set), **dict(world))
        built._terrain = terrain
        return built

    @property
    def terrain(self) -> Terrain:
        return self._terrain

    def __repr_name__(self) -> str:
        return World.__name__


def with_terrain(scenario: Scenario, terrain: Terrain) -> Scenario:
    """An equal scenario whose landscape is this terrain, until a key of its world is changed."""
    return scenario.model_copy(update={"world": BuiltWorld.of(scenario.world, terrain)})


def terrain_of(scenario: Scenario, threads: int = 1) -> Terrain:
    """The scenario's landscape."""
    world = scenario.world
    if isinstance(world, BuiltWorld):
        return world.terrain
    return _shared(world, threads)


@one_at_a_time
def _shared(world: World, threads: int) -> Terrain:
    key = world, _file_version(world.elevation), _file_version(world.ground)
    terrain = _in_use.get(key)
    if terrain is None:
        terrain = _in_use[key] = _build(world, threads)
    if terrain.ground.size <= _CELLS_WORTH_KEEPING:
        _latest.append(terrain)
    return terrain


def _file_version(source: str | None) -> tuple[tuple[int, ...], ...] | None:
    if not source:
        return None
    try:
        files = [file.stat() for file in files_of_raster(Path(source))]
    except (OSError, ValueError):
        return None
    return tuple((status.st_ino, status.st_size, status.st_ctime_ns) for status in files)


def _build(world: World, threads: int) -> Terrain:
    if world.imported:
        from ecosim.terrain.importer import import_rasters

        draft = import_rasters(world)
    else:
        draft = _generate(world, threads)
    _require_land(
        draft, "world.ground" if world.ground else "world.elevation" if world.elevation else "world.water"
    )
    if world.water_level is not None:
        _flood(draft, world.water_level)
    if world.slope_limit is not None:
        _native.check(lib.es_rasters_block_slopes(draft.struct(), world.slope_limit))
        _require_land(draft, "world.slope_limit")
    _native.check(lib.es_rasters_scatter(draft.struct(), _landscape(world), threads))
    _require_land(draft, "world.boulders")
    return draft.finish()


def scenery_of(world: World) -> dict[str, float]:
    """Trees and boulders a hectare."""
    usual = {"trees": _DEFAULT_TREES, "boulders": _DEFAULT_BOULDERS}
    given = {name: getattr(world, name) for name in usual if getattr(world, name) is not None}
    return (dict.fromkeys(usual, 0.0) if world.imported else usual) | given


def _landscape(world: World) -> Any:
    return _native.struct("es_landscape", dict(world) | scenery_of(world))


def _generate(world: World, threads: int) -> Draft:
    cell_size = world.cell_size or 1.0
    columns, rows = (max(1, round(metres / cell_size)) for metres in world.size or _DEFAULT_SIZE)
    check_size("world.size", rows, columns, advice="raise world.cell_size")
    shape = rows, columns
    draft = Draft(
        np.empty(shape, np.float32), np.empty(shape, np.uint8), np.zeros(shape, np.uint8), cell_size, 0.0
    )
    _native.check(lib.es_rasters_generate(draft.struct(), _landscape(world), threads))
    return draft


def _flood(draft: Draft, level: float) -> None:
    known = draft.cover != lib.ES_COVER_NODATA
    flooded = known & (draft.height <= level)
    draft.ground[flooded], draft.cover[flooded] = lib.ES_GROUND_WATER, lib.ES_COVER_NONE
    draft.water_level = level if math.isnan(draft.water_level) else max(level, draft.water_level)
    heights = draft.height[known]
    _require_land(
        draft, "world.water_level", f"; its heights run from {heights.min():g} to {heights.max():g} m"
    )


def _require_land(draft: Draft, key: str, detail: str = "") -> None:
    if draft.ground.min() > lib.ES_GROUND_BARE:
        raise ScenarioError(f"{key}: leaves the world with no land to walk on{detail}")
