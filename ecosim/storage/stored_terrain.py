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
_OPTIONAL = ("transform", "source_columns", "legends")
_CLASSES = Column(np.dtype(np.uint8), meaning="class in world.ground: its place in the attribute `legends`")


def write_terrain(sink: Sink, terrain: Terrain) -> None:
    extras = {name: value for name in _OPTIONAL if (value := getattr(terrain, name))}
    sink.describe(
        "terrain",
        {"cell_size": terrain.cell_size, "water_level": terrain.water_level, "crs": terrain.crs} | extras,
    )
    for name, column in _RASTERS.items():
        sink.put(f"terrain/{name}", column, getattr(terrain, name))
    if terrain.source_classes is not None:
        sink.put("terrain/source_classes", _CLASSES, terrain.source_classes)
    for name, values in terrain.layers.items():
        column = Column(values.dtype, meaning="[source, y, x]; with classes, their numbers from 0")
        sink.put(f"terrain/layers/{name}", column, values)


def read_terrain(store: Store) -> Terrain:
    height, ground, cover = (store.read(f"terrain/{name}") for name in _RASTERS)
    layers = {name: store.read(f"terrain/layers/{name}") for name in store.declared("terrain/layers")}
    classes = store.read("terrain/source_classes") if "source_classes" in store.declared("terrain") else None
    return Terrain(
        height, ground, cover, layers=layers, source_classes=classes, **store.attributes("terrain")
    )
