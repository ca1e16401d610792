"""The `terrain/` group."""

import numpy as np

from ecosim.storage.store import Sink, Store
from ecosim.tables import Column
from ecosim.terrain import Terrain

_RASTERS = {
    "height": Column(
        np.dtype(np.float32), unit="m", meaning="at cell centres, [y, x]; row 0 is the south edge"
    ),
    "ground": Column(np.dtype(np.uint8), meaning="kind of ground", labels=Terrain.GROUND),
    "cover": Column(np.dtype(np.uint8), meaning="what stands on it", labels=Terrain.COVER),
}


def write_terrain(sink: Sink, terrain: Terrain) -> None:
    placement = {name: value for name in ("transform", "source_columns") if (value := getattr(terrain, name))}
    sink.describe(
        "terrain",
        {"cell_size": terrain.cell_size, "water_level": terrain.water_level, "crs": terrain.crs} | placement,
    )
    for name, column in _RASTERS.items():
        sink.put(f"terrain/{name}", column, getattr(terrain, name))
    for name, values in terrain.layers.items():
        column = Column(values.dtype, meaning="[source, y, x]; with classes, their numbers from 0")
        sink.put(f"terrain/layers/{name}", column, values)


def read_terrain(store: Store) -> Terrain:
    height, ground, cover = (store.read(f"terrain/{name}") for name in _RASTERS)
    layers = {name: store.read(f"terrain/layers/{name}") for name in store.declared("terrain/layers")}
    return Terrain(height, ground, cover, layers=layers, **store.attributes("terrain"))
