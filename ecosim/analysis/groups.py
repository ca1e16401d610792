"""Groups and their territories, from the frames of a wildlife run."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ecosim._base.errors import ScenarioError
from ecosim._base.units import Instant
from ecosim.analysis.choices import chosen_span, frames_between, known_name
from ecosim.analysis.periods import time_index

if TYPE_CHECKING:
    from ecosim.runs.run import Run

HOME = ("home_x", "home_y")


def _frames(run: "Run", start: Instant | None, stop: Instant | None) -> list[int]:
    return list(frames_between(run, *chosen_span(run, start, stop)).tolist())


def _sightings(run: "Run", species: str, frames: list[int], columns: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each group in each frame: time, group, size, and columns that its members share."""
    code = list(run.scenario.species).index(known_name("species", species, run.scenario.species))
    if run.scenario.model == "thesis":
        raise ScenarioError("only the wildlife model has groups")
    parts = []
    for index in frames:
        frame = run.frame(index=index)
        rows = np.flatnonzero(frame.animals["species"] == code)
        groups, firsts, sizes = np.unique(frame.animals["group"][rows], return_index=True, return_counts=True)
        shared = [frame.animals[name][rows[firsts]] for name in columns]
        parts.append([np.full(len(groups), frame.time), groups, sizes, *shared])
    names = ["time", "group", "size", *columns]
    return pd.DataFrame(dict(zip(names, map(np.concatenate, zip(*parts, strict=True)), strict=True)))


def group_sizes(
    run: "Run", species: str, *, start: Instant | None = None, stop: Instant | None = None
) -> pd.DataFrame:
    """For each size of group, the share of the `groups` that have it, and of the `animals` in those.

    It pools the frames. A lone animal is a group of 1.
    """
    counts = np.bincount(_sightings(run, species, _frames(run, start, stop))["size"])[1:]
    sizes = pd.RangeIndex(1, len(counts) + 1, name="size")
    table = pd.DataFrame({"groups": counts, "animals": counts * sizes.to_numpy()}, sizes)
    return table / table.sum()


def group_counts(
    run: "Run", species: str, *, start: Instant | None = None, stop: Instant | None = None
) -> pd.DataFrame:
    """The number and the size of a species' groups, with a row for each frame.

    Columns:
        groups: the number of groups, in which a lone animal counts as one.
        loners: the number of lone animals.
        mean_size: the mean size of a group.
        typical_size: the size of the group in which the average animal lives.
        territories: the groups that have settled, if the frames have the column `settled`.
    """
    frames = _frames(run, start, stop)
    settled = ["settled"] if "settled" in run.frame(index=frames[0]).animals.columns else []
    seen, times = _sightings(run, species, frames, settled), run.frame_times[frames]

    def total(values: Any) -> Any:
        return (
            pd.Series(values, seen.index)
            .astype(np.int64)
            .groupby(seen["time"])
            .sum()
            .reindex(times, fill_value=0)
        )

    table = pd.DataFrame({"groups": total(1), "loners": total(seen["size"] == 1)})
    table["mean_size"] = total(seen["size"]) / table["groups"]
    table["typical_size"] = total(seen["size"] ** 2) / total(seen["size"])
    if settled:
        table["territories"] = total(seen["settled"])
    return table.set_axis(time_index(run.scenario, times))


def territories(
    run: "Run", species: str, *, start: Instant | None = None, stop: Instant | None = None
) -> pd.DataFrame:
    """A table with a row for each home that a group had in some frame, the earliest first.

    Columns:
        group, home_x, home_y: whose it was, and where (m).
        first, last: the dates of the first and the last of the period's frames that have it.
        mean_size: the mean size of the group in those frames.
    """
    seen = _sightings(run, species, _frames(run, start, stop), HOME)
    homes = seen.dropna().groupby(["group", *HOME], sort=False)
    table = homes.agg(first=("time", "min"), last=("time", "max"), mean_size=("size", "mean")).reset_index()
    return table.assign(**{end: run.scenario.dates(table[end].to_numpy()) for end in ("first", "last")})
