"""Plots of kill rates."""

import calendar
from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from ecosim import analysis
from ecosim._base import arguments
from ecosim._base.errors import ScenarioError
from ecosim._base.units import Instant, Quantity
from ecosim.analysis.periods import time_unit
from ecosim.plots import axes
from ecosim.plots.species import PlotsOfRun

_AGAINST = ("time", "month", "density", "ratio")


def _whole_periods(table: pd.DataFrame) -> pd.DataFrame:
    """A stub at an end of the run has few kills, and would stand out by chance."""
    return table.query("duration >= duration.max() / 2")


class KillPlots(PlotsOfRun):
    """Plots that need `Record.pedigree` and death events."""

    def _pair(self, predator: str | None, prey: str | None) -> tuple[str, str]:
        """By default the first that lived and hunts, and the first of its prey."""
        species = self._run.scenario.species
        hunters, hunted = self._chosen(predator), self._chosen(prey)
        pairs = [(one, other) for one in hunters for other in hunted if other in species[one].eats]
        if not pairs and not (predator and prey):
            raise ScenarioError("no such species of this run hunts another; name predator= and prey=")
        return pairs[0] if pairs else (hunters[0], hunted[0])

    def kill_rates(
        self,
        against: str = "time",
        *,
        predator: str | None = None,
        prey: str | None = None,
        share: bool = False,
        every: Quantity | None = None,
        season: Sequence[str] | None = None,
        per: Quantity | None = None,
        start: Instant | None = None,
        stop: Instant | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """The kills of one predator or, with `share`, the share of the prey killed.

        They are drawn against "time", the "month", the prey's "density", or the "ratio" of prey to predators.
        The other options are those of `analysis.kill_rates`. A period that is cut to under half is left out.
        """
        arguments.choice("against", against, _AGAINST)
        run, pair, column = self._run, self._pair(predator, prey), "predation_rate" if share else "kill_rate"
        options: dict[str, Any] = {"per": per, "start": start, "stop": stop}
        if against != "month":
            table = _whole_periods(analysis.kill_rates(run, *pair, every=every, season=season, **options))
        elif every is None and season is None:
            table = analysis.monthly_kill_rates(run, *pair, **options)
        else:
            raise ScenarioError("a plot by month takes neither every nor season")
        unit = (
            f"a {time_unit(run.scenario)[0]}"
            if per is None
            else f"in {per}{' s' * (not isinstance(per, str))}"
        )
        y = f"Share of the prey killed {unit}" if share else f"Kills of one predator {unit}"
        ax, (color,) = axes.axes_or_new(ax), self._colors(pair[:1])
        if against == "time":
            ax.plot(table.index, table[column], "o-", color=color, markersize=3)
            axes.time_axis(ax, run.scenario, y)
        elif against == "month":
            ax.bar([calendar.month_abbr[month] for month in table.index], table[column], color=color)
            axes.label(ax, "Month", y)
        else:
            x = table["prey_density"] if against == "density" else table["prey"] / table["predators"]
            ax.plot(x, table[column], "o", color=color, alpha=0.7, markersize=4, markeredgewidth=0)
            ax.set_xlim(left=0)
            axes.label(ax, "Prey (animals/km²)" if against == "density" else "Prey for each predator", y)
        ax.set_ylim(bottom=0)
        axes.title(ax, f"{pair[1]} killed by {pair[0]}" + (f", {season[0]} to {season[1]}" if season else ""))
        return ax
