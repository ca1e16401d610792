"""The plots of a sweep."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ecosim._base.errors import ScenarioError
from ecosim.analysis import mean_of
from ecosim.analysis.choices import known_name, known_names
from ecosim.analysis.points import Where
from ecosim.plots import axes
from ecosim.plots.bands import band, missing_runs_note
from ecosim.plots.counts import death_bars
from ecosim.plots.extinction import ExtinctionPlots
from ecosim.plots.facets import FacetPlots
from ecosim.plots.populations import PopulationAxes
from ecosim.plots.species import Names
from ecosim.plots.sweep_lines import MOST_LINES, Lines, is_number, levels_of
from ecosim.plots.sweep_units import in_shown_units, lowest_value, start_note
from ecosim.plots.sweep_words import Labels, Words, value_text

if TYPE_CHECKING:
    import xarray as xr

    from ecosim.sweeps.results import Sweep

FINISHED = ("complete", "stopped")
_TIMES = {"time", "gene_time"}


def _stopped(runs: pd.DataFrame) -> str:
    count = int((runs["status"] == "stopped").sum())
    return f"with {count} runs that were stopped early" * bool(count)


def series_names(results: "Sweep") -> list[str]:
    """Those of the scenario's series that some run has measured."""
    own = results.contents.own_measures()
    kept = (name for name in results.contents.measures() if name not in own)
    return [name.removeprefix("series.") for name in kept if name.startswith("series.")]


