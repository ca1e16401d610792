"""What covers each cell of a terrain, as maps and pictures show it."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, brief, suggest
from ecosim.scenarios import Scenario
from ecosim.terrain.terrain import Terrain

FOREST_TREES = 150.0  # a hectare
NO_DATA = "no data"
OF_GROUND = "world.ground"  # its key among a terrain's `legends`
_LAYER_NAMES = ("cover", "land_cover", "landcover")
_TREES_IN_A_WINDOW = 12

# A class takes the colour of the first word here that begins a word of its name.
_COLORS = {
    "water lake river sea ocean pond stream": "#5b93c4",
    "wetland marsh swamp bog fen": "#7fb5a8",
    "conifer evergreen pine spruce": "#2f6b45",
    "forest wood tree deciduous": "#4a8a4c",
    "shrub scrub heath bush": "#b0a35c",
    "crop cultivated field arable farm": "#dcc95a",
    "grass meadow pasture herb open": "#a6c66e",
    "bare barren sand desert beach dune": "#d9c79b",
    "blocked rock cliff": "#85827c",
    "developed urban town built road": "#b5564b",
    "snow ice glacier": "#eef2f5",
    "other": "#c9c5ba",
}
_NO_DATA_COLOR = "#d4d4d4"
_SPARE_COLORS = ("#8c6bb1", "#d98c5f", "#44aa99", "#cc6677", "#6f7fbf", "#999933", "#882255", "#8a6a4a")


@dataclass(frozen=True, eq=False)
class LandCover:
    """The classes that occur on a terrain."""

    codes: NDArray[np.uint16]
    """Indexed [y, x] like the terrain: each cell's place among `names`."""
    names: tuple[str, ...]
    colors: tuple[str, ...]
    """One for each name, as "#rrggbb"."""
    mapped: bool
    """Whether the classes come from a map of land cover, and not from the kinds of ground alone."""

    def image(self) -> NDArray[np.uint8]:
        """The cells' colours as bytes, indexed [y, x, channel]. Row 0 is the south edge."""
        return np.array([arguments.color("", color) for color in self.colors], np.uint8)[self.codes]


def land_cover(
    terrain: Terrain,
    scenario: Scenario | None = None,
    *,
    layer: str | None = None,
    colors: Mapping[str, str] | None = None,
) -> LandCover:
    """Return the class of land cover of each cell, with the classes' names and colours.

    Water, blocked ground and changes to the ground lie over the map's own classes.

    Args:
        terrain: that of a simulation, a run or a frame.
        scenario: the scenario that goes with it, which names the classes.
        layer: a layer with `classes`. By default one that has the source of `world.ground` or is named
            `cover`, or else `world.ground` itself, or else the kinds of ground.
        colors: "#rrggbb" by class. The others have the colour of the source's own table, or one that
            suits their name.
    """
    legends = json.loads(terrain.legends or "{}")
    if name := _cover_layer(terrain, scenario, layer):
        labels = (scenario and scenario.layers[name].labels()) or ()
        codes, own = terrain.layers[name][0], dict.fromkeys(labels) | legends.get(f"layers.{name}", {})
    elif terrain.source_classes is not None:
        codes, own = terrain.source_classes, {name: color for name, color, _ in legends[OF_GROUND]}
    else:
        codes, own = _kinds_of_ground(terrain, scenario)
    known = list(dict.fromkeys((*own, *Terrain.GROUND, NO_DATA)))
    codes = _under_the_ground(terrain, codes, known, [kind for *_, kind in legends.get(OF_GROUND, ())])
    palette = _palette(known, own | _checked(colors, known))
    occurs = np.bincount(codes.ravel(), minlength=len(known)) > 0
    names = tuple(known[code] for code in np.flatnonzero(occurs))
    mapped = bool(name or terrain.source_classes is not None or (scenario and scenario.world.ground))
    places = (np.cumsum(occurs) - 1).astype(np.uint16)
    return LandCover(places[codes], names, tuple(palette[name] for name in names), mapped)


def class_colors(terrain: Terrain, layer: str, names: Sequence[str]) -> list[str]:
    """The colours of a layer's classes: those of its source's own table, or ones that suit their names."""
    palette = _palette(names, json.loads(terrain.legends or "{}").get(f"layers.{layer}", {}))
    return [palette[name] for name in names]


