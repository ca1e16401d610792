"""The plots of one run, and of several side by side."""

import itertools
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ecosim._base.errors import ScenarioError
from ecosim.analysis.choices import known_names
from ecosim.plots import axes
from ecosim.plots.ages import AgePlots
from ecosim.plots.bees import BeePlots
from ecosim.plots.counts import CountPlots
from ecosim.plots.families import FamilyPlots
from ecosim.plots.genes import GenePlots
from ecosim.plots.genomes import GenomePlots
from ecosim.plots.groups import GroupPlots
from ecosim.plots.kills import KillPlots
from ecosim.plots.layers import LayerPlots
from ecosim.plots.maps import MapPlots
from ecosim.plots.movement import MovementPlots
from ecosim.plots.populations import PopulationAxes
from ecosim.plots.scenes import ScenePlots
from ecosim.plots.series import SeriesPlots
from ecosim.plots.species import Names, present_species
from ecosim.runs.run import Run


class RunPlots(
    CountPlots,
    SeriesPlots,
    GenePlots,
    GenomePlots,
    MapPlots,
    MovementPlots,
    ScenePlots,
    LayerPlots,
    FamilyPlots,
    BeePlots,
    AgePlots,
    KillPlots,
    GroupPlots,
):
    """`run.plot`. Each plot takes `ax=` and returns the Axes."""


def _named(runs: Mapping[str, Run] | Sequence[Run]) -> list[tuple[str, Run]]:
    given = list(runs.values()) if isinstance(runs, Mapping) else runs
    if not isinstance(given, Sequence) or not given or not all(isinstance(run, Run) for run in given):
        raise ScenarioError('compare needs a list of runs, or a dict such as {"wolves": run, "none": other}')
    if isinstance(runs, Mapping):
        return [(str(name), run) for name, run in runs.items()]
    return [(str(run.path or f"run {n}, seed {run.seed}"), run) for n, run in enumerate(given, start=1)]


def compare(
    runs: Mapping[str, Run] | Sequence[Run],
    *,
    species: Names = None,
    log: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """The populations of several runs, with a colour for each species and one of six dashes for each run."""
    named = _named(runs)
    palette = {name: color for _, run in reversed(named) for name, color in run.scenario.palette().items()}
    present = dict.fromkeys(name for _, run in named for name in present_species(run))
    names = list(present) if species is None else known_names("species", species, palette)
    if len({run.scenario.model for _, run in named}) > 1:
        raise ScenarioError("thesis runs count seconds and wildlife runs dates; compare runs of one model")
    tables = [run.populations for _, run in named]
    peaks = {name: max(table[name].max() for table in tables if name in table) for name in names}
    pair = PopulationAxes(ax, named[0][1].scenario, peaks, log=log)
    keys = [Line2D([], [], color=palette[name], linewidth=4) for name in names]
    for (run_name, _), table, dash in zip(named, tables, itertools.cycle(axes.DASHES)):
        keys.append(Line2D([], [], color="0.2", linestyle=dash))
        for name in table.columns.intersection(names):
            pair.of(name).plot(
                table.index, table[name], color=palette[name], linestyle=dash, label=f"{run_name}: {name}"
            )
    return pair.finish(keys, [*names, *(run_name for run_name, _ in named)])
