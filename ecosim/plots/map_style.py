"""How a map looks."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import LogNorm, Normalize
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief

_RANGES: dict[str, tuple[float, float]] = {
    "fade": (0, 1),
    "hillshade": (0, 1),
    "exaggeration": (0.01, 1000),
    "sun_azimuth": (-360, 360),
    "sun_elevation": (2, 90),
}
_OPTIONAL_RANGES = {"dot_size": (0.1, 40), "opacity": (0, 1), "threshold": (-math.inf, math.inf)}
_HEAT_OPACITY = 0.85
_SWITCHES = ("cover_legend", "color_bar", "log")
_CORNERS = ("upper left", "upper right", "lower left", "lower right")


@dataclass(frozen=True, kw_only=True)
class MapStyle:
    """How a map looks. Each map takes one, or a dict of its attributes, as `style=`.

    Attributes:
        background: "cover" for the land cover, or "plain" for grey land and blue water.
        cover: the layer with `classes` that is the land cover; by default the world's own.
        cover_colors: "#rrggbb" by class, in place of the usual colours.
        cover_legend: whether the classes are named below the map.
        fade: how far the background is mixed with white, from 0 to 1.
        hillshade: the strength of the shading of slopes, from 0 to 1.
        exaggeration: shade the hills as if they were this many times as high.
        sun_azimuth, sun_elevation: where the light comes from, in degrees.
        units: of the axes: "m", "km", "degrees" or "none". "auto" is km for a world of 5 km or more.
        north_arrow: True, False, or a corner such as "upper left". It points to true north. By default
            there is one if the world has a coordinate system.
        scale_bar: True, False or a corner. By default there is one if the axes show no lengths.
        dot_size: the diameter of one animal's dot in points; None suits it to the number of dots.
        colormap: the name of a Matplotlib colour map, for numbers.
        color_bar: whether the map has one. Panels with the same `color_range` can share one.
        color_range: the values at its ends; None fits them to the map.
        log: whether its scale is logarithmic.
        threshold: the background shows where a value is no higher. For a heat map it is 0 by default.
        opacity: of the values over the background; by default 0.85 for a heat map, and 1 for a layer.
    """

    background: Literal["cover", "plain"] = "cover"
    cover: str | None = None
    cover_colors: Mapping[str, str] | None = None
    cover_legend: bool = True
    fade: float = 0.5
    hillshade: float = 0.5
    exaggeration: float = 1
    sun_azimuth: float = 315
    sun_elevation: float = 45
    units: Literal["auto", "m", "km", "degrees", "none"] = "auto"
    north_arrow: bool | str | None = None
    scale_bar: bool | str | None = None
    dot_size: float | None = None
    colormap: str | None = None
    color_bar: bool = True
    color_range: tuple[float, float] | None = None
    log: bool = False
    threshold: float | None = None
    opacity: float | None = None

    def __post_init__(self) -> None:
        arguments.choice("background", self.background, ("cover", "plain"))
        if vars(self)["units"] is None:  # as the command line reads "none"
            object.__setattr__(self, "units", "none")
        arguments.choice("units", self.units, ("auto", "m", "km", "degrees", "none"))
        for name, (low, high) in _RANGES.items():
            arguments.number(name, getattr(self, name), low=low, high=high)
        for name in _SWITCHES:
            if not isinstance(getattr(self, name), bool | np.bool_ | None):
                raise ScenarioError(f"{name} must be True or False, not {brief(getattr(self, name))}")
        for name in ("north_arrow", "scale_bar"):
            if not isinstance(corner := getattr(self, name), bool | np.bool_ | None):
                arguments.choice(f"the corner of {name}", corner, _CORNERS)
        for name, (low, high) in _OPTIONAL_RANGES.items():
            if getattr(self, name) is not None:
                arguments.number(name, getattr(self, name), low=low, high=high)
        self._check_colors()

    def _check_colors(self) -> None:
        if self.colormap is not None:
            arguments.choice("colormap", self.colormap, list(colormaps))
        if self.color_range is not None:
            ends = arguments.points("color_range", self.color_range, (2,)).ravel().tolist()
            if len(ends) != 2 or ends[0] >= ends[1] or (self.log and ends[0] <= 0):
                wanted = f"a low and a higher value{', both above 0' * self.log}"
                raise ScenarioError(f"color_range must be {wanted}, not {brief(self.color_range)}")
            object.__setattr__(self, "color_range", tuple(ends))

    def replace(self, **changes: Any) -> "MapStyle":
        """Return a copy with some attributes changed."""
        for name in changes:
            arguments.choice("an option of a map's style", name, [f.name for f in dataclasses.fields(self)])
        return dataclasses.replace(self, **changes)


Look = MapStyle | Mapping[str, Any] | None


def as_map_style(style: Look) -> MapStyle:
    if isinstance(style, MapStyle):
        return style
    if not isinstance(style, Mapping | None):
        raise ScenarioError(
            f'style must be a MapStyle, or a dict such as {{"units": "km"}}, not {brief(style)}'
        )
    return MapStyle().replace(**{str(name): value for name, value in (style or {}).items()})


def is_see_through(style: MapStyle) -> bool:
    """Whether the background shows under a layer."""
    return style.threshold is not None or (style.opacity is not None and style.opacity < 1)


def colored(values: NDArray[Any], style: MapStyle, *, is_heat: bool) -> tuple[Any, dict[str, Any]]:
    """The values, masked where they are not drawn, and Matplotlib's options. A heat map starts at 0."""
    shown = np.ma.masked_invalid(values)
    if (threshold := 0 if style.threshold is None and is_heat else style.threshold) is not None:
        shown = np.ma.masked_less_equal(shown, threshold)
    numbers = shown.compressed()
    if style.log and (numbers <= 0).any():
        raise ScenarioError(
            f"a logarithmic scale needs values above 0, but this map has {numbers.min():g};"
            " the style's threshold = 0 leaves such cells out"
        )
    if style.color_range or (numbers.size and (style.log or not is_heat)):
        norm = (LogNorm if style.log else Normalize)(*style.color_range or ())
    else:
        norm = Normalize(0, numbers.max(initial=0) or 1)
    alpha = _HEAT_OPACITY if style.opacity is None and is_heat else style.opacity
    return shown, {"cmap": style.colormap or ("magma_r" if is_heat else None), "norm": norm, "alpha": alpha}
