"""`ecosim.calibrate`: from its arguments to a folder, and then one sweep after another."""

import secrets
import shutil
import tempfile
import time
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ecosim._base import arguments
from ecosim._base.errors import OutputExistsError, ScenarioError, StateError, first_clauses, warn
from ecosim._base.outputs import PathLike
from ecosim._base.progress import is_watched
from ecosim._base.units import Quantity
from ecosim.calibration.census import Census
from ecosim.calibration.folder import CHECK, Folder
from ecosim.calibration.inference import SEQUENTIAL, Settings
from ecosim.calibration.outcomes import Outcomes, flat_observations
from ecosim.calibration.priors import check_priors, points_of, read_priors
from ecosim.calibration.proposals import Batch
from ecosim.calibration.results import Calibration
from ecosim.scenarios import Scenario, ScenarioSource
from ecosim.scenarios import scenario as load_scenario
from ecosim.simulation import Simulation
from ecosim.simulation.hooks import Hook
from ecosim.storage.record import Record
from ecosim.sweeps import folder as sweep_folders
from ecosim.sweeps.folder import DISCARD_ADVICE
from ecosim.sweeps.launch import share_of, sweep
from ecosim.sweeps.plan import derived_seed
from ecosim.sweeps.rows import COMPLETE, LOST, PENDING

if TYPE_CHECKING:
    from ecosim.runs.run import Run

_POINTS_TRIED = 20


@contextmanager
def _each_warning_once() -> Iterator[None]:
    """Every batch would repeat those of the scenario."""
    usual, seen = warnings.showwarning, set[str]()

    def show(message: Warning | str, *details: Any, **options: Any) -> None:
        if str(message) not in seen:
            seen.add(str(message))
            usual(message, *details, **options)

    warnings.showwarning = show
    try:
        yield
    finally:
        warnings.showwarning = usual


@_each_warning_once()
def calibrate(
    scenario: ScenarioSource | Simulation,
    priors: Mapping[str, Any],
    observed: Mapping[str, Any] | Census,
    *,
    measure: "Callable[[Run], Mapping[str, Any]] | None" = None,
    runs: int = 1000,
    seed: int | None = None,
    method: str = SEQUENTIAL,
    rounds: int | None = None,
    keep: int | None = None,
    checks: int | None = None,
    adjust: bool = True,
    seconds: Quantity | None = None,
    duration: Quantity | None = None,
    out: PathLike | None = None,
    setup: Callable[[Simulation], object] | None = None,
    stop: Callable[[Simulation], object] | None = None,
    stop_every: Quantity = 1.0,
    hooks: Hook | Iterable[Hook] | None = None,
    record: Record | None = None,
    workers: int | None = None,
    executor: Any = None,
    shard: str | tuple[int, int] | None = None,
    max_wall: Quantity | None = None,
    trust_functions: bool = False,
    overwrite: bool = False,
    progress: bool | None = None,
) -> Calibration:
    """Fit some keys of a scenario to observations, by approximate Bayesian computation.

    It draws values for the keys, does a run with each draw, and keeps the draws whose runs come nearest to
    the data. The posterior is the same wherever the runs are done. The arguments that are not listed here are
    those of `sweep`.

    Args:
        priors: For each key to fit, a distribution of `scipy.stats`, a pair of that and a unit, or a dict
            such as `{"distribution": "loguniform", "low": 1, "high": 20, "unit": "km"}`.
        observed: A `Census`, or a dict of numbers, Series or DataFrames by name. NaN is a gap in the data.
        measure: A function that takes a finished `Run`, and returns values under the names in `observed`.
            Without it, the names are those of a sweep's default measures, such as "final_population.wolf".
        runs: The number of runs in all. Each has its own draw and its own seed.
        method: With "sequential", each round draws near the best runs so far. With "rejection", all draws
            come from the priors.
        rounds: The number of rounds of the sequential method, by default 5.
        keep: How many of the nearest runs make up the posterior, by default about a tenth.
        checks: How many of the runs are done last, with draws from the posterior, for `predictive`. By
            default a tenth, and at most 200.
        adjust: Whether a regression corrects each kept draw for how far its run was from the data.
        shard: "I/N", to do the I-th of N shares of the first batch that is unfinished, and then return.
    """
    max_wall = None if max_wall is None else arguments.number("max_wall", max_wall, unit="s")
    deadline = None if max_wall is None else time.monotonic() + max_wall
    share_of(shard, overwrite)
    if out is None and shard is not None:
        raise ScenarioError("shard needs out=, a folder")
    start = scenario.fork() if isinstance(scenario, Simulation) else load_scenario(scenario)
    if isinstance(observed, Census):
        measure = observed if measure is None else measure
        observed = observed.observed
    length = arguments.run_length(seconds, duration)
    functions = {"measure": measure, "setup": setup, "stop": stop, "hooks": _reusable(hooks)}
    options = functions | {"seconds": length, "stop_every": stop_every, "record": record}
    options |= {"workers": workers, "executor": executor, "trust_functions": trust_functions}
    path = Path(out).expanduser().absolute() if out is not None else Path()
    found = None if out is None else Folder.existing(path)
    settings = Settings.chosen(
        _seed(seed, None if overwrite else found), runs, method, rounds, keep, checks, adjust
    )
    folder = Folder(path, read_priors(priors), flat_observations(observed, _scenario_of(start)), settings)
    _check_start(folder, start, measure, length)
    if found is None or overwrite:
        _rehearse(folder, start, options, whole=found is not None, run=shard is None and max_wall is None)
    if found and overwrite:
        found.clear()
    if out is None:
        folder = replace(folder, path=Path(tempfile.mkdtemp(prefix="ecosim-calibration-")))
    try:
        sweep_folders.make(folder.path)
        with sweep_folders.writing(folder.path):
            folder = _created(folder, any_seed=seed is None)
            show = is_watched() if progress is None else progress
            _advance(folder, start, options | {"shard": shard}, deadline, show)
        fit = Calibration(folder.path, temporary=out is None, functions=functions)
        for note in _notes(fit) if shard is None and max_wall != 0 else ():
            warn(note, RuntimeWarning)
    except BaseException:
        if out is None:
            shutil.rmtree(folder.path, ignore_errors=True)
        raise
    if out is None:
        weakref.finalize(fit, shutil.rmtree, folder.path, ignore_errors=True)
    return fit


