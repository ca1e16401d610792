"""The ages of the living, from the pedigree."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ecosim._base.units import Instant
from ecosim.analysis.choices import time_span
from ecosim.analysis.lineages import members
from ecosim.analysis.lives import Lives, in_steps, steps_to_reach, warn_of_edited_ages
from ecosim.analysis.periods import Classes, chosen_time, chosen_times, class_starts, time_index, time_unit

if TYPE_CHECKING:
    from ecosim.runs.run import Run

SEXES = ("female", "male")
_USUAL_TIMES = 401


def age_index(run: "Run", starts: NDArray[np.float64]) -> "pd.Index[Any]":
    return pd.Index((starts / time_unit(run.scenario)[1]).round(9), name="age")


def _counted(run: "Run", ages: list[NDArray[np.int64]], classes: Classes) -> pd.DataFrame:
    """A row for each class, and a column for each array of ages."""
    warn_of_edited_ages(run)
    dt = run.scenario.dt
    starts = class_starts(run.scenario, classes, dt * max(int(some.max(initial=0)) for some in ages))
    edges = steps_to_reach(starts, dt)
    counts = [np.bincount(np.searchsorted(edges, some, "right") - 1, minlength=len(edges)) for some in ages]
    return pd.DataFrame(np.transpose(counts), age_index(run, starts))


def age_pyramid(
    run: "Run", species: str, *, time: Instant | None = None, classes: Classes = None
) -> pd.DataFrame:
    """The living females and males of each class of age, at a date or a time; by default at the end.

    The index is the age at which a class begins: in years for wildlife, and else in seconds.
    `classes` is their width, by default a year for wildlife, or a list of the ages at which they begin.
    """
    animals = members(run, species)
    step = in_steps(chosen_time(run, "time", time), run.scenario.dt)
    ages = [Lives.of(run, animals[animals["sex"] == sex]).ages_at(step) for sex in SEXES]
    return _counted(run, ages, classes).set_axis(pd.Index(SEXES, name="sex"), axis=1)


def age_structure(
    run: "Run", species: str, *, times: ArrayLike | None = None, classes: Classes = None
) -> pd.DataFrame:
    """The number of living animals, with a row for each time and a column for each class of age.

    By default there are up to 401 evenly spaced times. The classes are as for `age_pyramid`.
    """
    lives, dt = Lives.of(run, members(run, species)), run.scenario.dt
    if times is None:
        steps = np.unique(in_steps(np.linspace(*time_span(run), _USUAL_TIMES), dt))
    else:
        steps = in_steps(chosen_times(run.scenario, times, *time_span(run)), dt)
    table = _counted(run, [lives.ages_at(step) for step in steps], classes)
    return table.T.set_axis(time_index(run.scenario, (steps * dt).round(9)))
