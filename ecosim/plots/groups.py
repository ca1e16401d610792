"""Plots of groups and their territories."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.dates import date2num
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator

from ecosim import analysis
from ecosim._base.units import Instant
from ecosim.analysis.choices import time_span
from ecosim.plots import axes
from ecosim.plots.basemap import halo, map_axes, map_title
from ecosim.plots.map_style import Look, MapStyle, as_map_style
from ecosim.plots.species import PlotsOfRun
from ecosim.scenarios import clock

_COUNTS = {
    "groups": "groups, with loners",
    "territories": "territories",
    "mean_size": "mean size of a group",
    "typical_size": "size for the average animal",
}


def _outlines(ax: Axes, circles: list[Circle], colors: Any) -> None:
    """Not filled, which would change the colours of a map below."""
    rings = PatchCollection(circles, facecolor="none", edgecolor=colors, linewidth=1.2, zorder=2)
    rings.set_path_effects(halo(2.4))
    ax.add_collection(rings, autolim=False)


class GroupPlots(PlotsOfRun):
    """Plots of a wildlife run that need frames with the columns `group`, `home_x` and `home_y`."""

    def _social(self, species: str | None, key: str) -> str:
        """By default the first that lived and has this key of `groups` set."""
        every: Any = self._run.scenario.species
        having = (
            name for name in self._chosen(None) if getattr(getattr(every[name], "groups", None), key, None)
        )
        return self._one(species or next(having, None))

    def group_sizes(
        self,
        *,
        species: str | None = None,
        start: Instant | None = None,
        stop: Instant | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """How often groups have each size, and how often an animal is in a group of that size."""
        name = self._social(species, "joining")
        table, ax = 100 * analysis.group_sizes(self._run, name, start=start, stop=stop), axes.axes_or_new(ax)
        bars = [
            ax.bar(table.index + shift, table[column], 0.4, color=color, label=column)
            for (column, color), shift in zip(
                axes.category_colors(table.columns).items(), (-0.2, 0.2), strict=True
            )
        ]
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.label(ax, "Size of the group (animals)", "Share (%)")
        axes.legend(ax, [each[0] for each in bars if len(each)], ["of the groups", "of the animals"])
        axes.title(ax, name)
        return ax

    def group_counts(self, *, species: str | None = None, ax: Axes | None = None) -> Axes:
        """The number of groups and of territories through time, and the size of the groups."""
        name = self._social(species, "joining")
        table, ax = analysis.group_counts(self._run, name).filter(list(_COUNTS)), axes.axes_or_new(ax)
        axes.lines(ax, table.rename(columns=_COUNTS), list(axes.category_colors(table.columns).values()))
        axes.count_axis(ax)
        axes.time_axis(ax, self._run.scenario, "Groups, or animals in a group")
        axes.title(ax, name)
        return ax

    def territories(
        self,
        *,
        species: str | None = None,
        time: Instant | None = None,
        style: Look = None,
        ax: Axes | None = None,
    ) -> Axes:
        """The homes on a map, as circles that are as wide as the species' `spacing`.

        At a `time`, each has the size of its group. Else all are shown, coloured by their first date.
        """
        run, name, style = self._run, self._social(species, "settling"), as_map_style(style)
        moment = None if time is None else run.frame(time=time).time
        homes = analysis.territories(run, name, start=moment, stop=moment)
        ax, species_keys = map_axes(ax, run, style), run.scenario.species[name]
        width = getattr(getattr(species_keys, "groups", None), "spacing", 0) or max(run.terrain.size) / 40
        circles = [Circle((x, y), width / 2) for x, y in zip(homes["home_x"], homes["home_y"], strict=True)]
        if moment is None:
            self._homes_by_date(ax, homes, circles, style)
        else:
            _outlines(ax, circles, self._colors([name]))
            for x, y, size in homes[["home_x", "home_y", "mean_size"]].to_numpy():
                ax.text(x, y, f"{size:.0f}", ha="center", va="center", path_effects=halo(2.5), clip_on=True)
        map_title(
            ax,
            f"Homes: {name}" + ("" if moment is None else f" at {clock.moment_text(run.scenario, moment)}"),
        )
        return ax

    def _homes_by_date(self, ax: Axes, homes: pd.DataFrame, circles: list[Circle], style: MapStyle) -> None:
        days: Any = date2num
        first, last = days(self._run.scenario.dates(time_span(self._run)))
        look: dict[str, Any] = {"cmap": style.colormap or "plasma", "edgecolors": "white", "linewidths": 0.6}
        area, held = (style.dot_size or 6) ** 2, days(homes["first"])
        dots = ax.scatter(
            homes["home_x"], homes["home_y"], area, held, vmin=first, vmax=last, zorder=3, **look
        )
        _outlines(ax, circles, dots.to_rgba(held))
        if style.color_bar:
            bar = axes.color_bar(ax, dots, "First held")
            axes.date_ticks(bar.ax.xaxis if bar.orientation == "horizontal" else bar.ax.yaxis)
