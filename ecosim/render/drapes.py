"""What is laid on the terrain, from the bottom up: land cover, snow, and a map of values."""

import math
import weakref
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base import _native, arguments
from ecosim.rays.bodies import Source
from ecosim.render import coloring, maps, snow
from ecosim.render.coloring import Color, Colormap, Legend
from ecosim.render.maps import Edges, Map
from ecosim.render.style import Style
from ecosim.terrain import Terrain
from ecosim.terrain.cover import NO_DATA, class_colors, land_cover

MOST_TEXELS = 4096  # along a side; a larger raster is averaged down to this
_MOST_SHORE_TEXELS = 2048  # likewise, of forage that is cut to the shore in every picture of a film
_PROBES = 200  # along a side of the world, of whether any land shows through a drape
_BAND_CELLS = 1 << 20  # that are coloured at once
_FADE = 0.6  # how far the ground under a map of values is mixed with white
_PLAIN_LAND, _PLAIN_WATER = (222, 221, 216), (190, 212, 231)
_SNOW = (247, 250, 253)

Texels = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Drape:
    """An es_drape, and what its colours mean."""

    texels: Texels
    edges: Edges
    legend: Legend | None = None
    is_ground: bool = False
    smooth: bool = False
    hides_ground: bool = False  # so wholly that what is under it need not be drawn
    bears_grass: bool = False

    def fields(self) -> dict[str, Any]:
        """The members of es_drape."""
        place = dict(zip(("west", "south", "width", "height"), self.edges, strict=True))
        rows, columns, _ = self.texels.shape
        texels = {"rows": rows, "columns": columns, "texels": _native.pointer(self.texels, "uint8_t")}
        return {**place, **texels, "is_ground": self.is_ground, "smooth": self.smooth}


