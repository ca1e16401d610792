"""What places a map: its axes in metres or degrees, a north arrow and a scale bar."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.offsetbox import AnchoredOffsetbox, AuxTransformBox, DrawingArea, OffsetBox, TextArea, VPacker
from matplotlib.patches import Polygon
from matplotlib.ticker import Formatter, FuncFormatter, Locator, MaxNLocator
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError
from ecosim.plots import axes
from ecosim.plots.map_style import MapStyle
from ecosim.render.overlay import round_length, scale_text
from ecosim.terrain import Terrain
from ecosim.terrain.coordinates import LON_LAT
from ecosim.terrain.terrain import true_north

_KM_FROM = 5000  # m along a map's longer side
_DEGREE = 111_100  # m of latitude
_EDGE_SAMPLES = 65
_INK = "0.15"
_ARROW = np.array([(0, 1), (-0.5, -1), (0, -0.55), (0.5, -1)])


class _Edge:
    """The longitudes along the south edge of what the axes show, or the latitudes along its west edge."""

    def __init__(self, ax: Axes, terrain: Terrain, *, is_x: bool) -> None:
        self._ax, self._terrain, self.is_x = ax, terrain, is_x
        self._known: dict[Any, tuple[NDArray[Any], NDArray[Any]]] = {}

    def samples(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Metres and degrees. A layout asks for them many times."""
        if (limits := (self._ax.get_xlim(), self._ax.get_ylim())) not in self._known:
            along, across = limits if self.is_x else limits[::-1]
            metres = np.linspace(min(along), max(along), _EDGE_SAMPLES)
            x, y = (metres, across[0]) if self.is_x else (across[0], metres)
            degrees = self._terrain.to_map(x, y, crs=LON_LAT if self._terrain.crs else None)[not self.is_x]
            self._known = {limits: (metres, np.unwrap(degrees, period=360))}
        return self._known[limits]


class _RoundDegrees(Locator):
    """Where round meridians or parallels meet the edge."""

    def __init__(self, edge: _Edge) -> None:
        self._edge = edge

    def __call__(self) -> Sequence[float]:
        metres, degrees = self._edge.samples()
        axis: Any = self.axis
        spaces = int(np.clip(axis.get_tick_space() // 2.2, 2, 6))
        values = MaxNLocator(spaces, steps=[1, 2, 5, 10]).tick_values(degrees.min(), degrees.max())
        past = degrees - np.asarray(values)[:, None]
        rows, places = np.nonzero(np.diff(past >= 0))  # near a pole, an edge meets a parallel twice
        before, after = past[rows, places], past[rows, places + 1]
        return sorted((metres[places] + (metres[1] - metres[0]) * before / (before - after)).tolist())


class _DegreeLabels(Formatter):
    def __init__(self, edge: _Edge) -> None:
        self._edge = edge

    def __call__(self, x: float, pos: int | None = None) -> str:
        metres, degrees = self._edge.samples()
        digits = max(0, 3 - math.floor(math.log10(np.ptp(degrees) or 1)))
        value = round((float(np.interp(x, metres, degrees)) + 180) % 360 - 180, digits)
        side = ("WE" if self._edge.is_x else "SN")[value > 0] if abs(value) not in (0, 180) else ""
        return f"{abs(value):.10g}°{side}"


def _is_on_the_globe(terrain: Terrain) -> bool:
    """Whether its raster names a coordinate system, or names none and was read as degrees."""
    if terrain.transform is None:
        return False
    return bool(terrain.crs) or math.isclose(terrain.cell_size / terrain.transform[4], _DEGREE, rel_tol=0.01)


def check_units(terrain: Terrain, style: MapStyle) -> None:
    if style.units == "degrees" and not _is_on_the_globe(terrain):
        raise ScenarioError("axes in degrees need a world from a raster that names its coordinate system")


def label_axes(ax: Axes, terrain: Terrain, style: MapStyle) -> None:
    """Only the labels change: what is drawn on the axes is always in metres."""
    unit = style.units if style.units != "auto" else "km" if max(terrain.size) >= _KM_FROM else "m"
    for axis in (ax.xaxis, ax.yaxis):
        if unit == "km":
            axis.set_major_formatter(FuncFormatter(lambda metres, _: f"{metres / 1000:.10g}"))
        elif unit == "degrees":
            axis.set_major_locator(_RoundDegrees(edge := _Edge(ax, terrain, is_x=axis is ax.xaxis)))
            axis.set_major_formatter(_DegreeLabels(edge))
        elif unit == "none":
            axis.set_ticks([])
    if unit in ("m", "km"):
        axes.label(ax, f"East ({unit})", f"North ({unit})", grid=False)
    ax.spines[:].set_visible(True)


def _corner(wanted: bool | str | None, usual: str) -> str:
    return wanted if isinstance(wanted, str) else usual


def add_marks(ax: Axes, terrain: Terrain, style: MapStyle) -> None:
    """The north arrow and the scale bar, if the style has them."""
    if style.north_arrow:
        _on_card(ax, north_arrow(true_north(terrain)), _corner(style.north_arrow, "upper right"), 0.25)
    elif style.north_arrow is None and _is_on_the_globe(terrain):
        with suppress(ScenarioError):  # without rasterio, or on a local grid, north is unknown
            _on_card(ax, north_arrow(true_north(terrain)), "upper right", 0.25)
    if style.units in ("degrees", "none") if style.scale_bar is None else style.scale_bar:
        _on_card(ax, _map_scale(ax), _corner(style.scale_bar, "lower left"), 0.45)


def _small() -> FontProperties:
    return FontProperties(size="small")


def _on_card(ax: Axes, mark: OffsetBox, corner: str, pad: float) -> None:
    box = AnchoredOffsetbox(corner, child=mark, pad=pad, borderpad=0.4, prop=_small())
    box.patch.set(facecolor="white", alpha=0.8, edgecolor="none")
    box.set(zorder=6, in_layout=False)
    ax.add_artist(box)


def note(text: str) -> TextArea:
    return TextArea(text, textprops={"fontproperties": _small(), "color": _INK})


def north_arrow(bearing: float) -> OffsetBox:
    """Turned clockwise by `bearing` degrees."""
    radius = 0.8 * _small().get_size_in_points()
    corners = Affine2D().rotate_deg(-bearing).scale(radius).translate(radius, radius).transform(_ARROW)
    drawing = DrawingArea(2 * radius, 2 * radius)
    drawing.add_artist(Polygon(corners, facecolor=_INK, linewidth=0, gid="north"))
    return VPacker(children=[note("N"), drawing], align="center", pad=0, sep=0.2 * radius)


def scale_bar(ax: Axes, length: float, text: str) -> OffsetBox:
    """`length` is in the axes' own coordinates."""
    holder = AuxTransformBox(ax.transData)
    holder.add_artist(Line2D([0, length], [0, 0], color=_INK, lw=2, solid_capstyle="butt", gid="scale"))
    return VPacker(children=[note(text), holder], align="center", pad=0, sep=3)


def _fit_scale(scale: Any, ax: Axes) -> None:
    metres = round_length(0.3 * abs(np.subtract(*ax.get_xlim())))
    words, holder = scale.get_children()
    holder.get_children()[0].set_xdata([0, metres])
    words.set_text(scale_text(metres))


def _map_scale(ax: Axes) -> OffsetBox:
    """It keeps a round length that fits when the map is zoomed."""
    _fit_scale(scale := scale_bar(ax, 1, ""), ax)
    ax.callbacks.connect("xlim_changed", lambda _: _fit_scale(scale, ax))
    return scale
