"""What lies under and over the data of every map: land cover, hill shading and the frame."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import patheffects
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LightSource, to_rgba_array
from matplotlib.font_manager import FontProperties
from matplotlib.image import BboxImage
from matplotlib.legend import Legend
from matplotlib.patches import Patch
from matplotlib.transforms import Bbox, BboxBase, TransformedBbox
from numpy.typing import NDArray

from ecosim.analysis.landscape import World, scenario_in, terrain_in
from ecosim.plots import axes, map_marks
from ecosim.plots.map_style import MapStyle
from ecosim.terrain import Terrain
from ecosim.terrain.cover import NO_DATA, land_cover

_MOST_PIXELS = 2000  # along a side of the background
_PLAIN = {"land": "#d6d6d6", "water": "#5b93c4", NO_DATA: "#ffffff"}
_SHADE_ORDER = 1.5  # above images and heat maps, below lines and dots
_MOST_CLASSES_NAMED = 30
_PANEL_INCHES = 3.5  # axes that are narrower are one panel of several
_LETTER = 0.55  # the mean width of a letter, in ems
_OPEN_WATER = "#adc9e2"  # paler than any colour of the usual colour map
_WATER, _NO_DATA = Terrain.GROUND.index("water"), Terrain.COVER.index("nodata")


def halo(width: float) -> list[Any]:
    """Path effects: a white rim, which sets a line or a text off from any ground."""
    return [patheffects.withStroke(linewidth=width, foreground="white", alpha=0.8)]


class _Basemap(Artist):
    """Marks axes that hold a map of a world, so that a second plot lies over the first."""

    def __init__(self, terrain: Terrain) -> None:
        super().__init__()
        self.world_size = terrain.size
        self.set(visible=False, in_layout=False)


def placed(extent: Sequence[float]) -> dict[str, Any]:
    """The options of `imshow` that put a raster on a map."""
    return {"origin": "lower", "extent": extent}


def _coarse(terrain: Terrain) -> tuple[int, tuple[float, float, float, float]]:
    """How many cells make a pixel of the background, and the extent of those pixels."""
    stride = math.ceil(max(terrain.ground.shape) / _MOST_PIXELS)
    north, east = (math.ceil(cells / stride) * stride * terrain.cell_size for cells in terrain.ground.shape)
    return stride, (0, east, 0, north)


def map_axes(
    ax: Axes | None, world: World, style: MapStyle, *, terrain: Terrain | None = None, backdrop: bool = True
) -> Axes:
    """The axes of a map, new if `ax` is None. `terrain` is that of one moment, if not the world's first."""
    terrain = terrain or terrain_in(world)
    if isinstance(ax, Axes) and any(
        isinstance(one, _Basemap) and one.world_size == terrain.size for one in ax.artists
    ):
        return ax
    map_marks.check_units(terrain, style)
    classes, (stride, extent) = _classes(world, terrain, style) if backdrop else None, _coarse(terrain)
    ax, (width, height) = axes.axes_or_new(ax, axes.map_size(terrain)), terrain.size
    ax.add_artist(_Basemap(terrain))
    ax.set(xlim=(0, width), ylim=(0, height), aspect="equal")
    if classes:
        codes, names, colors = classes
        ax.imshow(np.rint(255 * colors).astype(np.uint8)[codes[::stride, ::stride]], **placed(extent))
        if style.background == "cover" and style.cover_legend and 1 < len(names) <= _MOST_CLASSES_NAMED:
            cover_legend(ax, names, colors)
    if (shade := hill_shade(terrain, style, stride)) is not None:
        _lay_over(ax, shade, extent, "hillshade")
    map_marks.label_axes(ax, terrain, style)
    map_marks.add_marks(ax, terrain, style)
    return ax


def map_title(ax: Axes, text: str, aside: str = "") -> None:
    """Under that of an earlier map on these axes. In a narrow panel it is wrapped, and has no `aside`."""
    room = axes.inches_of(ax, original=True)[0]
    if room < _PANEL_INCHES:
        letters = int(72 * room / (_LETTER * FontProperties(size="medium").get_size_in_points()))
        text, aside = textwrap.fill(text, max(letters, 20), break_on_hyphens=False), ""
    axes.title(ax, f"{ax.get_title('left')}\n{text}{aside}".removeprefix("\n"))


