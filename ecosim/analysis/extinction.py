"""The risk of extinction over time, from the runs of a sweep."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError
from ecosim._base.units import Instant
from ecosim.analysis.choices import TIME_TOLERANCE, known_name, several
from ecosim.analysis.intervals import wilson
from ecosim.analysis.periods import chosen_times
from ecosim.analysis.points import Where, chosen_points
from ecosim.expressions.dates import dates_after, is_date
from ecosim.scenarios import clock
from ecosim.sweeps.rows import COMPLETE, LIMIT, STOPPED

if TYPE_CHECKING:
    from ecosim.sweeps.results import Sweep

Times = NDArray[np.float64]
_MEASURES = ("population", "final_population", "extinction_time", "end_time")


class Fates(NamedTuple):
    """By point and replicate, in seconds."""

    extinct: Times
    """When it fell to the threshold; infinite if it was not seen to."""
    watched: Times
    """Until when it was counted; minus infinity for a run with no results."""
    absent: NDArray[np.bool_]
    """It ran to its end, and the species never came."""


def _fates(results: "Sweep", species: str, threshold: int, start: Instant | None) -> tuple[Fates, Times]:
    """And the times of the counts, from `start` on."""
    data = results.contents.default_measure(*_MEASURES)
    data = data.sel(species=known_name("species", species, data["species"].to_numpy().tolist()))
    shape, times = (-1, results.replicates), data["time"].to_numpy()
    status, final, vanished, end = (
        data[name].to_numpy().reshape(shape) for name in ("status", *_MEASURES[1:])
    )
    begin = (
        times[0]
        if start is None
        else clock.moment(results.scenario, "start", start, low=float(times[0]), high=float(np.nanmax(end)))
    )
    # A run that ends early has its last count apart, and often ends for the very reason that we look for.
    counts = np.dstack([data["population"].to_numpy().reshape(*shape, len(times)), final])
    last = np.where(final == 0, np.maximum(end, begin), end)
    when = np.dstack([np.broadcast_to(times, (*end.shape, len(times))), last])
    # `vanished` also knows of animals that came and died between two counts.
    has_come = np.logical_or.accumulate(counts > 0, axis=2) | (when >= vanished[..., None])
    extinct = np.where(has_come & (counts <= threshold) & (when >= begin), when, np.inf).min(axis=2)
    measured = np.isin(status, (COMPLETE, STOPPED, LIMIT))
    if "dt" in results.parameters:  # each point rounds the same duration to its own steps
        end = end + (status == COMPLETE) * results.design["dt"].max()
    fates = Fates(
        np.where(measured, extinct, np.inf),
        np.where(measured, end, -np.inf),
        (status == COMPLETE) & ~has_come[..., -1],
    )
    times = np.union1d(times, fates.extinct[np.isfinite(fates.extinct)])
    return fates, times[times >= begin]


def _on_counts(times: Times, counted: Times, dt: float) -> Times:
    """A run of "30 years" ends at the nearest step, which may come a little before that time."""
    nearest = counted[np.abs(times[:, None] - counted).argmin(axis=1)]
    return np.where(np.abs(nearest - times) <= dt / 2 + TIME_TOLERANCE, nearest, times)


def _refuse_dates(results: "Sweep", *moments: Any) -> None:
    if "start" in results.parameters and any(map(is_date, moments)):
        raise ScenarioError('each point has its own start, so give a time such as "10 years" and not a date')


def _require_one_sample(results: "Sweep") -> None:
    if len(results.design) > 1 and not results.contents.plan.independent_seeds:
        raise ScenarioError(
            "pooled: the points of this sweep share their seeds, so the interval would be too narrow;"
            " run it with independent_seeds=True"
        )
    if "start" in results.parameters:
        raise ScenarioError("pooled: each point has its own start, so they have no dates in common")


def _dates(results: "Sweep", point: int, times: Times) -> dict[str, Any]:
    if not clock.is_dated(results.scenario):
        return {}
    if "start" in results.parameters:
        return {"date": dates_after(results.design["start"][point], times)}
    return {"date": results.scenario.dates(times)}


def _kaplan_meier(extinct: Times, watched: Times, times: Times) -> dict[str, NDArray[Any]]:
    """For the runs of one point."""
    ends = np.sort(np.where(np.isfinite(extinct), extinct, watched))
    events, counts = np.unique(extinct[np.isfinite(extinct)], return_counts=True)
    at_risk = len(ends) - np.searchsorted(ends, events)
    passed = np.searchsorted(events, times, "right")
    survival, gone = (
        np.append(1, np.cumprod(1 - counts / at_risk))[passed],
        np.append(0, np.cumsum(counts))[passed],
    )
    censored = np.searchsorted(np.sort(watched[np.isinf(extinct)]), times)
    left = len(ends) - gone - censored
    # Peto's effective number of runs, which is simply their number while none is censored.
    effective = np.divide(left, survival, out=gone.astype(float), where=survival > 0)
    risk = np.where(effective > 0, 1 - survival, np.nan)
    low, high = wilson(risk, effective)
    return {"risk": risk, "low": low, "high": high, "extinct": gone, "surviving": left, "censored": censored}


def extinction_risk(
    results: "Sweep",
    species: str,
    *,
    threshold: int = 0,
    times: Any = None,
    start: Instant | None = None,
    where: Where = None,
    pooled: bool = False,
) -> pd.DataFrame:
    """The chance that a species has died out by each time: a row for each point of a sweep and time.

    A run is extinct from the first count with at most `threshold` animals, once the species has come, and
    not before `start`. `times` are dates or times, by default those of the counts. With `pooled`, the runs
    of all points, such as those of a calibration's prediction, are one sample with no point or keys.

    Columns, after the point, its swept keys, the time (s) and for wildlife the date:
        risk, low, high: Kaplan and Meier's estimate, and its 95 % interval. NaN where no run can tell.
        extinct, surviving: the runs that are known to be either.
        censored: those that failed, are not done, or had ended by then with the species alive.
        absent: those that ran to their end and never had the species. They are no part of the risk.
    """
    times = None if times is None else several(times)
    _refuse_dates(results, start, *(times or ()))
    fates, moments = _fates(results, species, arguments.whole("threshold", threshold), start)
    if times is not None:
        moments = _on_counts(chosen_times(results.scenario, times, 0, math.inf), moments, results.scenario.dt)
    points = chosen_points(results.design, where)

    def table(numbers: list[int]) -> pd.DataFrame:
        present = ~fates.absent[numbers]
        estimate = _kaplan_meier(fates.extinct[numbers][present], fates.watched[numbers][present], moments)
        when = {"time": moments} | _dates(results, numbers[0], moments)
        return pd.DataFrame(when | estimate | {"absent": (~present).sum()})

    if pooled:
        _require_one_sample(results)
        return table(points.index.tolist())
    parts = [table([point]).assign(point=point) for point in points.index]
    return points.reset_index().merge(pd.concat(parts), on="point")