class SweepPlots(ExtinctionPlots, FacetPlots):
    """`results.plot`. Each plot takes `ax=` and returns the Axes.

    `where={"key": value}` keeps only the points that have those values; `{"point": 3}` picks one by number.
    Rounding does not matter: 0.3 finds the 0.30000000000000004 of an `arange`.
    Runs that a plot has to leave out, and parameters that it pools, are named above it.

    `labels={"key or measure": "text"}` gives words of your own. `dash` names a parameter whose values get a
    kind of dash each; where each point has a line and two parameters vary, the one with fewer values has.
    """

    def _by_point(self, data: "xr.Dataset", measure: str, where: Where) -> "dict[int, xr.DataArray]":
        """A measure in each point's finished runs. Pooled points all stand under the first."""
        import xarray as xr

        points, pooled = self._points(where).index, self._pooled(where)
        if len(points) > MOST_LINES and not pooled:
            raise ScenarioError(f"{len(points)} points are too many for one plot; choose some with where=")
        numbers, values = data["point"], data.get(f"measure.{measure}", data.get(measure))
        assert values is not None
        series = {}
        for point in points:
            at = dict(zip(numbers.dims, np.argwhere(numbers.to_numpy() == point)[0], strict=True))
            series[point] = values.isel(at).isel(replicate=data["status"].isel(at).isin(FINISHED).to_numpy())
        if pooled:
            return {points[0]: xr.concat(series.values(), "replicate", coords="minimal", compat="override")}
        return series

    def _bands(
        self, ax: Axes, series: "Mapping[int, xr.DataArray]", lines: Lines, words: Words, *, whole: bool
    ) -> None:
        for point, values in series.items():
            band(ax, values, whole=whole, scenario=self._results.scenario, **lines.look(point))
        lines.legend(ax, words)
        ax.margins(x=0)

    def _named(self, series: "Mapping[int, xr.DataArray]", where: Where) -> "dict[str, xr.DataArray]":
        """By the values that tell the points apart."""
        points = self._points(where).loc[list(series)]
        places, names = levels_of(points, [key for key in points.columns if points[key].nunique() > 1])
        if len(names) < len(series):
            return {f"point {point}": values for point, values in series.items()}
        return {names[places[point]]: values for point, values in series.items()}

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
        self,
        *,
        species: Names = None,
        where: Where = None,
        log: bool = False,
        dash: str | None = None,
        labels: Labels = None,
        ax: Axes | None = None,
    ) -> Axes:
        """The mean over replicates, in a band from their 5th to their 95th percentile.

        One point gets a line a species. Several get a line each, for one species, by default the first.
        """
        data, words = self._results.contents.default_measure("population"), Words(self._results, labels)
        series, lines = self._by_point(data, "population", where), self._point_lines(where, dash)
        several, first = bool(lines.keys or lines.dash), next(iter(series.values()))
        known = first["species"].to_numpy().tolist()
        shown = series.values() if self._panels is None else [data["population"]]  # the same in all panels
        lived = [name for name in known if any((s.sel(species=name) > 0).any() for s in shown)]
        usual = (lived or known)[: 1 if several else None]
        names = usual if species is None else known_names("species", species, known)
        if several and len(names) != 1:
            raise ScenarioError("for several points name one species, or choose one point with where=")
        scenario = self._results.scenario
        if several:
            ax, chosen = axes.axes_or_new(ax), {k: s.sel(species=names[0]) for k, s in series.items()}
            self._bands(ax, chosen, lines, words, whole=True)
            axes.count_axis(ax, log=log)
            axes.time_axis(ax, scenario, words.label(f"population.{names[0]}"))
        else:
            palette, counts = (
                axes.category_colors(known) | scenario.palette(),
                {n: first.sel(species=n) for n in names},
            )
            peaks = {n: max(np.nanmax(s.sel(species=n).to_numpy(), initial=0) for s in shown) for n in names}
            pair = PopulationAxes(ax, scenario, peaks, log=log)
            ax = pair.finish(
                [band(pair.of(n), counts[n], palette[n], whole=True, scenario=scenario) for n in names], names
            )
        if "population" in words.given:
            ax.set_ylabel(words.given["population"], parse_math=False)
        self._note(ax, words, where, *self._status_notes(where), start_note(self._results))
        return ax

    def series(
        self,
        name: str | None = None,
        *,
        where: Where = None,
        dash: str | None = None,
        labels: Labels = None,
        ax: Axes | None = None,
    ) -> Axes:
        """One of the scenario's series, by default the first, over time, as a band for each point."""
        if not (names := series_names(self._results)):
            raise ScenarioError("no run has a series; declare one under [series], or try the plot bands")
        name = names[0] if name is None else known_name("series", name, names)
        return self.bands(f"series.{name}", where=where, dash=dash, labels=labels, ax=ax)

    def bands(
        self,
        /,
        measure: str,
        *,
        where: Where = None,
        dash: str | None = None,
        ax: Axes | None = None,
        **labels: Any,
    ) -> Axes:
        """A band of any measure for each point, as in `bands("gene_mean", species="rabbit", gene="speed")`.

        Each time has the finished runs that have a value then; a gene has none once its species has died out.
        """
        # A text is a place on a measure's axis of that name, and anything else the plot's own labels.
        words = Words(
            self._results, None if isinstance(labels.get("labels"), str) else labels.pop("labels", None)
        )
        series = self._by_point(self._results.to_xarray(measure), measure, where)
        first = next(iter(series.values()))
        others = [str(name) for name in first.dims if name not in {"replicate", *_TIMES}]
        if not _TIMES & set(first.dims):
            raise ScenarioError(f"{measure} does not run over time; try the plot response")
        if set(labels) != set(others):
            wanted = " and ".join(f"{name}=" for name in others) or "no labels"
            raise ScenarioError(f"the bands of {measure} need {wanted}")
        for axis, name in labels.items():
            known_name(axis, name, first[axis].to_numpy().tolist())
        lines, ax, scenario = self._point_lines(where, dash), axes.axes_or_new(ax), self._results.scenario
        series = {point: values.sel(labels) for point, values in series.items()}
        self._bands(ax, series, lines, words, whole=False)
        column = ".".join([measure, *(str(labels[axis]) for axis in others)])
        axes.time_axis(ax, scenario, words.given.get(measure) or words.label(column))
        notes = [missing_runs_note(scenario, self._named(series, where)), start_note(self._results)]
        self._note(ax, words, where, *self._status_notes(where), *notes)
        return ax

    def deaths(self, *, where: Where = None, labels: Labels = None, ax: Axes | None = None) -> Axes:
        """The mean deaths in a run of one point, by species and cause."""
        series = self._by_point(self._results.contents.default_measure("deaths"), "deaths", where)
        words = Words(self._results, labels)
        if len(series) > 1:
            raise ScenarioError("deaths are drawn for one point; choose it with where=")
        (deaths,) = series.values()
        table, contents = _mean_deaths(deaths), self._results.contents
        if "named_deaths" in set(contents.measures()) - contents.own_measures():
            (named,) = self._by_point(
                contents.default_measure("named_deaths"), "named_deaths", where
            ).values()
            table = table.join(by_rule := _mean_deaths(named))
            table["removed"] = (table["removed"] - by_rule.sum(axis=1)).round(9)
        ax = axes.axes_or_new(ax)
        colors = axes.category_colors(table.columns)
        death_bars(
            ax,
            self._results.scenario,
            table[table.any(axis=1)],
            colors,
            words.given.get("deaths", "Mean deaths in a run"),
        )
        self._note(ax, words, where, *self._status_notes(where))
        return ax

    def _measured(
        self, measure: str, shown: list[str], where: Where, words: Words
    ) -> tuple[pd.DataFrame, list[str]]:
        """The finished runs that have a value, and notes on what the plot does not show."""
        runs = self._runs(where)
        known_name("measure", measure, [n for n in runs.columns[3:] if runs[n].dtype.kind in "biuf"])
        finished = runs[runs["status"].isin(FINISHED)]
        valued = finished[finished[measure].notna()].astype({measure: float})
        pooled = [key for key in self._results.parameters if key not in shown and runs[key].nunique() > 1]
        lacking = len(finished) - len(valued)
        notes = [
            f"pooled over {', '.join(map(words.name, pooled))}" * bool(pooled),
            self._left_out(where),
            f"{lacking} of {len(finished)} finished runs have no value" * bool(lacking),
            _stopped(valued),
        ]
        return valued, notes

    def _parameter(self, key: str | None, where: Where, taken: str | None = None) -> str:
        """By default the first that varies."""
        if key is not None:
            return known_name("parameter", key, [name for name in self._results.parameters if name != taken])
        points = self._all_points(where)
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
        dash: str | None = None,
        where: Where = None,
        labels: Labels = None,
        ax: Axes | None = None,
    ) -> Axes:
        """A column of `to_pandas()` against the parameter `x`: each run, and the mean with its 95 % interval.

        `by` names a second parameter, whose values get a colour each, and `dash` a third. Pooled runs of one
        replicate share a seed, so their mean counts as one value. A count's interval ends at 0.
        """
        words, points, x = Words(self._results, labels), self._all_points(where), self._parameter(x, where)
        by = None if by is None else self._parameter(by, where, x)
        if dash is not None:
            known_name("parameter", dash, [key for key in self._results.parameters if key != x])
        runs, notes = self._measured(measure, [x, by or x, dash or x], where, words)
        if by and points[by].nunique() > MOST_LINES:
            raise ScenarioError(f"{by} has {points[by].nunique()} values, too many for a line each")
        own_color = self._results.scenario.palette().get((measure.split(".") * 2)[1], "0.2")
        lines, ax = Lines(points, [by] if by else [], dash, own_color), axes.axes_or_new(ax)
        levels = None if is_number(points[x]) else pd.Index(points[x].unique())
        lowest = lowest_value(self._results, measure)
        for rows, look in lines.of(runs):
            _curve(
                ax,
                rows[x] if levels is None else levels.get_indexer(pd.Index(rows[x])),
                rows,
                measure,
                lowest,
                look,
            )
            lines.stagger(ax, rows)
        if levels is not None:
            ax.set_xticks(range(len(levels)), [value_text(level) for level in levels], parse_math=False)
        elif points[x].dtype.kind != "f":
            ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
        if ax.get_ylim()[0] < lowest == runs[measure].max():
            axes.count_axis(ax)
        lines.legend(ax, words)
        axes.label(ax, words.label(x), words.label(measure))
        self._note(ax, words, where, *notes)
        return ax

    def heatmap(
        self,
        measure: str,
        *,
        x: str | None = None,
        y: str | None = None,
        where: Where = None,
        labels: Labels = None,
        ax: Axes | None = None,
    ) -> Axes:
        """The mean of a column of `to_pandas()` over two parameters: cells for a grid, else dots."""
        x = self._parameter(x, where, y)
        y, words = self._parameter(y, where, x), Words(self._results, labels)
        (runs, notes), points = self._measured(measure, [x, y], where, words), self._points(where)
        by_replicate = runs.groupby([y, x, "replicate"])[measure].mean()
        means, ax = by_replicate.groupby(level=[y, x]).mean(), axes.axes_or_new(ax)
        rows, columns = (sorted(p.unique()) if is_number(p) else p.unique() for p in (points[y], points[x]))
        if len(rows) * len(columns) > 2 * len(points) and is_number(points[x]) and is_number(points[y]):
            dots = means.reset_index()
            image: Any = ax.scatter(dots[x], dots[y], c=means)
        else:
            cells = means.reindex(pd.MultiIndex.from_product([list(rows), list(columns)])).to_numpy()
            image = _cells(ax, cells.reshape(len(rows), -1), list(rows), list(columns))
        axes.color_bar(ax, image, words.given.get(measure) or f"{words.label(measure)}, mean")
        axes.label(ax, words.label(x), words.label(y), grid=False)
        self._note(ax, words, where, *notes)
        return ax


