"""One run, as a worker does it."""

import math
import pickle
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle

from ecosim._base.errors import ScenarioError, StateError, brief
from ecosim.simulation import Simulation
from ecosim.simulation.hooks import Hook, every, hook_list
from ecosim.storage import store
from ecosim.sweeps.measures import default_measures
from ecosim.sweeps.plan import Plan
from ecosim.sweeps.rows import COMPLETE, FAILED, LIMIT, STOPPED, Row
from ecosim.sweeps.start import Start

BATCH_WALL = 0.5  # wall-clock seconds of short runs that travel together
_MOST_WARNINGS = 5  # kept of one run

_lock = threading.Lock()
_by_thread: dict[int, list[list[str]]] = {}  # a stack each, since a run's function may do a sweep of its own
_patch = ExitStack()  # `catch_warnings` is global, so the first thread in sets it up and the last undoes it


class RunLostError(Exception):
    """A run was cut off through no fault of its own: its worker died, or was told to end."""


def given_functions(hooks: Any, **functions: Any) -> dict[str, Any]:
    for name, function in functions.items():
        if function is not None and not callable(function):
            raise ScenarioError(f"{name} must be a function, not {brief(function)}")
    listed = hook_list(hooks)
    functions["hooks"] = listed or None
    return {name: function for name, function in functions.items() if function is not None}


def pack_functions(functions: Mapping[str, Any]) -> bytes:
    """Each run unpacks its own copy, so that no state passes from one run to a worker's next."""
    try:
        return bytes(cloudpickle.dumps(dict(functions)))
    except Exception as error:
        raise ScenarioError(f"{' or '.join(functions)} cannot be sent to a worker: {error}") from None


@dataclass(frozen=True)
class Job:
    """All that a worker needs, sent to it once."""

    start: Start
    plan: Plan
    functions: bytes
    folder: Path
    model_version: int

    def run_batch(self, numbers: list[int]) -> list[Row]:
        """The rows of the first of the runs, and of as many more as start in time."""
        rows, deadline = [self.run(numbers[0])], time.monotonic() + BATCH_WALL
        while len(rows) < len(numbers) and time.monotonic() + rows[-1]["wall"] < deadline:
            rows.append(self.run(numbers[len(rows)]))
        return rows

    def run(self, number: int) -> Row:
        """A run's fault goes into its row. Only a worker that can do no run at all raises."""
        if self.model_version != (version := store.model_version(self.start.scenario.model)):
            raise StateError(f"it has model version {version}, not {self.model_version}")
        functions = pickle.loads(self.functions)
        point, replicate = divmod(number, self.plan.replicates)
        row: Row = {"measures": {}, "own_measures": {}}
        began = time.perf_counter()
        with _caught_warnings() as messages:
            try:
                changes, seed = self.plan.design.changes(point), self.plan.seed_of(point, replicate)
                with self.start.simulation(changes, seed) as sim:
                    self._simulate(sim, number, functions, row, messages)
            except RunLostError:
                raise
            except (Exception, SystemExit) as error:
                row |= {"status": FAILED, "reason": f"{type(error).__name__}: {error}"}
                row["traceback"] = traceback.format_exc()
        news = [text for text in messages if row["status"] == COMPLETE or row["reason"] not in text]
        return row | {"warnings": news[:_MOST_WARNINGS], "wall": round(time.perf_counter() - began, 4)}

    def _simulate(
        self, sim: Simulation, number: int, functions: dict[str, Any], row: Row, messages: list[str]
    ) -> None:
        plan = self.plan
        if "setup" in functions:
            functions["setup"](sim)
        hooks = hooks_of(functions, plan, sim.scenario.dt)
        file: dict[str, Any] = {}
        if plan.keep_runs:
            file = {
                "out": self.folder / plan.run_file(number),
                "overwrite": True,
                "checkpoint_every": math.inf,
            }
        with sim.run(seconds=plan.seconds, record=plan.record, hooks=hooks, progress=False, **file) as run:
            if run.status == store.INTERRUPTED:
                raise RunLostError
            complete = run.status == store.COMPLETE
            warned = any(run.status in text for text in messages)  # of an end that nobody asked for
            status = COMPLETE if complete else LIMIT if warned else STOPPED
            row |= {"status": status, "reason": "" if complete else run.status, "digest": sim.digest()}
            row["measures"] = default_measures(run, plan.record, complete=complete)
            if "measure" in functions:
                from ecosim.sweeps.own_measures import own_measures

                row["own_measures"] = own_measures(functions["measure"](run), sim.scenario)


def hooks_of(functions: Mapping[str, Any], plan: Plan, dt: float) -> list[Hook]:
    """The user's hooks, and then one that asks `stop`."""
    hooks = list(functions.get("hooks", ()))
    if "stop" in functions:
        seconds = max(plan.stop_every or 0, dt)
        hooks.append(every(partial(_ask, functions["stop"]), seconds=seconds, name="stop"))
    return hooks


def _ask(stop: Callable[[Simulation], object], sim: Simulation) -> None:
    if answer := stop(sim):
        sim.stop(answer if isinstance(answer, str) else "stop returned true")


@contextmanager
def _caught_warnings() -> Iterator[list[str]]:
    """Yield a list that gets each distinct message of this thread; a Dask worker may have several."""
    messages: list[str] = []
    thread = threading.get_ident()
    with _lock:
        if not _by_thread:
            _patch.enter_context(warnings.catch_warnings(action="always"))
            # Python hides these too: they are for a library's makers, and say nothing about a run.
            for category in (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning):
                warnings.simplefilter("ignore", category)
            warnings.showwarning = _collector(warnings.showwarning)
        _by_thread.setdefault(thread, []).append(messages)
    try:
        yield messages
    finally:
        with _lock:
            _by_thread[thread].pop()
            if not _by_thread[thread]:
                del _by_thread[thread]
            if not _by_thread:
                _patch.close()


def _collector(usual: Any) -> Any:
    def collect(message: Warning | str, *details: Any, **options: Any) -> None:
        stack = _by_thread.get(threading.get_ident())
        if stack is None:
            usual(message, *details, **options)
        elif str(message) not in stack[-1]:
            stack[-1].append(str(message))

    return collect