def _painted(
    values: NDArray[Any], edges: Edges, palette: Texels, codes_of: Callable[[Any], Any] = np.asarray
) -> tuple[Texels, Edges]:
    """Texels, and their edges, which lie beyond those of the values where the last block is not whole."""
    rows, columns = values.shape
    block = math.ceil(max(rows, columns) / MOST_TEXELS)
    down, across = math.ceil(rows / block), math.ceil(columns / block)
    words = np.rint(palette * np.where(np.arange(4) < 3, palette[:, 3:] / 255, 1)).astype(np.uint8)
    band, parts = block * max(1, _BAND_CELLS // (block * columns)), []
    for start in range(0, rows, band):
        part = words.view(np.uint32).ravel().take(codes_of(values[start : start + band]))
        parts.append(_averaged(part[..., None].view(np.uint8), block))
    west, south, width, height = edges
    return np.concatenate(parts), (
        west,
        south,
        width * across * block / columns,
        height * down * block / rows,
    )


def _averaged(texels: Texels, block: int) -> Texels:
    from PIL import Image

    if block == 1:
        return texels
    rows, columns, _ = texels.shape
    return np.asarray(Image.frombytes("RGBa", (columns, rows), texels.tobytes()).reduce(block))


def _palette(colors: tuple[Color, ...], opacity: float = 1) -> Texels:
    """With one more entry, which is clear."""
    return np.array([*((*color, round(255 * opacity)) for color in colors), (0, 0, 0, 0)], np.uint8)


def _faded(color: Color) -> Color:
    red, green, blue = (round(part + _FADE * (255 - part)) for part in color)
    return red, green, blue


def _cover(source: Source, wanted: bool | str | None, under_values: bool) -> Drape | None:
    """Unasked, it shows where a map tells more than the four kinds of ground do."""
    terrain, scenario = source.terrain, source.scenario
    is_generated = terrain.source_classes is None and not terrain.layers and scenario.world.ground is None
    if not wanted and (wanted is False or is_generated):
        return _plain(terrain) if under_values else None
    cover = land_cover(terrain, scenario, layer=wanted if isinstance(wanted, str) else None)
    if not wanted and set(cover.names) <= {*Terrain.GROUND, NO_DATA}:
        return _plain(terrain) if under_values else None
    colors = tuple(arguments.color("", color) for color in cover.colors)
    colors = tuple(map(_faded, colors)) if under_values else colors
    legend = Legend(wanted if isinstance(wanted, str) else "land cover", colors, cover.names, mark="square")
    return _ground(terrain, cover.codes, colors, legend)


def _plain(terrain: Terrain) -> Drape:
    """Grey land, so that no green can be taken for a value."""
    colors = tuple(_PLAIN_WATER if kind == "water" else _PLAIN_LAND for kind in Terrain.GROUND)
    return _ground(terrain, terrain.ground, colors, None)


def _ground(terrain: Terrain, codes: NDArray[Any], colors: tuple[Color, ...], legend: Legend | None) -> Drape:
    is_known = not (terrain.cover == _native.lib.ES_COVER_NODATA).any()  # or the shader must find the gaps
    painted = _painted(codes, maps.whole(terrain), _palette(colors))
    return Drape(*painted, legend, is_ground=True, hides_ground=is_known, bears_grass=True)


_covers: weakref.WeakKeyDictionary[Terrain, tuple[Any, Drape | None]] = weakref.WeakKeyDictionary()


def _kept_cover(source: Source, style: Style) -> Drape | None:
    """Painted once for a terrain."""
    key = (style.cover, style.drape is not None, source.scenario.layers, source.scenario.world.classes)
    if (kept := _covers.get(source.terrain)) is None or kept[0] != key:
        kept = _covers[source.terrain] = key, _cover(source, *key[:2])
    return kept[1]


@lru_cache(maxsize=2)
def _classes(shown: Map, edges: Edges, colors: tuple[Color, ...], opacity: float) -> Drape:
    def codes_of(values: NDArray[Any]) -> NDArray[np.intp]:
        return np.where((values >= 0) & (values < len(colors)), values, len(colors)).astype(np.intp)

    occurring = np.unique(codes_of(np.unique(shown.values))).tolist()
    names = {shown.labels[code]: colors[code] for code in occurring if code < len(colors)}
    title = f"{shown.name} {shown.aside}".strip()
    legend = Legend(title, tuple(names.values()), tuple(names), mark="square")
    return Drape(*_painted(shown.values, edges, _palette(colors, opacity), codes_of), legend)


def fitted_range(shown: Map, extremes: NDArray[np.float64]) -> tuple[float, float]:
    """Round ends for the colours of a map whose values go as far as `extremes`."""
    low, high = coloring.round_range(np.append(extremes, [0] * shown.counts))
    return (0, high) if shown.counts else (low, high)


@lru_cache(maxsize=2)
def _numbers(
    shown: Map, edges: Edges, limits: tuple[float, float], colormap: Colormap, opacity: float
) -> Drape:
    def codes_of(values: NDArray[Any]) -> NDArray[np.intp]:
        places = coloring.ramp_places(values, limits)
        return np.where(values == 0, len(legend.colors), places) if shown.counts else places

    infinite = [end for end in (-np.inf, np.inf) if (shown.values == end).any()]
    title = f"{coloring.with_unit(shown.name, shown.unit)} {shown.aside}".strip()
    legend = coloring.ramp_legend(title, colormap, limits, np.append(shown.extremes, infinite))
    return Drape(*_painted(shown.values, edges, _palette(legend.colors, opacity), codes_of), legend)


def draped_map(source: Source, style: Style) -> Map:
    """That which `style.drape` names or is."""
    return (
        maps.named(source, "drape", style.drape) if isinstance(style.drape, str) else maps.as_map(style.drape)
    )


@lru_cache(maxsize=2)
def _on_land(shown: Map, edges: Edges, terrain: Terrain) -> Map:
    """A map's values cell by cell of the terrain, with none on water. A vast terrain is sampled."""
    stride = math.ceil(max(terrain.ground.shape) / _MOST_SHORE_TEXELS)
    is_water = terrain.ground[::stride, ::stride] == _native.lib.ES_GROUND_WATER
    if not is_water.any():
        return shown
    values = np.where(is_water, np.nan, maps.at_cells(shown.values, edges, terrain, stride, np.nan))
    height, width = (texels * stride * terrain.cell_size for texels in values.shape)
    return replace(shown, values=values, edges=(0, 0, width, height))


def _values(source: Source, style: Style) -> Drape:
    shown = draped_map(source, style)
    edges = shown.edges_on(source.terrain)
    if shown.labels:
        colors = tuple(
            arguments.color("", one) for one in class_colors(source.terrain, shown.name, shown.labels)
        )
        return _classes(shown, edges, colors, style.drape_opacity)
    limits = style.drape_range or fitted_range(shown, shown.extremes)
    usual: Colormap = "magma_r" if shown.counts else "viridis"
    if shown.name in maps.forage_kinds(source.scenario):  # a patch on the shore has it on the land alone
        shown, usual = _on_land(shown, edges, source.terrain), coloring.FORAGE_COLORS
        edges = shown.edges or edges
    return _numbers(shown, edges, limits, style.drape_colormap or usual, style.drape_opacity)


@lru_cache(maxsize=2)
def _snow(shares: Map, edges: Edges) -> Drape:
    palette = np.array([(*_SNOW, alpha) for alpha in range(256)], np.uint8)
    return Drape(*_painted(shares.values, edges, palette), is_ground=True, smooth=True)


def drapes_of(source: Source, style: Style) -> list[Drape]:
    """The lowest first. One that has not changed since the last picture is the same object."""
    lying = snow.lying(source, style.snow) if style.snow else None
    found = (
        _kept_cover(source, style),
        lying and _snow(lying, lying.edges_on(source.terrain)),
        None if style.drape is None else _values(source, style),
    )
    return [drape for drape in found if drape]


def _hides_the_land(drape: Drape, terrain: Terrain) -> bool:
    stride = math.ceil(max(terrain.ground.shape) / _PROBES)
    is_land = terrain.ground[::stride, ::stride] != _native.lib.ES_GROUND_WATER
    is_land &= terrain.cover[::stride, ::stride] != _native.lib.ES_COVER_NODATA
    return bool((maps.at_cells(drape.texels[..., 3], drape.edges, terrain, stride, 0)[is_land] == 255).all())


def legends_of(drapes: list[Drape], terrain: Terrain) -> list[Legend]:
    """The top one first. Hidden land cover has none, or its colours would be looked for among the values."""
    shown = drapes[-1:] if len(drapes) > 1 and _hides_the_land(drapes[-1], terrain) else drapes[::-1]
    return [drape.legend for drape in shown if drape.legend]
