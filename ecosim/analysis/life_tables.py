"""Survival and fecundity by age, and the growth that follows from them, from the pedigree.

Each animal counts only at the ages at which the run saw it, as in Kaplan and Meier's estimate with late
entry. So founders, immigrants and those still alive at the end bias nothing.
"""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, warn
from ecosim._base.units import Instant
from ecosim.analysis.ages import SEXES, age_index
from ecosim.analysis.choices import chosen_span, known_names
from ecosim.analysis.lineages import members
from ecosim.analysis.lives import (
    NEVER,
    Lives,
    Steps,
    count_within,
    in_steps,
    length_before,
    steps_to_reach,
    warn_of_edited_ages,
)
from ecosim.analysis.periods import Classes, class_starts, time_unit

if TYPE_CHECKING:
    from ecosim.runs.run import Run

_MUCH_UNSEEN = 0.05


class Growth(NamedTuple):
    """The growth of a species' females. Times are in years for wildlife, and else in seconds.

    Attributes:
        net_reproduction: R0, the number of daughters that a newborn female can expect.
        generation_time: The mean age at which she bears them.
        intrinsic_rate: r, from the Euler-Lotka equation.
        growth_factor: λ = exp(r), the growth in a unit of time once the ages have settled.
        realised_factor: The growth that the number of females had in a unit of time, with immigration and all
            deaths.
        unseen: The share of females that outlive the ages which the run saw. Their later daughters are left
            out.
    """

    net_reproduction: float
    generation_time: float
    intrinsic_rate: float
    growth_factor: float
    realised_factor: float
    unseen: float


class _Schedule(NamedTuple):
    """The ages at which anything happened. Each is that at the start of a step, as the rules read it."""

    ages: Steps
    deaths: Steps
    young: Steps
    at_risk: Steps
    begins: Steps
    """The first age at which each animal was watched, and the first at which it no longer was."""
    ends: Steps

    def survivors(self) -> NDArray[np.float64]:
        """The share of newborns that reach each of `ages`, and last the share that pass them all."""
        return np.append(1.0, np.cumprod(1 - self.deaths / self.at_risk))

    def gaps(self) -> Steps:
        """The ages from which on nobody was watched for a while. The last follows the oldest."""
        candidates = np.unique(np.append(self.ends, 0).clip(0))
        return np.asarray(candidates[count_within(self.begins, self.ends, candidates) == 0])


def _period(
    run: "Run", species: str, lives: Lives, start: Instant | None, stop: Instant | None
) -> tuple[int, int]:
    """In steps. By default it begins when the first animal comes."""
    first, last = in_steps(chosen_span(run, start, stop), run.scenario.dt).tolist()
    first = max(first, int(lives.came.min(initial=NEVER))) if start is None else first
    if first >= last or not lives.steps_lived(np.array([[first, last]]))[0]:
        raise ScenarioError(f"no {species} lived in this period")
    return first, last


def _schedule(
    run: "Run", animals: pd.DataFrame, sex: str, period: tuple[int, int], without: Iterable[str] | str
) -> _Schedule:
    warn_of_edited_ages(run)
    (first, last), same_sex = period, animals[animals["sex"] == sex]
    lives, parents = Lives.of(run, same_sex), same_sex["mother" if sex == "female" else "father"]
    newborn = (same_sex["mother"].to_numpy() >= 0) & (first < lives.born) & (lives.born <= last)
    # A rule can kill in the very step of a birth, so the newborn are at risk from the age -1.
    begins = np.maximum(lives.came, first) - lives.born - newborn
    ends = np.minimum(lives.died, last) - lives.born
    watched = begins < ends
    ignored = (
        same_sex["cause"].isin(known_names("cause", without, same_sex["cause"].cat.categories)).to_numpy()
    )
    at_death = ends[watched & (lives.died <= last) & ~ignored] - 1
    mothers = same_sex.index.get_indexer(pd.Index(parents[newborn & (sex == "female")]))
    at_birth = lives.born[newborn & (sex == "female")] - lives.born[mothers] - 1
    ages = np.union1d(at_death, at_birth)
    deaths, young = (
        np.bincount(np.searchsorted(ages, at), minlength=len(ages)) for at in (at_death, at_birth)
    )
    begins, ends = begins[watched], ends[watched]
    return _Schedule(ages, deaths, young, count_within(begins, ends, ages), begins, ends)


def _class_survival(schedule: _Schedule, edges: Steps) -> NDArray[np.float64]:
    """Unknown where nobody was watched for part of a class, unless all had died in it by then."""
    survival, gaps = np.ones(len(edges)), schedule.gaps()
    np.multiply.at(survival, _class_of(edges, schedule.ages), 1 - schedule.deaths / schedule.at_risk)
    has_gap = count_within(schedule.begins, schedule.ends, edges) == 0
    has_gap[_class_of(edges, gaps)] = True
    return np.where(has_gap & (survival > 0), np.nan, survival)


