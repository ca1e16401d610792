"""A rendering within a figure, with its lettering as vectors."""

from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief
from ecosim._base.units import Instant
from ecosim.plots import axes, map_marks
from ecosim.plots.dots import key_dot
from ecosim.plots.species import BEE_HEX, PlotsOfRun
from ecosim.render import Camera, Renderer, Style
from ecosim.render.coloring import Legend
from ecosim.render.overlay import north_bearing, scale_bar_length
from ecosim.render.scene import Scene
from ecosim.render.style import as_style
from ecosim.scenarios import clock
from ecosim.terrain import Terrain

_DPI, _MOST_PIXELS = 300, 3000
_ON_PAPER = Style(background="transparent", haze=0, supersample=2, antialias="none")


def _style(style: Style | str | dict[str, Any] | None) -> Style:
    if style is None or isinstance(style, dict):
        return _ON_PAPER.replace(**(style or {}))
    return as_style(style)


def _inches(ax: Axes | None, terrain: Terrain, camera: Camera | None) -> tuple[float, float]:
    """The room for the picture: that of the axes, or else what suits the view."""
    if isinstance(ax, Axes):
        return axes.inches_of(ax)
    width, height = terrain.size
    return 5.5, 5.5 * (0.65 if camera else float(np.clip(height / width, 0.25, 0.75)))


def _pixels(size: tuple[int, int] | None, inches: tuple[float, float]) -> list[int]:
    if size is None:
        return [max(1, round(side * min(_DPI, _MOST_PIXELS / max(inches)))) for side in inches]
    if not isinstance(size, tuple | list) or len(size) != 2:
        raise ScenarioError(f"size must be a width and a height in pixels, not {brief(size)}")
    return [arguments.whole("size", side, low=1) for side in size]


def _marks(ax: Axes, scene: Scene, width: int, height: int, style: Style) -> None:
    view = scene.view
    has_scale = style.scale_bar and view.hidden_id < 0  # through an animal's eyes there is no one scale
    if style.north_arrow:
        map_marks.north_arrow(ax, north_bearing(scene))
    elif style.north_arrow is None and has_scale and view.elevation > 0:
        with suppress(ScenarioError):  # without rasterio, north is unknown
            map_marks.north_arrow(ax, north_bearing(scene))
    if has_scale:
        metres, pixels = scale_bar_length(view, width, height)
        words = map_marks.length_text(metres) + " at centre" * (not view.orthographic)
        map_marks.scale_bar(ax, pixels, words)
    if scene.notes:
        map_marks.note(ax, "\n".join(scene.notes))


def _ramp(ax: Axes, legend: Legend, ends: tuple[str, str], limits: tuple[float, float]) -> None:
    ramp = ScalarMappable(Normalize(*limits), ListedColormap(np.divide(legend.colors, 255)))
    extend = axes.pointed_ends(under=ends[0].startswith("≤"), over=ends[1].startswith("≥"))
    place: dict[str, Any] = {"location": "bottom", "shrink": 0.5, "aspect": 25, "pad": 0.02}
    bar = ax.figure.colorbar(ramp, ax=ax, extend=extend, ticks=MaxNLocator(4, steps=[1, 2, 5, 10]), **place)
    bar.set_label(legend.title, parse_math=False)


def _key(mark: str, color: Any) -> Line2D:
    key = key_dot(color, 7, "s") if mark == "square" else key_dot(color)
    if mark == "ring":
        key.set(markerfacecolor="none", markeredgecolor=color, markeredgewidth=1, markersize=8)
    return key


def _living(scene: Scene) -> dict[str, str]:
    """The colours of those that the picture does not colour by a column."""
    source, coloured = scene.shown, scene.legend.title if scene.legend else ""
    palette, are_bees = source.scenario.palette(), coloured.startswith("bees: ")
    animals = {name: palette[name] for name, count in source.counts().items() if count}
    bees = {"bees": BEE_HEX} if len(getattr(source, "bees", ())) and not are_bees else {}
    return (animals if are_bees or not coloured else {}) | bees


def _legends(ax: Axes, scene: Scene) -> None:
    parts: dict[str, Any] = {}
    if living := _living(scene):
        parts[""] = [key_dot(color) for color in living.values()], list(living)
    for legend in filter(None, (scene.legend, *scene.legends)):
        if legend.ends and legend.limits:
            _ramp(ax, legend, legend.ends, legend.limits)
        else:
            parts[legend.title] = [_key(legend.mark, np.divide(c, 255)) for c in legend.colors], legend.names
    axes.legend_in_parts(ax, parts)


class ScenePlots(PlotsOfRun):
    """It needs `Record.frames`, and EGL."""

    def scene(
        self,
        *,
        time: Instant | None = None,
        camera: Camera | None = None,
        style: Style | str | dict[str, Any] | None = None,
        size: tuple[int, int] | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """A 3D picture, whose legends, scale bar and north arrow are vectors and so stay sharp in print.

        By default it shows the whole world at the end, with no sky; a dict as `style` changes that look.
        `size` is in pixels, and by default fills the axes at 300 dpi. The axes count those pixels.
        """
        style, inches = _style(style), _inches(ax, self._run.terrain, camera)
        width, height = _pixels(size, inches)
        with Renderer(width, height) as renderer:
            bare = style.replace(panel=False, scale_bar=False, legend=False, north_arrow=False)
            picture = renderer.render(self._run, camera=camera, style=bare, time=time)
            scene = renderer.last_scene()
        ax = axes.axes_or_new(ax, (inches[0] + 1.5, min(inches[0] * height / width, 8) + 0.8))
        ax.imshow(picture, extent=(0, width, height, 0))
        ax.set_axis_off()
        _marks(ax, scene, width, height, style)
        if style.legend:
            _legends(ax, scene)
        axes.title(ax, clock.moment_text(self._run.scenario, scene.shown.time))
        return ax