def _cover_layer(terrain: Terrain, scenario: Scenario | None, wanted: str | None) -> str | None:
    layers = {
        name: layer
        for name, layer in (scenario.layers if scenario else {}).items()
        if layer.classes and len(terrain.layers.get(name, ())) == 1
    }
    if wanted is not None and (not isinstance(wanted, str) or wanted not in layers):
        advice = suggest(wanted, layers) if layers else "this scenario has none"
        raise ScenarioError(
            f"land cover needs a layer with `classes` and one source, which {brief(wanted)} is not; {advice}"
        )
    alike = [name for name, layer in layers.items() if scenario and layer.source == scenario.world.ground]
    return wanted or next(iter([name for name in _LAYER_NAMES if name in layers] + alike), None)


def _kinds_of_ground(
    terrain: Terrain, scenario: Scenario | None
) -> tuple[NDArray[Any], dict[str, str | None]]:
    """An early run file knows its forest only by the trees, which are sparse where cells are small."""
    if not (scenario and "forest" in (scenario.world.classes or ())):
        return terrain.ground, dict.fromkeys(Terrain.GROUND)
    from scipy import ndimage

    share = FOREST_TREES * terrain.cell_size**2 / 1e4
    window = 1 if share >= 1 else math.ceil(math.sqrt(_TREES_IN_A_WINDOW / share))
    density = ndimage.uniform_filter((terrain.cover == lib.ES_COVER_TREE).astype(np.float32), window)
    wooded = (density > min(share, 1) / 2) & (terrain.ground == lib.ES_GROUND_GRASS)
    return np.where(wooded, len(Terrain.GROUND), terrain.ground), dict.fromkeys((*Terrain.GROUND, "forest"))


def _under_the_ground(
    terrain: Terrain, codes: NDArray[Any], known: list[str], kinds: Sequence[int]
) -> NDArray[np.uint16]:
    """Where the ground is not what the map made it, as in a flood, the cell is named by its ground."""
    if terrain.source_classes is None:
        changed = terrain.ground > lib.ES_GROUND_BARE
    else:
        changed = terrain.ground != np.array(kinds, np.uint8)[terrain.source_classes]
    shown = codes.astype(np.uint16)
    shown[changed] = np.array([known.index(kind) for kind in Terrain.GROUND])[terrain.ground[changed]]
    shown[terrain.cover == lib.ES_COVER_NODATA] = known.index(NO_DATA)
    return shown


def _checked(colors: Mapping[str, str] | None, known: Sequence[str]) -> dict[str, str]:
    if not isinstance(colors, Mapping | None):
        raise ScenarioError(
            f'colours of land cover are given as {{"forest": "#225522"}}, not {brief(colors)}'
        )
    for name, color in (colors or {}).items():
        arguments.choice("a class of land cover", name, known)
        arguments.color(f"the colour of {name}", color)
    return dict(colors or {})


def _palette(names: Sequence[str], given: Mapping[str, str | None]) -> dict[str, str]:
    """A class that would repeat another's colour gets a shade of it."""
    palette = {NO_DATA: _NO_DATA_COLOR} | {name: color for name, color in given.items() if color}
    spares = 0
    for name in (name for name in names if name not in palette):
        if not (color := _suited_to(name)):
            color, spares = _SPARE_COLORS[spares % len(_SPARE_COLORS)], spares + 1
        shades = (_shade(color, step) for step in range(len(names) + 1))
        palette[name] = next((shade for shade in shades if shade not in palette.values()), color)
    return palette


def _suited_to(name: str) -> str | None:
    words = name.lower().replace("_", " ").replace("-", " ").split()
    suited = (
        color for stems, color in _COLORS.items() if any(w.startswith(tuple(stems.split())) for w in words)
    )
    return next(suited, None)


def _shade(color: str, step: int) -> str:
    """By turns darker and paler, and ever more so."""
    share, end = 1 - 0.76 ** ((step + 1) // 2), 0 if step % 2 else 255
    return "#" + "".join(f"{round(part + share * (end - part)):02x}" for part in arguments.color("", color))
