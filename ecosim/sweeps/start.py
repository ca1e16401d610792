"""What every run of a sweep starts from."""

import re
import threading
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from ecosim._base._native import lib
from ecosim._base.errors import FileError, ScenarioError, shortened
from ecosim._base.limits import WORLD_RASTERS
from ecosim._base.outputs import atomic_output
from ecosim.engine.footprint import require_memory
from ecosim.engine.interventions import check_places
from ecosim.scenarios import Scenario, clock
from ecosim.scenarios.model import main_orders, validate
from ecosim.scenarios.world import ArrayRaster
from ecosim.simulation import Simulation
from ecosim.sweeps.design import Design
from ecosim.sweeps.maps import (
    LAYER,
    MapIdentity,
    design_digests,
    drop_read_files,
    imported_maps,
    map_identity,
    parts_of,
    raster_digests,
    raster_identity,
)
from ecosim.terrain import Terrain, has_sources, terrain_of, with_terrain
from ecosim.terrain.builder import BuiltWorld

LANDSCAPE, CHECKPOINT = "landscape.npz", "start.h5"
_forking = threading.Lock()  # a simulation serves one thread at a time, and a Dask worker may have several
_GIVEN_ARRAY = re.compile(r"world_.+|source_.+_\d+")


def _check_seconds(seconds: float | None, scenario: Scenario, first_step: int = 0) -> None:
    clock.refuse_stray_number(scenario, "the duration", seconds)
    if seconds is not None and seconds > (lib.ES_MAX_STEPS - first_step) * scenario.dt:
        raise ScenarioError(
            f"seconds = {seconds:g} is past a run's limit of {lib.ES_MAX_STEPS:,} steps of {scenario.dt:g} s"
        )


class Start:
    """A scenario, which each point changes."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self._worlds_built: set[int] = set()
        self._latest = ("", scenario)
        self._maps: list[MapIdentity] | None = None
        self._digests: dict[str, list[Any]] = {}  # of the rasters that each worker reads for itself

    @property
    def source(self) -> Scenario | Simulation:
        """What `ecosim.sweep` takes to start from here."""
        return self.scenario

    def simulation(self, changes: Mapping[str, Any], seed: int, threads: int | None = 1) -> Simulation:
        point, scenario = self._latest  # replicates follow each other, and share a scenario and its map
        if point != repr(changes):
            scenario = self.scenario.replace(changes)
            scenario = with_terrain(scenario, terrain_of(scenario))
            for source, digests in raster_digests(scenario).items() if self._digests else ():
                if digests != self._digests.get(source, digests):
                    raise FileError(f"{source} has changed since the sweep began; put it back as it was")
            self._latest = repr(changes), scenario
        return Simulation(scenario, seed=seed, threads=threads)

    def check(self, changes: Mapping[str, Any], seconds: float | None) -> None:
        """Raise what making the simulation would. Maps that differ only in their seed count as one."""
        scenario = self.scenario.replace(changes)
        _check_seconds(seconds, scenario)
        require_memory(scenario)
        world = hash(scenario.world.model_copy(update={"seed": 0}).model_dump_json())
        world = hash((world, *(one.model_dump_json() for one in scenario.layers.values() if one.source)))
        if world not in self._worlds_built or scenario.interventions:
            check_places(scenario, terrain_of(scenario))
            self._worlds_built.add(world)

    def share_map(self) -> None:
        """Build the landscape here, so that it travels to the workers, which need no raster files then."""
        self.scenario = with_terrain(self.scenario, terrain_of(self.scenario))

    def maps(self, design: Design) -> list[MapIdentity]:
        """What tells its landscapes from any others. A sweep has one design, so they are built once."""
        if self._maps is None:
            own = design.changes_world or design.changes_sources
            self._digests = design_digests(self.scenario, design) if own else {}
            self._maps = (
                imported_maps(self.scenario, design) if own else [map_identity(terrain_of(self.scenario))]
            )
        return self._maps

    def identity(self) -> dict[str, Any]:
        values = self.scenario.model_dump(mode="json", exclude_none=True, exclude={"description"})
        world = values["world"]
        world |= {name: raster_identity(world[name]) for name in WORLD_RASTERS if name in world}
        for layer in (layer for layer in values["layers"].values() if "source" in layer):
            layer["source"] = raster_identity(layer["source"])
        drop_read_files(values)
        ordered = {
            table: names for table, names in main_orders(self.scenario).items() if names or table == "species"
        }
        return {"scenario": values} | {f"order of {table}": names for table, names in ordered.items()}

    def save(self, folder: Path) -> None:
        """Keep what the manifest's copy of the scenario only names, unless another call has."""
        world = self.scenario.world
        sources = {f"world_{name}": getattr(world, name) for name in WORLD_RASTERS}
        for name, layer in self.scenario.layers.items():
            sources |= {_source_name(name, place): one for place, one in enumerate(layer.sources().values())}
        arrays: dict[str, Any] = {
            name: one.values for name, one in sources.items() if isinstance(one, ArrayRaster)
        }
        if has_sources(self.scenario) and isinstance(world, BuiltWorld):
            parts = parts_of(terrain_of(self.scenario))
            arrays |= {name: part for name, part in parts.items() if part is not None}
        if arrays and not (folder / LANDSCAPE).exists():
            with atomic_output(folder / LANDSCAPE, overwrite=True) as scratch:
                np.savez_compressed(scratch, **arrays)

    @classmethod
    def load(cls, folder: Path, manifest: dict[str, Any]) -> Self:
        values = manifest["scenario"]
        arrays, terrain = read_landscape(folder)
        rasters = {name: arrays[f"world_{name}"] for name in WORLD_RASTERS if f"world_{name}" in arrays}
        layers = {name: _with_arrays(name, keys, arrays) for name, keys in values.get("layers", {}).items()}
        scenario = validate(values | {"world": values["world"] | rasters, "layers": layers})
        return cls(with_terrain(scenario, terrain) if terrain else scenario)


