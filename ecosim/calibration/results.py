"""The results of a calibration."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, StateError, brief
from ecosim._base.outputs import PathLike, write_csv
from ecosim.calibration.diagnoses import FAR_FROM_DATA, UNUSABLE_RUNS, Diagnosis, diagnose
from ecosim.calibration.folder import CHECK, Folder
from ecosim.calibration.inference import Evidence
from ecosim.calibration.outcomes import MEASURED, Outcomes
from ecosim.calibration.priors import points_of
from ecosim.calibration.samples import Floats, covariance, quantiles
from ecosim.scenarios import Scenario
from ecosim.storage.record import Record
from ecosim.sweeps.arrays import apart
from ecosim.sweeps.design import MOST_RUNS, dotted
from ecosim.sweeps.folder import copy_folder
from ecosim.sweeps.launch import sweep
from ecosim.sweeps.plan import derived_seed
from ecosim.sweeps.results import Sweep
from ecosim.sweeps.rows import PENDING, STATUSES
from ecosim.sweeps.start import load_start

if TYPE_CHECKING:
    from ecosim.plots import CalibrationPlots

DIED_OUT, NO_VALUE = "died out", "lack a value"


def _ends(level: float) -> list[float]:
    level = arguments.number("level", level, low=0.01, high=0.999)
    return [(1 - level) / 2, (1 + level) / 2]


class Calibration:
    """The results of `ecosim.calibrate`, or of a calibration's folder that `ecosim.open` has opened.

    Until the calibration is finished, each call reads the folder afresh.
    """

    def __init__(
        self, folder: PathLike, *, temporary: bool = False, functions: Mapping[str, Any] | None = None
    ) -> None:
        self.folder = Folder.read(Path(folder).expanduser().absolute())
        self._temporary, self._functions = temporary, dict(functions or {})
        self._finished: dict[str, Outcomes] = {}

    def __len__(self) -> int:
        return self.folder.settings.runs

    @property
    def path(self) -> Path | None:
        """The folder of the results, or None without `out`, when they last as long as this object."""
        return None if self._temporary else self.folder.path

    @property
    def seed(self) -> int:
        """The seed from which every draw and every run's seed follows."""
        return self.folder.settings.seed

    @property
    def scenario(self) -> Scenario:
        """The scenario that the draws change."""
        return self.sweep(self.folder.stages[0]).scenario

    @property
    def priors(self) -> dict[str, Any]:
        """The prior of each fitted key, as a distribution of `scipy.stats`."""
        return {key: prior.distribution for key, prior in self.folder.priors.items()}

    @property
    def observed(self) -> "pd.Series[float]":
        """The observed values that the runs were compared with, without the gaps."""
        return pd.Series(self.folder.observed, name="observed").rename_axis("statistic")

    def sweep(self, batch: str) -> Sweep:
        """The runs of one batch, such as "round-1" or "check", with all their measures."""
        results = Sweep(self.folder.path / arguments.choice("batch", batch, self.folder.stages))
        vars(results)["calibration"] = self  # a temporary folder must last as long as either
        return results

    def _outcomes(self) -> dict[str, Outcomes]:
        """Of the batches that have begun."""
        found = {}
        for stage in self.folder.stages:
            if (outcomes := self._finished.get(stage) or self.folder.outcomes(stage)) is None:
                break
            found[stage] = outcomes
            if outcomes.finished:
                self._finished[stage] = outcomes
        return found

    def _has(self, stages: list[str]) -> bool:
        self._outcomes()
        return all(stage in self._finished for stage in stages)

    @property
    def finished(self) -> bool:
        """Whether all runs are done."""
        return self._has(self.folder.stages)

    def _require(self, stages: list[str]) -> None:
        if not self._has(stages):
            raise StateError(f"this calibration is not finished ({self._tally()}); run it again to go on")

    @cached_property
    def evidence(self) -> Evidence:
        """Internal: the runs of all rounds, as arrays."""
        self._require(self.folder.rounds)
        return self.folder.evidence({stage: self._finished[stage] for stage in self.folder.rounds})

    def _values(self, scores: Floats) -> pd.DataFrame:
        columns = zip(self.folder.priors.items(), scores.T, strict=True)
        return pd.DataFrame({key: prior.values(column) for (key, prior), column in columns})

    @property
    def posterior(self) -> pd.DataFrame:
        """A table with a row for each kept draw, a column for each fitted key, and the draws' `weight`.

        Values are in the units of their priors. Use the weights in any statistic of them. The index is the
        draw's row in `runs`.
        """
        sample = self.evidence.posterior
        return (
            self._values(sample.scores)
            .assign(weight=sample.weights)
            .set_axis(pd.Index(sample.rows, name="run"))
        )

    @property
    def effective_draws(self) -> float:
        """The number of equally weighted draws that would be as precise as the posterior."""
        return self.evidence.posterior.effective_size

    @property
    def runs(self) -> pd.DataFrame:
        """A table with a row for each run so far, with its draw and its statistics.

        Its first columns are `batch`, `point`, `seed`, `status`, `reason`, `died_out` and `kept`.
        """
        parts = []
        for stage, outcomes in self._outcomes().items():
            labels = pd.DataFrame({"batch": stage, "point": outcomes.runs.index})
            draws = self._values(self.folder.batch(stage).scores)
            table = pd.concat([labels, outcomes.runs.assign(kept=False), draws], axis=1)
            names = apart(self.folder.observed, table.columns, "measure.").values()
            parts.append(table.join(pd.DataFrame(outcomes.statistics, columns=list(names))))
        runs = pd.concat(parts or [pd.DataFrame()], ignore_index=True).rename_axis("run")
        return (
            runs.assign(kept=runs.index.isin(self.evidence.kept.rows))
            if self._has(self.folder.rounds)
            else runs
        )

    def counts(self) -> dict[str, int]:
        """How many runs have each status of a sweep; and how many of them "died out" and "lack a value"."""
        counts = dict.fromkeys((*reversed(STATUSES), DIED_OUT, NO_VALUE), 0) | {PENDING: len(self)}
        for outcomes in self._outcomes().values():
            counts[PENDING] -= len(runs := outcomes.runs)
            for status, count in runs["status"].value_counts().items():
                counts[str(status)] += count
            counts[DIED_OUT] += int((runs["died_out"] != "").sum())
            counts[NO_VALUE] += int((runs["status"].isin(MEASURED) & ~outcomes.usable).sum())
        return counts

    def _tally(self) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in self.counts().items() if count)

    @property
    def diagnoses(self) -> list[Diagnosis]:
        """The reasons to distrust the posterior, such as a key that the data do not identify.

        Each has a `kind`, the `names` of the keys or statistics that it is about, and a `text`.
        """
        names = list(self.folder.observed)
        found = diagnose(self.folder.priors, names, self.evidence)
        fitted = Outcomes.joined([self._finished[stage] for stage in self.folder.rounds])
        if troubles := list(fitted.troubles(names)):
            text = (
                f"of {len(fitted.runs):,} runs, {' and '.join(troubles)}; they count as unlike the data, so"
                " the posterior avoids the values that cause this"
            )
            found.append(Diagnosis(UNUSABLE_RUNS, (), text))
        return found

    def summary(self, level: float = 0.9) -> pd.DataFrame:
        """A table of each fitted key's posterior mean, SD, median and central interval, and any diagnosis.

        Args:
            level: The share of the posterior that lies between the columns `low` and `high`.
        """
        posterior, (low, high), rows = self.posterior, _ends(level), {}
        weights, diagnoses = posterior["weight"].to_numpy(), self.diagnoses
        for key, prior in self.folder.priors.items():
            values = posterior[key].to_numpy(float)
            median, *ends = quantiles(values, weights, [0.5, low, high])
            kinds = [one.kind for one in diagnoses if key in one.names or one.kind == FAR_FROM_DATA]
            sd = np.sqrt(covariance(values[:, None], weights).item())
            rows[key] = weights @ values, sd, median, *ends, prior.unit, ", ".join(kinds)
        columns = ["mean", "sd", "median", "low", "high", "unit", "diagnosis"]
        return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="key"), columns)

    def predictive(self, level: float = 0.9) -> pd.DataFrame:
        """A table that compares each observed value with the checks, which are fresh runs from the posterior.

        It has the median and the central interval of the checks, and in `runs` how many of them gave that
        statistic.

        Args:
            level: The share of the checks that lies between the columns `low` and `high`.
        """
        if not self.folder.settings.checks:
            raise ScenarioError("this calibration has no checks; use predict() for runs from its posterior")
        self._require(self.folder.stages)
        rows, shares = [], [0.5, *_ends(level)]
        for values in self._finished[CHECK].statistics.T:
            known = values[np.isfinite(values)]
            ends = (
                quantiles(known, np.full(len(known), 1 / len(known)), shares) if len(known) else [np.nan] * 3
            )
            rows.append((*ends, len(known)))
        return self.observed.to_frame().join(
            pd.DataFrame(rows, self.observed.index, ["median", "low", "high", "runs"])
        )

    def coverage(self, level: float = 0.9, sets: int = 100) -> pd.DataFrame:
        """Test how often each key's interval covers the truth, with no new simulation.

        Kept runs, whose true values are known, take turns to stand in for the data. The column `covered`
        should then lie near `level`. By chance alone, it lies between `low` and `high` in 19 of 20 such
        tests.

        Args:
            level: The share of the posterior that an interval holds.
            sets: How many of the kept runs stand in for the data.
        """
        from scipy import stats

        ends, trials = _ends(level), self.evidence.trials(arguments.whole("sets", sets, low=1))
        weights = np.array([weight for weight, _, _ in trials])
        hits = [
            np.prod(np.sign(posterior.quantiles(ends) - truth), axis=0) <= 0 for _, truth, posterior in trials
        ]
        size = max(1, round(weights.sum() ** 2 / np.sum(weights**2)))
        low, high = np.array(stats.binom.interval(0.95, size, level)) / size
        columns = {
            "covered": np.average(hits, axis=0, weights=weights),
            "low": low,
            "high": high,
            "sets": len(trials),
        }
        return pd.DataFrame(columns, pd.Index(list(self.folder.priors), name="key"))

    def predict(
        self, changes: Mapping[str, Any] | None = None, *, replicates: int = 200, **options: Any
    ) -> Sweep:
        """Do a sweep in which each run has its own draw from the posterior and its own seed.

        Two predictions of the same size have the same draws and seeds, so their runs can be compared in
        pairs.

        Args:
            changes: New values of scenario keys for every run. They overrule a fitted key.
            replicates: The number of runs.
            **options: Those of `ecosim.sweep`. By default it has the calibration's `measure`, `setup`,
                `hooks`, `record` and length, but not its `stop`.
        """
        if not isinstance(changes := {} if changes is None else changes, Mapping):
            raise ScenarioError(f"changes must be a dict of scenario keys, not {brief(changes)}")
        count, changes = (
            arguments.whole("replicates", replicates, low=1, high=MOST_RUNS),
            dict(dotted(changes)),
        )
        posterior, first = self.evidence.posterior, self.sweep(self.folder.stages[0])
        seed = options.pop("seed", None)
        seed = derived_seed(self.seed, "prediction") if seed is None else arguments.whole("seed", seed)
        scores = posterior.scores[posterior.resampled(count, np.random.default_rng(seed))]
        start = load_start(first.contents.folder, first.contents.manifest).source
        design = [point | changes for point in points_of(self.folder.priors, scores)]
        options = self._inherited(first, changes, options) | options
        return sweep(start, design, seed=seed, independent_seeds=True, **options)

    def _inherited(self, first: Sweep, changes: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
        """The options that make a prediction's runs like the calibration's."""
        usual: dict[str, Any] = {name: self._functions.get(name) for name in ("measure", "setup", "hooks")}
        had = first.contents.manifest["functions"]
        for name in ("setup", "hooks"):
            if name in had and usual[name] is None and name not in options:
                raise ScenarioError(f"this calibration had {name}, which is not stored; pass it as {name}=")
        if {"seconds", "duration"}.isdisjoint(options) and "duration" not in changes:
            usual["seconds"] = first.seconds
        usual["record"] = first.record
        if options.get("keep_runs") or (options.get("measure") and "measure" not in had):
            frames: dict[str, Any] = {} if options.get("keep_runs") else {"frames": None}
            usual["record"] = Record(counts=first.record.counts, **frames)  # it recorded too little for these
        return usual

    @property
    def plot(self) -> "CalibrationPlots":
        """Plots of the results."""
        from ecosim.plots import CalibrationPlots

        return CalibrationPlots(self)

    def to_csv(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the table `posterior` as a CSV file."""
        write_csv(self.posterior, path, overwrite=overwrite, inputs=self.folder.own_files())

    def report(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a report on the calibration, as one HTML file that holds its own pictures."""
        from ecosim.report import write_report

        write_report(self, path, overwrite=overwrite)

    def save(self, folder: PathLike) -> None:
        """Copy the calibration to a new folder."""
        copy_folder(self.folder.path, folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """No file stays open; this lets `with ecosim.open(path)` take a calibration."""

    def _repr_html_(self) -> str:
        from ecosim.report.calibrations import calibration_card

        return calibration_card(self)

    def __repr__(self) -> str:
        return f"<Calibration of {', '.join(self.folder.priors)}: {self._tally()}>"
