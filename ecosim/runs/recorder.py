"""Moves a simulation's logs into a store, in the layout of the run file."""

import json
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ecosim import _native
from ecosim._native import lib
from ecosim.errors import ScenarioError, suggest
from ecosim.runs.record import EVENT_KINDS, FRAME_KEYS, Record
from ecosim.runs.store import FORMAT, FORMAT_VERSION, Sink
from ecosim.runs.stored_terrain import write_terrain
from ecosim.tables import Column, NativeTable, native_tables
from ecosim.version import __version__

if TYPE_CHECKING:
    from ecosim.simulation import Simulation

_OFFSETS = Column(np.dtype(np.int64), meaning="frame i has the rows from offsets[i] up to offsets[i + 1]")
_FRAME_ROWS = "frames/rows"  # the file has it as each table's offsets


def _recording(sim: "Simulation", record: Record) -> tuple[Any, ...]:
    """The fields of an `es_recording`."""
    columns = sim.animals.columns if record.columns == ("all",) else (*FRAME_KEYS, *record.columns)
    for name in columns:
        if name not in sim.animals:
            raise ScenarioError(
                f"Record.columns: animals have no column {name!r}; {suggest(name, sim.animals)}"
            )
    intervals = (record.counts, record.frames, record.genes)
    steps = [
        0 if every is None else max(1, round(min(every / sim.scenario.dt, 2**62))) for every in intervals
    ]
    events = sum(1 << EVENT_KINDS.index(kind) for kind in set(record.events or ()))
    return *steps, events, bool(record.pedigree), _native.new("char[]", f",{','.join(columns)},".encode())


class Recorder:
    """One recording of a simulation, whose engine the caller holds from making it to `stop`."""

    def __init__(self, sim: "Simulation", handle: Any, record: Record) -> None:
        self._sim, self._handle, self._record = sim, handle, record
        recording = _recording(sim, record)
        _native.check(lib.es_record_start(handle, _native.new("es_recording *", recording)))
        logs = native_tables(lib.es_record_log, handle, list(sim.scenario.species))
        self._causes = next(log.columns["cause"].labels or () for log in logs if log.name == "events")[1:]
        wanted = {"counts": record.counts, "frames": record.frames, "genes": record.genes}
        wanted |= {"events": bool(record.events), "pedigree": record.pedigree}
        self._logs = {log.name: log for log in logs if wanted[log.name.partition("/")[0]]}
        self._frame_ends = {name: 0 for name in self._logs if name.startswith("frames/")}
        self._shapes: dict[str, tuple[int, ...]] = {}

    def begin(self, sink: Sink) -> None:
        """Lay out the run, and sample the state that it starts from."""
        sim = self._sim
        root = {"format": FORMAT, "format_version": FORMAT_VERSION, "model_version": lib.es_model_version()}
        root |= {"ecosim_version": __version__, "seed": np.uint64(sim.seed), "start_time": sim.time}
        root |= {
            "scenario": sim.scenario.model_dump_json(exclude_none=True),
            "record": _as_json(self._record),
        }
        sink.describe("", root)
        write_terrain(sink, sim.terrain)
        for log in self._logs.values():
            self._declare(sink, log)
        sink.begin()
        self._sink = sink
        sink.append({f"{name}/offsets": np.zeros(1, np.int64) for name in self._frame_ends})
        _native.check(lib.es_record_founders(self._handle))
        self.sample()

    def _axes(self, log: NativeTable) -> tuple[dict[str, Any], dict[str, tuple[str, ...]]]:
        """The labels of a group's axes, and the axes of each of its datasets that has more than time."""
        labels: dict[str, Any] = {"species": tuple(self._sim.scenario.species)}
        if log.name == "genes":
            labels["gene"] = tuple(self._sim.scenario.gene_names())
            return labels, dict.fromkeys(("mean", "sd", "min", "max"), ("species", "gene"))
        if log.name != "counts":
            return {}, {}
        labels |= {"cause": self._causes, "state": self._sim.animals.labels("state")}
        by_species = dict.fromkeys(("alive", "added", "births", "matings"), ("species",))
        return labels, by_species | {"deaths": ("species", "cause"), "states": ("species", "state")}

    def _declare(self, sink: Sink, log: NativeTable) -> None:
        labels, axes = self._axes(log)
        sink.describe(log.name, labels)
        for name, column in log.columns.items():
            path = f"{log.name}/{name}"
            if path != _FRAME_ROWS:
                shape = tuple(len(labels[axis]) for axis in axes[name]) if name in axes else column.shape
                self._shapes[path] = shape
                sink.declare(path, replace(column, shape=shape), self._chunk_rows(log.name))
        if log.name in self._frame_ends:
            sink.declare(f"{log.name}/offsets", _OFFSETS, self._chunk_rows("frames"))

    def _chunk_rows(self, log: str) -> int:
        """Large enough that writing is cheap, and small enough that a small run's file is small."""
        if log in ("counts", "genes", "frames"):
            return 128
        if log in self._frame_ends:
            return int(np.clip(32 * len(getattr(self._sim, log.partition("/")[2])), 4096, 1 << 17))
        return int(np.clip(len(self._sim.animals), 1024, 1 << 16))

    def sample(self) -> None:
        """Record the present step, whatever the intervals."""
        _native.check(lib.es_record_sample(self._handle))

    @property
    def full(self) -> bool:
        return bool(lib.es_record_full(self._handle))

    def drain(self) -> None:
        """Append what the logs hold to the store, and empty them."""
        batch: dict[str, NDArray[Any]] = {}
        for log in self._logs.values():
            batch |= {f"{log.name}/{name}": log.view(name) for name in log.columns} if len(log) else {}
        # Clearing first means that rows can be lost with a failed write, but never written twice.
        lib.es_record_clear(self._handle)
        rows = batch.pop(_FRAME_ROWS, None)
        batch = {path: _reshape(values, self._shapes[path]) for path, values in batch.items()}
        for index, name in enumerate(self._frame_ends) if rows is not None else ():
            batch[f"{name}/offsets"] = ends = self._frame_ends[name] + np.cumsum(np.asarray(rows)[:, index])
            self._frame_ends[name] = int(ends[-1])
        self._sink.append(batch)

    def stop(self) -> None:
        lib.es_record_stop(self._handle)


def _reshape(values: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    return (
        values.reshape(len(values), *shape) if all(shape) else np.empty((len(values), *shape), values.dtype)
    )


def _as_json(record: Record) -> str:
    return json.dumps(asdict(record), default=lambda value: value.item())
