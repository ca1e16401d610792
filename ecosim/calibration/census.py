"""A measure that counts a run's animals when the real ones were counted."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief, listed, suggest
from ecosim.calibration.observation import MOST_NOISE, BySpecies, by_species, observe_counts
from ecosim.calibration.samples import Floats
from ecosim.expressions.dates import DEFAULT_START, seconds_after
from ecosim.runs.recording import recording_of
from ecosim.scenarios import Scenario

if TYPE_CHECKING:
    from ecosim.runs.run import Run

COUNTS = "counts"
USUAL_STATISTICS = ("mean", "sd", "autocorrelation")
_FEWEST_PAIRS = 3


def _autocorrelation(values: Floats, seconds: Floats) -> float:
    """Pearson's, over the pairs of counts that lie one usual interval apart. None reaches across a gap."""
    if len(gaps := np.diff(seconds)) < _FEWEST_PAIRS:
        return np.nan
    paired = np.abs(gaps / np.quantile(gaps, 0.5, method="lower") - 1) < 0.5
    first, second = values[:-1][paired], values[1:][paired]
    if len(first) < _FEWEST_PAIRS or not (np.ptp(first) > 0 and np.ptp(second) > 0):
        return np.nan
    first, second = first - first.mean(), second - second.mean()
    return float(np.sum(first * second) / np.sqrt(np.sum(first**2) * np.sum(second**2)))


_STATISTICS: dict[str, Callable[[Floats, Floats], float]] = {
    "mean": lambda values, _: float(values.mean()),
    "sd": lambda values, _: float(values.std(ddof=1)) if len(values) > 1 else np.nan,
    "autocorrelation": _autocorrelation,
    "log_autocorrelation": lambda values, seconds: (
        _autocorrelation(np.log(values), seconds) if (values > 0).all() else np.nan
    ),
}


def _plain_time(time: Any) -> str | float:
    if isinstance(time, date):
        return time.isoformat().removesuffix("T00:00:00")
    return (
        time.total_seconds()
        if isinstance(time, timedelta)
        else time
        if isinstance(time, str)
        else float(time)
    )


def _names(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) or not isinstance(names, Iterable) else tuple(names)


