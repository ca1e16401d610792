"""A run's tracks, ranges and use of the land."""

import math
from collections.abc import Iterable
from typing import Any, Literal

import pandas as pd
from matplotlib.axes import Axes

from ecosim import analysis
from ecosim._base.units import Instant, Quantity
from ecosim.analysis.habitat_use import Bins
from ecosim.plots import axes, tracks
from ecosim.plots.basemap import lay_water_over, map_title
from ecosim.plots.map_style import Look
from ecosim.plots.species import Names, PlotsOfRun
from ecosim.scenarios import clock
from ecosim.terrain import Terrain

_SQUARES = 60  # along the longer side of a map of use
_NEARLY_WHOLE = 0.8


def _least_share(terrain: Terrain, cells: int) -> float:
    """How much of the last row or column of squares lies within the world, if each is so many cells wide."""
    return min((int(side) - 1) % cells + 1 for side in terrain.ground.shape) / cells


def _fitting_side(terrain: Terrain) -> float:
    """In metres. Squares that reach far past the edge would look as if the animals shunned it."""
    usual = max(terrain.ground.shape) / _SQUARES
    near = sorted(range(math.ceil(usual / 1.5), math.ceil(1.5 * usual) + 1), key=lambda n: abs(n - usual))
    return terrain.cell_size * max(near, key=lambda cells: min(_least_share(terrain, cells), 0.9))


class MovementPlots(PlotsOfRun):
    """All need `Record.frames`. Of a group, they take only the leader."""

    def _tracks(self, species: Names, **choice: Any) -> pd.DataFrame:
        return analysis.tracks_of(self._run, species=species, leaders=True, **choice)

    def tracks(
        self,
        *,
        species: str | None = None,
        ids: int | Iterable[int] | None = None,
        start: Instant | None = None,
        stop: Instant | None = None,
        style: Look = None,
        ax: Axes | None = None,
    ) -> Axes:
        """The paths of one species, with a colour for each group or animal; or those of some ids."""
        if ids is None:
            table = self._tracks(self._mover(species), start=start, stop=stop)
        else:
            table = analysis.tracks_of(self._run, species=species, ids=ids, start=start, stop=stop)
        by = "group" if ids is None and "group" in table else "id"
        ax = self._titled(tracks.plot_tracks(table, self._run, by=by, style=style, ax=ax), table)
        if clock.is_dated(self._run.scenario) and table["duration"].count():
            gap = clock.length_text(self._run.scenario, table["duration"].median())
            map_title(ax, f"straight lines join fixes {gap} apart")
        return ax

    def step_lengths(
        self, *, species: Names = None, interval: Quantity | None = None, ax: Axes | None = None
    ) -> Axes:
        """The distances covered from frame to frame, or in an `interval`."""
        table = self._tracks(species, interval=interval)
        return self._timed(tracks.plot_step_lengths(table, colors=self._palette(), ax=ax), table)

    def turns(
        self, *, species: Names = None, interval: Quantity | None = None, ax: Axes | None = None
    ) -> Axes:
        """The turning angles between those steps."""
        table = self._tracks(species, interval=interval)
        return self._timed(tracks.plot_turns(table, colors=self._palette(), ax=ax), table)

    def home_ranges(
        self,
        method: Literal["mcp", "kernel"] = "mcp",
        *,
        species: str | None = None,
        level: float = 0.95,
        start: Instant | None = None,
        stop: Instant | None = None,
        style: Look = None,
        ax: Axes | None = None,
    ) -> Axes:
        """The outline of each group's range, or of each animal's where there are no groups."""
        table = self._tracks(name := self._mover(species), start=start, stop=stop)
        confined: dict[str, Any] = (
            {"world": self._run, "swims": self._swims(name)} if method == "kernel" else {}
        )
        by = "group" if "group" in table else "id"
        ranges = analysis.home_ranges(table, method, level=level, by=by, **confined)
        ax = tracks.plot_home_ranges(ranges, self._run, style=style, ax=ax)
        return self._titled(
            ax, table, f"; {level * 100:g} % {'kernel' if method == 'kernel' else 'polygons'}"
        )

    def selection_ratios(
        self,
        of: str = "ground",
        *,
        species: str | None = None,
        bins: Bins = None,
        start: Instant | None = None,
        stop: Instant | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Use against availability, for a layer, "ground", "elevation" or a formula."""
        table = self._tracks(name := self._mover(species), start=start, stop=stop)
        ratios = analysis.selection_ratios(table, self._run, of, bins=bins, swims=self._swims(name))
        return self._titled(tracks.plot_selection_ratios(ratios, ax=ax), table)

    def use(
        self,
        *,
        species: str | None = None,
        start: Instant | None = None,
        stop: Instant | None = None,
        cell: Quantity | None = None,
        style: Look = None,
        ax: Axes | None = None,
    ) -> Axes:
        """The share of all of a species' fixes in each square; by default about 60 lie along the map."""
        name, terrain = self._mover(species), self._run.terrain
        side = _fitting_side(terrain) if cell is None else cell
        use = analysis.use_map(self._run, species=name, start=start, stop=stop, cell=side)
        ax = tracks.plot_map(use, self._run, style=style, ax=ax)
        metres = float(f"{use.attrs['cell_size']:.4g}")
        map_title(ax, f"{name}; {use.attrs['fixes']:,} fixes in squares of {metres:,g} m")
        if _least_share(terrain, round(use.attrs["cell_size"] / terrain.cell_size)) < _NEARLY_WHOLE:
            map_title(ax, "squares that the edge cuts hold fewer")
        return ax

    def forage(
        self,
        kind: str | None = None,
        *,
        time: Instant | None = None,
        style: Look = None,
        ax: Axes | None = None,
    ) -> Axes:
        """A map of the wildlife model's forage, by default of the first kind and at the end."""
        forage = analysis.forage_map(self._run, kind, time=time)
        ax = tracks.plot_map(forage, self._run, style=style, ax=ax)
        lay_water_over(ax, self._run.terrain)
        map_title(ax, f"{forage.name} at {clock.moment_text(self._run.scenario, forage.attrs['time'])}")
        return ax

    def _swims(self, species: str) -> bool:
        own = self._run.scenario.species.get(species)  # None for bees, which fly
        return own is None or getattr(getattr(own, "movement", None), "swims", False)

    def _titled(self, ax: Axes, table: pd.DataFrame, more: str = "") -> Axes:
        if len(table):
            span = clock.span_text(self._run.scenario, float(table["time"].min()), float(table["time"].max()))
            map_title(ax, f"{', '.join(table['species'].unique())}; {span}{more}")
        return ax

    def _timed(self, ax: Axes, table: pd.DataFrame) -> Axes:
        axes.title(ax, f"Steps of {clock.length_text(self._run.scenario, table['duration'].median())}")
        return ax
