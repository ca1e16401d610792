"""`ecosim.sweep`: from its arguments to a folder that agrees with them, and the runs that it lacks."""

import re
import secrets
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecosim._base import arguments, machine
from ecosim._base.claims import Claim
from ecosim._base.errors import OutputExistsError, ScenarioError, brief, first_clauses, warn
from ecosim._base.outputs import PathLike
from ecosim._base.progress import progress_bar
from ecosim._base.units import Quantity
from ecosim.scenarios import ScenarioSource
from ecosim.scenarios import scenario as load_scenario
from ecosim.simulation import Simulation
from ecosim.simulation.hooks import Hook
from ecosim.storage.record import Record, resolved
from ecosim.sweeps import engines
from ecosim.sweeps import folder as folders
from ecosim.sweeps import manifest as manifests
from ecosim.sweeps.coordinator import Coordinator, Halt
from ecosim.sweeps.design import MOST_RUNS, Design, make_design
from ecosim.sweeps.folder import DISCARD_ADVICE, ROWS, RUNS, statuses_of
from ecosim.sweeps.job import Job, given_functions, pack_functions
from ecosim.sweeps.manifest import Manifest, describe
from ecosim.sweeps.maps import map_differences, map_identity
from ecosim.sweeps.plan import Plan
from ecosim.sweeps.results import Sweep
from ecosim.sweeps.rows import FAILED, LOST, STATUSES, RowWriter
from ecosim.sweeps.start import Branch, Start, read_landscape

if TYPE_CHECKING:
    from ecosim.runs.run import Run


_WORTH_A_BAR = 500  # points to check


