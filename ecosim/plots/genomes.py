"""Plots of inbreeding and of genotypes."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ecosim._base.units import Instant
from ecosim.analysis import diversity, drift, kinship, lineages
from ecosim.analysis.choices import time_span
from ecosim.plots import axes
from ecosim.plots.species import PlotsOfRun
from ecosim.scenarios.genomes import chosen_genome

_MOMENTS = 101


class GenomePlots(PlotsOfRun):
    """Inbreeding and effective size need `Record.pedigree`; the others need a genome."""

    def inbreeding(self, *, species: str | None = None, ax: Axes | None = None) -> Axes:
        """The pedigree's F among the living of one species: its mean, in the band of the middle 80 %."""
        name, scenario = self._one(species), self._run.scenario
        animals = lineages.members(self._run, name).assign(F=kinship.inbreeding(self._run, species=name))
        moments = np.linspace(*time_span(self._run), _MOMENTS)
        samples = (lineages.living(animals, moment)["F"] for moment in moments)
        mean, low, high = np.array([(one.mean(), *one.quantile([0.1, 0.9])) for one in samples]).T
        ax, (color,), times = axes.axes_or_new(ax), self._colors([name]), axes.times(scenario, moments)
        band = ax.fill_between(times, low, high, color=color, alpha=0.15, linewidth=0)
        axes.legend(ax, [*ax.plot(times, mean, color=color), band], ["mean", "middle 80 %"])
        ax.margins(x=0)
        ax.set_ylim(bottom=0)
        axes.time_axis(ax, scenario, "Inbreeding coefficient F")
        axes.title(ax, name)
        return ax

    def heterozygosity(
        self, *, species: str | None = None, loci: str = "neutral", ax: Axes | None = None
    ) -> Axes:
        """Observed and expected heterozygosity, at the times of `Record.genotypes`."""
        name, _ = chosen_genome(self._run.scenario.species, species)
        table = diversity.heterozygosity(self._run, name, loci=loci)[["observed", "expected"]]
        ax = axes.axes_or_new(ax)
        axes.lines(ax, table, [*self._colors([name]), "0.4"])
        ax.set_ylim(bottom=0)
        axes.time_axis(ax, self._run.scenario, "Heterozygosity")
        axes.title(ax, name)
        return ax

    def fst(
        self,
        regions: Mapping[str, ArrayLike],
        *,
        species: str | None = None,
        loci: str = "neutral",
        method: str = "nei",
        ax: Axes | None = None,
    ) -> Axes:
        """Fst between each two regions, at the times of `Record.genotypes`. See `ecosim.analysis.fst`."""
        name, _ = chosen_genome(self._run.scenario.species, species)
        table = diversity.fst(self._run, name, regions, loci=loci, method=method)
        ax = axes.axes_or_new(ax)
        axes.lines(ax, table, list(axes.category_colors(table.columns).values()))
        axes.time_axis(ax, self._run.scenario, f"Fst ({method.capitalize()})")
        axes.title(ax, name)
        return ax

    def isolation_by_distance(
        self,
        *,
        species: str | None = None,
        time: Instant | None = None,
        classes: int = 10,
        ax: Axes | None = None,
    ) -> Axes:
        """The mean kinship of pairs of animals, by the distance between them."""
        name, _ = chosen_genome(self._run.scenario.species, species)
        table = diversity.isolation_by_distance(self._run, name, time=time, classes=classes)
        ax = axes.axes_or_new(ax)
        ax.axhline(0, color="0.6", linewidth=1)
        ax.plot(table["distance"], table["kinship"], "o-", color=self._colors([name])[0])
        axes.label(ax, "Distance (m)", "Kinship")
        axes.title(ax, name)
        return ax

    def effective_size(
        self,
        *,
        species: str | None = None,
        method: str = "pedigree",
        start: Instant | None = None,
        stop: Instant | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """The loss of heterozygosity, with the curve that `ecosim.analysis.effective_size` fits to it."""
        name, scenario = self._one(species), self._run.scenario
        kept, found = drift.decay(self._run, name, method, start, stop)
        seconds, values = kept.index.to_numpy(), kept.to_numpy()
        generations = (seconds - seconds.mean()) / found["generation_time"]
        fitted = np.exp(np.log(values).mean()) * (1 - found["loss"]) ** generations
        ax, times = axes.axes_or_new(ax), axes.times(scenario, seconds)
        drawn = [
            *ax.plot(times, values, "o", color=self._colors([name])[0]),
            *ax.plot(times, fitted, color="0.4"),
        ]
        axes.legend(ax, drawn, [method, f"effective size {found['size']:,.1f}"])
        axes.time_axis(
            ax, scenario, "1 − F of the newborn" if method == "pedigree" else "Expected heterozygosity"
        )
        axes.title(ax, name)
        return ax
