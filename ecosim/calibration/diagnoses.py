"""What a posterior cannot be trusted for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from ecosim._base.errors import first_clauses, listed
from ecosim.calibration.inference import Evidence
from ecosim.calibration.priors import Prior
from ecosim.calibration.samples import Sample

NOT_IDENTIFIED, AT_EDGE, FAR_FROM_DATA, FEW_DRAWS = "not identified", "at edge", "far from data", "few draws"
UNUSABLE_RUNS = "unusable runs"
_WIDE = 0.8  # the SD of a posterior's scores, where the prior's is 1
_FEWEST_EFFECTIVE = 30


@dataclass(frozen=True)
class Diagnosis:
    kind: str
    names: tuple[str, ...]
    """The scenario keys or the statistics that it is about."""
    text: str

    def __str__(self) -> str:
        return self.text


def _not_identified(keys: list[str], posterior: Sample) -> Iterator[Diagnosis]:
    covariance = posterior.covariance()
    wide = np.diag(covariance) > _WIDE**2
    for place in np.flatnonzero(wide):
        text = (
            f"{keys[place]} is not identified: its posterior is {100 * covariance[place, place] ** 0.5:.0f} %"
            " as wide as its prior; observe something that depends on it, or fix its value"
        )
        yield Diagnosis(NOT_IDENTIFIED, (keys[place],), text)
    # A ridge can run the whole length of the priors, though each of its keys looks narrower than its own.
    others = np.flatnonzero(~wide)
    variances, directions = np.linalg.eigh(covariance[np.ix_(others, others)])
    if len(others) > 1 and variances[-1] > _WIDE**2:
        parts = np.abs(directions[:, -1])
        names = tuple(keys[place] for place in others[parts >= min(0.3, np.sort(parts)[-2])])
        text = (
            f"{listed(names)} are not identified one by one: a change in one makes up for a change in another"
            " across their priors; use their joint posterior, or fix one of them"
        )
        yield Diagnosis(NOT_IDENTIFIED, names, text)


def _at_edge(priors: Mapping[str, Prior], posterior: Sample) -> Iterator[Diagnosis]:
    """A narrow posterior near an edge is sound. One that is cut off by it is not."""
    low, median, high = posterior.quantiles([0.05, 0.5, 0.95])
    for place, (key, prior) in enumerate(priors.items()):
        side, word, outer = (-1, "lower", low) if median[place] < 0 else (1, "upper", high)
        beyond_median, beyond_outer = scipy.special.ndtr([-side * median[place], -side * outer[place]])
        if prior.has_edge(side):
            presses = beyond_median < 0.2 and beyond_outer < 0.25 * beyond_median
        else:
            presses = beyond_median < 0.01
        if presses:
            text = (
                f"{key} presses on the {word} edge of its prior: half of the posterior lies in the prior's"
                f" outer {100 * beyond_median:.2g} %; widen the prior, unless that edge is a real limit"
            )
            yield Diagnosis(AT_EDGE, (key,), text)


def _far_from_data(names: Sequence[str], evidence: Evidence) -> Iterator[Diagnosis]:
    if not (places := evidence.out_of_reach):
        return
    kept = evidence.statistics[evidence.kept.rows]
    misses = [
        f"{names[place]} is {evidence.observed[place]:.4g}, and {kept[:, place].min():.4g} to"
        f" {kept[:, place].max():.4g} in the nearest runs"
        for place in places
    ]
    text = (
        f"no run comes near the data{' in these statistics together' * (len(places) > 1)}:"
        f" {first_clauses(misses)}. The posterior only shows where the misfit is least; widen the priors,"
        " allow for observation error, or change the model"
    )
    yield Diagnosis(FAR_FROM_DATA, tuple(names[place] for place in places), text)


def diagnose(priors: Mapping[str, Prior], names: Sequence[str], evidence: Evidence) -> list[Diagnosis]:
    """`names` are those of the statistics."""
    posterior = evidence.posterior
    found = [
        *_far_from_data(names, evidence),
        *_not_identified(list(priors), posterior),
        *_at_edge(priors, posterior),
    ]
    if posterior.effective_size < _FEWEST_EFFECTIVE:
        text = (
            f"the posterior rests on only {posterior.effective_size:.0f} effective draws, so its intervals"
            " are rough; do more runs, or keep more"
        )
        found.append(Diagnosis(FEW_DRAWS, (), text))
    return found