def sweep(
    scenario: ScenarioSource | Simulation,
    design: Any = None,
    *,
    replicates: int = 1,
    seed: int | None = None,
    independent_seeds: bool = False,
    seconds: Quantity | None = None,
    duration: Quantity | None = None,
    out: PathLike | None = None,
    measure: "Callable[[Run], Mapping[str, Any]] | None" = None,
    setup: Callable[[Simulation], object] | None = None,
    stop: Callable[[Simulation], object] | None = None,
    stop_every: Quantity = 1.0,
    hooks: Hook | Iterable[Hook] | None = None,
    record: Record | None = None,
    keep_runs: bool = False,
    workers: int | None = None,
    executor: Any = None,
    shard: str | tuple[int, int] | None = None,
    max_wall: Quantity | None = None,
    retry_failed: bool = False,
    trust_functions: bool = False,
    overwrite: bool = False,
    progress: bool | str | None = None,
) -> Sweep:
    """Run a scenario many times, with other values of some keys and other seeds.

    Each combination of values is a *point* of the design, and is run `replicates` times. The results are the
    same whether the runs are done in this process, in several, or on a cluster.

    Args:
        scenario: The scenario that the points change. Given a `Simulation`, every run starts from its present
            state instead.
        design: A dict with a list of values for each key, of which every combination is run. Or a DataFrame,
            a list of dicts or a CSV file, with one row for each point. By default, the scenario is the only
            point.
        replicates: The number of runs of each point, each with another seed.
        seed: The seed from which those of the runs follow. By default, that of the sweep in `out`, or else a
            new one.
        independent_seeds: Whether each point gets seeds of its own. By default, all points have the same
            seeds, so that they can be compared in pairs.
        seconds: The simulated length of each run. By default, a run ends at the scenario's `duration`.
        duration: Another name for `seconds`, which reads better with a quantity such as "2 hours".
        out: A folder for the results. The same call again does only the runs that the folder lacks.
        measure: A function that takes the finished `Run`, and returns a dict of numbers, text, arrays, Series
            or DataFrames to keep.
        setup: A function that takes the `Simulation` before it runs.
        stop: A function that takes the running `Simulation`, and ends the run by returning True or a reason.
        stop_every: The simulated time between two calls of `stop`.
        hooks: Functions to call during each run, as for `Simulation.run`.
        record: What each run records. By default that is counts and genes, and with `measure` also events and
            the pedigree.
        keep_runs: Whether to write the file of each run too, by default with frames. It needs `out`.
        workers: The number of local processes, by default one for each core. With 0, the runs are done in
            this process.
        executor: A `dask.distributed.Client` to use instead of local processes.
        shard: "I/N" or (I, N), to do only the I-th of N shares of the runs. It needs `out`.
        max_wall: The wall-clock time after which to stop, giving up the runs that are under way. 0 only
            checks the points and makes the folder.
        retry_failed: Whether to do the runs again that raised an exception.
        trust_functions: Whether to go on although the code of a function has changed since the sweep began.
        overwrite: Whether to discard the sweep that is in `out`. One that is still running is never
            discarded.
        progress: Whether to show a progress bar, or a label to show it with. By default it is shown in a
            terminal or a notebook.
    """
    max_wall = None if max_wall is None else arguments.number("max_wall", max_wall, unit="s")
    halt = Halt(max_wall)
    make_engine, share = _engine(workers, executor), share_of(shard, overwrite)
    if out is None and (shard is not None or keep_runs):
        raise ScenarioError(f"{'keep_runs' if keep_runs else 'shard'} needs out=, a folder")
    start = Branch(scenario.fork()) if isinstance(scenario, Simulation) else Start(load_scenario(scenario))
    functions = given_functions(hooks, measure=measure, setup=setup, stop=stop)
    packed = pack_functions(functions)
    folder = None if out is None else Path(out).expanduser().absolute()
    plan = Plan(
        design=make_design(design, start.scenario),
        replicates=arguments.whole("replicates", replicates, low=1),
        seed=_chosen_seed(seed, None if overwrite else folder),
        seconds=arguments.run_length(seconds, duration),
        record=resolved(
            _chosen_record(record, measured=measure is not None, keep_runs=keep_runs), start.scenario
        ),
        stop_every=None
        if stop is None
        else arguments.number("stop_every", stop_every, low=1e-9, high=1e12, unit="s"),
        keep_runs=bool(keep_runs),
        independent_seeds=bool(independent_seeds),
    )
    if (runs := len(plan.design) * plan.replicates) > MOST_RUNS:
        raise ScenarioError(f"a sweep can have {MOST_RUNS:,} runs at most, not {brief(runs)}")
    folder = folder or Path(tempfile.mkdtemp(prefix="ecosim-sweep-"))
    try:
        show = None if progress is None else bool(progress)
        _prepare(folder, start, plan, functions, overwrite=overwrite, progress=show)
        with folders.writing(folder):
            manifest = folders.existing_manifest(folder) or folders.create(
                folder, describe(start, plan, functions)
            )
            if seed is None:  # another shard may have chosen first
                plan = replace(plan, seed=manifest["plan"]["seed"])
            _require_same(folder, manifest, start, plan, functions, trust_functions=trust_functions)
            start.save(folder)
            job = Job(start, plan, packed, folder, manifest["model_version"])
            if max_wall != 0:
                _complete(job, manifest, make_engine, share, halt, retry_failed, progress)
            results = Sweep(folder, temporary=out is None)
    except BaseException:
        if out is None:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    if out is None:
        weakref.finalize(results, shutil.rmtree, folder, ignore_errors=True)
    return results


def _engine(workers: int | None, executor: Any) -> Callable[[Job], engines.Engine]:
    if executor is not None:
        if workers is not None:
            raise ScenarioError("give workers or executor, not both")
        engines.Dask.check(executor)
        return lambda job: engines.Dask(job, executor)
    count = machine.cores() if workers is None else arguments.whole("workers", workers, high=4096)
    return (lambda job: engines.Processes(job, count)) if count else engines.InProcess


def share_of(shard: Any, overwrite: bool) -> tuple[int, int]:
    """The I and N of a shard, with I from 1. Shard 0 is shard N, so job arrays can count from 0 or 1."""
    if shard is None:
        return 1, 1
    text = "/".join(map(str, shard)) if isinstance(shard, tuple | list) else str(shard)
    match = re.fullmatch(r"\s*([0-9]{1,18})\s*/\s*0*([1-9][0-9]{0,17})\s*", text)
    if not match or int(match[1]) > int(match[2]):
        raise ScenarioError(f"shard must be I/N, with I from 1 to N, not {brief(shard)}")
    if overwrite:
        raise ScenarioError("a shard cannot overwrite (--force): it would discard the other shards' results")
    return int(match[1]) or int(match[2]), int(match[2])


