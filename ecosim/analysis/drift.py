"""The effective size of a population, from how fast it loses heterozygosity."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, warn
from ecosim._base.units import Instant
from ecosim.analysis.choices import TIME_TOLERANCE, chosen_span
from ecosim.analysis.diversity import heterozygosity
from ecosim.analysis.kinship import inbreeding
from ecosim.analysis.lineages import arrivals, members, parent_rows
from ecosim.runs.recording import recording_of
from ecosim.scenarios.genomes import genomes_of

if TYPE_CHECKING:
    from ecosim.runs.run import Run

_FEWEST_GENERATIONS = 5  # with fewer, replicates of a pedigree's estimate scatter by 30 % or more


def _generation_time(animals: pd.DataFrame, start: float, stop: float) -> float:
    """The mean age of parents at the births between two times."""
    born, parents = animals["born"].to_numpy(), parent_rows(animals)
    known = (parents >= 0) & ((born > start) & (born <= stop))[:, np.newaxis]
    if not known.any():
        raise ScenarioError("no animal of this species was born in that time, so it has no effective size")
    return float((born[:, np.newaxis] - born[parents])[known].mean())


def _by_pedigree(run: "Run", species: str, born: "pd.Series[Any]", generation: float) -> "pd.Series[Any]":
    """1 − F of those born in each generation, at their mean time of birth.

    The generations are stretched to fill the time, or the last could be a single litter.
    """
    kept, span = 1 - inbreeding(run, species=species)[born.index], born.max() - born.min()
    count = round(span / generation) if len(born) else 0
    cuts = born.min() + span * np.arange(1, count) / count
    cohorts = pd.DataFrame({"born": born, "kept": kept}).groupby(np.searchsorted(cuts, born)).mean()
    return pd.Series(cohorts["kept"].to_numpy(), cohorts["born"].to_numpy())


def decay(
    run: "Run", species: str, method: str, start: Instant | None, stop: Instant | None
) -> tuple["pd.Series[Any]", dict[str, float]]:
    """The heterozygosity that is left, by time (s), and the results of `effective_size`."""
    animals, (begin, end) = members(run, species), chosen_span(run, start, stop)
    generation, arrived = _generation_time(animals, begin, end), animals["mother"] < 0
    founded = max(recording_of(run).attributes["start_time"], float(arrivals(animals).min()))
    begin = max(begin, founded)
    if arguments.choice("method", method, ("pedigree", "genotypes")) == "pedigree":
        # The founders' own young cannot be inbred, so F begins to rise a generation late.
        first = max(begin, founded + generation)
        kept = _by_pedigree(
            run, species, animals["born"][~arrived & animals["born"].between(first, end)], generation
        )
    else:
        expected = heterozygosity(run, species)["expected"].to_numpy()
        kept = pd.Series(expected, recording_of(run).store.read("genotypes/time")).loc[
            begin - TIME_TOLERANCE : end + TIME_TOLERANCE
        ]
    if len(kept := kept[kept > 0]) < 2:
        raise ScenarioError(
            f"there are too few generations or samples of {species} to tell its effective size"
        )
    slope = np.polyfit((kept.index - kept.index[0]) / generation, np.log(kept), 1)[0]
    loss = -math.expm1(slope)
    _warn_of_new_alleles(run, species, animals, (begin, end), method)
    if method == "pedigree" and len(kept) < _FEWEST_GENERATIONS:
        message = (
            f"the effective size of {species} rests on the F of only {len(kept)} generations,"
            " so it is largely chance; use a longer time, or replicates"
        )
        warn(message, RuntimeWarning)
    size = 1 / (2 * loss) if loss > 1e-12 else math.inf
    return kept, {
        "size": size,
        "loss": loss,
        "generation_time": generation,
        "generations": (end - begin) / generation,
    }


def _warn_of_new_alleles(
    run: "Run", species: str, animals: pd.DataFrame, span: tuple[float, float], method: str
) -> None:
    genome = genomes_of(run.scenario.species).get(species)
    immigrants = int(arrivals(animals)[animals["mother"] < 0].between(*span, inclusive="right").sum())
    sources = [f"{immigrants:,} immigrants"] * bool(immigrants)
    sources += ["mutations"] * bool(method == "genotypes" and genome and genome.mutation_rate)
    if sources:
        message = (
            f"{' and '.join(sources)} brought new alleles to {species}, so its effective size is overstated"
        )
        warn(message, RuntimeWarning)


def effective_size(
    run: "Run",
    species: str,
    *,
    method: str = "pedigree",
    start: Instant | None = None,
    stop: Instant | None = None,
) -> dict[str, float]:
    """The size of an ideal population that would lose heterozygosity as fast, from `start` to `stop`.

    The method "pedigree" follows 1 − F of the newborn, and needs no genome. The method "genotypes" follows
    the expected heterozygosity of the neutral loci. Both take the population to be closed.

    Returns:
        size: 1 / (2 × loss); infinite if nothing is lost.
        loss: the share that goes in a generation, from a straight line through the logarithms.
        generation_time: the mean age (s) of parents at the births of their young.
        generations: how many of those lie between `start`, or the species' later arrival, and `stop`.
    """
    return decay(run, species, method, start, stop)[1]
