"""From the arguments of `sweep` to a folder whose manifest agrees with them."""

import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ecosim._base import arguments
from ecosim._base.errors import OutputExistsError, ScenarioError
from ecosim._base.progress import progress_bar
from ecosim.simulation.hooks import Hooks
from ecosim.storage.record import Record
from ecosim.sweeps import folder as folders
from ecosim.sweeps import manifest as manifests
from ecosim.sweeps.design import Design
from ecosim.sweeps.manifest import Manifest
from ecosim.sweeps.plan import Plan
from ecosim.sweeps.start import Start

MOST_RUNS = 100_000_000
_WORTH_A_BAR = 500  # points to check


def given_functions(hooks: Any, **functions: Any) -> dict[str, Any]:
    for name, function in functions.items():
        if function is not None and not callable(function):
            raise ScenarioError(f"{name} must be a function, not {function!r}")
    listed = list(hooks) if isinstance(hooks, Iterable) else [] if hooks is None else [hooks]
    Hooks(listed, dt=1)  # refuses what is no hook
    functions["hooks"] = listed or None
    return {name: function for name, function in functions.items() if function is not None}


def chosen_record(record: Any, *, measured: bool, keep_runs: bool) -> Record:
    """By default, no more than can be used."""
    if record is None:
        if keep_runs:
            return Record()
        return Record(frames=None) if measured else Record(frames=None, events=None, pedigree=False)
    if not isinstance(record, Record):
        raise ScenarioError(f"record must be an ecosim.Record, not {record!r}")
    if not record.counts:
        raise ScenarioError("a sweep needs Record.counts; to keep little, make its interval long")
    return record


def chosen_seed(seed: Any, folder: Path | None) -> int:
    """Without one, that of the sweep in the folder, or else a new one."""
    if seed is not None:
        return arguments.whole("seed", seed, high=2**64 - 1)
    found = None if folder is None else folders.existing_manifest(folder)
    return int(found["plan"]["seed"]) if found else secrets.randbits(48)


def _check_points(start: Start, plan: Plan, progress: bool | None) -> None:
    design: Design = plan.design
    if len(plan) > MOST_RUNS:
        raise ScenarioError(f"a sweep can have {MOST_RUNS:,} runs at most, not {len(plan):,}")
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


def settle(
    folder: Path,
    start: Start,
    plan: Plan,
    functions: Mapping[str, Any],
    *,
    overwrite: bool,
    progress: bool | None,
) -> Manifest:
    """Return the folder's manifest. If it has none, check every point and only then make it."""
    found = folders.existing_manifest(folder)
    if not any(key.partition(".")[0] == "world" for key in plan.design.values):
        start.share_map()
    if found and not overwrite:
        return found
    _check_points(start, plan, progress)
    if found:
        folders.clear(folder)
    return folders.create(folder, manifests.describe(start, plan, functions))


def require_same(folder: Path, found: Manifest, wanted: Manifest, *, trust_functions: bool) -> None:
    advice = "choose another folder, or pass overwrite=True (--force) to discard its results"
    if differences := manifests.differences(found, wanted):
        raise OutputExistsError(f"{folder} holds another sweep: {'; '.join(differences[:3])}; {advice}")
    if not trust_functions and (changed := manifests.changed_functions(found, wanted)):
        raise OutputExistsError(
            f"{folder} holds a sweep with another {' and '.join(changed)} function; {advice}. If the change"
            " leaves finished runs valid, pass trust_functions=True (--trust-functions)"
        )
