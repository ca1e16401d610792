"""Plots of the pedigree."""

from collections import defaultdict

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, UnknownNameError
from ecosim.analysis import lineages
from ecosim.analysis.choices import time_span
from ecosim.plots import axes
from ecosim.plots.species import PlotsOfRun

_MOST_NAMED = 40


def _family(pedigree: pd.DataFrame, root: int, generations: int) -> dict[int, int]:
    """Each descendant and the parent that it hangs from, in drawing order; the root hangs from itself."""
    children = defaultdict(list)
    for child, mother, father in pedigree[["id", "mother", "father"]].to_numpy().tolist():
        children[mother].append(child)
        children[father].append(child)
    parents, latest = {root: root}, [root]
    for _ in range(generations):  # by breadth, so that an inbred animal gets its shortest line
        new = {child: parent for parent in latest for child in children[parent] if child not in parents}
        parents, latest = parents | new, list(new)
        if not latest:
            break
    ordered, waiting = {}, [root]
    while waiting:  # the youngest child is drawn first, so that no lines cross
        animal = waiting.pop()
        ordered[animal] = parents[animal]
        waiting += [child for child in children[animal] if parents.get(child) == animal]
    return ordered


class FamilyPlots(PlotsOfRun):
    """Plots that need `Record.pedigree`."""

    def family_tree(self, id: int | None = None, *, generations: int = 3, ax: Axes | None = None) -> Axes:
        """An animal and its descendants, each a line from birth to death that branches from a parent's.

        By default the founder with the most descendants.
        """
        pedigree, end = self._run.pedigree, time_span(self._run)[1]
        if pedigree.empty:
            raise ScenarioError("no animal lived in this run")
        root = int(lineages.descendants(self._run).index[0]) if id is None else arguments.whole("id", id)
        if root not in pedigree.index:
            raise UnknownNameError(f"the pedigree has no animal with the id {root}")
        parents = _family(pedigree, root, arguments.whole("generations", generations, low=1))
        family, rows = pedigree.loc[list(parents)], np.arange(len(parents))
        species, female = str(family["species"].iloc[0]), (family["sex"] == "female").to_numpy()
        (color,), dead = self._colors([species]), family["died"].notna().to_numpy()
        ax, weight = axes.axes_or_new(ax), float(np.clip(90 / len(rows), 0.4, 3))
        parent_rows = family.index.get_indexer(pd.Index(list(parents.values())))
        born, died = (axes.times(self._run.scenario, t) for t in (family["born"], family["died"].fillna(end)))
        ax.vlines(born, parent_rows, rows, color="0.7", linewidth=min(weight, 0.8))
        shades = np.where(female, color, "#444444").tolist()
        ax.hlines(rows, born, died, colors=shades, linewidth=weight)
        (cross,) = ax.plot(died[dead], rows[dead], "x", color="black", markersize=1.5 + weight)
        keys = [Line2D([], [], color=shade, linewidth=3) for shade in (color, "#444444")]
        axes.legend(ax, [*keys, cross], ["female", "male", "death"])
        named = len(rows) <= _MOST_NAMED
        ax.set_yticks(rows if named else [], family.index if named else [], fontsize="x-small")
        ax.invert_yaxis()
        axes.time_axis(ax, self._run.scenario, "Animal (id)" if named else "Animals, a line each", grid=False)
        axes.title(ax, f"{species} {root} and {len(rows) - 1} descendants within {generations} generations")
        return ax

    def descendants(self, *, species: str | None = None, top: int = 15, ax: Axes | None = None) -> Axes:
        """The founders who left the most descendants, and how many of those live at the end."""
        table = lineages.descendants(self._run, species=species).head(arguments.whole("top", top, low=1))
        ax, places, colors = axes.axes_or_new(ax), np.arange(len(table)), self._colors(table["species"])
        ax.barh(places, table["descendants"], color=colors, alpha=0.4)
        ax.barh(places, table["living"], color=colors)
        names = [f"{row.species} {row.Index} ({row.sex})" for row in table.itertuples()]
        ax.set_yticks(places, names, parse_math=False, fontsize="small")
        ax.invert_yaxis()
        axes.legend(ax, [Patch(color="0.3"), Patch(color="0.3", alpha=0.4)], ["living", "dead"])
        axes.label(ax, "Descendants (animals)", "Founder", grid=False)
        return ax
