"""Vertical exaggeration. Only the ground is stretched: all else keeps its size, and its height above it."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ecosim.rays.bodies import Source, surface_heights
from ecosim.render.snapshot import Snapshot
from ecosim.terrain import Terrain


@dataclass(frozen=True, eq=False, repr=False)
class _Stretched(Terrain):
    """Its heights above the `lowest` are `factor` times the true ones."""

    factor: float = 1
    lowest: float = 0


_kept: weakref.WeakKeyDictionary[Terrain, _Stretched] = weakref.WeakKeyDictionary()


def _stretched(terrain: Terrain, factor: float) -> Terrain:
    """The same object each time, so that the renderer keeps its meshes."""
    if (kept := _kept.get(terrain)) is None or kept.factor != factor:
        parts, lowest = (
            {one.name: getattr(terrain, one.name) for one in fields(Terrain)},
            terrain.height.min(),
        )
        for name in ("height", "water_level"):
            parts[name] = lowest + np.float32(factor) * (np.float32(parts[name]) - lowest)
        kept = _kept[terrain] = _Stretched(**parts, factor=factor, lowest=float(lowest))
    return kept


def rise(terrain: Terrain, x: ArrayLike, y: ArrayLike) -> Any:
    """How many metres too high the ground is drawn at each point."""
    if not isinstance(terrain, _Stretched):
        return 0
    return (surface_heights(terrain, x, y) - terrain.lowest) * (1 - 1 / terrain.factor)


def raised(terrain: Terrain, point: Sequence[float]) -> tuple[float, ...]:
    """Where a true point is drawn. One of x and y alone stays on the ground."""
    x, y, *heights = point
    return x, y, *(z + float(rise(terrain, x, y)) for z in heights)


def exaggerated(source: Source, factor: float) -> Source:
    """The source on its stretched terrain."""
    if factor == 1:
        return source
    state = source if isinstance(source, Snapshot) else Snapshot.of(source)
    terrain, tables = _stretched(state.terrain, factor), dict(state.tables)
    for name, table in state.tables.items():
        if "z" in table:
            tables[name] = table.changed(z=table["z"] + rise(terrain, table["x"], table["y"]))
    last_seen = {id: (raised(terrain, point), *rest) for id, (point, *rest) in state.last_seen.items()}
    return replace(state, terrain=terrain, tables=tables, last_seen=last_seen)
