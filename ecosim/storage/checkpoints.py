"""A state in HDF5: as a checkpoint file, or as the group `start/` of a run."""

import json
import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import FileError, warn
from ecosim._base.outputs import PathLike
from ecosim.engine.engine import Engine
from ecosim.engine.state import State
from ecosim.scenarios.model import validate
from ecosim.storage.store import CHECKPOINT_FORMAT, Sink, Store, identity, model_version
from ecosim.storage.stored_terrain import read_terrain, write_terrain
from ecosim.tables import Column
from ecosim.terrain import Terrain, has_sources, with_terrain

_TEXT = Column(
    np.dtype(np.uint8), meaning="UTF-8 JSON: the scenario, the counters and the names of the tables"
)


def _checksum(
    text: NDArray[np.uint8], tables: Mapping[str, Mapping[str, tuple[Column, NDArray[Any]]]]
) -> int:
    total = zlib.crc32(text.data)
    for table in sorted(tables):
        for name in sorted(tables[table]):
            values = np.ascontiguousarray(tables[table][name][1]).ravel()
            total = zlib.crc32(values.data, zlib.crc32(name.encode(), total))
    return total


def _terrain_checksum(terrain: Terrain) -> int:
    total = zlib.crc32(np.array([terrain.cell_size, terrain.water_level]).tobytes())
    for raster in (terrain.height, terrain.ground, terrain.cover):
        total = zlib.crc32(raster.data, total)
    for name in sorted(terrain.layers):
        total = zlib.crc32(terrain.layers[name].data, zlib.crc32(name.encode(), total))
    return total


def write_state(sink: Sink, group: str, state: State) -> None:
    """All but the terrain."""
    scenario = json.loads(state.scenario.model_dump_json(exclude_none=True))
    facts = state.facts | {"scenario": scenario, "tables": list(state.tables)}
    text = np.frombuffer(json.dumps(facts).encode(), np.uint8)
    sink.describe(group, {"checksum": _checksum(text, state.tables)})
    sink.put(f"{group}/json", _TEXT, text)
    for table, columns in state.tables.items():
        for name, (column, values) in columns.items():
            sink.put(f"{group}/{table}/{name}", column, values)


@contextmanager
def refusing_damage(what: object) -> Iterator[None]:
    """Whatever is wrong with a stored state, it is the file's fault."""
    try:
        yield
    except (ValueError, KeyError, TypeError, OverflowError, AttributeError) as error:
        raise FileError(f"{what} is damaged: {error}") from None


def read_state(store: Store, group: str, terrain: Terrain) -> State:
    text = store.read(f"{group}/json")
    facts = json.loads(text.tobytes())
    tables = {
        table: {
            name: (column, store.read(f"{group}/{table}/{name}"))
            for name, column in store.columns(f"{group}/{table}").items()
        }
        for table in facts.pop("tables")
    }
    if _checksum(text, tables) != store.attributes(group)["checksum"]:
        raise ValueError("its values do not match their checksum")
    scenario = validate(facts.pop("scenario"))
    if has_sources(scenario) and not facts["ground_changed"]:
        scenario = with_terrain(scenario, terrain)
    return State(scenario, terrain, facts, tables)


def save(
    state: State, path: PathLike, *, overwrite: bool, run: Mapping[str, Any] | None = None, **guards: Any
) -> None:
    """Write a checkpoint, which appears whole or not at all. `run` says how far a run's file had come."""
    from ecosim.storage.file_sink import FileSink

    with FileSink(path, overwrite=overwrite, **guards) as sink:
        root = identity(CHECKPOINT_FORMAT, state.scenario) | {
            "terrain_checksum": _terrain_checksum(state.terrain)
        }
        sink.describe("", root)
        write_terrain(sink, state.terrain)
        write_state(sink, "state", state if run is None else replace(state, facts=state.facts | {"run": run}))
        sink.seal()


def load(path: PathLike, seed: int | None = None) -> tuple[Engine, dict[str, Any] | None]:
    """Read a checkpoint, and what `save` was told of its run."""
    from ecosim.storage.file_store import FileStore

    with closing(FileStore(path, CHECKPOINT_FORMAT)) as store, refusing_damage(os.fspath(path)):
        root, terrain = store.attributes(""), read_terrain(store)
        if _terrain_checksum(terrain) != root["terrain_checksum"]:
            raise ValueError("its terrain does not match its checksum")
        state = read_state(store, "state", terrain)
        engine = state.revive(seed)
        if root["model_version"] != (version := model_version(state.scenario.model)):
            warn(
                f"{path} was saved under model version {root['model_version']}, and goes on under"
                f" {version}: its future will differ",
                RuntimeWarning,
            )
        return engine, state.facts.get("run")
