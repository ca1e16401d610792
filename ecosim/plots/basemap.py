"""What lies under and over the data of every map: land cover, hill shading and the frame."""

import math
import re
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import patheffects
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LightSource, to_rgba_array
from matplotlib.font_manager import FontProperties
from matplotlib.image import BboxImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.transforms import Bbox, TransformedBbox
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
_NO_BREAK = "\N{NO-BREAK SPACE}"
_HIDING_OPACITY = 0.6  # through values that are more opaque, no class can be told
_MOST_SHORE_POINTS = 20_000  # that stay vectors
_SHORE_LOOK: dict[str, Any] = {"color": "#35b6f0", "linewidth": 0.8}
_OPEN_WATER = "#adc9e2"  # paler than any colour of the usual colour map
_WATER, _NO_DATA = Terrain.GROUND.index("water"), Terrain.COVER.index("nodata")

Heat = tuple[NDArray[Any], Sequence[float]]  # values, masked where they are not drawn, and their extent


class _Cover(NamedTuple):
    """Each cell's code, and the names and faded colours of the codes."""

    codes: NDArray[Any]
    names: list[str]
    colors: NDArray[Any]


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
    ax: Axes | None,
    world: World,
    style: MapStyle,
    *,
    terrain: Terrain | None = None,
    backdrop: bool = True,
    heat: Heat | None = None,
) -> Axes:
    """The axes of a map, new if `ax` is None. `terrain` is that of one moment, if not the world's first.

    `heat` is a heat map that the caller will draw on them.
    """
    terrain = terrain or terrain_in(world)
    if isinstance(ax, Axes) and any(
        isinstance(one, _Basemap) and one.world_size == terrain.size for one in ax.artists
    ):
        return ax
    map_marks.check_units(terrain, style)
    cover, (stride, extent) = _cover(world, terrain, style) if backdrop else None, _coarse(terrain)
    ax, (width, height) = axes.axes_or_new(ax, axes.map_size(terrain)), terrain.size
    ax.add_artist(_Basemap(terrain))
    ax.set(xlim=(0, width), ylim=(0, height), aspect="equal")
    if cover:
        _draw_cover(ax, terrain, cover, style, heat)
    if (shade := hill_shade(terrain, style, stride)) is not None:
        _lay_over(ax, shade, extent, "hillshade")
    map_marks.label_axes(ax, terrain, style)
    map_marks.add_marks(ax, terrain, style)
    return ax


def _draw_cover(ax: Axes, terrain: Terrain, cover: _Cover, style: MapStyle, heat: Heat | None) -> None:
    """Its legend names only the classes that a heat map leaves to be seen."""
    stride, extent = _coarse(terrain)
    ax.imshow(np.rint(255 * cover.colors).astype(np.uint8)[cover.codes[::stride, ::stride]], **placed(extent))
    shown, shore = np.arange(len(cover.names)), False
    if heat and (style.opacity is None or style.opacity > _HIDING_OPACITY):
        bare = _bare_cells(terrain, heat)
        shown = np.unique(cover.codes[bare])
        shore = bool((terrain.ground[~bare] == _WATER).any()) and _outline_water(ax, terrain)
    if style.background == "cover" and style.cover_legend and len(cover.names) > 1:
        _cover_legend(ax, cover, shown.tolist(), shore=shore)


def map_title(ax: Axes, text: str, aside: str = "") -> None:
    """Under that of an earlier map on these axes. In a narrow panel it is wrapped, and has no `aside`."""
    room = axes.inches_of(ax, original=True)[0]
    if room < _PANEL_INCHES:
        letters = int(72 * room / (axes.LETTER * FontProperties(size="medium").get_size_in_points()))
        tied = re.sub(r"(?<=\d) (?=[ms]\b)", _NO_BREAK, text)  # a number and its unit
        text, aside = (
            textwrap.fill(tied, max(letters, 20), break_on_hyphens=False).replace(_NO_BREAK, " "),
            "",
        )
    axes.title(ax, f"{ax.get_title('left')}\n{text}{aside}".removeprefix("\n"))