class Census:
    """Counts of animals in the field, to pass to `ecosim.calibrate` as `observed`.

    A census is also the calibration's `measure`: it counts each run at the same times, and gives the same
    statistics.

    Args:
        counts: A DataFrame with a column for each species, and an index of dates or of times since the start.
            NaN is a gap.
        statistics: What to compare, of "mean", "sd", "autocorrelation", "log_autocorrelation" and "counts".
            The last stands for each count itself.
        detection: The chance that an animal of a run is seen, as for `ecosim.analysis.observe_counts`.
        noise: The SD of a log-normal error that multiplies each count of a run, as for that function.
    """

    def __init__(
        self,
        counts: pd.DataFrame,
        statistics: str | Sequence[str] = USUAL_STATISTICS,
        *,
        detection: BySpecies = 1,
        noise: BySpecies = 0,
    ) -> None:
        if not isinstance(counts, pd.DataFrame) or counts.empty or counts.columns.has_duplicates:
            raise ScenarioError(f"counts must be a DataFrame with one column a species, not {brief(counts)}")
        self._species = [str(name) for name in counts.columns]
        self._statistics = [
            arguments.choice("statistics", one, (*_STATISTICS, COUNTS)) for one in _names(statistics)
        ]
        self._detection = dict(
            zip(self._species, by_species("detection", detection, self._species, 1, 1), strict=True)
        )
        self._noise = dict(
            zip(self._species, by_species("noise", noise, self._species, 0, MOST_NOISE), strict=True)
        )
        seconds = _seconds(counts.index)
        order = np.argsort(seconds)
        self._times, self._seconds = [_plain_time(counts.index[row]) for row in order], seconds[order]
        self._counts, self._has_data = _numbers(counts)[order], True

    @classmethod
    def at(
        cls,
        times: Iterable[Any],
        species: str | Sequence[str],
        statistics: str | Sequence[str] = USUAL_STATISTICS,
        *,
        detection: BySpecies = 1,
        noise: BySpecies = 0,
    ) -> "Census":
        """A census with times but no counts, for when you know only the statistics.

        Pass it to `ecosim.calibrate` as `measure`, and the statistics as `observed`.
        """
        blank = pd.DataFrame(0, pd.Index(list(_names(times))), list(_names(species)))
        census = cls(blank, statistics, detection=detection, noise=noise)
        census._has_data = False
        return census

    @property
    def observed(self) -> dict[str, float]:
        """The statistics of the field counts, by names such as "wolf.mean" and "wolf.1960-02-01"."""
        if not self._has_data:
            raise ScenarioError("this census has times but no counts; pass it as measure=, beside observed=")
        found = self._summarised(self._counts)
        for name in (name for name, value in found.items() if np.isnan(value)):
            raise ScenarioError(
                f"{name} cannot be computed from the counts: an SD needs two, an autocorrelation needs"
                f" {_FEWEST_PAIRS} pairs that vary, and a logarithm needs counts above 0"
            )
        return found

    def _summarised(self, counts: Floats) -> dict[str, float]:
        found: dict[str, float] = {}
        for name, values, made in zip(self._species, counts.T, ~np.isnan(self._counts.T), strict=True):
            for statistic in self._statistics:
                if statistic == COUNTS:
                    found |= {
                        f"{name}.{time_label(self._times[row])}": float(values[row])
                        for row in np.flatnonzero(made)
                    }
                else:
                    found[f"{name}.{statistic}"] = _STATISTICS[statistic](values[made], self._seconds[made])
        return found

    def check(self, scenario: Scenario, begin: float, end: float) -> None:
        """Internal: raise unless a run between these times can be counted."""
        for name in (name for name in self._species if name not in scenario.species):
            raise ScenarioError(
                f"the scenario has no species {brief(name)}; {suggest(name, scenario.species)}"
            )
        seconds = scenario.seconds(self._times)
        for row in np.flatnonzero(np.diff(np.rint(seconds / scenario.dt)) == 0):
            pair = " and ".join(map(time_label, self._times[row : row + 2]))
            raise ScenarioError(
                f"the counts at {pair} fall within one step; numbers are seconds, so give years as dates"
            )
        if len(outside := np.flatnonzero(_is_outside(seconds, begin, end, scenario.dt))):
            ends = [f"{time:g} s" for time in (begin, end)]
            if isinstance(self._times[0], str) and self._times[0][4:5] == "-":
                ends = [str(scenario.dates(time))[:10] for time in (begin, end)]
            raise ScenarioError(
                f"the count at {time_label(self._times[outside[0]])} lies outside the runs, which go"
                f" from {ends[0]} to {ends[1]}; change the scenario's start or duration"
            )

    def __call__(self, run: "Run") -> dict[str, float]:
        """Each count is the run's nearest in time. One that it did not reach makes its statistics NaN."""
        times, wanted = (
            recording_of(run).store_with("counts").read("counts/time"),
            run.scenario.seconds(self._times),
        )
        missed = _is_outside(wanted, times[0], times[-1], run.scenario.dt)
        rows = np.searchsorted((times[1:] + times[:-1]) / 2, wanted)
        if (np.diff(rows[~missed]) == 0).any():
            raise ScenarioError("the census counts more often than the run; shorten Record.counts, or dt")
        true = run.populations[self._species].iloc[rows]
        seen = observe_counts(true, seed=run.seed, detection=self._detection, noise=self._noise)
        return self._summarised(np.where(missed[:, None], np.nan, seen.to_numpy()))

    def __repr__(self) -> str:
        return f"<Census of {listed(self._species)} at {len(self._times)} times: {listed(self._statistics)}>"


def time_label(time: Any) -> str:
    """A time as it stands in a statistic's name, which is the same for 3 and 3.0."""
    return time if isinstance(time, str) else f"{time:.12g}"


def _is_outside(seconds: Floats, begin: float, end: float, dt: float) -> Any:
    return (seconds < begin - dt / 2) | (seconds > end + dt / 2)


def _seconds(times: "pd.Index[Any]") -> Floats:
    """From any start, since only their order and spacing are used."""
    try:
        seconds: Floats = seconds_after(DEFAULT_START, list(times))
    except ScenarioError as error:
        raise ScenarioError(f"a time of the counts {error}") from None
    if not np.isfinite(seconds).all() or len(np.unique(seconds)) < len(seconds):
        raise ScenarioError("each row of the counts needs a time of its own")
    return seconds


def _numbers(counts: pd.DataFrame) -> Floats:
    values: Floats = counts.apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan)
    for row, column in np.argwhere(counts.notna().to_numpy() & ~((values >= 0) & np.isfinite(values))):
        raise ScenarioError(
            f"the count of {counts.columns[column]} at {counts.index[row]} must be a number from 0 up, or"
            f" NaN for a gap, not {brief(counts.astype(object).iat[row, column])}"
        )
    for column in np.flatnonzero(np.isnan(values).all(axis=0)).tolist():
        raise ScenarioError(f"there is no count of {counts.columns[column]}")
    return values
