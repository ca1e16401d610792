"""The tracks of a run's animals."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, UnknownNameError, brief
from ecosim._base.machine import require_memory
from ecosim._base.units import DAY, Instant, Quantity
from ecosim.analysis.choices import TIME_TOLERANCE, frames_between, known_names, several
from ecosim.analysis.steps import STEP_COLUMNS, in_order, measured
from ecosim.runs.recording import recording_of
from ecosim.runs.run import Run
from ecosim.scenarios import clock, intervals
from ecosim.tables.declarations import table_of_id

Names = str | Iterable[str] | None
Block = dict[str, NDArray[Any]]
BEES = "bees"
_ANIMALS, _BEES = "frames/animals", "frames/bees"
_ROWS_AT_ONCE = 1 << 20
_BYTES_A_FIX = 300  # while its step is worked out


def require_run(run: object) -> Run:
    if not isinstance(run, Run):
        raise ScenarioError(f"run must be a run, not {brief(run)}")
    return run


def has_bees(run: Run) -> bool:
    """Whether "bees" can stand for a species."""
    return bool(run.scenario.hives) and BEES not in run.scenario.species


def _group_of(run: Run, species: Names) -> str:
    """The bees' frames if they are named, or if the scenario has nothing else."""
    if not has_bees(run):
        return _ANIMALS
    if species is None:
        return _ANIMALS if run.scenario.species else _BEES
    names = known_names("species", species, [*run.scenario.species, BEES])
    if BEES in names and len(names) > 1:
        raise ScenarioError("bees have other columns than animals; ask for them alone")
    return _BEES if BEES in names else _ANIMALS


def asked_span(run: Run, start: Instant | None, stop: Instant | None) -> tuple[float, float]:
    """In seconds. Unlike a `chosen_span`, it may reach beyond the run."""
    first = -np.inf if start is None else clock.moment(run.scenario, "start", start)
    last = np.inf if stop is None else clock.moment(run.scenario, "stop", stop)
    if first > last:
        raise ScenarioError(f"start, {brief(start)}, is after stop, {brief(stop)}")
    return first, last


def chosen_frames(run: Run, start: Instant | None, stop: Instant | None) -> NDArray[np.intp]:
    return frames_between(require_run(run), *asked_span(run, start, stop))


def _at_interval(
    run: Run, frames: NDArray[np.intp], interval: Quantity | None
) -> tuple[NDArray[np.intp], float]:
    """Those of the frames that are an interval apart, and its seconds."""
    times = run.frame_times
    recorded = float(np.diff(times).max(initial=run.scenario.dt))  # the first and last gap can be shorter
    if interval is None:
        return frames, recorded
    period = arguments.positive("interval", interval, unit="s")
    if abs(period / recorded - round(period / recorded)) > 1e-6 * period / recorded:
        raise ScenarioError(
            f"interval must be a multiple of the {recorded:.10g} s between this run's frames, not"
            f" {period:.10g} s; see Record.frames"
        )
    times = times[frames]
    origin = times[int(len(times) > 1 and times[1] - times[0] < recorded - TIME_TOLERANCE)]
    beats = (times - origin) / period
    return frames[np.abs(beats - np.round(beats)) * period < 1e-3 * run.scenario.dt], period


