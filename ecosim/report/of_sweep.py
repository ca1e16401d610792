"""What a sweep's report shows."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pandas as pd

from ecosim.analysis import mean_of
from ecosim.plots.bands import SPREAD
from ecosim.plots.sweep_plots import FINISHED, MOST_LINES, SweepPlots
from ecosim.report.section import Section
from ecosim.sweeps.results import Sweep

_MOST_ROWS, _MOST_PLOTS = 200, 24


def _first(count: int, most: int, things: str) -> str:
    return f" These are the first {most} of {count:,} {things}." * (count > most)


def _measures(results: Sweep, runs: pd.DataFrame, species: list[str]) -> list[str]:
    """The user's own, then each species' final number."""
    numbers = [name for name in runs.columns if runs[name].dtype.kind in "biuf"]
    prefixes = tuple(f"{name}." for name in results._own_measures())
    own = [name for name in numbers if f"{name}.".startswith(prefixes) and name not in results.parameters]
    final = [column for name in species if (column := f"final_population.{name}") in numbers]
    return list(dict.fromkeys([*own, *final]))


def _mean(values: "pd.Series[float]") -> str:
    estimate = mean_of(values)
    return f"{estimate}" + f" (n = {estimate.replicates})" * (0 < estimate.replicates < len(values))


def _summary(results: Sweep, finished: pd.DataFrame, measures: list[str]) -> Section:
    points = results.design.head(_MOST_ROWS)
    groups = [finished[finished["point"] == point] for point in points.index]
    counts = {"finished runs": [len(group) for group in groups]}
    note = "The mean over each point's finished runs, or the n that have a value, with its 95 % interval."
    if any(stopped := [int((group["status"] == "stopped").sum()) for group in groups]):
        counts["of them stopped early"] = stopped
        note += " A run that was stopped early counts with its values at that time."
    columns = {name: [_mean(group[name]) for group in groups] for name in measures[:_MOST_PLOTS]}
    table = points.assign(**counts | columns).reset_index()
    return Section("Results", note=note + _first(len(results.design), _MOST_ROWS, "points"), table=table)


def _responses(plot: SweepPlots, design: pd.DataFrame, measures: list[str]) -> Section:
    varying = [key for key in design.columns if design[key].nunique() > 1]
    plots: dict[str, Callable[..., Any]] = {}
    for name in measures:
        for key in varying:
            others = [other for other in varying if other != key]
            by = others[0] if len(others) == 1 and design[others[0]].nunique() <= MOST_LINES else None
            plots[f"{name} against {key}."] = partial(plot.response, name, x=key, by=by)
        if len(varying) > 1:
            plots[f"{name} over two parameters."] = partial(plot.heatmap, name, x=varying[0], y=varying[1])
    note = "Each run is a faint dot; bars are 95 % intervals of the mean over replicates."
    shown = dict(list(plots.items())[:_MOST_PLOTS])
    return Section("Responses", shown, note + _first(len(plots), _MOST_PLOTS, "plots"))


def _populations(plot: SweepPlots, points: int, species: list[str]) -> Section:
    if 1 < points <= MOST_LINES:
        plots = {f"{name} at each point.": partial(plot.populations, species=name) for name in species}
    else:
        shown = range(min(points, MOST_LINES))
        plots = {f"Point {point}.": partial(plot.populations, where={"point": point}) for point in shown}
    return Section("Populations", {**plots}, f"Each shows {SPREAD}.{_first(points, MOST_LINES, 'points')}")


def sweep_sections(results: Sweep) -> Iterator[Section]:
    runs, plot, design = results.to_pandas(), SweepPlots(results), results.design
    is_finished = runs["status"].isin(FINISHED)
    if len(troubled := runs[~is_finished & (runs["status"] != "pending")]):
        table = troubled[["point", "replicate", "status", "reason"]].head(_MOST_ROWS)
        note = "They count in no mean of the results." + _first(len(troubled), _MOST_ROWS, "runs")
        yield Section("Runs that did not finish", note=note, table=table)
    if not is_finished.any():
        yield Section("Results", note="No run has finished.")
        return
    counts = results._default("population")["population"]
    species = [name for name in counts["species"].to_numpy().tolist() if counts.sel(species=name).max() > 0]
    measures = _measures(results, runs, species)
    yield _summary(results, runs[is_finished], measures)
    yield _populations(plot, len(design), species)
    if len(design) > 1:
        yield _responses(plot, design, measures)
