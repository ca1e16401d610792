"""The loop behind `Simulation.run`."""

import math
import time
import warnings
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecosim._base import arguments
from ecosim._base._native import lib
from ecosim._base.errors import Error, FileError, ScenarioError
from ecosim._base.outputs import PathLike, check_output
from ecosim._base.progress import progress_bar
from ecosim._base.signals import HeldSignals
from ecosim.runs.run import Run, open_run
from ecosim.simulation.hooks import Hooks, RunLimitError
from ecosim.simulation.recorder import Recorder
from ecosim.storage.disk import sole_writer
from ecosim.storage.record import Record
from ecosim.storage.store import COMPLETE, INTERRUPTED, MemoryStore, Sink

if TYPE_CHECKING:
    from ecosim.simulation.resumption import Checkpointer
    from ecosim.simulation.simulation import Simulation

_COMMIT_EVERY = 2.0  # wall-clock seconds: the most that a killed job loses


@dataclass(frozen=True, kw_only=True)
class Order:
    """The arguments of `Simulation.run`."""

    seconds: float | None = None
    until: float | None = None
    out: PathLike | None = None
    record: Record | None = None
    hooks: Hooks
    overwrite: bool = False
    resume: bool = False
    checkpoint_every: float | None = None
    progress: bool | None = None
    catch_up: bool = True
    """On resuming a run that has ended, bring the simulation to that end."""

    def __post_init__(self) -> None:
        if not isinstance(self.record, Record | None):
            raise ScenarioError(f"record must be an ecosim.Record, not {self.record!r}")
        if self.seconds is not None and self.until is not None:
            raise ScenarioError("give seconds or until, not both")
        if self.out is None and (self.resume or self.checkpoint_every is not None):
            raise ScenarioError("resume and checkpoint_every need out=, the run's file")
        if self.resume and self.overwrite:
            raise ScenarioError("give resume or overwrite (--force), not both")
        if self.checkpoint_every not in (None, math.inf):
            arguments.number("checkpoint_every", self.checkpoint_every)

    def last_step(self, sim: "Simulation", first: int) -> int:
        """Of a run that starts at step `first`."""
        dt = sim.scenario.dt
        if self.seconds is not None:
            return first + round(
                arguments.number("seconds", self.seconds, high=(lib.ES_MAX_STEPS - first) * dt) / dt
            )
        end = sim.scenario.duration if self.until is None else self.until
        last = round(arguments.number("until", end, high=lib.ES_MAX_STEPS * dt) / dt)
        if last < first or (last == first > 0 and self.until is None):
            goal = "the scenario's duration" if self.until is None else "until"
            raise ScenarioError(
                f"the simulation is already at {first * dt:g} s, and {goal} is {end:g} s; give seconds="
            )
        return last


@dataclass
class Job:
    """A recording that is ready for its steps."""

    sim: "Simulation"
    order: Order
    last_step: int
    recorder: Recorder
    sink: Sink
    checkpointer: "Checkpointer | None" = None

    def _checkpoint(self) -> None:
        if self.checkpointer:
            self.recorder.sample_due()
            self.recorder.drain()
            self.checkpointer.save()

    def _advance(self, signals: HeldSignals, bar: Any) -> str:
        engine, committed = self.sim._engine, time.monotonic()
        while engine.steps < self.last_step:
            if signals.caught:
                self._checkpoint()
                return INTERRUPTED
            if self.checkpointer and self.checkpointer.due:
                self._checkpoint()
            taken = self.order.hooks.advance(self.sim, self.last_step)
            if engine.stop_reason is not None:
                return f"stopped at {engine.time:.10g} s: {engine.stop_reason}"
            if self.recorder.full or time.monotonic() - committed > _COMMIT_EVERY:
                self.recorder.drain()
                committed = time.monotonic()
            if not bar.disable:
                bar.set_postfix_str(f"{len(self.sim.animals):,} animals", refresh=False)
                bar.update(taken)
        return COMPLETE

    def _close_after(self, error: BaseException) -> None:
        """With what there is. The last checkpoint stays, since a hook may have done half of its work."""
        with suppress(Error):
            self.recorder.sample()
            self.recorder.drain()
        reason = str(error) if isinstance(error, FileError) else f"{type(error).__name__}: {error}"
        with suppress(Error):
            self.sink.finish(INTERRUPTED if isinstance(error, KeyboardInterrupt) else f"failed: {reason}")

    def work(self, signals: HeldSignals) -> str:
        """Take the steps and close the store. Returns what to warn of, if anything."""
        steps, dt, warning = self.last_step - self.sim.steps, self.sim.scenario.dt, ""
        try:
            try:
                with progress_bar(steps, label="run", unit="s", show=self.order.progress, scale=dt) as bar:
                    status = self._advance(signals, bar)
            except RunLimitError as error:
                status = warning = str(error) if str(error).startswith("stopped") else f"stopped: {error}"
            self.recorder.sample()
            self.recorder.drain()
        except BaseException as error:
            self._close_after(error)
            raise
        self.sink.finish(status)
        if self.checkpointer and status != INTERRUPTED:
            self.checkpointer.path.unlink(missing_ok=True)
        return warning


def _in_memory(sim: "Simulation", order: Order, stack: ExitStack) -> Job:
    last_step = order.last_step(sim, sim.steps)
    recorder, sink = stack.enter_context(Recorder(sim, order.record or Record())), MemoryStore()
    recorder.begin(sink, order.hooks, last_step)
    return Job(sim, order, last_step, recorder, sink)


def _to_file(sim: "Simulation", order: Order, path: Path, stack: ExitStack) -> Job | None:
    from ecosim.simulation import resumption

    stack.enter_context(sole_writer(path))
    if order.resume and path.exists():
        return resumption.resume(sim, order, path, stack)
    return resumption.begin(sim, order, path, stack)


def run(sim: "Simulation", order: Order) -> Run:
    """See `Simulation.run`."""
    engine = sim._engine
    path = None if order.out is None else check_output(order.out, overwrite=order.overwrite or order.resume)
    with engine, ExitStack() as signal_stack, ExitStack() as stack:
        engine.refuse_within_run("run")
        sim._unfinished_run = None
        job = _in_memory(sim, order, stack) if path is None else _to_file(sim, order, path, stack)
        if job is None:
            return open_run(path or "")
        signals = signal_stack.enter_context(HeldSignals())
        job.sink.publish()  # whoever sees the file may send a signal at once
        # Until the run is returned, an exception or a signal can take it from the caller.
        sim._unfinished_run = job.sink if isinstance(job.sink, MemoryStore) else path
        sim._last_run_file = path
        warning = job.work(signals)
    sim._unfinished_run = None
    if warning:
        warnings.warn(f"the run {warning}", RuntimeWarning, stacklevel=3)
    return Run(job.sink, *job.recorder.start) if isinstance(job.sink, MemoryStore) else open_run(path or "")
