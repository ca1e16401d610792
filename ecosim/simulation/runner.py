"""From the arguments of `Simulation.run` to a finished `Run`."""

from contextlib import ExitStack
from pathlib import Path

from ecosim._base.claims import Claim
from ecosim._base.errors import FileError, warn
from ecosim._base.outputs import check_output
from ecosim._base.signals import HeldSignals
from ecosim.engine.engine import Engine
from ecosim.runs.run import Run, open_run
from ecosim.simulation import forecast
from ecosim.simulation.context import Context
from ecosim.simulation.job import Order, ReadyRun, checkpoint_path
from ecosim.simulation.recorder import Recorder
from ecosim.storage.compression import compress
from ecosim.storage.disk import sole_writer
from ecosim.storage.store import MemoryStore


def _in_memory(engine: Engine, order: Order, stack: ExitStack) -> ReadyRun:
    last_step = order.last_step(engine.scenario, engine.steps)
    recorder, sink = stack.enter_context(Recorder(engine, order.record)), MemoryStore()
    forecast.announce(engine, recorder, last_step, None, quiet=order.progress is False)
    recorder.begin(sink, order.hooks, last_step)
    return ReadyRun(engine, order, last_step, recorder, sink)


def _to_file(context: Context, order: Order, claim: Claim, stack: ExitStack) -> ReadyRun | None:
    from ecosim.simulation import resumption  # it brings h5py

    if order.resume and claim.path.exists():
        return resumption.resume(context, order, claim, stack)
    return resumption.begin(context.engine, order, claim, stack)


def _checked_file(context: Context, order: Order) -> Path | None:
    if order.out is None:
        return None
    path = check_output(order.out, overwrite=order.overwrite or order.resume, inputs=[context.loaded_from])
    goes_on = order.resume and path.exists()  # perhaps from the run's own checkpoint, loaded by hand
    check_output(checkpoint_path(path), overwrite=True, inputs=[] if goes_on else [context.loaded_from])
    return path


def run(context: Context, order: Order) -> Run:
    """See `Simulation.run`."""
    engine = context.engine
    path = _checked_file(context, order)
    place = path and path.absolute()  # a hook or another thread may change the working folder
    with engine, ExitStack() as signal_stack, ExitStack() as stack:
        engine.refuse_within_run("run")
        context.unfinished_run = None
        claim = stack.enter_context(sole_writer(path)) if path else None
        job = _to_file(context, order, claim, stack) if claim else _in_memory(engine, order, stack)
        if job is None:
            return open_run(path or "")
        signals = signal_stack.enter_context(HeldSignals())
        job.sink.publish()  # whoever sees the file may send a signal at once
        # Until the run is returned, an exception or a signal can take it from the caller.
        context.unfinished_run = job.sink if isinstance(job.sink, MemoryStore) else path
        context.last_run_file = path
        try:
            notes = [job.work(signals)]
        except FileError:
            if job.checkpointer and not job.checkpointer.is_own:
                context.unfinished_run = None
            raise
        # While the file is still claimed, so that it is this job's own.
        path = path if path and path.absolute() == place else place
        if path and claim and job.recorder.record.compress and not signals.caught:
            notes.append(compress(path, claim, signals, order.progress))
        finished = (
            Run(job.sink, *job.recorder.start) if isinstance(job.sink, MemoryStore) else open_run(path or "")
        )
    context.unfinished_run = None
    for note in filter(None, notes):
        warn(f"the run {note}", RuntimeWarning)
    return finished
