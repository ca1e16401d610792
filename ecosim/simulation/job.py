"""A run under way: what was asked for, its loop, and its checkpoints."""

import math
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecosim._base import arguments
from ecosim._base._native import lib
from ecosim._base.claims import CHECKPOINT_SUFFIX
from ecosim._base.errors import Error, FileError, ScenarioError, brief
from ecosim._base.outputs import PathLike, real_file
from ecosim._base.progress import progress_bar
from ecosim._base.signals import HeldSignals
from ecosim._base.units import DAY, YEAR, Instant
from ecosim.engine.engine import Engine
from ecosim.engine.state import State
from ecosim.scenarios import Scenario, clock
from ecosim.scenarios.driver_files import warn_of_held_drivers
from ecosim.simulation.hooks import Hooks, RunLimitError
from ecosim.simulation.recorder import Recorder
from ecosim.storage import checkpoints
from ecosim.storage.record import Record
from ecosim.storage.store import COMPLETE, INTERRUPTED, Sink

if TYPE_CHECKING:
    from ecosim.storage.file_sink import FileSink

COMMIT_EVERY = 2.0  # wall-clock seconds: the most that a killed job loses
_LEAST_WAIT, _WAIT_A_COST = 5.0, 40  # wall-clock seconds; so checkpoints take a fortieth of the time at most


@dataclass(frozen=True, kw_only=True)
class Order:
    """The arguments of `Simulation.run`."""

    seconds: float | None = None
    until: Instant | None = None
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
            raise ScenarioError(f"record must be an ecosim.Record, not {brief(self.record)}")
        if self.seconds is not None and self.until is not None:
            raise ScenarioError("give seconds or until, not both")
        if self.out is None and (self.resume or self.checkpoint_every is not None):
            raise ScenarioError("resume and checkpoint_every need out=, the run's file")
        if self.resume and self.overwrite:
            raise ScenarioError("give resume or overwrite (--force), not both")
        if self.checkpoint_every not in (None, math.inf):
            arguments.number("checkpoint_every", self.checkpoint_every)

    def last_step(self, scenario: Scenario, first: int) -> int:
        """Of a run that starts at step `first`."""
        dt = scenario.dt
        if self.seconds is not None:
            clock.refuse_stray_number(scenario, "the duration", self.seconds)
            return first + round(
                arguments.number("seconds", self.seconds, high=(lib.ES_MAX_STEPS - first) * dt) / dt
            )
        end = scenario.duration
        if self.until is not None:
            end = clock.moment(scenario, "until", self.until, high=lib.ES_MAX_STEPS * dt)
        last = round(end / dt)
        if last < first or (last == first > 0 and self.until is None):
            goal = "the scenario's duration" if self.until is None else "until"
            now, then = (clock.moment_text(scenario, time) for time in (first * dt, end))
            ends = "ends at" if self.until is None and clock.is_dated(scenario) else "is"
            raise ScenarioError(
                f"the simulation is already at {now}, and {goal} {ends} {then}; give seconds="
            )
        return last


def checkpoint_path(run: Path) -> Path:
    return real_file(run.with_name(run.name + CHECKPOINT_SUFFIX))


def run_fingerprint(root: Mapping[str, Any]) -> int:
    """Ties a checkpoint to its run."""
    return zlib.crc32(" ".join(str(root[name]) for name in ("seed", "scenario", "record", "hooks")).encode())


