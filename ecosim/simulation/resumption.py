"""A run in a file: beginning it, and going on from its last checkpoint."""

import json
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ecosim._base.claims import Claim
from ecosim._base.errors import FileError, ScenarioError, listed
from ecosim.engine.engine import Engine
from ecosim.runs.recording import recording_of
from ecosim.runs.run import Run
from ecosim.scenarios import Scenario, clock
from ecosim.scenarios.interventions import flatten
from ecosim.scenarios.model import orders
from ecosim.simulation import forecast, rerun
from ecosim.simulation.context import Context
from ecosim.simulation.job import Checkpointer, Order, ReadyRun, checkpoint_path, run_fingerprint
from ecosim.simulation.recorder import Recorder
from ecosim.storage import checkpoints, recovery
from ecosim.storage.file_sink import FileSink
from ecosim.storage.file_store import FileStore
from ecosim.storage.record import resolved
from ecosim.storage.store import COMPLETE, copy_store


def begin(engine: Engine, order: Order, claim: Claim, stack: ExitStack) -> ReadyRun:
    path = claim.path
    last_step = order.last_step(engine.scenario, engine.steps)
    recorder = stack.enter_context(Recorder(engine, order.record))
    forecast.announce(engine, recorder, last_step, path, quiet=order.progress is False)
    sink = stack.enter_context(FileSink(path, overwrite=order.overwrite, claim=claim))
    root = recorder.begin(sink, order.hooks, last_step)
    recorder.drain()
    checkpoint_path(path).unlink(missing_ok=True)  # that of the run which this one replaces
    return ReadyRun(
        engine, order, last_step, recorder, sink, Checkpointer(engine, sink, root, order.checkpoint_every)
    )


def _differences(a: Scenario, b: Scenario) -> list[str]:
    first, second = (flatten(json.loads(s.model_dump_json(exclude_none=True))) for s in (a, b))
    keys = [key for key in first | second if first.get(key) != second.get(key)]
    return keys or [
        f"the order of the {table}" for table, names in orders(a).items() if names != orders(b)[table]
    ]


def _check_same_run(context: Context, order: Order, run: Run) -> None:
    engine = context.engine
    rerun.require_same_rules(run, order.hooks, "resume")
    if context.seed_given and engine.seed != run.seed:
        raise ScenarioError(f"cannot resume {run.path}: it has the seed {run.seed}, not {engine.seed}")
    differences = _differences(engine.origin or engine.scenario, run.scenario)
    if differences and _differences(engine.scenario, recording_of(run).scenario_at(engine.time)):
        raise ScenarioError(f"cannot resume {run.path}: its scenario differs in {listed(differences, 5)}")
    if order.record and resolved(order.record, run.scenario) != run.record:
        raise ScenarioError(f"cannot resume {run.path} with another record than its own, {run.record}")


def _check_same_start(context: Context, run: Run, path: Path) -> None:
    """Resuming replaces the simulation's state, so any difference in it would be dropped unseen."""
    engine = context.engine
    from_seed = engine.origin is not None and not recording_of(run).has_start
    if from_seed or context.last_run_file == path:
        return
    own = engine.digest()
    if own == rerun.first_state(run).digest():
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
        return rerun.first_state(run), None
    try:
        engine, cursor = checkpoints.load(path)
    except FileError as error:
        raise FileError(f"{error}; remove it to resume from the run's start") from None
    if (
        cursor is None
        or cursor["fingerprint"] != run_fingerprint(recording_of(run).attributes)
        or cursor["lengths"].keys() != store.lengths.keys()
        or any(length > store.lengths[name] for name, length in cursor["lengths"].items())
    ):
        raise FileError(f"{path} is no checkpoint of this run; remove it to resume from the run's start")
    return engine, cursor["lengths"]


def has_ended(run: Run) -> bool:
    """Whether a run came to its end, or was stopped there by a hook or a limit."""
    return run.status == COMPLETE or run.status.startswith("stopped")


def resume(context: Context, order: Order, claim: Claim, stack: ExitStack) -> ReadyRun | None:
    """Bring the simulation and the file back to the last checkpoint. None if nothing is left to record."""
    engine, path = context.engine, claim.path
    with Run(store := FileStore(path)) as run:
        _check_same_run(context, order, run)
        _check_same_start(context, run, path)
        context.last_run_file = path
        first, planned = recording_of(run).planned_steps
        last_step = (
            planned
            if order.seconds is None and order.until is None
            else order.last_step(engine.scenario, first)
        )
        if has_ended(run):
            if last_step != planned:
                raise ScenarioError(
                    f"{path} is {run.status}; a run that has ended cannot be given another end"
                )
            if not store.plain or store.awaits_compression:  # it was stopped after its last row
                recovery.rewrite(path, claim)
                checkpoint_path(path).unlink(missing_ok=True)
            if order.catch_up:
                context.take_over(rerun.first_state(run))
                rerun.catch_up(engine, run, order.hooks, last_step)
            return None
        saved, lengths = _last_checkpoint(run, store)
        if saved.steps > last_step:
            raise ScenarioError(
                f"cannot resume {path} to an earlier time than its checkpoint's,"
                f" {clock.moment_text(saved.scenario, saved.time)}"
            )
        context.take_over(saved)
        if lengths is None:
            again = replace(
                order,
                seconds=None,
                until=last_step * engine.scenario.dt,
                record=run.record,
                overwrite=True,
                resume=False,
            )
            return begin(engine, again, claim, stack)
        recorder = stack.enter_context(Recorder(engine, run.record, earlier=store))
        forecast.announce(
            engine, recorder, last_step, path, quiet=order.progress is False, written=path.stat().st_size
        )
        sink = stack.enter_context(FileSink(path, overwrite=True, claim=claim))
        copy_store(store, sink, lengths, root={"last_step": last_step})
        recorder.follow(sink, store, lengths)
        sink.sync()
        checkpointer = Checkpointer(engine, sink, recording_of(run).attributes, order.checkpoint_every)
    return ReadyRun(engine, order, last_step, recorder, sink, checkpointer)
