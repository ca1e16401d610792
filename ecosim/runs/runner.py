"""The loop behind `Simulation.run`."""

import time
import warnings
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ecosim import arguments
from ecosim._native import lib
from ecosim.errors import Error, FileError, LimitError, ScenarioError
from ecosim.outputs import PathLike
from ecosim.progress import progress_bar
from ecosim.runs.record import Record
from ecosim.runs.recorder import Recorder
from ecosim.runs.run import Run, open_run
from ecosim.runs.store import COMPLETE, MemoryStore, Sink

if TYPE_CHECKING:
    from ecosim.simulation import Simulation

_COMMIT_EVERY = 2.0  # wall-clock seconds: the most that a killed job loses


def _steps_to_take(sim: "Simulation", seconds: float | None, until: float | None) -> int:
    if seconds is not None and until is not None:
        raise ScenarioError("give seconds or until, not both")
    dt = sim.scenario.dt
    if seconds is not None:
        return round(arguments.number("seconds", seconds, high=(lib.ES_MAX_STEPS - sim.steps) * dt) / dt)
    end = (
        sim.scenario.duration
        if until is None
        else arguments.number("until", until, high=lib.ES_MAX_STEPS * dt)
    )
    steps = round(end / dt) - sim.steps
    if steps < 0 or (steps == 0 and until is None and sim.steps):
        goal = "the scenario's duration" if until is None else "until"
        raise ScenarioError(
            f"the simulation is already at {sim.time:g} s, and {goal} is {end:g} s; give seconds="
        )
    return steps


def _begin(recorder: Recorder, out: PathLike | None, overwrite: bool) -> Sink:
    if out is None:
        recorder.begin(memory := MemoryStore())
        return memory
    from ecosim.runs.file_sink import FileSink

    sink = FileSink(out, overwrite=overwrite)
    try:
        recorder.begin(sink)
    except BaseException:
        sink.discard()
        raise
    return sink


def _advance(sim: "Simulation", recorder: Recorder, steps: int, bar: Any) -> None:
    committed = time.monotonic()
    while steps:
        taken = sim._engine.advance(steps)
        steps -= taken
        if recorder.full or time.monotonic() - committed > _COMMIT_EVERY:
            recorder.drain()
            committed = time.monotonic()
        bar.set_postfix_str(f"{len(sim.animals):,} animals", refresh=False)
        bar.update(taken)


def _record(sim: "Simulation", recorder: Recorder, sink: Sink, steps: int, progress: bool | None) -> str:
    """Take the steps and close the store, with what there is if something goes wrong."""
    try:
        with progress_bar(steps, label="run", unit="s", show=progress, scale=sim.scenario.dt) as bar:
            _advance(sim, recorder, steps, bar)
        status = COMPLETE
    except LimitError as error:
        status = str(error)
    except BaseException as error:
        with suppress(Error):
            if not isinstance(error, FileError):
                recorder.sample()
                recorder.drain()
        with suppress(Error):
            sink.finish("interrupted" if isinstance(error, KeyboardInterrupt) else f"failed: {error}")
        raise
    recorder.sample()
    recorder.drain()
    sink.finish(status)
    return status


def run(
    sim: "Simulation",
    *,
    seconds: float | None,
    until: float | None,
    out: PathLike | None,
    record: Record | None,
    overwrite: bool,
    progress: bool | None,
) -> Run:
    """See `Simulation.run`."""
    if not isinstance(record, Record | None):
        raise ScenarioError(f"record must be an ecosim.Record, not {record!r}")
    with sim._engine as handle:
        steps = _steps_to_take(sim, seconds, until)
        recorder = Recorder(sim, handle, record or Record())
        try:
            sink = _begin(recorder, out, overwrite)
            status = _record(sim, recorder, sink, steps, progress)
        finally:
            recorder.stop()
    if status != COMPLETE:
        warnings.warn(f"the run {status}", RuntimeWarning, stacklevel=3)
    return Run(sink, sim.scenario, sim.terrain) if isinstance(sink, MemoryStore) else open_run(out or "")
