"""Plots of a run's series and drivers."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ecosim._base.errors import ScenarioError
from ecosim.analysis.choices import known_names
from ecosim.analysis.series import series_units
from ecosim.plots import axes
from ecosim.plots.species import Names, PlotsOfRun
from ecosim.runs import dataframes
from ecosim.runs.recording import recording_of
from ecosim.scenarios import Scenario
from ecosim.scenarios.formulas import Driver


def _line(ax: Axes, values: "pd.Series[float]", color: str, *, steps: bool) -> Line2D:
    """It has a gap where a value is missing, and a dot for one between two gaps."""
    known = np.pad(np.isfinite(values.to_numpy()), 1)
    alone = known[1:-1] & ~known[:-2] & ~known[2:]
    dots: dict[str, Any] = {"marker": ".", "markevery": alone} if alone.any() else {}
    return ax.plot(values, color=color, drawstyle="steps-post" if steps else "default", **dots)[0]


def _draw(
    ax: Axes,
    scenario: Scenario,
    shown: "Mapping[str, pd.Series[float]]",
    colors: Mapping[str, str],
    units: Mapping[str, str],
    what: str,
    stepwise: Collection[str] = (),
) -> Axes:
    """`what` names the axis where there are several lines."""
    shown = {name: axes.over_time(scenario, values) for name, values in shown.items()}
    drawn = [_line(ax, values, colors[name], steps=name in stepwise) for name, values in shown.items()]
    names = [axes.with_unit(name, units.get(name, "")) for name in shown]
    own_units = {units.get(name, "") for name in shown}
    shared = own_units.pop() if len(own_units) == 1 else "units as in the legend"
    axes.legend(ax, drawn, names)
    axes.time_axis(ax, scenario, names[0] if len(names) == 1 else axes.with_unit(what, shared))
    if infinite := [name for name, values in shown.items() if np.isinf(values).any()]:
        axes.title(ax, f"infinite values are left out: {', '.join(infinite)}")
    for values in shown.values():  # so that a gap at either end shows
        ends = ax.convert_xunits(  # type: ignore[no-untyped-call]
            values.index.to_numpy()[:: max(1, len(values) - 1)]
        )
        ax.update_datalim([(time, 0) for time in ends], updatey=False)
    ax.margins(x=0)
    return ax


def _is_stepwise(driver: Driver) -> bool:
    return driver.every is not None or (driver.value is None and not driver.interpolate)


class SeriesPlots(PlotsOfRun):
    """Drivers and the scenario's series need `Record.counts`."""

    def series(self, names: Names = None, *, ax: Axes | None = None) -> Axes:
        """The scenario's series, and what `sim.log` was given, over time; by default every one."""
        run, table = self._run, self._run.series
        own = dataframes.scenario_series(recording_of(run).store)
        if table.empty and run.scenario.series and not run.record.counts:
            raise ScenarioError("this run has no series: Record.counts was off")
        if table.empty:
            raise ScenarioError(
                "this run has no series; declare one under [series], or call sim.log(name, value) in a hook"
            )
        chosen = list(table.columns) if names is None else known_names("series", names, table.columns)
        # A logged one has times of its own, whereas a NaN in the scenario's is a mean over nobody.
        shown = {name: own[name] if name in own else table[name].dropna() for name in chosen}
        what = "Value" if any(name in own for name in chosen) else "Logged value"
        colors = axes.category_colors(table.columns)
        return _draw(
            axes.axes_or_new(ax), self._run.scenario, shown, colors, series_units(run.scenario), what
        )

    def drivers(self, names: Names = None, *, ax: Axes | None = None) -> Axes:
        """The drivers at each count; by default every one. One that holds its value is drawn in steps."""
        declared = self._run.scenario.drivers
        if not declared:
            raise ScenarioError("this run has no drivers; declare one under [drivers]")
        table, chosen = (
            self._run.drivers,
            declared if names is None else known_names("driver", names, declared),
        )
        shown, colors = {name: table[name] for name in chosen}, axes.category_colors(declared)
        stepwise = [name for name in chosen if _is_stepwise(declared[name])]
        return _draw(axes.axes_or_new(ax), self._run.scenario, shown, colors, {}, "Value", stepwise)
