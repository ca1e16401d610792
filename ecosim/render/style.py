"""How a picture looks."""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief
from ecosim.expressions.dates import month_day
from ecosim.render import maps
from ecosim.scenarios.fields import FrozenDict

TRANSPARENT = "transparent"
DOT_SIZES = (0.5, 40)
ANTIALIASING = ("none", "fxaa", "smaa", "taa")  # in the order of es_antialias

_PRESETS: dict[str, dict[str, Any]] = {
    "fast": {
        "outlines": 0,
        "shadows": False,
        "occlusion": 0,
        "antialias": "none",
        "grass": False,
        "detail": 0.7,
    },
    "default": {},
    "print": {"antialias": "smaa", "supersample": 3, "detail": 2},
}

_RANGES = {
    "outlines": (0, 20),
    "occlusion": (0, 4),
    "haze": (0, 100),
    "sun_azimuth": (-360, 360),
    "sun_elevation": (2, 90),
    "wind": (0, 10),
    "wind_direction": (-360, 360),
    "wind_speed": (0, 1000),
    "wind_wavelength": (0.01, 1e6),
    "detail": (0.05, 16),
    "magnify": (0.01, 1000),
    "trails": (0, math.inf),
    "drape_opacity": (0, 1),
    "exaggeration": (0.01, 1000),
}
_UNITS = {"wind_speed": "m/s", "wind_wavelength": "m", "trails": "s"}


@dataclass(frozen=True, kw_only=True)
class Style:
    """How a picture looks. Immutable; see `preset` and `replace`.

    Sizes in pixels hold for a picture 720 high, and grow with it. Directions are compass bearings in
    degrees: 0 is north and 90 east.

    Attributes:
        shading: "toon" for flat bands of light, or "smooth".
        outlines: the width in pixels of the dark line round near models; 0 for none. Toon shading only.
        shadows: whether the sun casts shadows.
        occlusion: the intensity of ambient occlusion; 0 for none.
        antialias: "none", "fxaa", "smaa" or "taa".
        supersample: draw this many times wider and higher (1 to 4), then average.
        sun_azimuth, sun_elevation: where the sun stands, in degrees.
        haze: the thickness of the air; 0 for none.
        background: a "#rrggbb" colour in place of the sky, or "transparent".
        textures: whether ground, water, fur and sky have fine detail.
        scenery, grass: whether to draw trees and boulders; tufts and wildflowers.
        animate: False holds creatures, plants and water still.
        wind: how far plants sway; 0 for not at all.
        wind_direction, wind_speed, wind_wavelength: where gusts go, how fast (m/s) and how far apart (m).
        detail: scales the distances at which meshes get coarser.
        lod: False draws all at its finest, however far away.
        show_bands: paint everything by its level of detail.
        far: animals too small to make out are "dots" or "hidden"; "auto" has dots in wide views only.
        dot_size: a dot's diameter in pixels, or one by species, as in {"wolf": 12}; None suits it to the
            number of animals.
        magnify: draw animals and bees this many times their size.
        indicators: a card with its state or age, sex, and needs or load over all (True), or these ids.
        panel: show time, counts, births, deaths, matings and kills.
        scale_bar: show a scale bar.
        legend: show what the colours mean.
        color_by: a column to colour the animals by, or the bees, as in "bees.state"; with a legend.
        color_range: the values at the ends of the colour map; None fits them to a picture or a whole video.
        colormap: the name of a Matplotlib colour map.
        trails: the seconds of path to draw behind each animal and bee.
        trail_ids: draw trails only behind these ids.
        trail_species: draw trails only behind these species.
        territories: draw a ring round the home of each wildlife group that has one.
        cover: colour the ground by its classes of land cover: True, False, or the name of a layer with
            `classes`. None does so where the world has a map of them.
        drape: values to lay on the ground: the name of a layer or a kind of forage, "forage", "elevation",
            a map from `ecosim.analysis`, or an array indexed [y, x] from the south-west.
        drape_range, drape_colormap: as `color_range` and `colormap`; None suits them to the values.
        drape_opacity: from 0 to 1.
        snow: the name of a layer or a driver with its depth in metres. As decoration, its first and last
            day, such as ("06-01", "09-15"); True is from 15 November to 15 April.
        exaggeration: draw the terrain this many times as high.
        north_arrow: None shows one with the scale bar, on a real map or a drape.
    """

    shading: Literal["toon", "smooth"] = "toon"
    outlines: float = 1.4
    shadows: bool = True
    occlusion: float = 1
    antialias: Literal["none", "fxaa", "smaa", "taa"] = "fxaa"
    supersample: int = 1
    sun_azimuth: float = 235
    sun_elevation: float = 42
    haze: float = 1
    background: str | None = None
    textures: bool = True
    scenery: bool = True
    grass: bool = True
    animate: bool = True
    wind: float = 1
    wind_direction: float = 70
    wind_speed: float = 4
    wind_wavelength: float = 11
    detail: float = 1
    lod: bool = True
    show_bands: bool = False
    far: Literal["auto", "dots", "hidden"] = "auto"
    dot_size: float | Mapping[str, float] | None = None
    magnify: float = 1
    indicators: bool | Iterable[int] = False
    panel: bool = True
    scale_bar: bool = True
    legend: bool = True
    color_by: str | None = None
    color_range: tuple[float, float] | None = None
    colormap: str = "viridis"
    trails: float = 0
    trail_ids: Iterable[int] | None = None
    trail_species: str | Iterable[str] | None = None
    territories: bool = False
    cover: bool | str | None = None
    drape: Any = None
    drape_range: tuple[float, float] | None = None
    drape_colormap: str | None = None
    drape_opacity: float = 1
    snow: bool | str | tuple[str, str] = False
    exaggeration: float = 1
    north_arrow: bool | None = None

    def __post_init__(self) -> None:
        arguments.choice("shading", self.shading, ("toon", "smooth"))
        arguments.choice("antialias", self.antialias, ANTIALIASING)
        arguments.choice("far", self.far, ("auto", "dots", "hidden"))
        object.__setattr__(
            self, "supersample", arguments.whole("supersample", self.supersample, low=1, high=4)
        )
        for name, unit in _UNITS.items():
            object.__setattr__(self, name, arguments.in_unit(name, getattr(self, name), unit))
        for name, (low, high) in _RANGES.items():
            arguments.number(name, getattr(self, name), low=low, high=high)
        for field in dataclasses.fields(self):
            if field.type is bool and getattr(self, field.name) not in (True, False):
                raise ScenarioError(
                    f"{field.name} must be True or False, not {brief(getattr(self, field.name))}"
                )
        if not (self.background is None or is_transparent(self)):
            arguments.color("background", self.background)
        if self.dot_size is not None:
            object.__setattr__(self, "dot_size", _dot_sizes(self.dot_size))
        self._check_coloring()
        self._check_ground()
        if not isinstance(self.indicators, bool):
            object.__setattr__(self, "indicators", _ids("indicators", self.indicators))
        if self.trail_ids is not None:
            object.__setattr__(self, "trail_ids", _ids("trail_ids", self.trail_ids))
        if self.trail_species is not None:
            object.__setattr__(self, "trail_species", _names("trail_species", self.trail_species))

    def _check_coloring(self) -> None:
        if not isinstance(self.color_by, str | None):
            raise ScenarioError(f"color_by must be the name of a column, not {brief(self.color_by)}")
        for name in ("color_range", "drape_range"):
            if (given := getattr(self, name)) is not None:
                ends = arguments.points(name, given, (2,)).ravel().tolist()
                if len(ends) != 2 or ends[0] >= ends[1]:
                    raise ScenarioError(f"{name} must be a low and a higher value, not {brief(given)}")
                object.__setattr__(self, name, tuple(ends))
        for name in ("colormap", "drape_colormap"):
            if not isinstance(given := getattr(self, name), str | None):
                raise ScenarioError(f"{name} must be the name of a colour map, not {brief(given)}")

    def _check_ground(self) -> None:
        if not isinstance(self.cover, bool | str | None):
            raise ScenarioError(f"cover must be True, False or the name of a layer, not {brief(self.cover)}")
        if not isinstance(self.north_arrow, bool | None):
            raise ScenarioError(f"north_arrow must be True, False or None, not {brief(self.north_arrow)}")
        if not isinstance(self.drape, str | None):
            object.__setattr__(self, "drape", maps.as_map(self.drape))
        if not isinstance(days := self.snow, bool | str):
            if not _is_season(days):
                raise ScenarioError(
                    f'snow must be True, a name, or two days such as ("11-15", "04-15"), not {brief(days)}'
                )
            object.__setattr__(self, "snow", tuple(days))

    @classmethod
    def preset(cls, name: str, **changes: Any) -> "Style":
        """Return the style "fast", "default" or "print", with any attributes changed."""
        return cls(**_PRESETS[arguments.choice("style", name, _PRESETS)]).replace(**changes)

    def replace(self, **changes: Any) -> "Style":
        """Return a copy with some attributes changed."""
        for name in changes:
            arguments.choice("an option of a style", name, [field.name for field in dataclasses.fields(self)])
        return dataclasses.replace(self, **changes)


