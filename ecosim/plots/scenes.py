"""A rendering within a figure, with its lettering as vectors."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.offsetbox import HPacker
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief
from ecosim._base.units import Instant
from ecosim.plots import axes, map_marks, margins
from ecosim.plots.dots import key_dot
from ecosim.plots.species import BEE_HEX, PlotsOfRun
from ecosim.render import Camera, Renderer, Style
from ecosim.render.coloring import Legend
from ecosim.render.dots import dot_pixels
from ecosim.render.overlay import north_bearing, scale_bar_length, scale_text
from ecosim.render.scene import Scene
from ecosim.render.style import DOT_SIZES, as_style
from ecosim.runs.frame import Frame
from ecosim.scenarios import clock
from ecosim.terrain import Terrain

_DPI, _MOST_PIXELS = 300, 3000
_DOT_INCHES = 5  # the least height of a picture whose dots are large enough as they are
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


def _with_dots_for_print(style: Style, frame: Frame, inches: float) -> Style:
    """A dot's size goes by the picture's height, so those of a small panel are enlarged."""
    if style.dot_size is not None and not isinstance(style.dot_size, Mapping):
        return style
    zoom, count = max(1, _DOT_INCHES / inches), len(frame.animals) + len(getattr(frame, "bees", None) or ())
    usual = dot_pixels(frame, style, zoom, round(count * zoom**2))
    sizes = {name: float(np.clip(size, *DOT_SIZES)) for name, size in usual.items()}
    return style.replace(dot_size=sizes | dict(style.dot_size or {})) if count else style


def _trim(ax: Axes, picture: NDArray[np.uint8]) -> None:
    """Where the whole land floats in a clear picture, the axes show no more than the land."""
    drawn = picture[..., 3] > 0 if picture.shape[2] == 4 else np.ones((1, 1), bool)
    if drawn.any() and not (drawn[[0, -1]].any() or drawn[:, [0, -1]].any()):
        rows, columns = np.flatnonzero(drawn.any(axis=1)), np.flatnonzero(drawn.any(axis=0))
        ax.set(xlim=(columns[0] - 1, columns[-1] + 2), ylim=(rows[-1] + 2, rows[0] - 1))


def _marks(ax: Axes, scene: Scene, width: int, height: int, style: Style) -> None:
    """In a row below the picture, so that they hide none of it."""
    view, marks = scene.view, list[Any]()
    has_scale = style.scale_bar and view.hidden_id < 0  # through an animal's eyes there is no one scale
    if has_scale:
        metres, pixels = scale_bar_length(view, width, height)
        words = scale_text(metres, in_perspective=not view.orthographic)
        marks.append(map_marks.scale_bar(ax, pixels, words))
    if style.north_arrow:
        marks.append(map_marks.north_arrow(north_bearing(scene)))
    elif style.north_arrow is None and has_scale and view.elevation > 0:
        with suppress(ScenarioError):  # without rasterio, north is unknown
            marks.append(map_marks.north_arrow(north_bearing(scene)))
    if scene.notes:
        marks.append(map_marks.note("\n".join(scene.notes)))
    if marks:
        margins.hang(ax, HPacker(children=marks, align="center", pad=0, sep=8))


def _ramp(ax: Axes, legend: Legend, ends: tuple[str, str], limits: tuple[float, float]) -> None:
    ramp = ScalarMappable(Normalize(*limits), ListedColormap(np.divide(legend.colors, 255)))
    pointed = axes.pointed_ends(under=ends[0].startswith("≤"), over=ends[1].startswith("≥"))
    axes.color_bar(ax, ramp, legend.title, below=True, ends=pointed)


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
    """The species alone fit below the picture, and leave it the whole width."""
    parts: dict[str, Any] = {}
    if living := _living(scene):
        parts[""] = [key_dot(color) for color in living.values()], list(living)
    legends = [legend for legend in (scene.legend, *scene.legends) if legend]
    for legend in (legend for legend in legends if not legend.ends):
        parts[legend.title] = [_key(legend.mark, np.divide(c, 255)) for c in legend.colors], legend.names
    if list(parts) == [""]:
        ax.legend_ = axes.legend_below(ax, *parts[""])
    else:
        axes.legend_in_parts(ax, parts)
    for legend in legends:
        if legend.ends and legend.limits:
            _ramp(ax, legend, legend.ends, legend.limits)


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
        is_for_paper, inches = isinstance(style, dict | None), _inches(ax, self._run.terrain, camera)
        style, (width, height) = _style(style), _pixels(size, inches)
        tall = min(inches[1] if ax else 8, inches[0] * height / width)
        if is_for_paper:
            frame = self._run.frame(index=-1) if time is None else self._run.frame(time=time)
            style = _with_dots_for_print(style, frame, tall)
        with Renderer(width, height) as renderer:
            bare = style.replace(panel=False, scale_bar=False, legend=False, north_arrow=False)
            picture = renderer.render(self._run, camera=camera, style=bare, time=time)
            scene = renderer.last_scene()
        ax = axes.axes_or_new(ax, (inches[0] + 1, tall + 1.2))
        ax.imshow(picture, extent=(0, width, height, 0))
        ax.set_axis_off()
        _trim(ax, picture)
        _marks(ax, scene, width, height, style)
        if style.legend:
            _legends(ax, scene)
        axes.title(ax, clock.moment_text(self._run.scenario, scene.shown.time))
        return ax
