"""Maps of a run's layers."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError
from ecosim._base.units import Instant
from ecosim.analysis.choices import known_name
from ecosim.analysis.landscape import World, scenario_in, terrain_in
from ecosim.plots import axes
from ecosim.plots.basemap import blank_no_data, key_patch, map_axes, map_title, placed
from ecosim.plots.map_style import Look, MapStyle, as_map_style, colored, is_see_through
from ecosim.plots.species import PlotsOfRun
from ecosim.runs.layers import RecordedLayers
from ecosim.runs.recording import recording_of
from ecosim.scenarios import clock
from ecosim.scenarios.plan import Plan
from ecosim.terrain import cover

_MISSING = "white"
_SPARSE = 0.05  # share of cells
_MOST_SQUARES = 150  # along a side of a sparse map


def _distinct_colors(labels: Sequence[str]) -> list[Any]:
    """No two alike, however many there are."""
    colors = list(axes.category_colors(labels).values())
    if len(set(colors)) == len(labels):
        return colors
    if len(labels) <= colormaps["tab20"].N:
        return list(colormaps["tab20"](np.arange(len(labels))))
    return list(colormaps["turbo"](np.linspace(0, 1, len(labels))))


def class_colors(world: World, name: str, labels: Sequence[str], style: MapStyle) -> dict[str, Any]:
    """The classes of the ground, or of a layer with `classes`, have the colours of land cover."""
    terrain, given = terrain_in(world), style.cover_colors or {}
    colors = dict(zip(labels, _distinct_colors(labels), strict=True))
    layer = None if world is terrain else scenario_in(world).layers.get(name)
    if layer.classes if layer else name == "ground":
        colors |= zip(labels, cover.class_colors(terrain, name, labels), strict=True)
    return {label: given.get(label, colors[label]) for label in labels}


def _paint(ax: Axes, codes: NDArray[Any], colors: Sequence[Any], place: Mapping[str, Any]) -> None:
    palette = ListedColormap(list(colors))
    ax.imshow(codes, cmap=palette, vmin=-0.5, vmax=len(colors) - 0.5, interpolation="nearest", **place)


def _classes(
    ax: Axes, values: NDArray[Any], classes: Mapping[str, Any], place: Mapping[str, Any]
) -> list[tuple[str, Any]]:
    """Returns the legend's entries: the classes that some cell has."""
    labels, colors = list(classes), list(classes.values())
    _paint(ax, values, colors, place)
    return [(labels[code], colors[code]) for code in np.unique(values[np.isfinite(values)]).astype(int)]


def _numbers(
    ax: Axes, values: NDArray[Any], text: str, place: Mapping[str, Any], style: MapStyle
) -> list[tuple[str, Any]]:
    """Returns the legend's entries: the values that no colour bar can show."""
    numbers, look = colored(values, style, is_heat=False)
    image = ax.imshow(numbers, **look, **place)
    if style.color_bar and (numbers.count() or style.color_range):
        axes.color_bar(ax, image, text)
    entries = []
    for name, infinity, color in (("infinite", np.inf, "#bbbbbb"), ("minus infinity", -np.inf, "#cc6677")):
        if (cells := values == infinity).any():
            _paint(ax, np.where(cells, 0, np.nan), [color], place)
            entries.append((name, color))
    return entries


def map_of_values(
    ax: Axes | None,
    world: World,
    grid: tuple[NDArray[Any], Sequence[float]],
    classes: Mapping[str, Any],
    text: str,
    style: MapStyle,
) -> Axes:
    """`classes` in their colours, with a legend, or numbers with a colour bar that has this text.

    The `grid` is the values and their extent.
    """
    values, place = grid[0], placed(grid[1])
    see_through = is_see_through(style.replace(threshold=None) if classes else style)
    ax = map_axes(ax, world, style, backdrop=see_through)
    if classes:
        entries = _classes(ax, values, classes, {**place, "alpha": style.opacity})
    else:
        entries = _numbers(ax, values, text, place, style)
    if (missing := np.isnan(values)).any() and see_through:
        _paint(ax, np.where(missing, 0, np.nan), [_MISSING], place)
    if blank_no_data(ax, terrain_in(world), _MISSING) or missing.any():
        entries.append(("no value", _MISSING))
    keys, names = [key_patch(color) for _, color in entries], [name for name, _ in entries]
    if classes:
        axes.legend(ax, keys, names)
    elif entries:  # the colour bar has the place beside the map
        ax.legend_ = axes.legend_below(ax, keys, names)
    return ax


def _block_size(values: NDArray[Any]) -> int:
    """More than 1 for a large map that is nearly all 0, whose few other cells would be too small to see."""
    is_sparse = (values >= 0).all() and 0 < np.count_nonzero(values) < _SPARSE * values.size
    return math.ceil(max(values.shape) / _MOST_SQUARES) if is_sparse else 1


def _highest(values: NDArray[Any], block: int) -> NDArray[Any]:
    for axis, cells in enumerate(values.shape):
        values = np.maximum.reduceat(values, np.arange(0, cells, block), axis)
    return values


class LayerPlots(PlotsOfRun):
    """A layer that changes has the times of `Record.layers`, and the run's start and end."""

    def layer(
        self,
        name: str | None = None,
        *,
        time: Instant | None = None,
        style: Look = None,
        ax: Axes | None = None,
    ) -> Axes:
        """A map of a layer, by default the first, as recorded nearest to `time` (by default the end)."""
        layers, style = RecordedLayers(recording_of(self._run)), as_map_style(style)
        if not layers:
            raise ScenarioError("this run has no layers; declare one under [layers]")
        name = next(iter(layers)) if name is None else known_name("layer", name, layers)
        index, when, aside = self._sample(name, layers.times(name), time)
        layer = layers.samples(name, slice(index, index + 1))
        values, terrain = layer.to_numpy()[0], self._run.terrain
        if (block := 1 if "labels" in layer.attrs else _block_size(values)) > 1:
            values = _highest(values, block)
        height, width = (squares * block * terrain.cell_size for squares in values.shape)
        classes = class_colors(self._run, name, layer.attrs.get("labels", ()), style)
        text = axes.with_unit(name, layer.attrs["units"])
        ax = map_of_values(ax, self._run, (values, (0, width, 0, height)), classes, text, style)
        map_title(ax, f"{name} {when}", aside)
        if block > 1:
            map_title(ax, f"each square shows the highest of {block} × {block} cells")
        return ax

    def _sample(self, name: str, times: NDArray[np.float64], time: Instant | None) -> tuple[int, str, str]:
        """The index of the sample to show, its time in words, and a note if another was asked for."""
        if not len(times):
            raise ScenarioError("this run has no samples yet")
        scenario = self._run.scenario
        changes = Plan(scenario).layers[name].changes
        last = times[-1] if changes else recording_of(self._run).planned_steps[1] * scenario.dt
        wanted = last if time is None else clock.moment(scenario, "time", time)
        words = partial(clock.moment_text, scenario, digits=10)
        if not times[0] - 1e-6 <= wanted <= last + 1e-6:
            first, given = (words(one).removesuffix(" s") for one in (times[0], wanted))
            raise ScenarioError(f"time must be from {first} to {words(last)}, not {given}")
        if not changes:
            return 0, "throughout the run", ""
        index = int(np.abs(times - wanted).argmin())
        aside = f", the recorded time nearest to {words(wanted)}" * bool(abs(times[index] - wanted) > 1e-6)
        return index, f"at {words(times[index])}", aside
