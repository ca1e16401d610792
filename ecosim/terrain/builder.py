"""From a scenario's `[world]` and `[layers]` to its terrain."""

import json
import math
import weakref
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import PrivateAttr

from ecosim._base import _native
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError
from ecosim._base.once import one_at_a_time
from ecosim.scenarios import Scenario
from ecosim.scenarios.formulas import Layer, grid_giver
from ecosim.scenarios.world import World
from ecosim.terrain.cover import OF_GROUND
from ecosim.terrain.draft import Draft, check_size
from ecosim.terrain.grid import Grid
from ecosim.terrain.mosaics import files_of_raster
from ecosim.terrain.terrain import Terrain
from ecosim.terrain.vector_files import shapefile_parts

_DEFAULT_SIZE = (750.0, 750.0)
_DEFAULT_TREES, _DEFAULT_BOULDERS = 25.0, 3.0
_CELLS_WORTH_KEEPING = 16_000_000

# Replicates share a map: one that is in use is found again, and the latest is kept unless it is large.
_in_use: weakref.WeakValueDictionary[Any, Terrain] = weakref.WeakValueDictionary()
_latest: deque[Terrain] = deque(maxlen=1)


class BuiltWorld(World):
    """A `[world]` that brings its terrain along, through `replace` and pickling: it needs no raster file."""

    _terrain: Terrain = PrivateAttr()
    _layers: Mapping[str, Layer] = PrivateAttr()

    @classmethod
    def of(cls, world: World, terrain: Terrain, layers: Mapping[str, Layer] | None = None) -> Self:
        built: Self = cls.model_construct(set(world.model_fields_set), **dict(world))
        built._terrain, built._layers = terrain, layers or {}
        return built

    @property
    def terrain(self) -> Terrain:
        return self._terrain

    @property
    def layers(self) -> Mapping[str, Layer]:
        """The keys from which the terrain's layers were read. An early pickle has none."""
        return getattr(self, "_layers", {})

    def __repr_name__(self) -> str:
        return World.__name__


def with_terrain(scenario: Scenario, terrain: Terrain) -> Scenario:
    """An equal scenario whose landscape is this terrain, until a key of its world is changed."""
    layers = {name: layer for name, layer in _with_sources(scenario).items() if name in terrain.layers}
    return scenario.model_copy(update={"world": BuiltWorld.of(scenario.world, terrain, layers)})


def has_sources(scenario: Scenario) -> bool:
    """Whether its keys alone do not give its landscape, which files or arrays have a part in."""
    return scenario.world.imported or bool(_with_sources(scenario))


def terrain_of(scenario: Scenario, threads: int = 1) -> Terrain:
    """The scenario's landscape."""
    world, layers = scenario.world, _with_sources(scenario)
    if isinstance(world, BuiltWorld) and _as_text(world.layers) == _as_text(layers):
        return world.terrain
    return _shared(world, layers, threads)


def _with_sources(scenario: Scenario) -> dict[str, Layer]:
    return {name: layer for name, layer in scenario.layers.items() if layer.source is not None}


def _as_text(layers: Mapping[str, Layer]) -> tuple[tuple[str, str], ...]:
    """For comparing, since the order of layers, sources and classes counts."""
    return tuple((name, layer.model_dump_json()) for name, layer in layers.items())


@one_at_a_time
def _shared(world: World, layers: Mapping[str, Layer], threads: int) -> Terrain:
    stored = world if isinstance(world, BuiltWorld) else None
    key = world, stored and stored.terrain, _as_text(layers), *map(_file_version, sources_of(world, layers))
    terrain = _in_use.get(key)
    if terrain is None:
        terrain = _in_use[key] = (
            _with_layers(world, layers, threads) if layers or stored else _build(world, threads)
        )
    if terrain.ground.size + sum(values.size for values in terrain.layers.values()) <= _CELLS_WORTH_KEEPING:
        _latest.append(terrain)
    return terrain


def sources_of(world: World, layers: Mapping[str, Layer]) -> list[str | None]:
    of_layers = (source for layer in layers.values() for source in layer.sources().values())
    return [world.elevation, world.ground, *of_layers]


def files_of(source: str) -> list[Path]:
    """All that have a say in a raster or a vector file."""
    return [*files_of_raster(Path(source)), *shapefile_parts(Path(source))]


