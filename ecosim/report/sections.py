"""What a report shows of a run or a sweep. It leaves out what was not recorded."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ecosim._base.errors import RenderError, ScenarioError
from ecosim.analysis import Estimate, extinction_risk, mean_of
from ecosim.plots.axes import new_axes
from ecosim.plots.bands import SPREAD
from ecosim.plots.species import present_species
from ecosim.plots.sweep_lines import MOST_LINES
from ecosim.plots.sweep_plots import FINISHED, SweepPlots, series_names
from ecosim.plots.sweep_units import as_shown, lowest_value
from ecosim.report.formulas import formulas_as_toml
from ecosim.runs.layers import RecordedLayers
from ecosim.runs.recording import recording_of
from ecosim.runs.run import Run
from ecosim.scenarios import Scenario
from ecosim.scenarios.clock import is_dated
from ecosim.sweeps.arrays import apart
from ecosim.sweeps.results import Sweep

_Plots = dict[str, Callable[..., Any]]
_MOST_ROWS, _MOST_PLOTS = 200, 24
_PICTURE_SIZE = (760, 480)


@dataclass(frozen=True)
class Section:
    heading: str
    plots: _Plots = field(default_factory=dict)
    """By caption; each takes `ax=`."""
    note: str = ""
    table: pd.DataFrame | None = None
    text: str = ""
    """Shown as it is, line by line."""
    has_words: bool = False
    """Whether the table holds words, which are set from the left."""


def _counts(run: Run, present: list[str]) -> Iterator[Section]:
    plot = run.plot
    populations: _Plots = {
        "The living of each species.": plot.populations,
        "The same, stacked.": partial(plot.populations, stacked=True),
    }
    is_wildlife = is_dated(run.scenario)
    if not is_wildlife or run.scenario.labels()["forage"]:
        populations["The stock of food."] = plot.food
    if any(set(run.scenario.species[name].eats) & set(present) for name in present):
        populations["Predators against their prey."] = plot.phase
    yield Section("Populations", populations)
    deaths: _Plots = {"By cause.": plot.deaths, "By cause, over time.": partial(plot.deaths, over_time=True)}
    yield Section("Deaths", deaths)
    if is_wildlife:
        return
    states: _Plots = {
        "Time in each state.": plot.states,
        "States over time.": partial(plot.states, over_time=True),
    }
    yield Section("Behaviour", states)


def _genes(run: Run) -> Section:
    genes, plots = run.genes, _Plots()
    varied = genes[genes["max"] > genes["min"]]
    for gene, rows in varied.groupby("gene", observed=True):
        plots[f"{gene}: the mean of each species."] = partial(run.plot.gene_mean, str(gene))
        if run.record.pedigree:
            name = str(rows["species"].iloc[0])
            caption = f"{gene}: the carriers of each value in {name}."
            plots[caption] = partial(run.plot.gene_carriers, str(gene), species=name)
    note = "Genes that never varied within a species are left out."
    return Section("Genes", plots, note)


def _maps(run: Run) -> _Plots:
    plots = _Plots()
    if run.record.frames and len(run.frame_times):
        plots["The animals in the last frame."] = run.plot.map
        plots["Where animals spent their time."] = run.plot.heatmap
        for kind in run.scenario.labels()["forage"]:
            plots[f"{kind} in the last frame."] = partial(run.plot.forage, kind)
    if "death" in (run.record.events or ()):
        plots["Where animals were killed."] = partial(run.plot.heatmap, "kills")
        plots["Where animals died, of any cause."] = partial(run.plot.heatmap, "deaths")
    return plots


def _drawable(heading: str, plots: _Plots) -> Iterator[Section]:
    """Those for which the run has the animals and the records; the note says why the others are missing."""
    shown, reasons = _Plots(), dict[str, None]()
    for caption, draw in list(plots.items())[:_MOST_PLOTS]:
        try:
            shown[caption] = partial(_drawn, draw(ax=new_axes()))
        except (ScenarioError, RenderError) as error:
            reasons[f"A plot is left out: {error}."] = None
    if plots:
        yield Section(heading, shown, (" ".join(reasons) + _first(len(plots), _MOST_PLOTS, "plots")).strip())


def _drawn(finished: Any, ax: Any) -> Any:
    """In the place of a plot, so that it is not worked out twice."""
    return finished


def _wildlife(run: Run) -> Iterator[Section]:
    plot, lives, hunts, groups, moves = run.plot, _Plots(), _Plots(), _Plots(), _Plots()
    for name in present_species(run):
        species = run.scenario.species[name]
        lives[f"{name}: ages at the end."] = partial(plot.age_pyramid, species=name)
        lives[f"{name}: survivorship."] = partial(plot.life_table, species=name)
        for prey in species.hunts:
            hunts[f"{name} killing {prey}."] = partial(plot.kill_rates, predator=name, prey=prey)
        if species.groups.joining is not None or species.groups.start_size > 1:
            groups[f"{name}: sizes of groups."] = partial(plot.group_sizes, species=name)
        if species.groups.settling is not None:
            groups[f"{name}: homes, by when they were first held."] = partial(plot.territories, species=name)
        if species.movement:
            moves[f"{name}: where it was."] = partial(plot.use, species=name)
    for heading, plots in (("Ages", lives), ("Kills", hunts), ("Groups", groups), ("Use of space", moves)):
        yield from _drawable(heading, plots)


def _bees(run: Run) -> Section:
    names = ("bees", "brood", "honey", "pollen")
    plots: _Plots = {f"Each hive's {name}.": partial(run.plot.colony, name) for name in names}
    try:
        visits = run.visits
    except ScenarioError as error:
        return Section("Bees", plots, f"There is no map of visits: {error}.")
    if len(visits) and np.isfinite(visits["distance"]).all():
        plots["The visits to each plant."] = run.plot.forage_map
        plots["Visits against distance from a hive."] = run.plot.visits_by_distance
    return Section("Bees", plots)


def _formulas(scenario: Scenario, note: str) -> Iterator[Section]:
    if is_dated(scenario):
        yield Section("Methods", note=note, table=scenario.describe(), has_words=True)
    elif text := formulas_as_toml(scenario):
        yield Section("Formulas", note=note, text=text)


def _limited(heading: str, plots: _Plots, note: str = "") -> Section:
    shown = dict(list(plots.items())[:_MOST_PLOTS])
    return Section(heading, shown, (note + _first(len(plots), _MOST_PLOTS, "plots")).strip())


def _layers(run: Run) -> Section:
    layers, plots = RecordedLayers(recording_of(run)), _Plots()
    for name in layers:
        times = layers.times(name)
        ends = layers.samples(name, slice(1)), layers.samples(name, slice(max(0, len(times) - 1), len(times)))
        if not np.array_equal(*ends, equal_nan=True):
            plots[f"{name} at the start."] = partial(run.plot.layer, name, time=times[0])
            plots[f"{name} as last recorded."] = partial(run.plot.layer, name)
        elif len(times):
            plots[f"{name}."] = partial(run.plot.layer, name)
    return _limited("Layers", plots)


def _own(run: Run) -> Iterator[Section]:
    """What the user added to the model."""
    yield from _formulas(run.scenario, "As at the start of the run.")
    if not (series := run.series).empty:
        heading = "Series" if run.scenario.series else "Logged series"
        yield Section(heading, {name: partial(run.plot.series, name) for name in series.columns})
    if run.record.counts and not (drivers := run.drivers).empty:
        yield _limited("Drivers", {name: partial(run.plot.drivers, name) for name in drivers.columns})
    if run.layers:
        yield _layers(run)


def run_sections(run: Run) -> Iterator[Section]:
    if run.record.frames and len(run.frame_times):
        picture = partial(run.plot.scene, size=_PICTURE_SIZE, style={"supersample": 1, "antialias": "fxaa"})
        yield from _drawable("The world", {"The last frame, in 3D.": picture})
    yield from _standard(run)
    yield from _own(run)


def _standard(run: Run) -> Iterator[Section]:
    record = run.record
    if run.scenario.hives and record.counts and len(run.colonies):
        yield _bees(run)
        if not run.scenario.species:
            return
    if not (record.counts or record.frames or record.genes) or (record.counts and run.populations.empty):
        yield Section("Plots", note="This run has no counts, frames or genes to plot.")
        return
    if record.counts:
        yield from _counts(run, present_species(run))
    if is_dated(run.scenario):
        yield from _wildlife(run)
    if record.genes and run.scenario.gene_names():
        yield _genes(run)
    if maps := _maps(run):
        yield Section("Maps", maps)
    if record.pedigree and (run.pedigree["mother"] >= 0).any():
        families: _Plots = {"Founders with the most descendants.": run.plot.descendants}
        yield Section("Families", families | {"The family of the first of them.": run.plot.family_tree})


def _first(count: int, most: int, things: str) -> str:
    return f" These are the first {most} of {count:,} {things}." * (count > most)


def _measures(results: Sweep, runs: pd.DataFrame, species: list[str]) -> list[str]:
    """The user's own, then the last value of each series, then each species' final number."""
    numbers = [name for name in runs.columns if runs[name].dtype.kind in "biuf"]
    prefixes = tuple(f"{name}." for name in results.contents.own_measures())
    own = [name for name in numbers if f"{name}.".startswith(prefixes) and name not in results.parameters]
    final = [column for name in species if (column := f"final_population.{name}") in numbers]
    series = [name for name in numbers if name.startswith("final_series.")]
    return list(dict.fromkeys([*own, *series, *final]))


def _mean(values: "pd.Series[float]", lowest: float) -> str:
    estimate = mean_of(values, lowest=lowest)
    return f"{estimate}" + f" (n = {estimate.replicates})" * (0 < estimate.replicates < len(values))


def _means(results: Sweep, finished: pd.DataFrame, measures: list[str]) -> Section:
    points = results.design.head(_MOST_ROWS)
    groups = [finished[finished["point"] == point] for point in points.index]
    counts = {"finished runs": [len(group) for group in groups]}
    note = "The mean over each point's finished runs, or the n that have a value, with its 95 % interval."
    if any(stopped := [int((group["status"] == "stopped").sum()) for group in groups]):
        counts["of them stopped early"] = stopped
        note += " A run that was stopped early counts with its values at that time."
    shown = apart(measures[:_MOST_PLOTS], counts, "measure.")
    columns = {
        heading: [_mean(group[name], lowest_value(results, name)) for group in groups]
        for name, heading in shown.items()
    }
    table = as_shown(results, points).join(pd.DataFrame(counts | columns, points.index)).reset_index()
    note += _first(len(results.design), _MOST_ROWS, "points") + _first(len(measures), _MOST_PLOTS, "measures")
    return Section("Results", note=note, table=table)


def _responses(plot: SweepPlots, design: pd.DataFrame, measures: list[str]) -> Section:
    varying = [key for key in design.columns if design[key].nunique() > 1]
    plots: _Plots = {}
    for name in measures:
        for key in varying:
            others = [other for other in varying if other != key]
            by = others[0] if len(others) == 1 and design[others[0]].nunique() <= MOST_LINES else None
            plots[f"{name} against {key}."] = partial(plot.response, name, x=key, by=by)
        if len(varying) > 1:
            plots[f"{name} over two parameters."] = partial(plot.heatmap, name, x=varying[0], y=varying[1])
    note = "Each run is a faint dot; bars are 95 % intervals of the mean over replicates."
    return _limited("Responses", plots, note)


def _populations(plot: SweepPlots, points: int, species: list[str]) -> Section:
    if 1 < points <= MOST_LINES:
        plots = {f"{name} at each point.": partial(plot.populations, species=name) for name in species}
    else:
        shown = range(min(points, MOST_LINES))
        plots = {f"Point {point}.": partial(plot.populations, where={"point": point}) for point in shown}
    return Section("Populations", {**plots}, f"Each shows {SPREAD}.{_first(points, MOST_LINES, 'points')}")


def _series(plot: SweepPlots, points: int, names: list[str]) -> Section:
    plots: _Plots = {}
    for name in names:
        if points <= MOST_LINES:
            plots[f"{name} at each point."] = partial(plot.series, name)
        else:
            for point in range(MOST_LINES):
                plots[f"{name} at point {point}."] = partial(plot.series, name, where={"point": point})
    return _limited("Series", plots, f"Each shows {SPREAD}.{_first(points, MOST_LINES, 'points')}")


def _final_risks(results: Sweep, species: str) -> pd.DataFrame:
    """At the last date that each point's runs can tell of."""
    last = extinction_risk(results, species).dropna(subset="risk").groupby("point").tail(1).head(_MOST_ROWS)
    rows = 100 * last[["risk", "low", "high"]].to_numpy()
    percent = [str(Estimate(risk, low, high, results.replicates)) for risk, low, high in rows]
    table = last.assign(species=species, date=last["date"].dt.date, risk=percent)
    counts = ["extinct", "surviving", "censored", "absent"]
    return as_shown(results, table[["species", "point", *results.design.columns, "date", "risk", *counts]])


def _risks(results: Sweep, species: list[str]) -> Iterator[Section]:
    plots: _Plots = {f"{name}.": partial(results.plot.extinction_risk, species=name) for name in species}
    note = "The risk by that date is in per cent, with its 95 % interval. The last four columns count runs."
    note += _first(len(results.design), _MOST_ROWS, "points")
    for section in _drawable("Risk of extinction", plots):
        table = pd.concat(_final_risks(results, name) for name in species)
        yield replace(section, note=f"{note} {section.note}".strip(), table=table)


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
    counts = results.contents.default_measure("population")["population"]
    species = [name for name in counts["species"].to_numpy().tolist() if counts.sel(species=name).max() > 0]
    measures = _measures(results, runs, species)
    yield _means(results, runs[is_finished], measures)
    yield _populations(plot, len(design), species)
    if is_dated(results.scenario):
        yield from _risks(results, species)
    if names := series_names(results):
        yield _series(plot, len(design), names)
    if len(design) > 1:
        yield _responses(plot, design, measures)
    yield from _formulas(results.scenario, "As in the scenario, before each point's changes.")
