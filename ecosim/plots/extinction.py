"""The plot of a sweep's risk of extinction."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ecosim import analysis
from ecosim._base.errors import ScenarioError
from ecosim._base.units import Instant
from ecosim.analysis.choices import known_name
from ecosim.analysis.points import Where, chosen_points
from ecosim.plots import axes
from ecosim.plots.sweep_lines import PlotsOfSweep, is_number
from ecosim.plots.sweep_units import in_shown_units, start_note
from ecosim.plots.sweep_words import Labels, Words, value_text
from ecosim.scenarios import Scenario, clock

_OVER_THE_EDGE: dict[str, Any] = {"clip_on": False, "in_layout": False}


def _percent(risks: pd.DataFrame) -> Any:
    return 100 * risks[["risk", "low", "high"]].to_numpy().T


def _over_time(ax: Axes, risks: pd.DataFrame, scenario: Scenario, look: dict[str, Any]) -> None:
    """A tick marks the last count before a run was censored."""
    times, (risk, low, high) = axes.times(scenario, risks["time"].to_numpy()), _percent(risks)
    ax.fill_between(times, low, high, step="post", color=look["color"], alpha=0.12, linewidth=0)
    last_seen = np.flatnonzero(np.diff(risks["censored"], prepend=0)).clip(1) - 1
    ax.plot(times[last_seen], risk[last_seen], "|", color=look["color"], markersize=9, **_OVER_THE_EDGE)
    ax.margins(x=0)
    ax.plot(times, risk, drawstyle="steps-post", **look)


def _against(ax: Axes, risks: pd.DataFrame, values: "pd.Series[Any]", look: dict[str, Any]) -> None:
    """`values` are those of the key in all lines."""
    places = risks[values.name].to_numpy()
    if not is_number(values):
        places = (levels := pd.Index(values.unique())).get_indexer(pd.Index(places))
        ax.set_xticks(range(len(levels)), [value_text(level) for level in levels], parse_math=False)
    elif values.dtype.kind != "f":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    order = np.argsort(places, kind="stable")
    risk, low, high = _percent(risks)[:, order]
    ax.errorbar(places[order], risk, [risk - low, high - risk], marker="o", markersize=4, capsize=3, **look)


class ExtinctionPlots(PlotsOfSweep):
    """A part of `results.plot`."""

    def extinction_risk(
        self,
        *,
        species: str | None = None,
        threshold: int = 0,
        x: str | None = None,
        time: Instant | None = None,
        start: Instant | None = None,
        where: Where = None,
        dash: str | None = None,
        labels: Labels = None,
        ax: Axes | None = None,
    ) -> Axes:
        """The risk with its 95 % interval over time for each point, or at one time against the key `x`.

        That `time` is by default the end. The other options are those of `analysis.extinction_risk`.
        More than 12 points with seeds of their own, as a prediction has, are pooled into one line.
        """
        results, scenario, words = self._results, self._results.scenario, Words(self._results, labels)
        if x is not None:
            known_name("parameter", x, results.parameters)
        elif time is not None:
            raise ScenarioError("the risk at one time is drawn against a parameter; name it with x=")
        if species is None and len(scenario.species) != 1:
            raise ScenarioError("the sweep has several species; name one with species=")
        name = next(iter(scenario.species)) if species is None else species
        pooled = "" if x else self._pooled(where)
        risks = analysis.extinction_risk(
            results, name, threshold=threshold, times=time, start=start, where=where, pooled=bool(pooled)
        )
        risks = risks.assign(point=self._points(where).index[0]) if pooled else in_shown_units(results, risks)
        last, lines = risks.groupby("point").tail(1), self._point_lines(where, dash, x)
        ax, notes = axes.axes_or_new(ax), [pooled, *self._uncounted(last, name, where), start_note(results)]
        event = f"{threshold} or fewer" if threshold else "extinction"
        y = words.given.get("risk", f"Risk of {event}: {name} (%)")
        if x is None:
            for rows, look in lines.of(risks):
                _over_time(ax, rows, scenario, look)
            axes.time_axis(ax, scenario, y)
        else:
            values = self._all_points(where)[x]
            for rows, look in lines.of(last):
                _against(
                    ax, rows, values, look if is_number(values) or lines.dash else look | {"linestyle": ""}
                )
                lines.stagger(ax, rows)
            axes.label(ax, words.label(x), y)
            notes.insert(0, f"by {clock.moment_text(scenario, last['time'].iloc[0])}")
        ax.set_ylim(-2, 102)
        lines.legend(ax, words)
        self._note(ax, words, where, *notes)
        return ax

    def _uncounted(self, last: pd.DataFrame, species: str, where: Where) -> list[str]:
        """Notes, from the last row of each point."""
        runs = self._results.to_pandas()
        statuses, notes = (
            runs["status"][runs["point"].isin(chosen_points(self._results.design, where).index)].astype(str),
            [],
        )
        if censored := last["censored"].sum():
            others = ", ".join(
                f"{n} {name}" for name, n in statuses[statuses != "complete"].value_counts().items()
            )
            notes.append(
                f"{censored} of {len(statuses)} runs are censored"
                + f"; not complete: {others}" * bool(others)
            )
        if absent := last["absent"].sum():
            notes.append(f"{absent} of {len(statuses)} runs never had any {species}, and are left out")
        return notes