def _reusable(hooks: Any) -> Any:
    """A generator would serve only the first sweep."""
    return list(hooks) if isinstance(hooks, Iterable) else hooks


def _seed(seed: Any, found: Folder | None) -> int:
    if seed is not None:
        return arguments.whole("seed", seed, high=2**64 - 1)
    return found.settings.seed if found else secrets.randbits(48)


def _scenario_of(start: Scenario | Simulation) -> Scenario:
    return start.scenario if isinstance(start, Simulation) else start


def _check_start(folder: Folder, start: Any, measure: Any, length: float | None) -> None:
    scenario, begin = _scenario_of(start), start.time if isinstance(start, Simulation) else 0
    check_priors(folder.priors, scenario)
    if isinstance(measure, Census) and "duration" not in folder.priors:
        measure.check(scenario, begin, scenario.duration if length is None else begin + length)


def _rehearse(folder: Folder, start: Any, options: dict[str, Any], *, whole: bool, run: bool) -> None:
    """Find what is wrong with the arguments before a folder is made or cleared, and hours are spent."""
    options, keys = options | {"seed": folder.settings.seed, "progress": False}, len(folder.priors)
    scores = folder.settings.first_batch(keys).scores[: None if whole else _POINTS_TRIED]
    sweep(start, points_of(folder.priors, scores), max_wall=0, **options)
    if run:
        trial = sweep(start, points_of(folder.priors, np.zeros((1, keys))), **options)
        outcomes = Outcomes.read(trial.contents, list(folder.observed))
        if outcomes.runs["status"][0] == COMPLETE and not outcomes.runs["died_out"][0]:
            outcomes.require(list(folder.observed))


def _created(folder: Folder, *, any_seed: bool) -> Folder:
    """The folder as it is stored, if that is the calibration that was asked for."""
    folder.create()
    stored = Folder.read(folder.path)
    if any_seed:  # another shard may have chosen first
        folder = replace(folder, settings=replace(folder.settings, seed=stored.settings.seed))
    if differences := stored.differences(folder):
        raise OutputExistsError(
            f"{folder.path} holds another calibration: {first_clauses(differences)}; {DISCARD_ADVICE}"
        )
    return stored


def _advance(folder: Folder, start: Any, options: dict[str, Any], deadline: float | None, show: bool) -> None:
    """A finished batch is swept too, which runs nothing, but refuses another scenario or function."""
    done: dict[str, Outcomes] = {}
    for stage in folder.stages:
        earlier = folder.outcomes(stage)
        if not folder.has_batch(stage):
            folder.add_batch(stage, _next_batch(folder, stage, done))
        label = stage if stage == CHECK else f"{stage.replace('-', ' ')} of {folder.settings.rounds}"
        results = sweep(
            start,
            points_of(folder.priors, folder.batch(stage).scores),
            seed=derived_seed(folder.settings.seed, stage),
            independent_seeds=True,
            out=folder.path / stage,
            max_wall=None if deadline is None else max(0, deadline - time.monotonic()),
            progress=show and label,
            **options,
        )
        done[stage] = Outcomes.read(results.contents, list(folder.observed))
        # A shard that went on by itself would keep its job waiting for one share of the next batch.
        if not done[stage].finished or (options["shard"] is not None and not (earlier and earlier.finished)):
            return
        if stage == folder.stages[0]:
            _require_usable(folder, done[stage], stage)


def _require_usable(folder: Folder, outcomes: Outcomes, stage: str) -> None:
    outcomes.require(list(folder.observed))
    try:
        _ = folder.evidence({stage: outcomes}).usable
    except StateError as error:
        raise StateError("; ".join([str(error), *outcomes.troubles(list(folder.observed))])) from None


def _next_batch(folder: Folder, stage: str, done: dict[str, Outcomes]) -> Batch:
    if not done:
        return folder.settings.first_batch(len(folder.priors))
    evidence = folder.evidence(done)
    return evidence.check_batch() if stage == CHECK else evidence.next_batch()


def _notes(fit: Calibration) -> list[str]:
    if fit.finished:
        return [str(diagnosis) for diagnosis in fit.diagnoses]
    left = sum(fit.counts()[status] for status in (PENDING, LOST))
    return [f"the calibration has {left:,} of {len(fit):,} runs to do; run it again to go on"]
