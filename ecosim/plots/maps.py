"""Maps: the landscape, tracks and heat maps."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError
from ecosim._base.units import Instant, Quantity
from ecosim.analysis.choices import chosen_span, known_name
from ecosim.plots import axes
from ecosim.plots.populations import scarce
from ecosim.plots.species import Names, PlotsOfRun
from ecosim.scenarios import clock

_MOST_FRAMES = 500  # that a map of activity reads
_MOST_VECTOR_DOTS = 5000
_SCARCE_DOTS = {"markersize": 6, "markeredgewidth": 0.6, "markeredgecolor": "white", "zorder": 2.5}


class MapPlots(PlotsOfRun):
    """Tracks and activity need `Record.frames`; kills and deaths need death events."""

    def map(
        self,
        *,
        time: Instant | None = None,
        tracks: int | Iterable[int] = (),
        species: Names = None,
        ax: Axes | None = None,
    ) -> Axes:
        """The animals at `time` (by default the end), and the whole paths of the ids in `tracks`."""
        run, names = self._run, self._chosen(species)
        frame = run.frame(index=-1) if time is None else run.frame(time=time)
        paths = {id: run.track(id) for id in (tracks if isinstance(tracks, Iterable) else [tracks])}
        ax, animals = axes.map_axes(ax, frame.terrain), frame.animals
        look: dict[str, Any] = {
            "markersize": float(np.clip(120 / math.sqrt(len(animals) + 1), 0.5, 5)),
            "markeredgewidth": 0,
            "alpha": 0.45 if paths else 1,
            "rasterized": len(animals) > _MOST_VECTOR_DOTS,
        }
        dots, on_top = [], scarce(run.scenario, frame.counts())
        for name, color in zip(names, self._colors(names), strict=True):
            rows = animals["species"] == animals.labels("species").index(name)
            own = look | _SCARCE_DOTS if name in on_top else look
            ax.plot(animals["x"][rows], animals["y"][rows], "o", color=color, label=name, **own)
            dots += ax.plot([], [], "o", color=color)
        for id, path in paths.items():
            x, y = path["x"].to_numpy(), path["y"].to_numpy()
            (color,) = self._colors(path["species"].iloc[:1])
            ax.plot(x, y, color=color, linewidth=1, label=f"track {id}")
            ax.plot(x[-1], y[-1], "o", color=color, markeredgecolor="black")
            ax.annotate(str(id), (x[-1], y[-1]), xytext=(4, 4), textcoords="offset points", fontsize="small")
        axes.legend(ax, dots, names, f"at {clock.moment_text(run.scenario, frame.time)}")
        return ax

    def heatmap(
        self,
        of: Literal["activity", "kills", "deaths"] = "activity",
        *,
        species: Names = None,
        start: Instant | None = None,
        stop: Instant | None = None,
        cell: Quantity | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Where animals were, were killed or died, for each hectare or, for wildlife, km².

        `species` are those that moved or died. `cell` is the rough width of a square in metres; by default
        a thirtieth of the map. Activity is the mean density over the frames, or over 500 even ones.
        """
        known_name("heat map", of, ("activity", "kills", "deaths"))
        names, span, size = self._chosen(species), chosen_span(self._run, start, stop), self._run.terrain.size
        is_wildlife = clock.is_dated(self._run.scenario)
        usual, (area, unit) = (
            (math.sqrt(math.prod(size)), (1e6, "km²")) if is_wildlife else (max(size), (1e4, "ha"))
        )
        width = usual / 30 if cell is None else arguments.number("cell", cell, low=max(size) / 2000, unit="m")
        east, north = (np.linspace(0, side, max(1, round(side / width)) + 1) for side in size)
        samples = self._places(names, *span) if of == "activity" else self._deaths(of, names, *span)
        total, taken = np.zeros((len(north) - 1, len(east) - 1)), 0
        for x, y in samples:
            total, taken = total + np.histogram2d(y, x, (north, east))[0], taken + 1
        density = np.ma.masked_equal(total / taken / (east[1] * north[1] / area), 0)
        ax = axes.map_axes(ax, self._run.terrain)
        look: dict[str, Any] = {"cmap": "magma_r", "alpha": 0.8, "vmin": 0, "vmax": density.data.max() or 1}
        mesh = ax.pcolormesh(east, north, density, rasterized=density.size > _MOST_VECTOR_DOTS, **look)
        what = "Mean density" if of == "activity" else of.capitalize()
        axes.color_bar(ax, mesh, f"{what} (animals/{unit})")
        axes.title(ax, f"{', '.join(names)}; {clock.span_text(self._run.scenario, *span)}")
        return ax

    def _places(self, names: list[str], start: float, stop: float) -> Iterator[tuple[NDArray[Any], ...]]:
        times = self._run.frame_times
        indices = np.flatnonzero((times >= start - 1e-7) & (times <= stop + 1e-7))
        if not len(indices):
            raise ScenarioError(
                f"this run has no frame from {clock.span_text(self._run.scenario, start, stop)}"
            )
        for index in indices[:: math.ceil(len(indices) / _MOST_FRAMES)].tolist():
            animals = self._run.frame(index=index).animals
            rows = np.isin(animals.labels("species"), names)[animals["species"]]
            yield animals["x"][rows], animals["y"][rows]

    def _deaths(
        self, of: str, names: list[str], start: float, stop: float
    ) -> Iterator[tuple[NDArray[Any], ...]]:
        if "death" not in (self._run.record.events or ()):
            raise ScenarioError(f'a map of {of} needs "death" in Record.events')
        events = self._run.events
        rows = (events["kind"] == "death") & events["species"].isin(names)
        rows &= events["time"].between(start - 1e-7, stop + 1e-7)
        if of == "kills":
            rows &= events["cause"] == "predation"
        yield events["x"][rows].to_numpy(), events["y"][rows].to_numpy()
