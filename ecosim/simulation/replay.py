"""`Run.replay`: a stretch of a run, recorded anew."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ecosim._base.errors import ScenarioError
from ecosim._base.outputs import PathLike, check_output
from ecosim._base.units import Instant
from ecosim.engine.state import State
from ecosim.runs.recording import recording_of
from ecosim.runs.run import Run
from ecosim.scenarios import clock
from ecosim.simulation import rerun, runner
from ecosim.simulation.context import Context
from ecosim.simulation.hooks import Hook, Hooks, hook_list
from ecosim.simulation.job import Order
from ecosim.simulation.simulation import simulation_of
from ecosim.storage.record import Record


def _span(run: Run, start: Instant | None, stop: Instant | None) -> tuple[int, int]:
    dt, (first, last) = run.scenario.dt, recording_of(run).planned_steps
    if run.status != "complete" and (sample := rerun.last_sample(run, last)):
        last = sample.step
    begin, end = (
        usual if given is None else round(clock.moment(run.scenario, name, given, high=1e12) / dt)
        for name, given, usual in (("start", start, first), ("stop", stop, last))
    )
    if not first <= begin <= end <= last:
        whole = clock.span_text(run.scenario, first * dt, last * dt)
        raise ScenarioError(f"start and stop must be in order, and from {whole}")
    return begin, end


def _scout(context: Context, run: Run, hooks: list[Hook], step: int) -> None:
    """Send a copy ahead, so that a replay which strays is refused before anything is written."""
    engine = State.of(context.engine).revive()
    with simulation_of(Context(engine, context.threads)) as sim:
        rerun.catch_up(engine, run, Hooks(hooks, run.scenario, sim), step)


def replay(
    run: Run,
    start: Instant | None,
    stop: Instant | None,
    *,
    record: Record | None,
    hooks: Hook | Iterable[Hook] | None,
    out: PathLike | None,
    threads: int | None,
    **options: Any,
) -> Run:
    """See `Run.replay`."""
    dt, listed = run.scenario.dt, hook_list(hooks)
    rerun.require_same_rules(run, Hooks(listed, run.scenario), "replay")
    begin, end = _span(run, start, stop)
    record = replace(run.record, frames=dt) if record is None else record
    order = Order(until=end * dt, out=out, record=record, hooks=Hooks(listed, run.scenario), **options)
    if out is not None:
        check_output(out, overwrite=order.overwrite, inputs=[run.path])
    context = Context(rerun.first_state(run), threads)
    with simulation_of(context) as sim:
        again = Hooks(listed, run.scenario, sim)
        rerun.catch_up(context.engine, run, again, begin)
        if listed and (sample := rerun.last_sample(run, end)) and sample.step > begin:
            _scout(context, run, listed, sample.step)
        return runner.run(context, replace(order, hooks=again))
