"""What a run's report shows. It leaves out what the run did not record."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ecosim._base.errors import ScenarioError
from ecosim.plots.choosing import present_species
from ecosim.report.section import Section
from ecosim.runs.run import Run

_Plots = dict[str, Callable[..., Any]]


def _counts(run: Run, present: list[str]) -> Iterator[Section]:
    plot = run.plot
    populations: _Plots = {
        "The living of each species.": plot.populations,
        "The same, stacked.": partial(plot.populations, stacked=True),
        "The stock of food.": plot.food,
    }
    if any(set(run.scenario.species[name].eats) & set(present) for name in present):
        populations["Predators against their prey."] = plot.phase
    yield Section("Populations", populations)
    deaths: _Plots = {"By cause.": plot.deaths, "By cause, over time.": partial(plot.deaths, over_time=True)}
    yield Section("Deaths", deaths)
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
    if "death" in (run.record.events or ()):
        plots["Where animals were killed."] = partial(run.plot.heatmap, "kills")
        plots["Where animals died, of any cause."] = partial(run.plot.heatmap, "deaths")
    return plots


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


def run_sections(run: Run) -> Iterator[Section]:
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
    if logged := list(run.series.columns):
        yield Section("Logged series", {name: partial(run.plot.series, name) for name in logged})
    if record.genes:
        yield _genes(run)
    if maps := _maps(run):
        yield Section("Maps", maps)
    if record.pedigree and (run.pedigree["mother"] >= 0).any():
        families: _Plots = {"Founders with the most descendants.": run.plot.descendants}
        yield Section("Families", families | {"The family of the first of them.": run.plot.family_tree})
