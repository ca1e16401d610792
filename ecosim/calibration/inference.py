"""Approximate Bayesian computation on arrays. It knows nothing of simulations, and fits any function."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, StateError
from ecosim.calibration.adjustment import adjusted, out_of_reach
from ecosim.calibration.proposals import DECIMALS, Batch, Proposal, importance_weights
from ecosim.calibration.samples import Floats, Rows, Sample
from ecosim.sweeps.plan import derived_seed

METHODS = SEQUENTIAL, REJECTION = "sequential", "rejection"
FEWEST_KEPT = 10
MOST_RUNS, MOST_ROUNDS = 1_000_000, 50
_USUAL_ROUNDS, _SMALLEST_BATCH, _MOST_CENTRES = 5, 2 * FEWEST_KEPT, 500


@dataclass(frozen=True)
class Settings:
    """How a calibration spends its runs. See `ecosim.calibrate` for each."""

    seed: int
    runs: int
    """In all, with the checks."""
    rounds: int
    keep: int
    checks: int
    adjust: bool

    @classmethod
    def chosen(
        cls,
        seed: int,
        runs: Any,
        method: Any = SEQUENTIAL,
        rounds: Any = None,
        keep: Any = None,
        checks: Any = None,
        adjust: Any = True,
    ) -> Self:
        runs = arguments.whole("runs", runs, low=_SMALLEST_BATCH, high=MOST_RUNS)
        spare = min(runs // 2, runs - _SMALLEST_BATCH)
        checks = (
            min(runs // 10, spare, 200) if checks is None else arguments.whole("checks", checks, high=spare)
        )
        fitted = runs - checks
        most = min(MOST_ROUNDS, fitted // _SMALLEST_BATCH)
        if arguments.choice("method", method, METHODS) == REJECTION:
            if rounds not in (None, 1):
                raise ScenarioError("rejection has only one round; leave out rounds, or the method")
            rounds = 1
        rounds = (
            min(_USUAL_ROUNDS, most)
            if rounds is None
            else arguments.whole("rounds", rounds, low=1, high=most)
        )
        usual = min(max(fitted // 10, min(fitted // 4, 100), FEWEST_KEPT), 1000)
        keep = usual if keep is None else arguments.whole("keep", keep, low=FEWEST_KEPT, high=fitted // 2)
        return cls(seed, runs, rounds, keep, checks, bool(adjust))

    def batch_size(self, round: int) -> int:
        """Rounds count from 0."""
        return len(range(round, self.runs - self.checks, self.rounds))

    def random(self, *purpose: int | str) -> np.random.Generator:
        return np.random.default_rng(derived_seed(self.seed, *purpose))

    def first_batch(self, keys: int) -> Batch:
        return Batch.from_prior(self.batch_size(0), keys, self.random("draws", 0))


def _scales(latest: Floats, every: Floats) -> Floats:
    """Each statistic's median absolute deviation in the latest round; where that is 0, a cruder spread."""
    scales = np.ones(every.shape[1])
    for values, average in ((every, np.mean), (latest, np.mean), (latest, np.median)):
        middle = np.median(values, axis=0)
        spread = average(np.abs(values - middle), axis=0)
        scales = np.where(spread > 1e-12 * np.abs(middle), spread, scales)
    return scales


@dataclass(frozen=True)
class Evidence:
    """The runs of the rounds so far.

    Every round's runs are judged anew, by one scale and one tolerance, so a change of scale biases nothing.
    """

    settings: Settings
    observed: Floats
    batches: list[Batch] = field(repr=False)
    statistics: Floats = field(repr=False)
    """One row for each run. A run that lacks a number is never kept."""

    @cached_property
    def scores(self) -> Floats:
        return np.concatenate([batch.scores for batch in self.batches])

    @cached_property
    def usable(self) -> Rows:
        rows = np.flatnonzero(np.isfinite(self.statistics).all(axis=1))
        if len(rows) < FEWEST_KEPT:
            raise StateError(
                f"only {len(rows)} of {len(self.statistics):,} runs gave a number for every observed value,"
                f" and a calibration needs {FEWEST_KEPT}"
            )
        return rows

    @cached_property
    def scales(self) -> Floats:
        latest = self.usable[self.usable >= len(self.statistics) - len(self.batches[-1].scores)]
        rows = latest if len(latest) >= FEWEST_KEPT else self.usable
        return _scales(self.statistics[rows], self.statistics[self.usable])

    def misses(self, rows: Rows, target: Floats | None = None) -> Floats:
        return (self.statistics[rows] - (self.observed if target is None else target)) / self.scales

    def _nearest(self, count: int, among: Rows, target: Floats | None = None) -> Sample:
        """All runs that tie with the last are kept too."""
        distances = np.linalg.norm(self.misses(among, target), axis=1)
        rows = among[distances <= np.sort(distances)[min(count, len(among)) - 1]]
        return Sample(rows, self.scores[rows], importance_weights(self.batches, self.scores[rows], rows))

    def next_batch(self) -> Batch:
        number = len(self.batches)
        count = self.settings.batch_size(number)
        best = self._nearest(min(max(count // 5, 2 * FEWEST_KEPT), _MOST_CENTRES), self.usable)
        random = self.settings.random("draws", number)
        if len(best.rows) > _MOST_CENTRES:  # ties
            places, copies = np.unique(best.resampled(_MOST_CENTRES, random), return_counts=True)
            best = Sample(best.rows[places], best.scores[places], copies / _MOST_CENTRES)
        proposal = Proposal.around(best)
        return Batch(proposal.draw(count, random), proposal)

    def check_batch(self) -> Batch:
        places = self.posterior.resampled(self.settings.checks, self.settings.random("checks"))
        return Batch(self.posterior.scores[places].round(DECIMALS))

    @cached_property
    def kept(self) -> Sample:
        """The runs that came nearest to the data."""
        return self._nearest(self.settings.keep, self.usable)

    @cached_property
    def out_of_reach(self) -> list[int]:
        return out_of_reach(self.misses(self.kept.rows))

    @cached_property
    def posterior(self) -> Sample:
        return self._adjusted(self.kept, self.observed)

    def _adjusted(self, kept: Sample, target: Floats) -> Sample:
        """No line is followed out to data that the runs do not reach."""
        misses = self.misses(kept.rows, target)
        return adjusted(kept, misses) if self.settings.adjust and not out_of_reach(misses) else kept

    def trials(self, count: int) -> list[tuple[float, Floats, Sample]]:
        """Kept runs in turn play the data: the weight of each, its scores, and the others' posterior."""
        found = []
        for place in self.settings.random("trials").permutation(len(self.kept.rows))[:count]:
            row = self.kept.rows[place]
            others = self._nearest(self.settings.keep, self.usable[self.usable != row], self.statistics[row])
            found.append(
                (self.kept.weights[place], self.scores[row], self._adjusted(others, self.statistics[row]))
            )
        return found


def infer(
    simulate: Callable[[Floats, np.random.Generator], Floats], keys: int, observed: Floats, settings: Settings
) -> Evidence:
    """Fit a plain function, which takes a row of scores for each run and gives a row of statistics.

    It does the rounds of `ecosim.calibrate` without sweeps, for trying the method on known posteriors.
    """
    batches, statistics = [settings.first_batch(keys)], []
    while True:
        statistics.append(simulate(batches[-1].scores, settings.random("runs", len(batches))))
        evidence = Evidence(settings, observed, list(batches), np.concatenate(statistics))
        if len(batches) == settings.rounds:
            return evidence
        batches.append(evidence.next_batch())
