"""The plots of a sweep."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ecosim._base.errors import ScenarioError
from ecosim.analysis import Estimate, mean_of
from ecosim.analysis.choices import known_name, listed
from ecosim.analysis.points import Where, chosen_points
from ecosim.analysis.series import series_units
from ecosim.plots import axes
from ecosim.plots.axes import gene_label, measure_label, parameter_label
from ecosim.plots.bands import band, missing_runs_note
from ecosim.plots.counts import death_bars
from ecosim.plots.extinction import ExtinctionPlots
from ecosim.plots.populations import PopulationAxes
from ecosim.plots.species import Names
from ecosim.plots.sweep_units import in_shown_units, shown_label, start_note
from ecosim.scenarios import Scenario

if TYPE_CHECKING:
    import xarray as xr

    from ecosim.sweeps.results import Sweep

MOST_LINES = 12
FINISHED = ("complete", "stopped")
_TIMES = {"time", "gene_time"}


def _text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _described(values: Mapping[Any, Any]) -> str:
    return ", ".join(f"{key} = {_text(value)}" for key, value in values.items())


def _is_number(values: "pd.Series[Any]") -> bool:
    return values.dtype.kind in "iuf"


def _stopped(runs: pd.DataFrame) -> str:
    count = int((runs["status"] == "stopped").sum())
    return f"with {count} runs that were stopped early" * bool(count)


def _note(ax: Axes, where: Where, *notes: str) -> None:
    axes.title(ax, "\n".join(filter(None, [_described(where or {}), *notes])))


def series_names(results: "Sweep") -> list[str]:
    """Those of the scenario's series that some run has measured."""
    own = results.contents.own_measures()
    kept = (name for name in results.contents.measures() if name not in own)
    return [name.removeprefix("series.") for name in kept if name.startswith("series.")]


