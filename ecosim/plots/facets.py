"""One plot of a sweep in several panels."""

import inspect
import itertools
import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError
from ecosim.analysis.choices import known_name
from ecosim.analysis.points import Where, chosen_points
from ecosim.plots import axes
from ecosim.plots.sweep_lines import Panels, PlotsOfSweep, is_number

_PLOTS = ("populations", "series", "bands", "response", "extinction_risk")
_MOST_PANELS = 24
_PANEL_INCHES, _MARGIN_INCHES = (2.6, 2.2), (2.0, 0.7)


def _grid(ax: Axes | None, rows: int, columns: int) -> NDArray[Any]:
    """Panels in the place of `ax`, or on a new figure."""
    width, height = np.multiply((columns, rows), _PANEL_INCHES) + _MARGIN_INCHES
    whole = axes.axes_or_new(ax, (width, height))
    if (place := whole.get_subplotspec()) is None:
        raise ScenarioError("ax must be one of a figure's subplots, so that it can be divided into panels")
    whole.remove()
    return np.asarray(place.subgridspec(rows, columns).subplots(squeeze=False))


def _same_limits(panels: list[Axes]) -> None:
    for get, put in ((Axes.get_xlim, Axes.set_xlim), (Axes.get_ylim, Axes.set_ylim)):
        ends = np.array([get(ax) for ax in panels])
        for ax in panels:
            put(ax, ends.min(), ends.max())


def _twins(panels: list[Axes]) -> list[Axes]:
    """The second axes, on the right, that scarce species have."""
    return [other for ax in panels for other in ax.get_shared_x_axes().get_siblings(ax) if other is not ax]


def _label_once(grid: NDArray[Any], panels: list[Axes]) -> None:
    """Only the outer panels keep their labels, and only the one in the top right corner its legend."""
    keeper = [ax for ax in grid[0] if ax in panels][-1]
    for (row, column), ax in np.ndenumerate(grid):
        if ax is not keeper and ax.get_legend():
            ax.get_legend().remove()
        if any(other in panels for other in grid[row, :column]):
            ax.set_ylabel("")
            ax.tick_params(labelleft=False)
        for twin in _twins([ax]) if any(other in panels for other in grid[row, column + 1 :]) else ():
            twin.set_ylabel("")
            twin.tick_params(labelright=False)
        if any(other in panels for other in grid[row + 1 :, column]):
            ax.set_xlabel("")
            ax.tick_params(labelbottom=False)
            ax.xaxis.get_offset_text().set_visible(False)


class FacetPlots(PlotsOfSweep):
    """A part of `results.plot`."""

    def facets(
        self,
        plot: str,
        *,
        columns: str | None = None,
        rows: str | None = None,
        wrap: int = 4,
        where: Where = None,
        ax: Axes | None = None,
        **options: Any,
    ) -> NDArray[Any]:
        """A panel for each value of the keys `columns` and `rows`, on one scale. Returns a grid of Axes.

        `plot` is "populations", "series", "bands", "response" or "extinction_risk", and the `options` are
        its own. Without `rows`, a row holds `wrap` panels. The panels take the place of `ax`.
        """
        known_name("plot for facets", plot, _PLOTS)
        keys = [known_name("parameter", key, self._results.parameters) for key in (rows, columns) if key]
        if not keys or rows == columns:
            raise ScenarioError("facets need a parameter, or two different ones; name it with columns=")
        if taken := [name for name in ("x", "by", "dash") if options.get(name) in keys]:
            raise ScenarioError(f"{options[taken[0]]} has a panel for each value, so it cannot be {taken[0]}")
        shared = Panels(where, keys)
        draw = getattr(type(self)(self._results, shared), plot)
        try:
            inspect.signature(draw).bind(**options)
        except TypeError as error:
            raise ScenarioError(f"{plot}: {error}") from None
        points = chosen_points(self._results.design, where)
        levels = [
            (points[key].sort_values() if is_number(points[key]) else points[key]).unique().tolist()
            for key in keys
        ]
        if (count := math.prod(map(len, levels))) > _MOST_PANELS:
            raise ScenarioError(f"{count} panels are too many for one figure; choose some points with where=")
        across = count // len(levels[0]) if rows else min(count, arguments.whole("wrap", wrap, low=1))
        grid, panels = _grid(ax, math.ceil(count / across), across), []
        for panel, values in itertools.zip_longest(grid.flat, itertools.product(*levels)):
            if values is None or not (points[keys] == list(values)).all(axis=1).any():
                panel.set_visible(False)
            else:
                own = {**(where or {}), **dict(zip(keys, values, strict=True))}
                shared.first = shared.first or panel
                panels.append(draw(where=own, ax=panel, **options))
        _same_limits(panels)
        _same_limits(_twins(panels))
        _label_once(grid, panels)
        return grid
