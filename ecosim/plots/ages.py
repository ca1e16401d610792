"""Plots of ages and life tables."""

import itertools
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from ecosim import analysis
from ecosim._base import arguments
from ecosim._base.errors import ScenarioError
from ecosim._base.units import Instant
from ecosim.analysis.periods import Classes, chosen_time, time_unit
from ecosim.plots import axes
from ecosim.plots.species import PlotsOfRun
from ecosim.scenarios import clock

_SEX_COLORS = {"female": "#cc6677", "male": "#332288"}
_MOST_IN_LEGEND = 34
_COLUMNS = {
    "survivorship": "Share that reach the age",
    "survival": "Chance of living through the class",
    "fecundity": "Daughters a female in the class",
}


def _class_names(starts: "pd.Index[Any]") -> list[str]:
    return [f"{a:.4g} to {b:.4g}" for a, b in itertools.pairwise(starts)] + [f"from {starts[-1]:.4g}"]


def _edges(starts: "pd.Index[Any]") -> Any:
    """The last class has no end, and is drawn as wide as the one before it."""
    return np.append(starts, 2 * starts[-1] - starts[-2] if len(starts) > 1 else 1)


class AgePlots(PlotsOfRun):
    """Plots that need `Record.pedigree`. Their options are those of the functions in `ecosim.analysis`."""

    def _age_label(self) -> str:
        return f"Age ({time_unit(self._run.scenario)[0]}s)"

    def age_pyramid(
        self,
        *,
        species: str | None = None,
        time: Instant | None = None,
        classes: Classes = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Females and males by age, at a date or a time; by default at the end."""
        name = self._one(species)
        table = analysis.age_pyramid(self._run, name, time=time, classes=classes)
        moment = clock.moment_text(self._run.scenario, chosen_time(self._run, "time", time))
        if not table.any(axis=None):
            raise ScenarioError(f"no {name} was alive at {moment}")
        ax = axes.axes_or_new(ax)
        look: dict[str, Any] = {"height": np.diff(_edges(table.index)), "align": "edge", "edgecolor": "white"}
        bars = [
            ax.barh(table.index, side * table[sex], color=color, linewidth=0.5, label=sex, **look)[0]
            for (sex, color), side in zip(_SEX_COLORS.items(), (-1, 1), strict=True)
        ]
        widest = 1.05 * table.to_numpy().max()
        ax.set(xlim=(-widest, widest), ylim=(0, None))
        ax.xaxis.set_major_locator(MaxNLocator(steps=[1, 2, 5, 10], integer=True, symmetric=True))
        ax.xaxis.set_major_formatter(FuncFormatter(lambda count, _: f"{abs(count):.0f}"))
        axes.label(ax, "Animals", self._age_label(), grid=False)
        axes.legend(ax, bars, list(_SEX_COLORS))
        axes.title(ax, f"{name} at {moment}")
        return ax

    def age_structure(
        self,
        *,
        species: str | None = None,
        classes: Classes = None,
        share: bool = False,
        ax: Axes | None = None,
    ) -> Axes:
        """The living by class of age through time, piled up; with `share`, as parts of the whole."""
        name, scenario = self._one(species), self._run.scenario
        table = analysis.age_structure(self._run, name, classes=classes)
        if len(table.columns) > _MOST_IN_LEGEND:
            raise ScenarioError(
                f"{len(table.columns)} classes are too many for one plot; give wider classes="
            )
        table, ax = table.set_axis(_class_names(table.columns), axis=1), axes.axes_or_new(ax)
        table = 100 * table.div(table.sum(axis=1), axis=0).fillna(0) if share else table
        axes.stack(ax, table, axes.ordered_colors(len(table.columns))[::-1], self._age_label())
        ax.set_ylim(0, 100 if share else None)
        axes.time_axis(ax, scenario, "Share of animals (%)" if share else axes.POPULATION)
        axes.title(ax, name)
        return ax

    def life_table(
        self,
        column: str = "survivorship",
        *,
        species: str | None = None,
        classes: Classes = None,
        start: Instant | None = None,
        stop: Instant | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """The "survivorship" or the "survival" of each sex by age, or the females' "fecundity"."""
        arguments.choice("column", column, _COLUMNS)
        name, sexes = self._one(species), ["female"] if column == "fecundity" else list(_SEX_COLORS)
        options: dict[str, Any] = {"classes": classes, "start": start, "stop": stop}
        values = [analysis.life_table(self._run, name, sex=sex, **options)[column] for sex in sexes]
        if column == "survivorship" and all(by_age.count() < 2 for by_age in values):
            raise ScenarioError(
                f"{name} has no survivorship, since its first class of age was not seen whole"
            )
        ax, drawn = axes.axes_or_new(ax), list[Any]()
        for sex, by_age in zip(sexes, values, strict=True):
            look: dict[str, Any] = {"color": _SEX_COLORS[sex], "label": sex, "linewidth": 1.5}
            if column == "survivorship":
                drawn += ax.plot(by_age.index, by_age, "o-", markersize=3, **look)
            else:
                drawn += [ax.stairs(by_age, _edges(by_age.index), baseline=None, **look)]
        ax.set(xlim=(0, None), ylim=(0, None if column == "fecundity" else 1.03))
        axes.label(ax, self._age_label(), _COLUMNS[column])
        axes.legend(ax, drawn, sexes)
        axes.title(ax, name)
        return ax
