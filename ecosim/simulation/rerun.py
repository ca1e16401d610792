"""Taking an engine through a recorded run's steps again, and making sure that it is the same run."""

from typing import NamedTuple

import numpy as np

from ecosim._base._native import lib
from ecosim._base.errors import StateError
from ecosim.engine.engine import Engine
from ecosim.runs.recording import recording_of
from ecosim.runs.run import Run
from ecosim.scenarios import clock
from ecosim.simulation.context import populated
from ecosim.simulation.hooks import Hooks, RunLimitError
from ecosim.storage import checkpoints
from ecosim.storage.store import model_version
from ecosim.tables.declarations import FRAME_TABLES


def require_same_rules(run: Run, hooks: Hooks, action: str) -> None:
    if run.model_version != (version := model_version(run.scenario.model)):
        raise StateError(
            f"cannot {action} this run: it has model version {run.model_version},"
            f" and this ecosim has {version}"
        )
    if "hooks" not in recording_of(run).attributes:
        raise StateError(f"cannot {action} this run: its file does not say what it started from")
    hooks.require([list(hook) for hook in run.hooks], action)


def first_state(run: Run) -> Engine:
    """The state that a run started from."""
    if not recording_of(run).has_start:
        return populated(run.scenario, run.terrain, run.seed)
    with checkpoints.refusing_damage(run.path):
        return checkpoints.read_state(recording_of(run).store, "start", run.terrain).revive()


class Sample(NamedTuple):
    """A frame or a count of a run, against which a second pass can be checked."""

    group: str
    row: int
    step: int


def last_sample(run: Run, step: int) -> Sample | None:
    """The run's last frame, or else count, up to a step."""
    store = recording_of(run).store
    for group in ("frames", "counts"):
        if store.columns(group):
            steps = np.rint(store.read(f"{group}/time") / run.scenario.dt)
            if (index := int(np.searchsorted(steps, step, side="right")) - 1) >= 0:
                return Sample(group, index, int(steps[index]))
    return None


def _same_frame(engine: Engine, run: Run, index: int) -> bool:
    frame = run.frame(index=index)
    pairs = [(getattr(frame, name), engine.tables[name]) for name in FRAME_TABLES]
    return all(
        name in now.columns and np.array_equal(then[name], now.view(name), equal_nan=True)
        for then, now in pairs
        for name in then
    )


def _same_counts(engine: Engine, run: Run, index: int) -> bool:
    store, row = recording_of(run).store, slice(index, index + 1)
    same = store.read("counts/alive", row)[0].tolist() == [*engine.counts().values()]
    if same and store.columns("bees/colonies"):
        then = store.read("bees/colonies/time") == store.read("counts/time", row)
        return all(
            np.array_equal(store.read(f"bees/colonies/{name}")[then], engine.tables["hives"].view(name))
            for name in ("bees", "honey")
        )
    return bool(same)


def _check_against(engine: Engine, run: Run, sample: Sample) -> None:
    if not (_same_counts if sample.group == "counts" else _same_frame)(engine, run, sample.row):
        moment = clock.moment_text(engine.scenario, engine.time)
        raise StateError(
            f"at {moment} this run's records differ from what its hooks"
            " give now; a hook must do what it did then, draw with sim.random, and keep its state in columns"
        )


def _go_to(engine: Engine, hooks: Hooks, step: int) -> None:
    """Without recording. It ends early where the run did."""
    engine.running = True
    try:
        while engine.steps < step and engine.stop_reason is None:
            hooks.advance(engine, step)
            engine.journal.changes, engine.journal.series = [], []
    except RunLimitError:
        pass
    finally:
        engine.running, engine.stop_reason = False, None


def catch_up(engine: Engine, run: Run, hooks: Hooks, step: int) -> None:
    """Step from the run's start to `step`, and make sure on the way that it is the same run."""
    sample = last_sample(run, step)
    if sample and run.status.startswith("stopped") and sample == last_sample(run, lib.ES_MAX_STEPS):
        step = sample.step
    if sample:
        _go_to(engine, hooks, sample.step)
        _check_against(engine, run, sample)
    _go_to(engine, hooks, step)
