"""From fixes to steps: bursts at a regular interval, lengths, headings and turns."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief, listed
from ecosim._base.units import Quantity

STEP_COLUMNS = ("burst", "duration", "step_length", "heading", "turn")
_TOLERANCE = 0.1  # of the interval
_ROUNDING = 1e-7  # of the interval
_ROUND_TIMES = (86400, 3600, 60, 1)


def require_columns(tracks: object, *names: str) -> pd.DataFrame:
    if not isinstance(tracks, pd.DataFrame):
        raise ScenarioError(f"tracks must be a table such as tracks_of(run) gives, not {brief(tracks)}")
    if absent := [name for name in names if name not in tracks]:
        hint = "; with_steps(tracks) adds those of steps" * bool(set(absent) & set(STEP_COLUMNS))
        raise ScenarioError(f"the tracks have no column {listed(absent)}{hint}")
    for name in {"time", "x", "y"}.intersection(names):
        if tracks[name].dtype.kind not in "fiu" or not np.isfinite(tracks[name]).all():
            unit = "seconds" if name == "time" else "metres"
            raise ScenarioError(f"the tracks' column {name} must hold {unit}, as numbers with no gaps")
    return tracks


def independent(tracks: pd.DataFrame, *also: str) -> pd.DataFrame:
    """The members of a group share each fix, so it counts once."""
    return tracks.drop_duplicates(["time", "x", "y", *also])


def usual_interval(gaps: NDArray[Any]) -> float:
    """The median, or a round time within 1 % of it where a collar's clock wavers."""
    median = float(np.quantile(gaps, 0.5, method="lower"))
    if np.isclose(gaps, median, rtol=1e-9).mean() > 0.5:
        return median
    rounded = (float(round(median / unit) * unit) for unit in _ROUND_TIMES)
    return next((near for near in rounded if abs(near - median) <= 0.01 * median), median)


def _thinned(times: NDArray[Any], interval: float, tolerance: float) -> list[int]:
    """From each fix to the one nearest an interval later or, if that is too far off, to the next after it."""
    after = np.searchsorted(times, times + interval)
    padded = np.append(times, np.inf)
    early, late = times + interval - padded[after - 1], padded[after] - times - interval
    following = np.where((early <= tolerance) & (early < late), after - 1, after).tolist()
    kept, row = [], 0
    while row < len(times):
        kept.append(row)
        row = following[row]
    return kept


def _continues(fixes: pd.DataFrame) -> NDArray[np.bool_]:
    """Whether each fix may be joined to the one before. An animal jumps to a group that it joins."""
    same = np.arange(len(fixes)) > 0
    for name in ("id", "burst", "group"):
        if name in fixes:
            same &= np.diff(pd.factorize(fixes[name])[0], prepend=-2) == 0
    return same


def in_order(tracks: pd.DataFrame) -> pd.DataFrame:
    fixes = require_columns(tracks, "id", "time", "x", "y").sort_values(["id", "time"], ignore_index=True)
    if fixes["id"].isna().any():
        raise ScenarioError("some fixes have no id")
    if len(twice := fixes[fixes.duplicated(["id", "time"])]):
        when = twice["date"].iloc[0] if "date" in twice else f"{twice['time'].iloc[0]:.10g} s"
        raise ScenarioError(f"the animal {brief(twice['id'].tolist()[0])} has two fixes at {when}")
    return fixes


def with_steps(
    tracks: pd.DataFrame, *, interval: Quantity | None = None, tolerance: Quantity | None = None
) -> pd.DataFrame:
    """Add the step from each fix to the next to a table of id, time (s), x and y (m).

    It gains burst, duration (s), step_length (m), and heading and turn (radians, anticlockwise; east is 0).
    A step lasts `interval` (by default the usual gap), give or take `tolerance` (a tenth of it). A longer
    gap begins a new burst. Fixes that come sooner are left out if you give an `interval`.
    """
    fixes = in_order(tracks)
    times, joined = fixes["time"].to_numpy(float), _continues(fixes)
    gaps = np.diff(times, prepend=np.nan)
    if interval is not None:
        period = arguments.positive("interval", interval, unit="s")
    else:
        period = usual_interval(gaps[joined]) if joined.any() else np.inf
    margin = _TOLERANCE * period
    if tolerance is not None:
        margin = arguments.number("tolerance", tolerance, high=period / 2, unit="s")
    if interval is not None and (gaps[joined] < period - margin).any():
        starts = np.flatnonzero(~joined)
        parts = zip(starts, np.split(times, starts[1:]), strict=True)
        kept = np.concatenate(
            [first + np.array(_thinned(part, period, margin + _ROUNDING * period)) for first, part in parts]
        )
        fixes = fixes.iloc[kept].reset_index(drop=True)
    return measured(fixes, period, margin)


def measured(fixes: pd.DataFrame, interval: float, tolerance: float) -> pd.DataFrame:
    """Fixes in order, with a step between each two that lie an interval apart."""
    gaps = np.diff(fixes["time"].to_numpy(float), prepend=np.nan)
    joined = _continues(fixes) & (np.abs(gaps - interval) <= tolerance + _ROUNDING * interval)
    goes_on = np.append(joined[1:], False)[: len(fixes)]
    duration, east, north = (
        np.where(goes_on, np.diff(fixes[name].to_numpy(float), append=np.nan), np.nan)
        for name in ("time", "x", "y")
    )
    length = np.hypot(east, north)
    heading = np.where(length > 0, np.arctan2(north, east), np.nan)
    turn = np.pi - (np.pi - np.diff(heading, prepend=np.nan)) % (2 * np.pi)
    burst = pd.Series(~joined).groupby(fixes["id"], observed=True).cumsum()
    return fixes.assign(burst=burst, duration=duration, step_length=length, heading=heading, turn=turn)
