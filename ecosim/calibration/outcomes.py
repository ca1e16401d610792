"""The observed values, and the same values in each run of a sweep, as flat lists of numbers."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ecosim._base.errors import ScenarioError, brief, shortened, suggest
from ecosim.calibration.census import time_label
from ecosim.calibration.samples import Floats
from ecosim.scenarios import Scenario
from ecosim.sweeps.contents import Contents
from ecosim.sweeps.own_measures import own_measures
from ecosim.sweeps.rows import COMPLETE, FAILED, LIMIT, LOST, PENDING, STOPPED, Row, unpack

MEASURED = (COMPLETE, STOPPED)
"""A run that reached a limit has measures too, but they are of less than the time that was asked for."""
MOST_STATISTICS = 2000
_SERIES = re.compile(r"[^.]+\.\d")
_TROUBLES = {FAILED: "failed", LIMIT: "reached a limit"}


def _elements(measures: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each number in some measures. One in an array is named by its labels, and so matched by those."""
    for name, value in measures.items():
        if isinstance(value, dict):
            axes = [
                unpack(axis).tolist() if isinstance(axis, dict) else axis for axis in value["axes"].values()
            ]
            labels = itertools.product([name], *(map(time_label, axis) for axis in axes))
            yield from zip(map(".".join, labels), unpack(value["values"]).ravel().tolist(), strict=True)
        else:
            yield name, value


def flat_observations(observed: Any, scenario: Scenario) -> dict[str, float]:
    """The observed numbers by name, without the gaps."""
    if not isinstance(observed, Mapping):
        raise ScenarioError(
            f'observed must be a dict such as {{"wolves": 23.3}} or a Census, not a {type(observed).__name__}'
        )
    try:
        pairs = list(_elements(own_measures(observed, scenario)))
    except ScenarioError as error:
        raise ScenarioError(f"observed, which is read like a measure: {error}") from None
    found: dict[str, float] = {}
    for name, value in pairs:
        if isinstance(value, str) or (value is not None and not abs(value) < 1e300 and value == value):
            raise ScenarioError(f"the observed {brief(name)} must be a finite number, not {brief(value)}")
        if name in found:
            raise ScenarioError(f"observed has {brief(name)} twice")
        if value is not None and not math.isnan(value):
            found[name] = float(value)
    if not 0 < len(found) <= MOST_STATISTICS:
        raise ScenarioError(f"observed must hold from 1 to {MOST_STATISTICS:,} numbers, not {len(found):,}")
    return found


def _died_out(row: Row) -> str:
    times = _elements({"": row.get("measures", {}).get("extinction_time")})
    return ", ".join(name[1:] for name, time in times if time is not None and not math.isnan(time))


@dataclass(frozen=True)
class Outcomes:
    """Of a batch of runs, or of several."""

    runs: pd.DataFrame
    """The seed, status, reason and died_out of each."""
    statistics: Floats
    """NaN for what a run lacks, and for all of a run that is not in `MEASURED`."""
    offered: set[str]
    """The names that some run has, observed or not."""

    @classmethod
    def read(cls, contents: Contents, names: Sequence[str]) -> Self:
        count, offered = len(contents.plan), set[str]()
        kind = "own_measures" if "measure" in contents.manifest["functions"] else "measures"
        stems = {name.partition(".")[0] for name in names}
        runs = [(contents.plan.seed_of(point, 0), PENDING, "", "") for point in range(count)]
        statistics = np.full((count, len(names)), np.nan)
        for row in contents.rows():
            runs[row["run"]] = row["seed"], row["status"], row["reason"], _died_out(row)
            if row["status"] in MEASURED:
                wanted = {name: one for name, one in row[kind].items() if name.partition(".")[0] in stems}
                values = dict(_elements(wanted))
                offered.update(values, (name for name in row[kind] if name not in wanted))
                statistics[row["run"]] = [_number(values.get(name)) for name in names]
        return cls(pd.DataFrame(runs, columns=["seed", "status", "reason", "died_out"]), statistics, offered)

    @classmethod
    def joined(cls, parts: Sequence["Outcomes"]) -> Self:
        runs = pd.concat([part.runs for part in parts], ignore_index=True)
        offered = {name for part in parts for name in part.offered}
        return cls(runs, np.concatenate([part.statistics for part in parts]), offered)

    @property
    def usable(self) -> Any:
        return np.isfinite(self.statistics).all(axis=1)

    @property
    def finished(self) -> bool:
        """A lost run tells of the machine and not of its draw, so it is waited for."""
        return not self.runs["status"].isin([PENDING, LOST]).any()

    def require(self, names: Sequence[str]) -> None:
        """Raise if the runs were measured, but none has one of the names."""
        for name in (name for name in names if self.offered and name not in self.offered):
            stem, advice = name.partition(".")[0], suggest(name, sorted(self.offered))
            if any(_SERIES.match(one) and one.startswith(f"{stem}.") for one in self.offered):
                advice = (
                    "a Series is matched by its exact labels, with dates as seconds since the start; pick"
                    " those times in the measure, or use a Census, which takes a run's nearest count"
                )
            raise ScenarioError(f"{brief(name)} is observed, but no run has such a measure; {advice}")

    def troubles(self, names: Sequence[str]) -> Iterator[str]:
        """In words, each kind of run that can never be kept."""
        runs = self.runs
        for status, words in _TROUBLES.items():
            if len(reasons := runs["reason"][runs["status"] == status]):
                yield f"{len(reasons):,} {words} (the first: {shortened(' '.join(reasons.iloc[0].split()))})"
        measured = runs["status"].isin(MEASURED).to_numpy()
        gaps = ~np.isfinite(self.statistics) & measured[:, None]
        if (lacking := gaps.any(axis=1)).any():
            gone = int(((runs["died_out"] != "").to_numpy() & lacking).sum())
            cause = f"; in {gone:,} of them a species died out" * bool(gone)
            yield f"{lacking.sum():,} lack a value (most often {names[gaps.sum(axis=0).argmax()]}{cause})"


def _number(value: Any) -> float:
    return float(value) if isinstance(value, int | float) else np.nan
