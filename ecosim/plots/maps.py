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
from ecosim.analysis.tracks import BEES, has_bees
from ecosim.plots import axes, dots
from ecosim.plots.basemap import halo, map_axes, map_title
from ecosim.plots.map_style import Look, as_map_style, colored
from ecosim.plots.populations import scarce
from ecosim.plots.species import BEE_HEX, Names, PlotsOfRun
from ecosim.runs.frame import Frame
from ecosim.scenarios import clock

_MOST_FRAMES = 500  # that a map of activity reads


def _draw_path(ax: Axes, id: int, path: Any, color: str) -> None:
    x, y = path["x"].to_numpy(), path["y"].to_numpy()
    ax.plot(x, y, color=color, linewidth=1, label=f"track {id}", path_effects=halo(2))
    ax.plot(x[-1], y[-1], "o", color=color, markeredgecolor="black")
    beside: dict[str, Any] = {"xytext": (4, 4), "textcoords": "offset points", "path_effects": halo(2)}
    ax.annotate(str(id), (x[-1], y[-1]), fontsize="small", **beside)


class MapPlots(PlotsOfRun):
    """Tracks and activity need `Record.frames`; kills and deaths need death events."""

    def map(
        self,
        *,
        time: Instant | None = None,
        tracks: int | Iterable[int] = (),
        species: Names = None,
        style: Look = None,
        ax: Axes | None = None,
    ) -> Axes:
        """The animals and bees at `time` (by default the end), and the whole paths of the ids in `tracks`.

        In a wildlife run, a group is one dot, whose area goes by its number.
        """
        run, names, style = self._run, self._movers(species), as_map_style(style)
        frame = run.frame(index=-1) if time is None else run.frame(time=time)
        paths = {id: run.track(id) for id in (tracks if isinstance(tracks, Iterable) else [tracks])}
        ax, colors = map_axes(ax, run, style, terrain=frame.terrain), self._palette()
        places, alpha, sizes = self._places_in(frame, names), 0.6 if paths else 1, dict[str, Any]()
        few = scarce(run.scenario, {name: len(x) for name, (x, _) in places.items()})
        if clock.is_dated(run.scenario):
            sizes |= dots.group_dots(ax, places, colors, style.dot_size, alpha, few)
        else:
            dots.single_dots(ax, places, colors, style.dot_size, alpha)
        keys = [dots.key_of_species(colors[name], is_scarce=name in few) for name in names]
        if BEES in names and has_bees(run):
            keys, names = [*keys, dots.hive_marks(ax, frame.hives["x"], frame.hives["y"])], [*names, "hives"]
        for id, path in paths.items():
            _draw_path(ax, id, path, colors[path["species"].iloc[0]] if "species" in path else BEE_HEX)
        parts = {f"at {clock.moment_text(run.scenario, frame.time)}": (keys, names)} if keys else {}
        axes.legend_in_parts(ax, parts | sizes)
        return ax

    def _places_in(self, frame: Frame, names: list[str]) -> dots.Places:
        places, animals = {}, frame.animals
        for name in names:
            if name in self._run.scenario.species:
                rows = animals["species"] == animals.labels("species").index(name)
                places[name] = animals["x"][rows], animals["y"][rows]
            else:
                places[name] = frame.bees["x"], frame.bees["y"]
        return places

    def heatmap(
        self,
        of: Literal["activity", "kills", "deaths"] = "activity",
        *,
        species: Names = None,
        start: Instant | None = None,
        stop: Instant | None = None,
        cell: Quantity | None = None,
        style: Look = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Where animals were, were killed or died, for each hectare or, for wildlife, km².

        `species` are those that moved or died. `cell` is the rough width of a square in metres; by default
        a thirtieth of the map. Activity is the mean density over the frames, or over 500 even ones.
        """
        known_name("heat map", of, ("activity", "kills", "deaths"))
        names = self._active(species) if of == "activity" else self._chosen(species)
        span, size, style = chosen_span(self._run, start, stop), self._run.terrain.size, as_map_style(style)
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
        density, look = colored(total / taken / (east[1] * north[1] / area), style, is_heat=True)
        ax = map_axes(ax, self._run, style, heat=(density, (0, size[0], 0, size[1])))
        mesh = ax.pcolormesh(east, north, density, rasterized=density.size > dots.MOST_VECTOR_DOTS, **look)
        what = "Mean density" if of == "activity" else of.capitalize()
        if style.color_bar:
            axes.color_bar(ax, mesh, f"{what} (animals/{unit})")
        map_title(ax, f"{', '.join(names)}; {clock.span_text(self._run.scenario, *span)}")
        return ax

    def _active(self, species: Names) -> list[str]:
        """Bees would swamp the animals, so they count only if they are named, or alone."""
        return (self._chosen(None) if species is None else []) or self._movers(species)

    def _places(self, names: list[str], start: float, stop: float) -> Iterator[tuple[NDArray[Any], ...]]:
        times = self._run.frame_times
        indices = np.flatnonzero((times >= start - 1e-7) & (times <= stop + 1e-7))
        if not len(indices):
            raise ScenarioError(
                f"this run has no frame from {clock.span_text(self._run.scenario, start, stop)}"
            )
        for index in indices[:: math.ceil(len(indices) / _MOST_FRAMES)].tolist():
            places = self._places_in(self._run.frame(index=index), names).values()
            yield tuple(np.concatenate([np.empty(0), *(xy[axis] for xy in places)]) for axis in (0, 1))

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