def lay_water_over(ax: Axes, terrain: Terrain) -> None:
    """For values that hold only on land, but come in squares that reach over the shore."""
    if terrain.has_water:
        stride, extent = _coarse(terrain)
        palette = np.rint(255 * to_rgba_array(["none", _OPEN_WATER])).astype(np.uint8)
        _lay_over(ax, palette[(terrain.ground[::stride, ::stride] == _WATER).astype(int)], extent, "water")


def _classes(world: World, terrain: Terrain, style: MapStyle) -> tuple[NDArray[Any], list[str], NDArray[Any]]:
    """Each cell's code, and the names and faded colours of the codes."""
    if style.background == "plain":
        codes = np.where(terrain.cover == _NO_DATA, 2, terrain.ground == _WATER)
        names, colors = list(_PLAIN), list(_PLAIN.values())
    else:
        scenario = None if isinstance(world, Terrain) else scenario_in(world)
        cover = land_cover(terrain, scenario, layer=style.cover, colors=style.cover_colors)
        codes, names, colors = cover.codes, list(cover.names), list(cover.colors)
    return codes, names, style.fade + (1 - style.fade) * to_rgba_array(colors)


def hill_shade(terrain: Terrain, style: MapStyle, stride: int = 1) -> NDArray[np.uint8] | None:
    """Black on slopes that face away from the sun, white on those that face it, and clear on level ground."""
    height = terrain.height[::stride, ::stride]
    if not style.hillshade or min(height.shape) < 2 or not np.ptp(np.nan_to_num(height)):
        return None
    known = np.where(terrain.cover[::stride, ::stride] == _NO_DATA, np.nan, height)
    north, east = np.gradient(known * style.exaggeration, stride * terrain.cell_size)
    sun_east, sun_north, sun_up = LightSource(style.sun_azimuth, style.sun_elevation).direction.tolist()
    light = (sun_up - east * sun_east - north * sun_north) / np.sqrt(1 + east**2 + north**2)
    gain = np.nan_to_num(light / sun_up - 1) * (terrain.ground[::stride, ::stride] != _WATER)
    shade = np.zeros((*height.shape, 4), np.uint8)
    shade[gain > 0, :3] = 255
    shade[..., 3] = np.rint(255 * style.hillshade * np.abs(gain).clip(0, 1))
    return shade


def _lay_over(ax: Axes, pixels: NDArray[np.uint8], extent: Sequence[float], name: str) -> None:
    """Not among `ax.images`, where users look for their data."""
    corners = Bbox(np.reshape(extent, (2, 2)).T)
    image = BboxImage(TransformedBbox(corners, ax.transData), origin="lower")
    image.set(data=pixels, zorder=_SHADE_ORDER, in_layout=False, gid=name)
    ax.add_artist(image)


class _LegendBelow(Legend):
    """It hangs under the ticks and the label of the x axis, whatever room they take."""

    def get_bbox_to_anchor(self) -> BboxBase:
        ax: Any = self.axes
        lettering = ax.xaxis.get_tightbbox() if ax.axison else None
        return Bbox.from_bounds(ax.bbox.x0, min((lettering or ax.bbox).y0, ax.bbox.y0), ax.bbox.width, 0)


def cover_legend(ax: Axes, names: Sequence[str], colors: Any) -> None:
    """Below the axes, so that the plot's own legend keeps its place."""
    em = FontProperties(size="small").get_size_in_points()
    room = 72 * axes.inches_of(ax)[0]
    columns = max(1, int(room // (em * (_LETTER * max(map(len, names)) + 2.4))))
    box = _LegendBelow(
        ax,
        [Patch(facecolor=color, edgecolor="0.5", linewidth=0.4) for color in colors],
        ["name"] * len(names),
        loc="upper center",
        ncols=math.ceil(len(names) / math.ceil(len(names) / columns)),
        frameon=False,
        fontsize="small",
        handlelength=1,
        handletextpad=0.5,
        columnspacing=1.2,
        borderaxespad=0.2,
    )
    axes.name_keys(box, names)
    ax.add_artist(box).set(clip_on=False, gid="cover")