class SweepPlots(ExtinctionPlots):
    """`results.plot`. Each plot takes `ax=` and returns the Axes.

    `where={"key": value}` keeps only the points that have those values; `{"point": 3}` picks one by number.
    Rounding does not matter: 0.3 finds the 0.30000000000000004 of an `arange`.
    Runs that a plot has to leave out, and parameters that it pools, are named above it.
    """

    def __init__(self, results: "Sweep") -> None:
        self._results = results

    def _points(self, where: Where) -> pd.DataFrame:
        return in_shown_units(self._results, chosen_points(self._results.design, where))

    def _key_label(self, key: str) -> str:
        return shown_label(self._results, key, parameter_label(key))

    def _pooled(self, where: Where) -> str:
        """Many points with seeds of their own, as a prediction has, are drawn as one's replicates."""
        many = self._results.contents.plan.independent_seeds and len(self._points(where)) > MOST_LINES
        return f"pooled over {len(self._points(where)):,} points" if many else ""

    def _by_point(
        self, data: "xr.Dataset", measure: str, where: Where
    ) -> "tuple[dict[str, xr.DataArray], str]":
        """A measure in each point's finished runs, by the values that tell the points apart; their keys."""
        import xarray as xr

        points, pooled = self._points(where), self._pooled(where)
        if len(points) > MOST_LINES and not pooled:
            raise ScenarioError(f"{len(points)} points are too many for one plot; choose some with where=")
        varying, numbers = points.loc[:, points.nunique() > 1], data["point"]
        values = data.get(f"measure.{measure}", data.get(measure))
        assert values is not None
        series = {}
        for point, row in zip(points.index, varying.astype(object).to_numpy(), strict=True):
            place = np.argwhere(numbers.to_numpy() == point)[0]
            name = ", ".join(map(_text, row)) or f"point {point}"
            name += f" (point {point})" * (name in series)
            at = dict(zip(numbers.dims, place, strict=True))
            series[name] = values.isel(at).isel(replicate=data["status"].isel(at).isin(FINISHED).to_numpy())
        if pooled:
            return {pooled: xr.concat(series.values(), "replicate", coords="minimal", compat="override")}, ""
        return series, ",\n".join(shown_label(self._results, key, key) for key in varying.columns)

    def _runs(self, where: Where) -> pd.DataFrame:
        runs = in_shown_units(self._results, self._results.to_pandas())
        return runs[runs["point"].isin(self._points(where).index)]

    def _left_out(self, where: Where) -> str:
        status = self._runs(where)["status"]
        counts = status[~status.isin(FINISHED)].astype(str).value_counts()
        named = ", ".join(f"{count} {name}" for name, count in counts.items())
        return f"left out, of {len(status)} runs: {named}" if named else ""

    def _status_notes(self, where: Where) -> list[str]:
        return [self._pooled(where), self._left_out(where), _stopped(self._runs(where))]

    def populations(
        self, *, species: Names = None, where: Where = None, log: bool = False, ax: Axes | None = None
    ) -> Axes:
        """The mean over replicates, in a band from their 5th to their 95th percentile.

        One point gets a line a species. Several get a line each, for one species, by default the first.
        """
        series, heading = self._by_point(
            self._results.contents.default_measure("population"), "population", where
        )
        first = next(iter(series.values()))
        known = first["species"].to_numpy().tolist()
        lived = [name for name in known if any((s.sel(species=name) > 0).any() for s in series.values())]
        usual = (lived or known)[: 1 if len(series) > 1 else None]
        names = usual if species is None else listed("species", species, known)
        if len(series) > 1 and len(names) != 1:
            raise ScenarioError("for several points name one species, or choose one point with where=")
        scenario = self._results.scenario
        if len(series) > 1:
            ax, chosen = axes.axes_or_new(ax), {k: s.sel(species=names[0]) for k, s in series.items()}
            _point_bands(ax, scenario, chosen, heading, whole=True)
            axes.count_axis(ax, log=log)
            axes.time_axis(ax, scenario, f"Population: {names[0]} (animals)")
            ax.margins(x=0)
        else:
            palette, counts = (
                axes.category_colors(known) | scenario.palette(),
                {n: first.sel(species=n) for n in names},
            )
            peaks = {n: np.nanmax(values.to_numpy(), initial=0) for n, values in counts.items()}
            pair = PopulationAxes(ax, scenario, peaks, log=log)
            ax = pair.finish(
                [band(pair.of(n), counts[n], palette[n], whole=True, scenario=scenario) for n in names], names
            )
        _note(ax, where, *self._status_notes(where), start_note(self._results))
        return ax

    def series(self, name: str | None = None, *, where: Where = None, ax: Axes | None = None) -> Axes:
        """One of the scenario's series, by default the first, over time: a band a point."""
        if not (names := series_names(self._results)):
            raise ScenarioError("no run has a series; declare one under [series], or try the plot bands")
        name = names[0] if name is None else known_name("series", name, names)
        return self.bands(f"series.{name}", where=where, ax=ax)

    def _measure_label(self, measure: str) -> str:
        group, _, name = measure.partition(".")
        if group in ("series", "final_series"):
            return axes.with_unit(measure, series_units(self._results.scenario).get(name, ""))
        return shown_label(self._results, measure, measure_label(measure))

    def bands(self, /, measure: str, *, where: Where = None, ax: Axes | None = None, **labels: str) -> Axes:
        """Any measure over time, a band a point, as in `bands("gene_mean", species="rabbit", gene="speed")`.

        Each time has the finished runs that have a value then; a gene has none once its species has died out.
        """
        series, heading = self._by_point(self._results.to_xarray(measure), measure, where)
        first = next(iter(series.values()))
        others = [str(name) for name in first.dims if name not in {"replicate", *_TIMES}]
        if not _TIMES & set(first.dims):
            raise ScenarioError(f"{measure} does not run over time; try the plot response")
        if set(labels) != set(others):
            wanted = " and ".join(f"{name}=" for name in others) or "no labels"
            raise ScenarioError(f"the bands of {measure} need {wanted}")
        for axis, name in labels.items():
            known_name(axis, name, first[axis].to_numpy().tolist())
        ax = axes.axes_or_new(ax)
        series = {name: values.sel(labels) for name, values in series.items()}
        _point_bands(ax, scenario := self._results.scenario, series, heading, whole=False)
        shown = [gene_label(name) if axis == "gene" else name for axis, name in labels.items()]
        axes.time_axis(
            ax, scenario, f"{measure}: {', '.join(shown)}" if shown else self._measure_label(measure)
        )
        ax.margins(x=0)
        notes = [missing_runs_note(scenario, series), start_note(self._results)]
        _note(ax, where, *self._status_notes(where), *notes)
        return ax

    def deaths(self, *, where: Where = None, ax: Axes | None = None) -> Axes:
        """The mean deaths in a run of one point, by species and cause."""
        series, _ = self._by_point(self._results.contents.default_measure("deaths"), "deaths", where)
        if len(series) > 1:
            raise ScenarioError("deaths are drawn for one point; choose it with where=")
        (deaths,) = series.values()
        table, contents = _mean_deaths(deaths), self._results.contents
        if "named_deaths" in set(contents.measures()) - contents.own_measures():
            (named,) = self._by_point(contents.default_measure("named_deaths"), "named_deaths", where)[
                0
            ].values()
            table = table.join(by_rule := _mean_deaths(named))
            table["removed"] = (table["removed"] - by_rule.sum(axis=1)).round(9)
        ax = axes.axes_or_new(ax)
        colors = axes.category_colors(table.columns)
        death_bars(ax, self._results.scenario, table[table.any(axis=1)], colors, "Mean deaths in a run")
        _note(ax, where, *self._status_notes(where))
        return ax

    def _measured(self, measure: str, shown: list[str], where: Where) -> tuple[pd.DataFrame, list[str]]:
        """The finished runs that have a value, and notes on what the plot does not show."""
        runs = self._runs(where)
        known_name("measure", measure, [n for n in runs.columns[3:] if runs[n].dtype.kind in "biuf"])
        finished = runs[runs["status"].isin(FINISHED)]
        valued = finished[finished[measure].notna()].astype({measure: float})
        pooled = [key for key in self._results.parameters if key not in shown and runs[key].nunique() > 1]
        lacking = len(finished) - len(valued)
        notes = [
            f"pooled over {', '.join(pooled)}" * bool(pooled),
            self._left_out(where),
            f"{lacking} of {len(finished)} finished runs have no value" * bool(lacking),
            _stopped(valued),
        ]
        return valued, notes

    def _parameter(self, key: str | None, where: Where, taken: str | None = None) -> str:
        """By default the first that varies."""
        if key is not None:
            return known_name("parameter", key, [name for name in self._results.parameters if name != taken])
        points = self._points(where)
        free = [name for name in points.columns if name != taken]
        if not free:
            raise ScenarioError(
                f"this plot needs a sweep over {'two parameters' if taken else 'a parameter'}"
            )
        return str(next((name for name in free if points[name].nunique() > 1), free[0]))

    def response(
        self,
        measure: str,
        *,
        x: str | None = None,
        by: str | None = None,
        where: Where = None,
        ax: Axes | None = None,
    ) -> Axes:
        """A column of `to_pandas()` against the parameter `x`: each run, and the mean with its 95 % interval.

        `by` names a second parameter, whose values get a line each. Pooled runs of one replicate share a
        seed, so their mean counts as one value.
        """
        x = self._parameter(x, where)
        by = None if by is None else self._parameter(by, where, x)
        runs, notes = self._measured(measure, [x, by or x], where)
        groups = dict(iter(runs.groupby(by, sort=_is_number(runs[by])))) if by else {"": runs}
        if len(groups) > MOST_LINES:
            raise ScenarioError(f"{by} has {len(groups)} values, too many for a line each")
        own_color = self._results.scenario.palette().get((measure.split(".") * 2)[1], "0.2")
        colors, ax = axes.ordered_colors(len(groups)) if by else [own_color], axes.axes_or_new(ax)
        levels = None if _is_number(runs[x]) else pd.Index(self._points(where)[x].unique())
        curves = [
            _curve(ax, group[x] if levels is None else levels.get_indexer(group[x]), group, measure, color)
            for group, color in zip(groups.values(), colors, strict=True)
        ]
        if levels is not None:
            ax.set_xticks(range(len(levels)), [_text(level) for level in levels], parse_math=False)
        if by:
            axes.legend(ax, curves, [_text(value) for value in groups], self._key_label(by))
        axes.label(ax, self._key_label(x), self._measure_label(measure))
        _note(ax, where, *notes)
        return ax

    def heatmap(
        self,
        measure: str,
        *,
        x: str | None = None,
        y: str | None = None,
        where: Where = None,
        ax: Axes | None = None,
    ) -> Axes:
        """The mean of a column of `to_pandas()` over two parameters: cells for a grid, else dots."""
        x = self._parameter(x, where, y)
        y = self._parameter(y, where, x)
        (runs, notes), points = self._measured(measure, [x, y], where), self._points(where)
        by_replicate = runs.groupby([y, x, "replicate"])[measure].mean()
        means, ax = by_replicate.groupby(level=[y, x]).mean(), axes.axes_or_new(ax)
        rows, columns = (sorted(p.unique()) if _is_number(p) else p.unique() for p in (points[y], points[x]))
        if len(rows) * len(columns) > 2 * len(points) and _is_number(points[x]) and _is_number(points[y]):
            dots = means.reset_index()
            image: Any = ax.scatter(dots[x], dots[y], c=means)
        else:
            cells = means.reindex(pd.MultiIndex.from_product([list(rows), list(columns)])).to_numpy()
            image = _cells(ax, cells.reshape(len(rows), -1), list(rows), list(columns))
        axes.color_bar(ax, image, f"mean {self._measure_label(measure)}")
        axes.label(ax, self._key_label(x), self._key_label(y), grid=False)
        _note(ax, where, *notes)
        return ax