def _mean_deaths(deaths: "xr.DataArray") -> pd.DataFrame:
    runs = max(1, deaths.sizes["replicate"])  # none may have finished
    return pd.DataFrame((deaths.sum("replicate") / runs).to_pandas())


def _curve(
    ax: Axes, places: Any, runs: pd.DataFrame, measure: str, lowest: float, look: dict[str, Any]
) -> None:
    values = runs[measure]
    ax.plot(places, values, ".", color=look["color"], alpha=0.3, markeredgewidth=0)
    estimates: dict[Any, Any] = {  # every point has the same seeds, so only replicates are independent
        place: mean_of(group.groupby("replicate")[measure].mean(), lowest=lowest)
        for place, group in runs.groupby(np.asarray(places))
    }
    means, low, high, _ = np.transpose(list(estimates.values()))
    if len(estimates) == len(values) > MOST_LINES:  # a random sample, whose points no line joins
        look = look | {"linestyle": ""}
    ax.errorbar(
        list(estimates), means, [means - low, high - means], marker="o", markersize=4, capsize=3, **look
    )


def _cells(ax: Axes, cells: Any, rows: list[Any], columns: list[Any]) -> Any:
    image: Any = ax.pcolormesh(np.arange(len(columns)), np.arange(len(rows)), np.ma.masked_invalid(cells))
    for axis, values in ((ax.xaxis, columns), (ax.yaxis, rows)):
        shown = range(0, len(values), 1 + len(values) // 13)
        axis.set_ticks(shown, [value_text(values[place]) for place in shown], parse_math=False)
    for row, column in np.argwhere(np.isfinite(cells)) if cells.size <= 64 else ():
        ink = "black" if image.norm(cells[row, column]) > 0.6 else "white"
        ax.text(column, row, f"{cells[row, column]:.4g}", color=ink, ha="center", va="center", size="small")
    return image
