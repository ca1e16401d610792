"""Everything that one picture shows, laid out for C."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base import _native, arguments
from ecosim.rays.bodies import Source, surface_heights
from ecosim.render import coloring, relief, snow
from ecosim.render.bees import at_their_hives
from ecosim.render.camera import Camera
from ecosim.render.crowds import crowds_of
from ecosim.render.dots import dot_pixels
from ecosim.render.drapes import Drape, drapes_of, legends_of
from ecosim.render.groups import apart
from ecosim.render.motion import in_motion
from ecosim.render.style import ANTIALIASING, Style, is_transparent
from ecosim.render.territories import rings
from ecosim.render.trails import trail_segments
from ecosim.scenarios import clock

REFERENCE_HEIGHT = 720  # the picture for which a style's sizes in pixels hold
_WIDE_VIEW_METRES = 25  # a picture that is higher than this at its target gets dots


def _bearing(degrees: float) -> tuple[float, float]:
    return math.sin(math.radians(degrees)), math.cos(math.radians(degrees))


def _look(source: Source, style: Style, height: int, drapes: list[Drape]) -> dict[str, Any]:
    """The members of es_look, but for the size of dots."""
    zoom = height / REFERENCE_HEIGHT
    up, level = _bearing(style.sun_elevation)
    background = (
        (0, 0, 0, 0)
        if style.background is None or is_transparent(style)
        else (*arguments.color("", style.background), 255)
    )
    same = ("supersample", "occlusion", "haze", "detail", "wind_wavelength", "wind_speed", "exaggeration")
    switches = ("shadows", "textures", "scenery", "animate", "lod", "show_bands")
    return {
        **{name: getattr(style, name) for name in same},
        **{name: bool(getattr(style, name)) for name in switches},
        "antialias": ANTIALIASING.index(style.antialias),
        "sun": (*(level * part for part in _bearing(style.sun_azimuth)), up),
        "background": [part / 255 for part in background],
        "transparent": is_transparent(style),
        "drapes": len(drapes),
        "covered": bool(drapes) and drapes[0].hides_ground,
        "grass": style.grass and all(drape.bears_grass for drape in drapes),
        "wind_strength": style.wind,
        "wind_direction": _bearing(style.wind_direction),
        "toon": style.shading == "toon",
        "outline_pixels": style.outlines * max(zoom, 0.7) * (style.shading == "toon"),
        "trail_pixels": max(1.5, 2 * zoom),
        # Where flowers are simulated, none may be mere decoration.
        "wildflowers": not getattr(source, "flowers", None),
    }


class Scene:
    """An es_scene in `native`, and the memory that it points at.

    For lettering: `legend` is that of `color_by`, `legends` are those of the ground and the territories,
    and `notes` say how the picture departs from the truth.
    """

    def __init__(
        self, source: Source, camera: Camera, style: Style, size: tuple[int, int], history: Sequence[Source]
    ) -> None:
        width, height = size
        self.drapes = drapes_of(source, style)
        self.notes = [f"heights × {style.exaggeration:g}"] * (style.exaggeration != 1)
        self.notes += snow.notes(source, style.snow)
        source = relief.exaggerated(at_their_hives(source, camera.subjects), style.exaggeration)
        self.terrain = source.terrain
        self.view = camera.view(apart(source, style.magnify), width / height)
        source = in_motion(source, self.view, size, style, camera.subjects)
        pixel_metres = 1 / self.view.pixels_a_metre(self.view.distance, height)
        dots = height * pixel_metres > _WIDE_VIEW_METRES if style.far == "auto" else style.far == "dots"
        sizes = dot_pixels(source, style, height / REFERENCE_HEIGHT)
        look = _look(source, style, height, self.drapes) | {"dot_pixels": max(sizes.values())}
        percents = {name: round(100 * size / look["dot_pixels"]) for name, size in sizes.items()}
        widths = [dots * sizes.get(name, 0) * pixel_metres for name in source.animals.labels("species")]
        self.shown = source = apart(source, style.magnify, widths)
        self.paints, self.legend = coloring.paint(source, style)
        self.crowds = list(crowds_of(source, style, self.paints, percents, dots=dots))
        self._crowds = _native.new("es_crowd[]", [crowd.fields() for crowd in self.crowds])
        self.legends = legends_of(self.drapes, self.terrain)
        self._trails = trail_segments(source, history, style, self.paints) if style.trails else None
        if style.territories:
            self._add_territories(style)
        fields = {
            "time": 0 if clock.is_dated(source.scenario) else source.time,  # days apart, gaits would flicker
            "camera": self.view.fields(),
            "look": look,
            "crowds": self._crowds,
            "crowd_count": len(self.crowds),
            "hidden_id": self.view.hidden_id,
            "trails": _native.pointer(self._trails, "es_trail_segment"),
            "trail_count": 0 if self._trails is None else len(self._trails),
        }
        self.native = _native.struct("es_scene", fields)

    def _add_territories(self, style: Style) -> None:
        segments, legend = rings(self.shown, self.paints["animals"] if style.color_by == "group" else None)
        self._trails = segments if self._trails is None else np.concatenate([self._trails, segments])
        self.legends += [legend] * bool(legend.names)

    def drawn_places(self, places: NDArray[np.float64]) -> NDArray[np.float64]:
        """Where rows of x, y and z are drawn; rows of x and y lie on the ground."""
        x, y, *z = places.T
        heights = z[0] + relief.rise(self.terrain, x, y) if z else surface_heights(self.terrain, x, y)
        return np.column_stack([x, y, heights])

    def models(self) -> set[str]:
        """The names of the models that its tables need."""
        return {kind.model for crowd in self.crowds for kind in crowd.kinds}

    def ids_by_pick(self) -> NDArray[np.int64]:
        """The id for each number in C's id picture."""
        ids = (np.where(crowd.is_decoration, -1, crowd.columns["id"]) for crowd in self.crowds)
        return np.concatenate([[-1], *ids]).astype(np.int64)