class Checkpointer:
    """Keeps one checkpoint beside a run's file."""

    def __init__(
        self, engine: Engine, sink: "FileSink", root: Mapping[str, Any], every: float | None
    ) -> None:
        self.path = checkpoint_path(sink.path).absolute()
        self._engine, self._sink, self._run, self._every = engine, sink, run_fingerprint(root), every
        self._next = time.monotonic() + (_LEAST_WAIT if every is None else every)

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._next

    @property
    def is_own(self) -> bool:
        """Whether the run's name is still that of this job's file."""
        return self._sink.has_its_name

    def save(self) -> None:
        began = time.monotonic()
        self._sink.sync()
        self._sink.confirm()
        cursor = {"fingerprint": self._run, "lengths": self._sink.lengths}
        checkpoints.save(
            State.of(self._engine), self.path, overwrite=True, run=cursor, claim=self._sink.claim
        )
        cost = time.monotonic() - began
        self._next = (
            began + cost + (max(_LEAST_WAIT, _WAIT_A_COST * cost) if self._every is None else self._every)
        )

    def end(self, status: str) -> None:
        """Once the file is closed. If another's has taken its name, the checkpoint is not ours either."""
        self._sink.confirm()
        if status != INTERRUPTED:
            self.path.unlink(missing_ok=True)


def _progress_note(engine: Engine) -> str:
    animals = f"{len(engine.tables['animals']):,} animals"
    dated = clock.is_dated(engine.scenario)
    return f"{clock.moment_text(engine.scenario, engine.time)}, {animals}" if dated else animals


def _progress_unit(scenario: Scenario, steps: int) -> tuple[str, float]:
    """Its name and its seconds."""
    if not clock.is_dated(scenario):
        return "s", 1
    return ("years", YEAR) if steps * scenario.dt >= 5 * YEAR else ("days", DAY)


@dataclass
class ReadyRun:
    """A recording that is ready for its steps."""

    engine: Engine
    order: Order
    last_step: int
    recorder: Recorder
    sink: Sink
    checkpointer: Checkpointer | None = None

    def _checkpoint(self) -> None:
        if self.checkpointer:
            self.recorder.sample_due()
            self.recorder.drain()
            self.checkpointer.save()

    def _advance(self, signals: HeldSignals, bar: Any) -> str:
        engine, committed = self.engine, time.monotonic()
        while engine.steps < self.last_step:
            if signals.caught:
                self._checkpoint()
                return INTERRUPTED
            if self.checkpointer and self.checkpointer.due:
                self._checkpoint()
            # A hook may fork or read the run's file, so none runs beside a write.
            taken = self.order.hooks.advance(engine, self.last_step, before=self.recorder.settle)
            if engine.stop_reason is not None:
                return (
                    f"stopped at {clock.moment_text(engine.scenario, engine.time, 10)}: {engine.stop_reason}"
                )
            if self.recorder.full or time.monotonic() - committed > COMMIT_EVERY:
                self.recorder.drain(wait=False)
                committed = time.monotonic()
            if not bar.disable:
                bar.set_postfix_str(_progress_note(engine), refresh=False)
                bar.update(taken)
        return COMPLETE

    def _close_after(self, error: BaseException) -> None:
        """With what there is. The last checkpoint stays, since a hook may have done half of its work."""
        with suppress(Error):
            self.recorder.sample()
        with suppress(Error):
            self.recorder.drain()
        reason = str(error) if isinstance(error, FileError) else f"{type(error).__name__}: {error}"
        with suppress(Error):
            self.sink.finish(INTERRUPTED if isinstance(error, KeyboardInterrupt) else f"failed: {reason}")

    def work(self, signals: HeldSignals) -> str:
        """Take the steps and close the store. Returns what to warn of, if anything."""
        steps, dt, warning = self.last_step - self.engine.steps, self.engine.scenario.dt, ""
        try:
            warn_of_held_drivers(self.engine.scenario, self.engine.time, self.last_step * dt)
            unit, seconds = _progress_unit(self.engine.scenario, steps)
            try:
                with progress_bar(
                    steps, label="run", unit=unit, show=self.order.progress, scale=dt / seconds
                ) as bar:
                    status = self._advance(signals, bar)
            except RunLimitError as error:
                status = warning = str(error) if str(error).startswith("stopped") else f"stopped: {error}"
            self.recorder.sample()
            self.recorder.drain()
        except BaseException as error:
            self._close_after(error)
            raise
        self.sink.finish(status)
        if self.checkpointer:
            self.checkpointer.end(status)
        return warning