def _complete(
    job: Job,
    manifest: Manifest,
    make_engine: Callable[[Job], engines.Engine],
    share: tuple[int, int],
    halt: Halt,
    retry_failed: bool,
    progress: bool | str | None,
) -> None:
    """Do the runs of a share that are missing."""
    statuses = statuses_of(job.folder, manifest, len(job.plan))
    worst = STATUSES.index(FAILED if retry_failed else LOST)

    def missing() -> Iterator[int]:
        return (run for run in range(share[0] - 1, len(statuses), share[1]) if statuses[run] <= worst)

    if not (total := sum(1 for _ in missing())):
        return
    if job.plan.keep_runs:
        (job.folder / RUNS).mkdir(exist_ok=True)
    writer = RowWriter(job.folder / ROWS, "shard-{}-of-{}".format(*share))
    label, show = (progress, True) if isinstance(progress, str) else ("sweep", progress)
    with halt:
        with progress_bar(total, label=label, unit="runs", show=show) as bar:
            coordinator = Coordinator(manifest, job.plan, make_engine(job), writer, halt, bar)
            coordinator.run(missing())
        notes = coordinator.notes()
        if left := total - coordinator.written.total():
            notes.append(f"the sweep stopped with {left:,} of {total:,} runs to do; run it again to go on")
        for note in notes:
            warn(note, RuntimeWarning)


def _chosen_record(record: Any, *, measured: bool, keep_runs: bool) -> Record:
    """By default, no more than can be used."""
    if record is None:
        if keep_runs:
            return Record()
        return Record(frames=None) if measured else Record(frames=None, events=None, pedigree=False)
    if not isinstance(record, Record):
        raise ScenarioError(f"record must be an ecosim.Record, not {brief(record)}")
    if not record.counts:
        raise ScenarioError("a sweep needs Record.counts; to keep little, make its interval long")
    return record


def _chosen_seed(seed: Any, folder: Path | None) -> int:
    """Without one, that of the sweep in the folder, or else a new one."""
    if seed is not None:
        return arguments.whole("seed", seed, high=2**64 - 1)
    found = None if folder is None else folders.existing_manifest(folder)
    return int(found["plan"]["seed"]) if found else secrets.randbits(48)


def _check_points(start: Start, plan: Plan, progress: bool | None) -> None:
    design: Design = plan.design
    if plan.seconds is not None and "duration" in design.values:
        raise ScenarioError("the design varies duration, which has no effect when seconds is given")
    show = progress if len(design) >= _WORTH_A_BAR else False
    with progress_bar(len(design), label="check", unit="points", show=show) as bar:
        for number in range(len(design)):
            try:
                start.check(design.changes(number), plan.seconds)
            except ScenarioError as error:
                raise ScenarioError(f"{design.origin(number)}: {error}") from None
            bar.update()


def _prepare(
    folder: Path,
    start: Start,
    plan: Plan,
    functions: Mapping[str, Any],
    *,
    overwrite: bool,
    progress: bool | None,
) -> None:
    """Before a new sweep begins, check every point, and only then make or clear its folder."""
    found = folders.existing_manifest(folder)
    if not plan.design.changes_world:
        start.share_map()
    if found and not overwrite:
        return
    _check_points(start, plan, progress)
    folders.make(folder)
    if found:
        manifest = describe(start, plan, functions)
        with Claim(folder):
            folders.clear(folder)
            folders.create(folder, manifest)


def _map_differences(folder: Path, found: Manifest, start: Start, design: Design) -> list[str]:
    """Of the first release's folders, only one that keeps its landscape can tell."""
    if "maps" in found:
        return list(map_differences(found["maps"], start.maps(design)))
    _, kept = read_landscape(folder)
    if kept is None or design.changes_world:
        return []
    return list(map_differences([map_identity(kept)], start.maps(design)))


def _require_same(
    folder: Path,
    found: Manifest,
    start: Start,
    plan: Plan,
    functions: Mapping[str, Any],
    *,
    trust_functions: bool,
) -> None:
    differences = manifests.differences(found, describe(start, plan, functions))
    if differences := differences or _map_differences(folder, found, start, plan.design):
        raise OutputExistsError(
            f"{folder} holds another sweep: {first_clauses(differences)}; {DISCARD_ADVICE}"
        )
    if not trust_functions and (change := manifests.function_change(found, functions)):
        raise OutputExistsError(
            f"{folder} holds a sweep with {change}; {DISCARD_ADVICE}. If the finished runs"
            " are still valid, pass trust_functions=True (--trust-functions)"
        )