def _mean_deaths(deaths: "xr.DataArray") -> pd.DataFrame:
    runs = max(1, deaths.sizes["replicate"])  # none may have finished
    return pd.DataFrame((deaths.sum("replicate") / runs).to_pandas())


def _point_bands(
    ax: Axes, scenario: Scenario, series: "Mapping[str, xr.DataArray]", heading: str, *, whole: bool
) -> None:
    pairs = zip(series.values(), axes.ordered_colors(len(series)), strict=True)
    lines = [band(ax, values, color, whole=whole, scenario=scenario) for values, color in pairs]
    if len(series) > 1:
        axes.legend(ax, lines, list(series), heading)


def _curve(ax: Axes, places: Any, runs: pd.DataFrame, measure: str, color: Any) -> Any:
    values = runs[measure]
    ax.plot(places, values, ".", color=color, alpha=0.3, markeredgewidth=0)
    estimates: dict[Any, Estimate] = {  # every point has the same seeds, so only replicates are independent
        place: mean_of(group.groupby("replicate")[measure].mean())
        for place, group in runs.groupby(np.asarray(places))
    }
    means = [estimate.value for estimate in estimates.values()]
    margins = [estimate.high - estimate.value for estimate in estimates.values()]
    joined = "-" if len(estimates) < len(values) or len(values) <= MOST_LINES else ""  # not a random sample
    drawn = ax.errorbar(
        list(estimates), means, margins, fmt=f"o{joined}", color=color, markersize=4, capsize=3
    )
    return drawn.lines[0]


def _cells(ax: Axes, cells: Any, rows: list[Any], columns: list[Any]) -> Any:
    image: Any = ax.pcolormesh(np.arange(len(columns)), np.arange(len(rows)), np.ma.masked_invalid(cells))
    for axis, values in ((ax.xaxis, columns), (ax.yaxis, rows)):
        shown = range(0, len(values), 1 + len(values) // 13)
        axis.set_ticks(shown, [_text(values[place]) for place in shown], parse_math=False)
    for row, column in np.argwhere(np.isfinite(cells)) if cells.size <= 64 else ():
        ink = "black" if image.norm(cells[row, column]) > 0.6 else "white"
        ax.text(column, row, f"{cells[row, column]:.4g}", color=ink, ha="center", va="center", size="small")
    return image
