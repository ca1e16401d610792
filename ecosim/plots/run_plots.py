"""The plots of one run."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ecosim.errors import UnknownNameError, suggest
from ecosim.plots.axes import axes_or_new, label, legend

if TYPE_CHECKING:
    from ecosim.runs.run import Run


class RunPlots:
    """`run.plot`. Each plot takes `ax=` and returns the Axes."""

    def __init__(self, run: "Run") -> None:
        self._run = run

    def _chosen(self, species: str | Sequence[str] | None) -> list[str]:
        """By default, every species that ever lived."""
        populations = self._run.populations
        if species is None:
            return [name for name in populations.columns if populations[name].any()]
        names = [species] if isinstance(species, str) else list(species)
        for name in names:
            if name not in populations:
                raise UnknownNameError(f"unknown species {name!r}; {suggest(name, populations.columns)}")
        return names

    def populations(
        self, *, species: str | Sequence[str] | None = None, log: bool = False, ax: Axes | None = None
    ) -> Axes:
        """The number of each species over time; with `log`, on a logarithmic axis."""
        names, populations, colors = (
            self._chosen(species),
            self._run.populations,
            self._run.scenario.palette(),
        )
        ax = axes_or_new(ax)
        lines = [
            ax.plot(populations.index, populations[name], color=colors[name], label=name)[0] for name in names
        ]
        if log:
            ax.set_yscale("log", nonpositive="mask")
        else:
            ax.set_ylim(bottom=0)
            ax.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
        ax.margins(x=0)
        label(ax, "Time (s)", "Population (animals)")
        legend(ax, lines, names)
        return ax
