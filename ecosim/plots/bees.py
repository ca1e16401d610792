"""Plots of bees: colonies, where they forage, and how far."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError
from ecosim.analysis.choices import known_name
from ecosim.plots import axes
from ecosim.plots.basemap import map_axes
from ecosim.plots.dots import hive_marks
from ecosim.plots.map_style import Look, as_map_style
from ecosim.plots.species import PlotsOfRun

_MEASURES = {
    "bees": "Colony size (adult bees)",
    "brood": "Brood (eggs, larvae and pupae)",
    "honey": "Honey in store (g)",
    "pollen": "Pollen in store (g)",
}


class BeePlots(PlotsOfRun):
    """They need a scenario with bees, and `Record.counts`."""

    def colony(self, measure: str = "bees", *, ax: Axes | None = None) -> Axes:
        """Each hive's "bees", "brood", "honey" or "pollen" over time."""
        label, colonies = _MEASURES[known_name("measure", measure, _MEASURES)], self._run.colonies
        colonies["brood"] = colonies["eggs"] + colonies["larvae"] + colonies["pupae"]
        hives = colonies.drop_duplicates("id").sort_values("id")
        table = colonies.pivot(index="time", columns="id", values=measure)
        numbers = hives.groupby("kind", observed=True).cumcount() + 1
        table.columns = [f"{kind} {number}" for kind, number in zip(hives["kind"], numbers, strict=True)]
        ax = axes.axes_or_new(ax)
        axes.lines(ax, table, list(axes.category_colors(table.columns).values()), "Hive")
        ax.set_ylim(bottom=0)
        axes.label(ax, axes.TIME, label)
        return ax

    def forage_map(self, *, style: Look = None, ax: Axes | None = None) -> Axes:
        """Every plant on the landscape, coloured by its visits, with the hives."""
        plants, style = self._run.visits.sort_values("visits"), as_map_style(style)
        hives, ax = self._run.colonies.drop_duplicates("id"), map_axes(ax, self._run, style)
        visited, passed = plants[plants["visits"] > 0], plants[plants["visits"] == 0]
        area = style.dot_size**2 if style.dot_size else np.clip(12_000 / max(len(plants), 1), 1, 50)
        size: dict[str, Any] = {"s": area, "linewidths": 0, "zorder": 2}
        unvisited = ax.scatter(passed["x"], passed["y"], color="0.55", rasterized=True, **size)
        if len(visited):
            scale = LogNorm(*style.replace(log=True).color_range or (1, max(visited["visits"].max(), 10)))
            dots = ax.scatter(
                visited["x"],
                visited["y"],
                c=visited["visits"],
                norm=scale,
                cmap=style.colormap,
                rasterized=True,
                **size,
            )
            if style.color_bar:
                axes.color_bar(ax, dots, "Visits to the plant")
        homes = hive_marks(ax, hives["x"], hives["y"])
        ax.legend(
            [homes, unvisited],
            ["hive", "never visited"],
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=2,
            frameon=False,
        )
        return ax

    def visits_by_distance(self, *, bins: int = 12, ax: Axes | None = None) -> Axes:
        """The mean visits to a plant of each species, against its distance (m) from the nearest hive."""
        plants, count = self._run.visits, arguments.whole("bins", bins, low=1, high=10_000)
        if plants.empty or np.isinf(plants["distance"]).any():
            raise ScenarioError("this run has no plants, or no hive to measure from")
        width = max(plants["distance"].max(), 1e-9) / count
        plants["bin"] = np.minimum(plants["distance"] // width, count - 1)
        means = plants.groupby(["species", "bin"], observed=True)[["distance", "visits"]].mean()
        colors, ax = axes.category_colors(plants["species"].cat.categories), axes.axes_or_new(ax)
        lines = {
            str(name): ax.plot(part["distance"], part["visits"], "o-", color=colors[str(name)], markersize=4)[
                0
            ]
            for name, part in means.groupby("species", observed=True)
        }
        ax.set_yscale("symlog", linthresh=1)
        ax.set_xlim(left=0)
        ax.set_ylim(-0.1, max(2, 1.5 * means["visits"].max()))
        axes.label(ax, "Distance from the nearest hive (m)", "Visits to a plant (mean)")
        axes.legend(ax, list(lines.values()), list(lines), "Plant")
        return ax