def blocks_of_fixes(
    run: Run, frames: NDArray[np.intp], names: Iterable[str], species: Names
) -> Iterator[Block]:
    """The animals' columns and the number of their `frame`, for some whole frames at a time."""
    store, known = recording_of(run).store, list(run.scenario.species)
    if (group := _group_of(run, species)) == _BEES:
        known, species = [BEES], None
    wanted = np.isin(known, known if species is None else known_names("species", species, known))
    offsets, names = store.read(f"{group}/offsets"), [*dict.fromkeys(["species", *names])]
    if group == _BEES:
        names.remove("species")
    for some in np.split(frames, np.flatnonzero(np.diff(offsets[frames] // _ROWS_AT_ONCE)) + 1):
        first, end = int(some[0]), int(some[-1]) + 1
        rows = slice(int(offsets[first]), int(offsets[end]))
        block = {name: store.read(f"{group}/{name}", rows) for name in names}
        block.setdefault("species", np.zeros(rows.stop - rows.start, np.uint8))
        block["frame"] = np.repeat(np.arange(first, end), np.diff(offsets[first : end + 1]))
        yield _only(block, wanted[block["species"]] & np.isin(block["frame"], some))


def _only(block: Block, rows: NDArray[Any]) -> Block:
    return {name: values[rows] for name, values in block.items()}


def _leaders(block: Block) -> Block:
    """The oldest of each group in each frame; without ages, the lowest id."""
    age = block.get("age", np.zeros(len(block["id"])))
    order = np.lexsort((block["id"], -age, block["group"], block["frame"]))
    changes = (np.diff(block[name][order], prepend=-2) != 0 for name in ("group", "frame"))
    return _only(block, order[np.logical_or(*changes)])


def _ids(ids: int | Iterable[int]) -> list[int]:
    return [arguments.whole("ids", one, high=2**63 - 1) for one in several(ids)]


def tracks_of(
    run: Run,
    *,
    species: Names = None,
    ids: int | Iterable[int] | None = None,
    leaders: bool = False,
    start: Instant | None = None,
    stop: Instant | None = None,
    interval: Quantity | None = None,
    columns: Names = None,
) -> pd.DataFrame:
    """The tracks of a run's animals, as a table with a row for each animal in each frame.

    A row has the id, species, time (s), date, x and y (m), and the step to the next fix.

    `leaders` keeps only the oldest of each group. `start` and `stop` are times or dates, `interval` skips
    frames, and `columns` names more of those recorded. Only the chosen rows must fit in memory.
    `species="bees"`, or ids of bees, gives their tracks.
    """
    frames, period = _at_interval(run, chosen_frames(run, start, stop), interval)
    wanted = None if ids is None else _ids(ids)
    if species is None and wanted and has_bees(run) and all(table_of_id(id) == BEES for id in wanted):
        species = BEES
    recorded = recording_of(run).store.columns(group := _group_of(run, species))
    others = [
        name for name, one in recorded.items() if not one.shape and name not in ("offsets", *STEP_COLUMNS)
    ]
    usual: list[str] = ["group", "home_x", "home_y"] if run.scenario.model != "thesis" else []
    names = ["id", "species", "x", "y", *(name for name in usual if name in recorded)]
    names += known_names("recorded column", columns or (), others)
    if leaders and usual and "group" not in recorded:
        raise ScenarioError('leaders needs "group" in Record.columns')
    by_group = leaders and bool(usual)
    blocks, count = [], 0
    for block in blocks_of_fixes(run, frames, names + ["age"] * (by_group and "age" in recorded), species):
        block = _leaders(block) if by_group else block
        blocks.append(block if wanted is None else _only(block, np.isin(block["id"], wanted)))
        count += len(blocks[-1]["id"])
        require_memory({"tracks (choose species, ids, a time or an interval)": count * _BYTES_A_FIX})
    whole = {name: np.concatenate([block[name] for block in blocks]) for name in ("frame", *names)}
    if absent := np.setdiff1d(wanted or [], whole["id"]).tolist():
        raise UnknownNameError(f"none of the chosen frames and animals has the id {int(absent[0])}")
    times = run.frame_times[whole.pop("frame")]
    own = {"species": pd.Categorical.from_codes(whole["species"], pd.Index([BEES]))} if group == _BEES else {}
    table = pd.DataFrame(
        {n: own[n] if n in own else recorded[n].decode(values) for n, values in whole.items()}
    )
    table.insert(2, "time", times)
    table.insert(3, "date", run.scenario.dates(times))
    # Frames of whole years keep to the calendar, so their gaps differ by a leap day and a step.
    is_yearly = intervals.interval_of(run.scenario, run.record.frames or 0) < 0
    return measured(
        in_order(table.astype({"x": float, "y": float})), period, is_yearly * (DAY + run.scenario.dt)
    )
