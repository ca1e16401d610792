"""Going over a recorded run again."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ecosim._base import arguments
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, StateError
from ecosim._base.outputs import PathLike, check_output
from ecosim.engine.engine import Engine
from ecosim.simulation import runner
from ecosim.simulation.hooks import Hook, Hooks, RunLimitError
from ecosim.simulation.simulation import Simulation, populated
from ecosim.storage import checkpoints
from ecosim.storage.record import FRAME_TABLES, Record

if TYPE_CHECKING:
    from ecosim.runs.run import Run


def require_same_rules(run: "Run", hooks: Hooks, action: str) -> None:
    if run.model_version != lib.es_model_version():
        raise StateError(
            f"cannot {action} this run: it has model version {run.model_version},"
            f" and this ecosim has {lib.es_model_version()}"
        )
    if "hooks" not in run._attributes:
        raise StateError(f"cannot {action} this run: its file does not say what it started from")
    hooks.require([list(hook) for hook in run.hooks], action)


def first_state(run: "Run") -> Engine:
    """The state that a run started from."""
    if not run._store.columns("start"):
        return populated(run.scenario, run.terrain, run.seed)
    with checkpoints.refusing_damage(run.path):
        return checkpoints.read_state(run._store, "start", run.terrain).revive()


def _witness(run: "Run", step: int) -> tuple[str, int, int] | None:
    """The group, index and step of the run's last frame, or else count, up to a step."""
    for group in ("frames", "counts"):
        if run._store.columns(group):
            steps = np.rint(run._store.read(f"{group}/time") / run.scenario.dt)
            if (index := int(np.searchsorted(steps, step, side="right")) - 1) >= 0:
                return group, index, int(steps[index])
    return None


def _same_frame(sim: Simulation, run: "Run", index: int) -> bool:
    frame = run.frame(index=index)
    pairs = [(getattr(frame, name), getattr(sim, name)) for name in FRAME_TABLES]
    return all(
        name in now and np.array_equal(then[name], now[name], equal_nan=True)
        for then, now in pairs
        for name in then
    )


def _same_counts(sim: Simulation, run: "Run", index: int) -> bool:
    store, row = run._store, slice(index, index + 1)
    same = store.read("counts/alive", row)[0].tolist() == [*sim.counts().values()]
    if same and store.columns("bees/colonies"):
        then = store.read("bees/colonies/time") == store.read("counts/time", row)
        return all(
            np.array_equal(store.read(f"bees/colonies/{name}")[then], sim.hives[name])
            for name in ("bees", "honey")
        )
    return bool(same)


def _check_against(sim: Simulation, run: "Run", group: str, index: int) -> None:
    if not (_same_counts if group == "counts" else _same_frame)(sim, run, index):
        raise StateError(
            f"at {sim.time:g} s this run's records differ from what its hooks give now; a hook must do"
            " what it did then, draw with sim.random, and keep its state in columns"
        )


def _go_to(sim: Simulation, hooks: Hooks, step: int) -> None:
    """Without recording. It ends early where the run did."""
    engine = sim._engine
    engine.running = True
    try:
        while engine.steps < step and engine.stop_reason is None:
            hooks.advance(sim, step)
            engine.journal.changes, engine.journal.series = [], []
    except RunLimitError:
        pass
    finally:
        engine.running, engine.stop_reason = False, None


def catch_up(sim: Simulation, run: "Run", hooks: Hooks, step: int) -> None:
    """Step from the run's start to `step`, and make sure on the way that it is the same run."""
    witness = _witness(run, step)
    if witness and run.status.startswith("stopped") and witness == _witness(run, lib.ES_MAX_STEPS):
        step = witness[2]
    if witness:
        _go_to(sim, hooks, witness[2])
        _check_against(sim, run, *witness[:2])
    _go_to(sim, hooks, step)


def _span(run: "Run", start: float | None, stop: float | None) -> tuple[int, int]:
    dt, first, last = run.scenario.dt, int(run._attributes["start_step"]), int(run._attributes["last_step"])
    if run.status != "complete" and (witness := _witness(run, last)):
        last = witness[2]
    begin, end = (
        usual if given is None else round(arguments.number(name, given, high=1e12) / dt)
        for name, given, usual in (("start", start, first), ("stop", stop, last))
    )
    if not first <= begin <= end <= last:
        raise ScenarioError(f"start and stop must be in order, and from {first * dt:g} to {last * dt:g} s")
    return begin, end


def replay(
    run: "Run",
    start: float | None,
    stop: float | None,
    *,
    record: Record | None,
    hooks: Hook | Iterable[Hook] | None,
    out: PathLike | None,
    threads: int | None,
    **options: Any,
) -> "Run":
    """See `Run.replay`."""
    dt = run.scenario.dt
    again = Hooks(hooks, dt)
    require_same_rules(run, again, "replay")
    begin, end = _span(run, start, stop)
    record = replace(run.record, frames=dt) if record is None else record
    order = runner.Order(until=end * dt, out=out, record=record, hooks=again, **options)
    if out is not None:
        check_output(out, overwrite=order.overwrite)
    with Simulation._of(first_state(run), threads) as sim:
        catch_up(sim, run, again, begin)
        with sim.fork() as scout:  # so that a replay which strays is refused before anything is written
            if (witness := _witness(run, end)) and witness[2] > begin and again.signature:
                catch_up(scout, run, again, witness[2])
        return runner.run(sim, order)