def _ids(name: str, values: object) -> tuple[int, ...]:
    if not isinstance(values, Iterable) or isinstance(values, str):
        raise ScenarioError(f"{name} must be a list of ids, not {brief(values)}")
    return tuple(arguments.whole(f"an id in {name}", value) for value in values)


def _dot_sizes(given: object) -> float | Mapping[str, float]:
    def checked(size: object) -> float:
        return arguments.number("dot_size", size, low=DOT_SIZES[0], high=DOT_SIZES[1])

    if isinstance(given, Mapping):
        return FrozenDict({name: checked(size) for name, size in given.items()})
    return checked(given)


def _is_season(days: Any) -> bool:
    try:
        return isinstance(days, tuple | list) and len(days) == len(set(map(month_day, days))) == 2
    except ScenarioError:
        return False


def _names(name: str, values: object) -> tuple[str, ...]:
    names = tuple(values) if isinstance(values, Iterable) and not isinstance(values, str) else (values,)
    if not all(isinstance(one, str) for one in names):
        raise ScenarioError(f"{name} must be a name or a list of names, not {brief(values)}")
    return tuple(map(str, names))


def is_transparent(style: Style) -> bool:
    """Whether its pictures have an alpha channel."""
    return isinstance(style.background, str) and style.background == TRANSPARENT


def map_names(style: Style, scenario: Any) -> set[str]:
    """The layers, kinds of forage and drivers that it shows."""
    return {maps.full_name(scenario, name) for name in (style.drape, style.snow) if isinstance(name, str)}


def as_style(style: Style | str | None) -> Style:
    """Accept a style, the name of a preset, or None for the default."""
    return style if isinstance(style, Style) else Style.preset("default" if style is None else style)
