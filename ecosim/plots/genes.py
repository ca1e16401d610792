"""Plots of a gene over time."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import date2num

from ecosim._base import arguments
from ecosim.analysis import lineages
from ecosim.analysis.choices import known_name, time_span
from ecosim.plots import axes
from ecosim.plots.axes import gene_label
from ecosim.plots.species import Names, PlotsOfRun


def _value_name(value: object) -> str:
    return f"{value.left:.3g} to {value.right:.3g}" if isinstance(value, pd.Interval) else f"{value:.4g}"


class GenePlots(PlotsOfRun):
    """The mean needs `Record.genes`; box plots and carriers need `Record.pedigree`."""

    def gene_mean(self, gene: str, *, species: Names = None, ax: Axes | None = None) -> Axes:
        """A gene's mean over the living of each species, in a band of one standard deviation each way."""
        genes = self._run.genes
        rows = genes[genes["gene"] == known_name("gene", gene, genes["gene"].cat.categories)]
        tables = (rows.pivot(index="time", columns="species", values=name) for name in ("mean", "sd"))
        mean, sd = (axes.over_time(self._run.scenario, table) for table in tables)
        names = [name for name in self._chosen(species) if mean[name].notna().any()]
        ax = axes.axes_or_new(ax)
        axes.lines(ax, mean[names], self._colors(names), "mean ± SD")
        for name, color in zip(names, self._colors(names), strict=True):
            low, high = mean[name] - sd[name], mean[name] + sd[name]
            ax.fill_between(mean.index, low, high, color=color, alpha=0.15, linewidth=0)
        axes.time_axis(ax, self._run.scenario, gene_label(gene))
        return ax

    def gene_boxes(
        self, gene: str, *, species: str | None = None, boxes: int = 11, ax: Axes | None = None
    ) -> Axes:
        """A gene among the living of one species at even times: quartiles, median, mean (dot) and range."""
        name, count = self._one(species), arguments.whole("boxes", boxes, low=2, high=200)
        animals, (first, last) = lineages.members(self._run, name, gene), time_span(self._run)
        samples = {t: lineages.living(animals, t)[gene].to_numpy() for t in np.linspace(first, last, count)}
        samples = {time: values for time, values in samples.items() if len(values)}
        if axes.is_dated(scenario := self._run.scenario):  # boxes take matplotlib's days, and no dates
            first, last, *days = date2num(scenario.dates([first, last, *samples]))  # type: ignore[no-untyped-call]
            samples = dict(zip(days, samples.values(), strict=True))
        ax, gap = axes.axes_or_new(ax), (last - first) / (count - 1) or 1
        if samples:
            ax.boxplot(
                list(samples.values()),
                positions=list(samples),
                widths=0.6 * gap,
                whis=(0, 100),
                manage_ticks=False,
                patch_artist=True,
                showmeans=True,
                boxprops={"facecolor": self._colors([name])[0]},
                medianprops={"color": "black", "linewidth": 2},
                meanprops={"marker": "o", "markerfacecolor": "white", "markeredgecolor": "black"},
            )
        ax.set_xlim(first - 0.6 * gap, last + 0.6 * gap)
        axes.time_axis(ax, self._run.scenario, gene_label(gene))
        axes.title(ax, name)
        return ax

    def gene_carriers(
        self, gene: str, *, species: str | None = None, share: bool = False, ax: Axes | None = None
    ) -> Axes:
        """The living carriers of each value of a gene in one species; with `share`, stacked to 100 %."""
        name = self._one(species)
        table = lineages.carriers(self._run, name, gene).rename(columns=_value_name)
        table = axes.over_time(self._run.scenario, table)
        ax, colors = axes.axes_or_new(ax), axes.ordered_colors(len(table.columns))
        if share:
            axes.stack(ax, 100 * table.div(table.sum(axis=1), axis=0).fillna(0), colors, gene_label(gene))
            ax.set_ylim(0, 100)
        else:
            axes.lines(ax, table, colors, gene_label(gene))
            axes.count_axis(ax)
        axes.time_axis(ax, self._run.scenario, "Carriers (%)" if share else "Carriers (animals)")
        axes.title(ax, name)
        return ax