def _class_of(edges: Steps, ages: Steps) -> Any:
    return (np.searchsorted(edges, ages, "right") - 1).clip(0)


def life_table(
    run: "Run",
    species: str,
    *,
    sex: str = "female",
    classes: Classes = None,
    start: Instant | None = None,
    stop: Instant | None = None,
    without: Iterable[str] | str = (),
) -> pd.DataFrame:
    """Survival and fecundity by class of age, from `start` to `stop`; by default over the whole run.

    The index and `classes` are as for `age_pyramid`. An animal that dies of a cause in `without` counts as
    lost from sight, and not as dead. What the run cannot tell, since nobody had that age, is NaN.

    Columns:
        exposure: the time that all together lived in the class, in the unit of the index.
        deaths: the number that died in the class.
        survival: the chance of living from the start of the class to its end.
        survivorship: the chance of living from birth to the start of the class.
        daughters: the number born to mothers of the class. Males have neither this column nor the next.
        fecundity: the daughters of a female who lives through the class.
    """
    animals, dt = members(run, species), run.scenario.dt
    arguments.choice("sex", sex, SEXES)
    period = _period(run, f"{sex} {species}", Lives.of(run, animals[animals["sex"] == sex]), start, stop)
    schedule = _schedule(run, animals, sex, period, without)
    starts = class_starts(run.scenario, classes, dt * (int(schedule.ends.max()) - 1))
    edges = steps_to_reach(starts, dt)
    lived = np.diff(
        length_before(schedule.begins, schedule.ends, np.append(edges, schedule.ends.max()))
    ).clip(0)
    survival = _class_survival(schedule, edges)

    def by_class(values: NDArray[Any]) -> Any:
        return np.bincount(_class_of(edges, schedule.ages), values, len(edges))

    table = {
        "exposure": lived * dt / time_unit(run.scenario)[1],
        "deaths": by_class(schedule.deaths).astype(int),
        "survival": survival,
        "survivorship": np.append(1, np.cumprod(survival)[:-1]),
    }
    if sex == "female":
        table["daughters"] = by_class(schedule.young).astype(int)
        table["fecundity"] = np.where(np.isnan(survival), np.nan, by_class(schedule.young / schedule.at_risk))
    return pd.DataFrame(table, age_index(run, starts))


def _euler_lotka(ages: NDArray[Any], daughters: NDArray[np.float64]) -> float:
    """The r for which the daughters, each discounted by exp(-r age), sum to 1."""
    from scipy.optimize import brentq
    from scipy.special import logsumexp

    bound = (abs(math.log(daughters.sum())) + 1) / ages.min()
    return float(brentq(lambda r: logsumexp(-r * ages, b=daughters), -bound, bound, xtol=1e-15))


def growth(
    run: "Run",
    species: str,
    *,
    start: Instant | None = None,
    stop: Instant | None = None,
    without: Iterable[str] | str = (),
) -> Growth:
    """R0, the generation time and λ of the females' life table, beside the growth that their number had.

    It uses exact ages, and no classes. The arguments are as for `life_table`.
    """
    animals, step = members(run, species), run.scenario.dt / time_unit(run.scenario)[1]
    lives = Lives.of(run, animals[animals["sex"] == "female"])
    first, last = period = _period(run, f"female {species}", lives, start, stop)
    schedule = _schedule(run, animals, "female", period, without)
    seen, survivors = np.searchsorted(schedule.ages, schedule.gaps()[0]), schedule.survivors()
    daughters = (survivors[:-1] * schedule.young / schedule.at_risk)[:seen]
    ages, unseen = (schedule.ages[:seen] + 1) * step, float(survivors[seen])
    before, after = lives.count_at(period).tolist()
    realised = (after / before) ** (1 / ((last - first) * step)) if before else math.nan
    if unseen > _MUCH_UNSEEN:
        age = f"{schedule.gaps()[0] * step:.3g} {time_unit(run.scenario)[0]}s"
        _warn(f"{species}: no female was seen at the age of {age}, which {100 * unseen:.0f} % reach")
    elif not unseen and (lost := schedule.young[survivors[:-1] == 0].sum()):
        _warn(f"{species}: all females seen at one age died, which leaves out {lost} daughters of older ones")
    if not (total := float(daughters.sum())):
        return Growth(math.nan if unseen else 0.0, math.nan, math.nan, math.nan, realised, unseen)
    rate = _euler_lotka(ages[daughters > 0], daughters[daughters > 0])
    return Growth(total, float(ages @ daughters) / total, rate, math.exp(rate), realised, unseen)


def _warn(fault: str) -> None:
    message = f"{fault}; R0, the generation time and λ are too low, so use a longer period or more animals"
    warn(message, RuntimeWarning)