def _file_version(source: str | None) -> tuple[tuple[int, ...], ...] | None:
    if not source:
        return None
    try:
        files = [file.stat() for file in files_of(source)]
    except (OSError, ValueError):
        return None
    return tuple((status.st_ino, status.st_size, status.st_ctime_ns) for status in files)


def _placing(world: World, layers: Mapping[str, Layer]) -> Any:
    """All of the layers' keys that the world's grid depends on."""
    if not (giver := grid_giver(world, layers)):
        return None
    layer = layers[giver[0]]
    return layer.sources()[giver[1]], layer.variable, layer.layer


def _place(terrain: Terrain) -> tuple[Any, ...]:
    return terrain.ground.shape, terrain.cell_size, terrain.crs, terrain.transform


def _with_layers(world: World, layers: Mapping[str, Layer], threads: int) -> Terrain:
    """Of a terrain that the world brings along, all is kept that the same keys would give again."""
    from ecosim.terrain.layers import LayerReader

    grid, kept = None, {}
    if isinstance(world, BuiltWorld) and _placing(world, world.layers) == _placing(world, layers):
        terrain = world.terrain
    else:
        draft, grid = _draft(world, layers, threads)
        terrain = _finish(draft, world, scenery_of(world, layers), threads)
    if isinstance(world, BuiltWorld) and _place(world.terrain) == _place(terrain):
        kept = {
            name: world.terrain.layers[name] for name, _ in {*_as_text(world.layers)} & {*_as_text(layers)}
        }
    reader = LayerReader(world, layers, terrain, grid)
    values = {name: kept[name] if name in kept else reader.read(name) for name in layers}
    legends = _legends(terrain, [OF_GROUND]) | reader.legends
    if isinstance(world, BuiltWorld):
        legends |= _legends(world.terrain, [f"layers.{name}" for name in kept])
    return replace(terrain, layers=values, legends=json.dumps(legends) if legends else "")


def _legends(terrain: Terrain, keys: list[str]) -> dict[str, Any]:
    return {key: legend for key, legend in json.loads(terrain.legends or "{}").items() if key in keys}


def _build(world: World, threads: int) -> Terrain:
    return _finish(_draft(world, {}, threads)[0], world, scenery_of(world, {}), threads)


def _draft(world: World, layers: Mapping[str, Layer], threads: int) -> tuple[Draft, Grid | None]:
    if world.imported:
        from ecosim.terrain.importer import import_rasters

        return import_rasters(world)
    grid = None
    if layers:
        from ecosim.terrain.layers import grid_of_layers

        grid = grid_of_layers(world, layers)
    return _generate(world, grid, threads), grid


def _finish(draft: Draft, world: World, scenery: dict[str, float], threads: int) -> Terrain:
    _require_land(
        draft, "world.ground" if world.ground else "world.elevation" if world.elevation else "world.water"
    )
    if world.water_level is not None:
        _flood(draft, world.water_level)
    if world.slope_limit is not None:
        _native.check(lib.es_rasters_block_slopes(draft.struct(), world.slope_limit))
        _require_land(draft, "world.slope_limit")
    _native.check(lib.es_rasters_scatter(draft.struct(), _landscape(world, scenery), threads))
    _require_land(draft, "world.boulders")
    return draft.finish()


def scenery_of(world: World, layers: Mapping[str, Layer]) -> dict[str, float]:
    """Trees and boulders a hectare."""
    usual = {"trees": _DEFAULT_TREES, "boulders": _DEFAULT_BOULDERS}
    given = {name: getattr(world, name) for name in usual if getattr(world, name) is not None}
    on_raster = world.imported or (not world.size and grid_giver(world, layers))
    return (dict.fromkeys(usual, 0.0) if on_raster else usual) | given


def _landscape(world: World, scenery: dict[str, float]) -> Any:
    return _native.struct("es_landscape", dict(world) | scenery)


def _generate(world: World, grid: Grid | None, threads: int) -> Draft:
    cell_size = grid.cell_size if grid else world.cell_size or 1.0
    columns, rows = (max(1, round(metres / cell_size)) for metres in world.size or _DEFAULT_SIZE)
    shape = grid.shape if grid else (rows, columns)
    check_size("world.size", *shape, advice="raise world.cell_size")
    draft = Draft(
        np.empty(shape, np.float32), np.empty(shape, np.uint8), np.zeros(shape, np.uint8), cell_size, 0.0
    )
    if grid:
        grid.place(draft)
    _native.check(lib.es_rasters_generate(draft.struct(), _landscape(world, scenery_of(world, {})), threads))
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
