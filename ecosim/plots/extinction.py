"""The plot of a sweep's risk of extinction."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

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
from ecosim.plots.sweep_units import in_shown_units, shown_label, start_note
from ecosim.scenarios import Scenario, clock

if TYPE_CHECKING:
    from ecosim.sweeps.results import Sweep

_MOST_LINES = 12


def _text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _percent(risks: pd.DataFrame) -> Any:
    return 100 * risks[["risk", "low", "high"]].to_numpy().T


def _lines(risks: pd.DataFrame, keys: list[str]) -> list[tuple[str, pd.DataFrame, Any]]:
    """The name, the rows and the colour of each line."""
    groups = list(risks.groupby(keys, sort=False, dropna=False)) if keys else [((), risks)]
    if len(groups) > _MOST_LINES:
        raise ScenarioError(f"{len(groups)} lines are too many for one plot; choose some points with where=")
    colors = axes.ordered_colors(len(groups))
    return [
        (", ".join(map(_text, key)), rows, color) for (key, rows), color in zip(groups, colors, strict=True)
    ]


def _over_time(ax: Axes, risks: pd.DataFrame, scenario: Scenario, color: Any) -> Any:
    """A tick marks the last count before a run was censored."""
    times, (risk, low, high) = axes.times(scenario, risks["time"].to_numpy()), _percent(risks)
    ax.fill_between(times, low, high, step="post", color=color, alpha=0.12, linewidth=0)
    last_seen = np.flatnonzero(np.diff(risks["censored"], prepend=0)).clip(1) - 1
    ax.plot(times[last_seen], risk[last_seen], "|", color=color, markersize=9, clip_on=False)
    ax.margins(x=0)
    return ax.plot(times, risk, drawstyle="steps-post", color=color)[0]


def _against(ax: Axes, risks: pd.DataFrame, values: "pd.Series[Any]", color: Any) -> Any:
    """`values` are those of the key in all lines."""
    places, is_number = risks[values.name].to_numpy(), values.dtype.kind in "iuf"
    if not is_number:
        places = (levels := pd.Index(values.unique())).get_indexer(pd.Index(places))
        ax.set_xticks(range(len(levels)), [_text(level) for level in levels], parse_math=False)
    elif values.dtype.kind != "f":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    order = np.argsort(places, kind="stable")
    risk, low, high = _percent(risks)[:, order]
    look: dict[str, Any] = {"fmt": "o-" if is_number else "o", "color": color, "markersize": 4, "capsize": 3}
    return ax.errorbar(places[order], risk, [risk - low, high - risk], **look).lines[0]


class ExtinctionPlots:
    """A part of `results.plot`."""

    _results: "Sweep"
    _pooled: Callable[[Where], str]

    def extinction_risk(
        self,
        *,
        species: str | None = None,
        threshold: int = 0,
        x: str | None = None,
        time: Instant | None = None,
        start: Instant | None = None,
        where: Where = None,
        ax: Axes | None = None,
    ) -> Axes:
        """The risk with its 95 % interval over time, a line a point; or at one time against the key `x`.

        That `time` is by default the end. The other options are those of `analysis.extinction_risk`.
        More than 12 points with seeds of their own, as a prediction has, are pooled into one line.
        """
        results, scenario = self._results, self._results.scenario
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
        risks = risks.assign(point=0) if pooled else in_shown_units(results, risks)
        last = risks.groupby("point").tail(1)
        keys = [
            key
            for key in results.parameters
            if key != x and key in last and last[key].nunique(dropna=False) > 1
        ]
        if (
            x is None and len(last) > 1 and (not keys or last.duplicated(keys).any())
        ):  # a design can repeat a point
            keys.append("point")
        lines, ax = _lines(risks if x is None else last, keys), axes.axes_or_new(ax)
        y = f"Risk of {f'{threshold} or fewer' if threshold else 'extinction'}: {name} (%)"
        notes = [f"{key} = {_text(value)}" for key, value in (where or {}).items()] + [
            pooled,
            *self._uncounted(last, name, where),
        ]
        if x is None:
            drawn = [_over_time(ax, rows, scenario, color) for _, rows, color in lines]
            axes.time_axis(ax, scenario, y)
        else:
            drawn = [_against(ax, rows, last[x], color) for _, rows, color in lines]
            axes.label(ax, shown_label(results, x, axes.parameter_label(x)), y)
            notes.insert(0, f"by {clock.moment_text(scenario, last['time'].iloc[0])}")
        ax.set_ylim(-2, 102)
        heading = ",\n".join(shown_label(results, key, key) for key in keys)
        axes.legend(ax, drawn if keys else [], [line[0] for line in lines], heading)
        axes.title(ax, "\n".join(filter(None, [*notes, start_note(results)])))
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
