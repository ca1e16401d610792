"""Kill rates, from the deaths by predation and the time that predators and prey lived."""

import calendar
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError
from ecosim._base.units import Instant, Quantity
from ecosim.analysis import periods
from ecosim.analysis.choices import chosen_span
from ecosim.analysis.lineages import members
from ecosim.analysis.lives import Lives, in_steps
from ecosim.analysis.periods import time_index
from ecosim.terrain import Terrain

if TYPE_CHECKING:
    from ecosim.runs.run import Run

_LAND = [Terrain.GROUND.index(name) for name in ("grass", "bare")]


def _tallies(run: "Run", predator: str, prey: str, spans: NDArray[np.float64]) -> pd.DataFrame:
    """By the beginning of each span that holds a step: kills, seconds, and the seconds each side lived."""
    hunters, hunted, dt = members(run, predator), members(run, prey), run.scenario.dt
    if "death" not in (run.record.events or ()):
        raise ScenarioError('kill rates need "death" in Record.events')
    events, steps = run.events, in_steps(spans, dt)
    steps = steps[steps[:, 1] > steps[:, 0]]
    kills = (events["kind"] == "death") & (events["cause"] == "predation") & (events["species"] == prey)
    times = np.sort(in_steps(events["time"][kills & events["other"].isin(hunters.index)], dt))
    tallies = {
        "kills": np.diff(np.searchsorted(times, steps, "right"))[:, 0],
        "seconds": np.diff(steps)[:, 0] * dt,
        "predators": Lives.of(run, hunters).steps_lived(steps) * dt,
        "prey": Lives.of(run, hunted).steps_lived(steps) * dt,
    }
    return pd.DataFrame(tallies, (steps[:, 0] * dt).round(9))


def _rates(run: "Run", tallies: pd.DataFrame, per: Quantity | None) -> pd.DataFrame:
    unit = periods.time_unit(run.scenario)[1] if per is None else arguments.positive("per", per, unit="s")
    land = np.isin(run.terrain.ground, _LAND).sum() * (run.terrain.cell_size / 1000) ** 2
    kills, seconds, predators, prey = (tallies[name] for name in ("kills", "seconds", "predators", "prey"))
    rates = {
        "duration": seconds / unit,
        "kills": kills,
        "predators": predators / seconds,
        "prey": prey / seconds,
        "prey_density": prey / seconds / land,
        "kill_rate": kills / predators * unit,
        "predation_rate": kills / prey * unit,
    }
    return pd.DataFrame(rates)


def kill_rates(
    run: "Run",
    predator: str,
    prey: str,
    *,
    every: Quantity | None = None,
    season: Sequence[str] | None = None,
    per: Quantity | None = None,
    start: Instant | None = None,
    stop: Instant | None = None,
) -> pd.DataFrame:
    """What one species killed of another: a row for each period, by its beginning.

    A period lasts `every`, by default a year for wildlife; or it is each year's `season`, such as
    `("12-01", "03-31")`. `per` is the unit of time of the result: by default a year for wildlife, and
    else a second.

    Columns:
        duration: the period's length in that unit. The run's ends can cut the first and the last short.
        kills: the number of prey killed.
        predators, prey: the mean number alive, with their young.
        prey_density: the prey on a km² of land.
        kill_rate: the kills of one predator in a unit of time.
        predation_rate: the kills in a unit of time, as a share of the mean number of prey.
    """
    scenario, (first, last) = run.scenario, chosen_span(run, start, stop)
    if season is not None and every is not None:
        raise ScenarioError("give every or season, not both")
    if season is not None:
        spans = periods.seasons(scenario, first, last, season)
    elif every is not None:
        spans = periods.even_periods(first, last, periods.length_of_time(scenario, "every", every))
    else:
        spans = periods.even_periods(first, last, periods.usual_width(scenario, last - first))
    table = _rates(run, _tallies(run, predator, prey, spans), per)
    return table.set_axis(time_index(scenario, table.index))


def monthly_kill_rates(
    run: "Run",
    predator: str,
    prey: str,
    *,
    per: Quantity | None = None,
    start: Instant | None = None,
    stop: Instant | None = None,
) -> pd.DataFrame:
    """The table of `kill_rates`, with a row for each month of the year (1 to 12), over all years."""
    span = chosen_span(run, start, stop)
    months = [(f"{month}-1", f"{month}-{calendar.monthrange(2000, month)[1]}") for month in range(1, 13)]
    spans = np.concatenate([periods.seasons(run.scenario, *span, month) for month in months])
    tallies = _tallies(run, predator, prey, spans)
    middles = run.scenario.dates(tallies.index + tallies["seconds"].to_numpy() / 2)
    return _rates(run, tallies.groupby(pd.DatetimeIndex(middles).month).sum().rename_axis("month"), per)
