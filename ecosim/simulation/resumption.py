"""A run in a file: beginning it, checkpointing it, and going on from its last checkpoint."""

import json
import time
import zlib
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecosim._base.errors import FileError, ScenarioError
from ecosim.engine.engine import Engine
from ecosim.engine.state import State
from ecosim.runs.run import Run
from ecosim.scenarios import Scenario
from ecosim.scenarios.interventions import flatten
from ecosim.simulation import replay
from ecosim.simulation.recorder import Recorder
from ecosim.simulation.runner import Job, Order
from ecosim.storage import checkpoints
from ecosim.storage.file_sink import FileSink
from ecosim.storage.file_store import FileStore
from ecosim.storage.record import Record
from ecosim.storage.store import COMPLETE, copy_store

if TYPE_CHECKING:
    from ecosim.simulation.simulation import Simulation

_LEAST_WAIT, _WAIT_A_COST = 5.0, 40  # wall-clock seconds; so checkpoints take a fortieth of the time at most


def checkpoint_path(run: Path) -> Path:
    return run.with_name(f"{run.name}.checkpoint")


def _fingerprint(root: Mapping[str, Any]) -> int:
    """Ties a checkpoint to its run."""
    return zlib.crc32(" ".join(str(root[name]) for name in ("seed", "scenario", "record", "hooks")).encode())


class Checkpointer:
    """Keeps one checkpoint beside a run's file."""

    def __init__(self, engine: Engine, sink: FileSink, root: Mapping[str, Any], every: float | None) -> None:
        self.path = checkpoint_path(sink.path)
        self._engine, self._sink, self._run, self._every = engine, sink, _fingerprint(root), every
        self._next = time.monotonic() + (_LEAST_WAIT if every is None else every)

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._next

    def save(self) -> None:
        began = time.monotonic()
        self._sink.sync()
        cursor = {"fingerprint": self._run, "lengths": self._sink.lengths}
        checkpoints.save(State.of(self._engine), self.path, overwrite=True, run=cursor)
        cost = time.monotonic() - began
        self._next = (
            began + cost + (max(_LEAST_WAIT, _WAIT_A_COST * cost) if self._every is None else self._every)
        )


def begin(sim: "Simulation", order: Order, path: Path, stack: ExitStack) -> Job:
    last_step = order.last_step(sim, sim.steps)
    recorder = stack.enter_context(Recorder(sim, order.record or Record()))
    sink = stack.enter_context(FileSink(path, overwrite=order.overwrite))
    root = recorder.begin(sink, order.hooks, last_step)
    recorder.drain()
    checkpoint_path(path).unlink(missing_ok=True)  # that of the run which this one replaces
    return Job(
        sim, order, last_step, recorder, sink, Checkpointer(sim._engine, sink, root, order.checkpoint_every)
    )


def _differences(a: Scenario, b: Scenario) -> list[str]:
    first, second = (flatten(json.loads(s.model_dump_json(exclude_none=True))) for s in (a, b))
    keys = [key for key in first | second if first.get(key) != second.get(key)]
    return keys or (["the order of the species"] if list(a.species) != list(b.species) else [])


def _check_same_run(sim: "Simulation", order: Order, run: Run) -> None:
    replay.require_same_rules(run, order.hooks, "resume")
    if sim._seed_given and sim.seed != run.seed:
        raise ScenarioError(f"cannot resume {run.path}: it has the seed {run.seed}, not {sim.seed}")
    differences = _differences(sim._engine.origin or sim.scenario, run.scenario)
    if differences and _differences(sim.scenario, run._history.scenario(run.scenario, sim.time)):
        raise ScenarioError(f"cannot resume {run.path}: its scenario differs in {', '.join(differences[:5])}")
    if order.record not in (None, run.record):
        raise ScenarioError(f"cannot resume {run.path} with another record than its own, {run.record}")


def _check_same_start(sim: "Simulation", run: Run, path: Path) -> None:
    """Resuming replaces the simulation's state, so any difference in it would be dropped unseen."""
    from_seed = sim._engine.origin is not None and not run._store.columns("start")
    if from_seed or sim._last_run_file == path:
        return
    own = sim.digest()
    if own == replay.first_state(run).digest():
        return
    if checkpoint_path(path).exists() and own == checkpoints.load(checkpoint_path(path))[0].digest():
        return
    raise ScenarioError(
        f"cannot resume {path}: it began from another state than this simulation's. Make the same steps and"
        f" changes before `run`, with seed={run.seed}"
    )


def _last_checkpoint(run: Run, store: FileStore) -> tuple[Engine, dict[str, int] | None]:
    """With the lengths that the run's datasets then had; None if the run must start again."""
    path = checkpoint_path(store.path)
    if not path.exists():
        return replay.first_state(run), None
    try:
        engine, cursor = checkpoints.load(path)
    except FileError as error:
        raise FileError(f"{error}; remove it to resume from the run's start") from None
    if (
        cursor is None
        or cursor["fingerprint"] != _fingerprint(run._attributes)
        or cursor["lengths"].keys() != store.lengths.keys()
        or any(length > store.lengths[name] for name, length in cursor["lengths"].items())
    ):
        raise FileError(f"{path} is no checkpoint of this run; remove it to resume from the run's start")
    return engine, cursor["lengths"]


def has_ended(run: Run) -> bool:
    """Whether a run came to its end, or was stopped there by a hook or a limit."""
    return run.status == COMPLETE or run.status.startswith("stopped")


def resume(sim: "Simulation", order: Order, path: Path, stack: ExitStack) -> Job | None:
    """Bring the simulation and the file back to the last checkpoint. None if nothing is left to record."""
    with Run(store := FileStore(path)) as run:
        _check_same_run(sim, order, run)
        _check_same_start(sim, run, path)
        sim._last_run_file = path
        first, planned = int(run._attributes["start_step"]), int(run._attributes["last_step"])
        last_step = planned if order.seconds is None and order.until is None else order.last_step(sim, first)
        if has_ended(run):
            if last_step != planned:
                raise ScenarioError(
                    f"{path} is {run.status}; a run that has ended cannot be given another end"
                )
            if order.catch_up:
                sim._take_over(replay.first_state(run))
                replay.catch_up(sim, run, order.hooks, last_step)
            return None
        engine, lengths = _last_checkpoint(run, store)
        if engine.steps > last_step:
            raise ScenarioError(
                f"cannot resume {path} to an earlier time than its checkpoint's, {engine.time:g} s"
            )
        sim._take_over(engine)
        if lengths is None:
            again = replace(
                order,
                seconds=None,
                until=last_step * sim.scenario.dt,
                record=run.record,
                overwrite=True,
                resume=False,
            )
            return begin(sim, again, path, stack)
        recorder = stack.enter_context(Recorder(sim, run.record, earlier=store))
        sink = stack.enter_context(FileSink(path, overwrite=True))
        copy_store(store, sink, lengths, root={"last_step": last_step})
        recorder.follow(sink, store, lengths)
        sink.sync()
        checkpointer = Checkpointer(sim._engine, sink, run._attributes, order.checkpoint_every)
    return Job(sim, order, last_step, recorder, sink, checkpointer)