def _source_name(layer: str, place: int) -> str:
    return f"source_{layer}_{place}"


def _with_arrays(name: str, keys: dict[str, Any], arrays: dict[str, Any]) -> dict[str, Any]:
    """A layer's keys, with arrays in the place of their fingerprints."""
    if not isinstance(source := keys.get("source"), dict):
        return keys | {"source": arrays.get(_source_name(name, 0), source)}
    found = {time: arrays.get(_source_name(name, place), source[time]) for place, time in enumerate(source)}
    return keys | {"source": found}


def read_landscape(folder: Path) -> tuple[dict[str, Any], Terrain | None]:
    """What a folder keeps of its world: the rasters that were given as arrays, and an imported map."""
    if not (path := folder / LANDSCAPE).exists():
        return {}, None
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as saved:
            parts: dict[str, Any] = {name: part if part.ndim else part.item() for name, part in saved.items()}
        rasters = {name: parts.pop(name) for name in list(parts) if _GIVEN_ARRAY.fullmatch(name)}
        layers = {name.removeprefix(LAYER): parts.pop(name) for name in list(parts) if name.startswith(LAYER)}
        parts |= {name: tuple(parts[name].tolist()) for name in {"transform", "source_columns"} & set(parts)}
        return rasters, Terrain(**parts, layers=layers) if parts else None
    except (
        OSError,
        ValueError,
        TypeError,
        AttributeError,
        EOFError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise FileError(
            f"{path} is damaged ({shortened(str(error))}); remove it, and call the sweep again to have it"
            " written anew"
        ) from None


class Branch(Start):
    """A burnt-in simulation. Each run is a fork with another seed, and its point applies from then on."""

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim.scenario)
        self._sim = sim

    @property
    def source(self) -> Simulation:
        return self._sim

    def simulation(self, changes: Mapping[str, Any], seed: int, threads: int | None = 1) -> Simulation:
        with _forking:
            sim = self._sim.fork(seed=seed, threads=threads)
        if changes:
            sim.set(changes)
        return sim

    def check(self, changes: Mapping[str, Any], seconds: float | None) -> None:
        with self.simulation(changes, 0) as sim:
            _check_seconds(seconds, sim.scenario, sim.steps)
            if seconds is None and sim.time >= (duration := sim.scenario.duration):
                now, length = (
                    clock.moment_text(sim.scenario, sim.time),
                    clock.length_text(sim.scenario, duration),
                )
                raise ScenarioError(
                    f"the simulation is already at {now}, and its duration is {length}; give seconds="
                )

    def share_map(self) -> None:
        """The simulation carries its own."""

    def maps(self, design: Design) -> list[MapIdentity]:
        return [map_identity(self._sim.terrain)]

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"burn-in": self._sim.digest()}

    def save(self, folder: Path) -> None:
        if not (folder / CHECKPOINT).exists():
            self._sim.save(folder / CHECKPOINT, overwrite=True)

    @classmethod
    def load(cls, folder: Path, manifest: dict[str, Any]) -> Self:
        sim = Simulation.load(folder / CHECKPOINT)
        if sim.digest() != manifest["identity"]["burn-in"]:
            raise FileError(f"{folder / CHECKPOINT} is not the state that this sweep began from")
        return cls(sim)


def load_start(folder: Path, manifest: dict[str, Any]) -> Start:
    return (Branch if "burn-in" in manifest["identity"] else Start).load(folder, manifest)
