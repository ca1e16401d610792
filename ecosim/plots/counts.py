"""Plots of a run's counts: populations, deaths, food and states."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.dates import date2num

from ecosim._base.errors import ScenarioError
from ecosim.analysis.choices import known_names
from ecosim.plots import axes
from ecosim.plots.populations import PopulationAxes, scarce
from ecosim.plots.species import Names, PlotsOfRun
from ecosim.render.coloring import state_colors
from ecosim.scenarios import Scenario

_JOULES = ("J", "kJ", "MJ", "GJ", "TJ", "PJ")


def divided_bars(ax: Axes, table: pd.DataFrame, colors: dict[str, str]) -> None:
    """A bar for each row, divided among the columns that are not all zero."""
    table = table.loc[:, table.any()]
    places, starts = np.arange(len(table)), table.cumsum(axis=1) - table
    bars = [
        ax.barh(places, table[name], left=starts[name], color=colors[name], label=name, height=0.7)[0]
        for name in table.columns
    ]
    ax.set_yticks(places, table.index, parse_math=False)
    ax.set_ylim(max(1, len(table)) - 0.4, -0.6)
    axes.legend(ax, bars, list(table.columns))


def death_bars(ax: Axes, scenario: Scenario, table: pd.DataFrame, colors: dict[str, str], what: str) -> None:
    """From a row for each species and a column for each cause."""
    totals = table.sum(axis=1)
    if in_shares := bool(scarce(scenario, {str(name): total for name, total in totals.items()})):
        names = [f"{name}\n({total:,.0f} dead)" for name, total in totals.items()]
        table = (100 * table.div(totals, axis=0).fillna(0)).set_axis(names)
    divided_bars(ax, table, colors)
    axes.label(ax, f"{what} ({'%' if in_shares else 'animals'})", "Species", grid=False)


def _by_species(values: "pd.Series[float]", names: list[str]) -> pd.DataFrame:
    return pd.DataFrame([values[name] for name in names], index=names)


class CountPlots(PlotsOfRun):
    """Plots that need only `Record.counts`."""

    def populations(
        self, *, species: Names = None, stacked: bool = False, log: bool = False, ax: Axes | None = None
    ) -> Axes:
        """The number of each species over time, as lines or `stacked`; with `log`, on a logarithmic axis.

        In a wildlife run, a species that never reaches a tenth of the commonest has its own axis.
        """
        if stacked and log:
            raise ScenarioError("choose stacked or log: on a logarithmic axis, stacked areas mislead")
        names = self._chosen(species)
        table, scenario = self._run.populations[names], self._run.scenario
        if stacked:
            axes.stack(ax := axes.axes_or_new(ax), table, self._colors(names))
            axes.count_axis(ax)
            axes.time_axis(ax, scenario, axes.POPULATION)
            return ax
        pair = PopulationAxes(ax, scenario, {name: table[name].max() for name in names}, log=log)
        lines = [
            pair.of(name).plot(table.index, table[name].to_numpy(), color=color, label=name)[0]
            for name, color in zip(names, self._colors(names), strict=True)
        ]
        return pair.finish(lines, names)

    def deaths(self, *, species: Names = None, over_time: bool = False, ax: Axes | None = None) -> Axes:
        """The deaths in this run by cause, as a bar for each species or, with `over_time`, a running sum.

        Where the totals of a wildlife run differ tenfold, the bars show shares.
        """
        names, deaths = self._chosen(species), self._run.deaths_by_cause
        deaths -= deaths.iloc[0]  # the counts go back to the simulation's start, and a run may begin later
        colors = axes.category_colors(deaths.columns.unique("cause"))
        ax = axes.axes_or_new(ax)
        if over_time:
            table = deaths[names].T.groupby("cause", sort=False).sum().T
            table = table.loc[:, table.any()]
            axes.stack(ax, table, [colors[cause] for cause in table.columns])
            axes.count_axis(ax)
            axes.time_axis(ax, self._run.scenario, "Deaths so far (animals)")
            axes.title(ax, ", ".join(names))
        else:
            death_bars(ax, self._run.scenario, _by_species(deaths.iloc[-1], names), colors, "Deaths")
        return ax

    def food(self, *, kinds: Names = None, log: bool = False, ax: Axes | None = None) -> Axes:
        """The stock of berries, carrots, carrion and finite grass over time, or of each forage.

        Berries and carrots are counted; carrion and grass are in the units of hunger that they take away.
        """
        units = {"berries": "number", "carrots": "number", "carrion": "hunger units", "grass": "hunger units"}
        stock, scenario, what = self._run.food, self._run.scenario, "Food"
        if axes.is_dated(scenario):
            if stock.columns.empty:
                raise ScenarioError("this run has no forage; declare some under [forage]")
            power = int(np.clip(np.log10(max(1, stock.to_numpy().max(initial=0))) // 3, 0, len(_JOULES) - 1))
            stock, units, what = stock / 1000.0**power, dict.fromkeys(stock.columns, _JOULES[power]), "Forage"
        colors = axes.category_colors(units)
        names = [k for k in units if stock[k].any()] if kinds is None else known_names("food", kinds, units)
        table, ax = stock[names], axes.axes_or_new(ax)
        table = table.rename(columns=lambda name: axes.with_unit(name, units[name]))
        axes.lines(ax, table, [colors[name] for name in names])
        axes.count_axis(ax, log=log)
        axes.time_axis(
            ax, scenario, f"{what} ({' or '.join(dict.fromkeys(units[n] for n in names)) or 'none'})"
        )
        return ax

    def states(self, *, species: Names = None, over_time: bool = False, ax: Axes | None = None) -> Axes:
        """The share of time that each species spent in each state or, with `over_time`, that of animals."""
        names, states = self._chosen(species), self._run.states
        ax = axes.axes_or_new(ax)
        colors = state_colors(states.columns.unique("state"))
        if over_time:
            table = states[names].T.groupby("state").sum().T.reindex(columns=list(colors))
            table = table.loc[:, table.any()]
            shares = 100 * table.div(table.sum(axis=1), axis=0).fillna(0)
            axes.stack(ax, shares, [colors[state] for state in shares.columns])
            ax.set_ylim(0, 100)
            axes.time_axis(ax, self._run.scenario, "Share of animals (%)")
            axes.title(ax, ", ".join(names))
        else:
            table = _by_species(states.sum(), names).reindex(columns=list(colors))
            divided_bars(ax, 100 * table.div(table.sum(axis=1), axis=0).fillna(0), colors)
            ax.set_xlim(0, 100)
            axes.label(ax, "Share of time (%)", "Species", grid=False)
        return ax

    def phase(self, *, prey: Names = None, predator: Names = None, ax: Axes | None = None) -> Axes:
        """Predators against prey, coloured by time. By default all hunters against all that they hunt."""
        diets = {name: self._run.scenario.species[name].eats for name in self._chosen(None)}
        hunters = self._chosen(predator) if predator else [n for n in diets if diets.keys() & diets[n]]
        eaten = {food for name in hunters for food in self._run.scenario.species[name].eats}
        hunted = self._chosen(prey) if prey else [name for name in diets if name in eaten]
        if not hunters or not hunted:
            raise ScenarioError("no species of this run hunts another; name prey= and predator=")
        counts = self._run.populations
        points = np.column_stack([counts[hunted].sum(axis=1), counts[hunters].sum(axis=1)])
        path = LineCollection(list(np.stack([points[:-1], points[1:]], axis=1)), capstyle="round")
        times, is_dated = counts.index.to_numpy()[1:], axes.is_dated(self._run.scenario)
        path.set_array(date2num(times) if is_dated else times)  # type: ignore[no-untyped-call]
        ax = axes.axes_or_new(ax)
        ax.add_collection(path)
        ax.plot(*points[0], "o", color="0.15")
        ax.annotate("start", points[0], xytext=(5, 5), textcoords="offset points")
        bar = axes.color_bar(ax, path, "Date" if is_dated else axes.TIME)
        if is_dated:
            axes.date_ticks(bar.ax.yaxis)
        axes.label(ax, f"Prey: {' + '.join(hunted)} (animals)", f"Predators: {' + '.join(hunters)} (animals)")
        return ax