def _blank(ax: Axes, terrain: Terrain, cells: NDArray[np.bool_], color: str, name: str) -> bool:
    """Paint these cells over the values. Returns whether there are any."""
    stride, extent = _coarse(terrain)
    palette = np.rint(255 * to_rgba_array([color, color], alpha=np.array([0, 1]))).astype(np.uint8)
    if cells.any():
        _lay_over(ax, palette[cells[::stride, ::stride].astype(int)], extent, name)
    return bool(cells.any())


def lay_water_over(ax: Axes, terrain: Terrain) -> None:
    """For values that hold only on land, but come in squares that reach over the shore."""
    _blank(ax, terrain, terrain.ground == _WATER, _OPEN_WATER, "water")


def blank_no_data(ax: Axes, terrain: Terrain, color: str) -> bool:
    """Where the source has no data the heights are made up, and so is every layer that comes of them."""
    return _blank(ax, terrain, terrain.cover == _NO_DATA, color, NO_DATA)


def _cover(world: World, terrain: Terrain, style: MapStyle) -> _Cover:
    if style.background == "plain":
        codes = np.where(terrain.cover == _NO_DATA, 2, terrain.ground == _WATER)
        names, colors = list(_PLAIN), list(_PLAIN.values())
    else:
        scenario = None if isinstance(world, Terrain) else scenario_in(world)
        cover = land_cover(terrain, scenario, layer=style.cover, colors=style.cover_colors)
        codes, names, colors = cover.codes, list(cover.names), list(cover.colors)
    return _Cover(codes, names, style.fade + (1 - style.fade) * to_rgba_array(colors))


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


def _cover_legend(ax: Axes, cover: _Cover, shown: list[int], *, shore: bool) -> None:
    """Below the axes, so that the plot's own legend keeps its place."""
    keys: list[Artist] = [key_patch(cover.colors[code]) for code in shown]
    names = [cover.names[code] for code in shown]
    if shore:
        keys, names = [*keys, Line2D([], [], **_SHORE_LOOK)], [*names, "shoreline"]
    if 0 < len(keys) <= _MOST_CLASSES_NAMED:
        ax.add_artist(axes.legend_below(ax, keys, names)).set(clip_on=False, gid="cover")


def key_patch(color: Any) -> Patch:
    return Patch(facecolor=color, edgecolor="0.5", linewidth=0.4)


def _bare_cells(terrain: Terrain, heat: Heat) -> NDArray[np.bool_]:
    """Those whose centres lie under no coloured square."""
    values, (west, east, south, north) = heat
    bare = np.pad(np.ma.getmaskarray(values), 1, constant_values=True)
    rows, columns = (
        np.searchsorted(np.linspace(low, high, squares + 1), (np.arange(cells) + 0.5) * terrain.cell_size)
        for low, high, squares, cells in zip(
            (south, west), (north, east), values.shape, terrain.ground.shape, strict=True
        )
    )
    return bare[np.ix_(rows, columns)]


def _outline_water(ax: Axes, terrain: Terrain) -> bool:
    """Over a heat map, whose squares would hide the lakes. Returns whether there is a shore."""
    stride, _ = _coarse(terrain)
    water = terrain.ground[::stride, ::stride] == _WATER
    if min(water.shape) < 2 or water.all() or not water.any():
        return False
    y, x = ((np.arange(cells) + 0.5) * stride * terrain.cell_size for cells in water.shape)
    (path,) = (contours := ax.contour(x, y, water, [0.5])).get_paths()
    contours.remove()  # from `ax.collections`, where users look for their data
    shore = PathPatch(path, fill=False, zorder=_SHADE_ORDER, in_layout=False, gid="shore", **_SHORE_LOOK)
    ax.add_artist(shore).set_rasterized(len(path) > _MOST_SHORE_POINTS)
    return True
