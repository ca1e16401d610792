"""Moves a simulation's logs into a store, in the layout of the run file."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ecosim._base import _native
from ecosim._base._native import lib
from ecosim._base.errors import FileError, ScenarioError, brief, suggest
from ecosim.engine.engine import Engine
from ecosim.engine.state import State
from ecosim.scenarios import Scenario
from ecosim.scenarios.intervals import interval_of
from ecosim.scenarios.latest import kept_for_latest
from ecosim.simulation.earlier_layout import Axes, EarlierLayout
from ecosim.simulation.hooks import Hooks
from ecosim.storage import stored_genotypes, stored_layers
from ecosim.storage.checkpoints import write_state
from ecosim.storage.record import FRAME_KEYS, Record, resolved, stored_fields, usual_columns
from ecosim.storage.store import FORMAT, Sink, Store, identity
from ecosim.storage.stored_journal import CAUSE_NAMES, JournalWriter
from ecosim.storage.stored_terrain import write_terrain
from ecosim.tables import Column
from ecosim.tables.codes import CAUSES, EVENT_KINDS
from ecosim.tables.table import NativeTable, native_tables

_OFFSETS = Column(np.dtype(np.int64), meaning="frame i has the rows from offsets[i] up to offsets[i + 1]")
_FRAME_ROWS = "frames/rows"  # the file has it as each table's offsets


def _frame_columns(engine: Engine, record: Record, earlier: Store | None) -> list[str]:
    if earlier is not None:
        return [name for name in earlier.columns("frames/animals") if name != "offsets"]
    animals = engine.tables["animals"].columns
    if record.columns == ("all",):
        return list(animals)
    is_usual = record.columns == usual_columns(engine.scenario)
    own = [name for name in engine.scenario.columns if name in animals and is_usual]
    for name in record.columns:
        if name not in animals:
            raise ScenarioError(
                f"Record.columns: animals have no column {brief(name)}; {suggest(name, animals)}"
            )
    return [*FRAME_KEYS, *record.columns, *own]


def _recording(engine: Engine, record: Record, earlier: Store | None) -> tuple[Any, ...]:
    """The fields of an `es_recording`."""
    intervals = (record.counts, record.frames, record.genes, record.layers, record.genotypes)
    *steps, genotypes = [0 if every is None else interval_of(engine.scenario, every) for every in intervals]
    events = sum(1 << EVENT_KINDS.index(kind) for kind in set(record.events or ()))
    sampled = -1 if earlier is None else earlier.attributes("")["start_step"]
    columns = _native.new("char[]", f",{','.join(_frame_columns(engine, record, earlier))},".encode())
    return *steps, events, bool(record.pedigree), bool(record.trips), sampled, columns, genotypes


def _is_wanted(record: Record, log: str) -> bool:
    group = "trips" if log == "bees/trips" else "counts" if log.startswith("bees/") else log.partition("/")[0]
    return group in ("layers", "genotypes") or bool(getattr(record, group))


def _axes(engine: Engine) -> dict[str, Axes]:
    """Of each dataset that has more axes than time, their names and labels."""
    species = {"species": tuple(engine.scenario.species)}
    states = engine.tables["animals"].columns.get("state")
    return {
        **{f"counts/{name}": species for name in ("alive", "added", "births", "matings")},
        "counts/series/value": {"name": tuple(engine.scenario.series)},
        "counts/forage/value": {"name": engine.scenario.labels()["forage"]},
        "counts/drivers/value": {"name": tuple(engine.scenario.drivers)},
        "counts/deaths": species | {"cause": CAUSES[1:]},
        "counts/states": species | {"state": states.labels or () if states else ()},
        **{f"genes/{name}": species | {"gene": engine.gene_names} for name in ("mean", "sd", "min", "max")},
    }


class Recorder:
    """One recording of a simulation, whose engine the caller holds. It may go on from an `earlier` one."""

    def __init__(self, engine: Engine, record: Record | None, earlier: Store | None = None) -> None:
        record = resolved(record, engine.scenario)
        self._engine, self.record = engine, record
        self.start = self._engine.origin or engine.scenario, engine.terrain
        self._journal = JournalWriter(self._engine.journal)
        self._sink: Sink | None = None
        recording = _recording(engine, record, earlier)
        with self._engine as self._handle:
            _native.check(lib.es_record_start(self._handle, _native.new("es_recording *", recording)))
        logs = native_tables(
            lib.es_record_log,
            self._handle,
            engine.scenario.labels(),
            partial(_is_wanted, record),
        )
        self._logs = {log.name: log for log in logs}
        self._frame_ends = {name: 0 for name in self._logs if name.startswith("frames/")}
        self._columns = {f"{log.name}/{name}": c for log in logs for name, c in log.columns.items()}
        self._axes = {path: axes for path, axes in _axes(engine).items() if path in self._columns}
        for path, axes in self._axes.items():
            self._columns[path] = replace(self._columns[path], shape=tuple(map(len, axes.values())))
        self._layers = [log.name for log in logs if log.name.startswith("layers/")]
        for group in self._layers:
            self._columns[f"{group}/value"] = stored_layers.column(
                engine.scenario, group.removeprefix("layers/"), engine.terrain.ground.shape
            )
        self._earlier = None if earlier is None else EarlierLayout(earlier, self._columns, self._axes)

    def __enter__(self) -> Self:
        self._engine.running, self._engine.stop_reason = True, None
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.running = self._engine.journal.recording = False
        self._engine.stop_reason = None
        lib.es_record_stop(self._handle)

    def begin(self, sink: Sink, hooks: Hooks, last_step: int) -> dict[str, Any]:
        """Lay out the run, sample the state that it starts from, and return its root attributes."""
        engine, (scenario, terrain) = self._engine, self.start
        from_seed = self._engine.origin is not None and not self._engine.ground_changed
        root = identity(FORMAT, scenario) | {
            "seed": np.uint64(engine.seed),
            "start_time": engine.time,
            "start_step": engine.steps,
            "last_step": last_step,
            "ground_changed": int(self._engine.ground_changed),
            "scenario": _scenario_as_json(scenario),
            "record": _as_json(self.record),
            "hooks": json.dumps(hooks.signature),
        }
        sink.describe("", root)
        write_terrain(sink, terrain)
        if not from_seed:
            write_state(sink, "start", State.of(self._engine))
        for log in self._logs.values():
            self._declare(sink, log)
        for name, layer in engine.formulas.layers.items():
            if not layer.changes and name not in terrain.layers:
                stored_layers.put(
                    sink, scenario, name, engine.time, engine.formulas.layer(self._handle, name)
                )
        for name, genome in engine.genomes.items():
            stored_genotypes.put_loci(sink, genome.number, name, genome.loci)
        self._journal.declare(sink)
        sink.begin()
        self._sink, self._engine.journal.recording = sink, True
        sink.append({f"{name}/offsets": np.zeros(1, np.int64) for name in self._frame_ends})
        _native.check(lib.es_record_founders(self._handle))
        self.sample()
        return root

    def follow(self, sink: Sink, store: Store, lengths: dict[str, int]) -> None:
        """Go on in a sink that holds a store's first rows, up to the present step."""
        self._sink, self._engine.journal.recording = sink, True
        self._frame_ends = {name: lengths[f"{name}/id"] for name in self._frame_ends}
        self._journal.follow(store, lengths)
        lib.es_record_continue(self._handle)

    def _declare(self, sink: Sink, log: NativeTable) -> None:
        paths = [f"{log.name}/{name}" for name in log.columns]
        sink.describe(
            log.name, {name: labels for p in paths for name, labels in self._axes.get(p, {}).items()}
        )
        chunk_rows = self._chunk_rows(log.name)
        for path in paths:
            if path.endswith("/cause"):
                sink.declare(path, replace(self._columns[path], more_labels=CAUSE_NAMES), chunk_rows)
            elif path != _FRAME_ROWS:
                sink.declare(path, self._columns[path], chunk_rows)
        if log.name in self._frame_ends:
            sink.declare(f"{log.name}/offsets", _OFFSETS, self._chunk_rows("frames"))

    def _chunk_rows(self, log: str) -> int:
        """Large enough that writing is cheap, and small enough that a small run's file is small."""
        if log in self._layers:
            return 1
        if log.startswith("genotypes/"):
            return min(max((1 << 17) // self._columns[f"{log}/alleles"].shape[0], 16), 1024)
        if log in ("genes", "frames", "genotypes") or log.startswith("counts"):
            return 128
        if log in self._frame_ends:
            return min(max(32 * len(self._engine.tables[log.partition("/")[2]]), 4096), 1 << 17)
        return min(max(len(self._engine.tables["animals"]), 1024), 1 << 16)

    def sample(self) -> None:
        """Record the present step, whatever the intervals."""
        _native.check(lib.es_record_sample(self._handle))

    def sample_due(self) -> None:
        """Take the samples that would otherwise wait for the next step."""
        _native.check(lib.es_record_due(self._handle))

    @property
    def layout(self) -> tuple[Record, list[tuple[str, Column, int]]]:
        """What it records, and of each dataset the log, the column and the rows in a chunk."""
        logs = {path: path.rpartition("/")[0] for path in self._columns}
        return self.record, [(log, self._columns[path], self._chunk_rows(log)) for path, log in logs.items()]

    @property
    def full(self) -> bool:
        return bool(lib.es_record_full(self._handle)) or self._journal.full

    @contextmanager
    def _writing(self) -> Iterator[Sink]:
        sink, self._sink = self._sink, None  # after a failed write, later rows would leave a gap
        if sink is None:
            raise FileError("an earlier write to this run failed")
        yield sink
        self._sink = sink

    def settle(self) -> None:
        """Wait until all that was drained is written."""
        with self._writing() as sink:
            sink.settle()

    def drain(self, *, wait: bool = True) -> None:
        """Append what the logs hold to the store, and empty them. Without `wait`, it may return first."""
        self.settle()
        batch: dict[str, NDArray[Any]] = {}
        for log in self._logs.values():
            batch |= {f"{log.name}/{name}": log.view(name) for name in log.columns} if len(log) else {}
        # Clearing first means that rows can be lost with a failed write, but never written twice.
        lib.es_record_clear(self._handle)
        rows = batch.pop(_FRAME_ROWS, None)
        for group in self._layers:
            if f"{group}/time" in batch:  # the log has a row for each row of cells
                shape = self._columns[f"{group}/value"].shape
                batch[f"{group}/time"] = batch[f"{group}/time"][:: shape[0]]
                batch[f"{group}/value"] = batch[f"{group}/value"].reshape(-1, *shape)
        batch = {path: _reshape(values, self._columns[path].shape) for path, values in batch.items()}
        if self._earlier:
            batch = self._earlier.fit(batch, self._engine.journal.causes)
        for index, name in enumerate(self._frame_ends) if rows is not None else ():
            batch[f"{name}/offsets"] = ends = self._frame_ends[name] + np.cumsum(np.asarray(rows)[:, index])
            self._frame_ends[name] = int(ends[-1])
        with self._writing() as sink:
            (sink.append if wait else sink.append_meanwhile)(batch | self._journal.take())


def _reshape(values: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    return (
        values.reshape(len(values), *shape) if all(shape) else np.empty((len(values), *shape), values.dtype)
    )


@kept_for_latest
def _scenario_as_json(scenario: Scenario) -> str:
    return scenario.model_dump_json(exclude_none=True)


def _as_json(record: Record) -> str:
    return json.dumps(stored_fields(record), default=lambda value: value.item())
