"""The panel, the legend and the scale bar."""

import math
import weakref
from contextlib import suppress
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ecosim._base.errors import ScenarioError
from ecosim.rays.bodies import Source
from ecosim.render import bees
from ecosim.render.coloring import BEE_COLOR, Color, Legend, species_colors
from ecosim.render.indicators import draw_indicators
from ecosim.render.lettering import FAINT_INK, INK, PAPER, arrow, paste, place, rounded_box, text
from ecosim.render.scene import REFERENCE_HEIGHT, Scene
from ecosim.render.style import Style
from ecosim.render.view import View
from ecosim.scenarios import clock
from ecosim.terrain.terrain import Terrain, true_north

Line = tuple[Color | None, str, str]  # a dot, a name and a number

_BAND_COLORS = ((214, 94, 0), (240, 227, 66), (0, 115, 178), (204, 120, 166))  # as band_color in common.glsl
_BANDS = Legend("level of detail", _BAND_COLORS, ("0: finest", "1", "2", "3: farthest"))
_MOST_LINES = 20  # in one column


def _key(mark: str, color: Color, side: int) -> Image.Image:
    if mark != "ring":
        return rounded_box(side, side, side / 2 * (mark == "dot"), color, 0.1 * side)
    ring, inner = rounded_box(side, side, side / 2, color).copy(), side - 2 * max(1, round(side / 7))
    place(ring, rounded_box(inner, inner, inner / 2, PAPER[:3]), side / 2, side / 2, align=0.5)
    return ring


@lru_cache(maxsize=8)
def _list_card(
    title: str, lines: tuple[Line, ...], notes: tuple[Line, ...], em: float, mark: str = "dot"
) -> Image.Image:
    """A title over lines, and fainter notes under a rule; a long list runs on in further columns."""
    pad, pitch, dot = 0.9 * em, 1.42 * em, round(0.8 * em)
    entries = [(line, INK) for line in lines] + [(line, FAINT_INK) for line in notes]
    rows = math.ceil(len(entries) / math.ceil(len(entries) / _MOST_LINES)) if entries else 1
    # Numbers get room for five digits at least, so that the card keeps its width through a video.
    widths = [
        1.3 * em * (color is not None)
        + text(name, em).width
        + (0.8 + 0.62 * max(6, len(value))) * em * bool(value)
        for (color, name, value), _ in entries
    ]
    heading = text(title, 1.1 * em, bold=True)
    column, gap = max([*widths, heading.width]) + pad, 0.5 * em * (bool(notes) and rows == len(entries))
    size = (
        round(column * math.ceil(max(1, len(entries)) / rows) + pad),
        round(pitch * (rows + 1.2) + gap + pad),
    )
    card = rounded_box(*size, 0.6 * em, PAPER).copy()
    place(card, heading, pad, 0.5 * (pad + pitch) + 0.1 * em)
    for index, ((color, name, value), ink) in enumerate(entries):
        left = pad + column * (index // rows)
        middle = 0.5 * pad + pitch * (index % rows + 1.7) + gap * (index >= len(lines))
        if gap and index == len(lines):
            place(
                card,
                rounded_box(round(column - pad), 1, 0, (*FAINT_INK, 90)),
                left,
                middle - (pitch + gap) / 2,
            )
        if color is not None:
            place(card, _key(mark, color, dot), left, middle)
        place(card, text(name, em, ink), left + 1.3 * em * (color is not None), middle)
        place(card, text(value, em, ink), left + column - pad, middle, align=1)
    return card


def _clock(source: Source) -> str:
    """When the counts were taken."""
    time = getattr(source, "counted_at", source.time)
    if clock.is_dated(source.scenario):
        return clock.moment_text(source.scenario, time)
    return f"{time:,.2f}".rstrip("0").removesuffix(".") + " s"


def _panel(source: Source, style: Style, scene: Scene, em: float) -> Image.Image:
    """A name has a dot unless `color_by` has given its bearers other colours."""
    repainted = (
        {"animals", "bees"} if style.show_bands else {*scene.paints} if style.color_by != "species" else {}
    )
    colors = {} if "animals" in repainted else species_colors(source)
    lines = tuple((colors.get(name), name, f"{count:,}") for name, count in source.counts().items())
    totals = dict(source.totals()) if source.scenario.species else {}  # they count animals, not bees
    if getattr(source, "bees", None):
        lines += ((None if "bees" in repainted else BEE_COLOR, "bees", f"{len(source.bees):,}"),)
        totals |= bees.counters(source)
    notes = tuple((None, name, f"{total:,}") for name, total in totals.items())
    return _list_card(_clock(source), lines, notes, em)


@lru_cache(maxsize=8)
def _legend(legend: Legend, em: float) -> Image.Image:
    if legend.ends is None:
        lines = tuple((color, name, "") for color, name in zip(legend.colors, legend.names, strict=True))
        return _list_card(legend.title, lines, (), em, legend.mark)
    heading, pad = text(legend.title, 1.1 * em, bold=True), 0.9 * em
    width = max(round(11 * em), heading.width)
    card = rounded_box(round(width + 2 * pad), round(5.3 * em), 0.6 * em, PAPER).copy()
    ramp = Image.fromarray(np.array([legend.colors], np.uint8)).convert("RGBA")
    place(card, heading, pad, 1.25 * em)
    place(card, ramp.resize((width, round(em)), Image.Resampling.BILINEAR), pad, 2.8 * em)
    for side, label in enumerate(legend.ends):
        place(card, text(label, em), pad + side * width, 4.2 * em, align=side)
    return card


def round_length(longest: float) -> float:
    """The longest of 1, 2, 5, 10, 20 and so on that a scale bar has room for."""
    decade = 10 ** math.floor(math.log10(longest))
    return float(max(step * decade for step in (1, 2, 5) if step * decade <= longest))


def scale_text(metres: float, *, in_perspective: bool = False) -> str:
    """The label of a scale bar."""
    length = f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m"
    return f"{length} at centre" if in_perspective else length


def scale_bar_length(view: View, width: int, height: int) -> tuple[float, float]:
    """A round number of metres, and the pixels that it spans at the camera's subject."""
    scale = float(view.pixels_a_metre(view.scale_share * view.distance, height))
    metres = round_length(0.14 * width / scale)
    return metres, metres * scale


def _scale_bar(view: View, width: int, height: int, em: float) -> Image.Image:
    metres, pixels = scale_bar_length(view, width, height)
    label = text(scale_text(metres, in_perspective=not view.orthographic), 0.9 * em)
    card = rounded_box(round(max(pixels, label.width) + 1.6 * em), round(2.6 * em), 0.6 * em, PAPER).copy()
    place(card, label, card.width / 2, 0.95 * em, align=0.5)
    place(
        card,
        rounded_box(round(pixels), max(2, round(0.25 * em)), 0, INK),
        card.width / 2,
        1.95 * em,
        align=0.5,
    )
    return card


def _worded_card(words: str, em: float) -> Image.Image:
    label = text(words, 0.9 * em)
    card = rounded_box(round(label.width + 1.6 * em), round(2.6 * em), 0.6 * em, PAPER).copy()
    place(card, label, card.width / 2, card.height / 2, align=0.5)
    return card


_norths: weakref.WeakKeyDictionary[Terrain, float] = weakref.WeakKeyDictionary()


def north_bearing(scene: Scene) -> float:
    """Degrees clockwise from the top of the picture, on level ground at its centre."""
    if (bearing := _norths.get(scene.terrain)) is None:
        bearing = _norths[scene.terrain] = math.radians(true_north(scene.terrain))
    right, up, _ = scene.view.axes @ (math.sin(bearing), math.cos(bearing), 0)
    return math.degrees(math.atan2(right, up))


def _north_arrow(scene: Scene, em: float) -> Image.Image:
    label, pointer = text("N", 0.9 * em, bold=True), arrow(round(1.9 * em), north_bearing(scene))
    card = rounded_box(round(label.width + pointer.width + 1.1 * em), round(2.6 * em), 0.6 * em, PAPER).copy()
    place(card, pointer, 0.4 * em, card.height / 2)
    place(card, label, 0.5 * em + pointer.width, card.height / 2)
    return card


def _bearings(style: Style, scene: Scene, width: int, height: int, em: float) -> list[Image.Image]:
    """The cards along the bottom, from the right."""
    view, cards = scene.view, []
    has_scale = style.scale_bar and view.hidden_id < 0  # through an animal's eyes there is no one scale
    is_map = scene.terrain.transform is not None or style.drape is not None
    if has_scale:
        cards.append(_scale_bar(view, width, height, em))
    if style.north_arrow:
        cards.append(_north_arrow(scene, em))
    elif style.north_arrow is None and has_scale and is_map and view.elevation > 0:
        with suppress(ScenarioError):  # without rasterio, true north is unknown
            cards.append(_north_arrow(scene, em))
    if style.panel or style.legend or style.scale_bar:
        cards += [_worded_card(note, em) for note in scene.notes]
    return cards


def _paste_legends(image: NDArray[np.uint8], legends: list[Legend], em: float) -> None:
    """Down the right side, and on in another column before they would reach the scale bar."""
    right, top, widest = image.shape[1] - em, em, 0
    for card in (_legend(legend, em) for legend in legends):
        if widest and top + card.height > image.shape[0] - 4 * em:
            right, top, widest = right - widest - 0.5 * em, em, 0
        paste(image, card, right - card.width, top)
        top, widest = top + card.height + 0.5 * em, max(widest, card.width)


def annotate(image: NDArray[np.uint8], source: Source, style: Style, scene: Scene) -> None:
    """Draw onto a finished picture all that the style asks for."""
    height, width = image.shape[:2]
    em = max(7.0, 14 * min(height, width) / REFERENCE_HEIGHT)
    if style.indicators:
        draw_indicators(image, source, style, scene.view, em)
    if style.panel:
        paste(image, _panel(source, style, scene, em), em, em)
    legend = _BANDS if style.show_bands else scene.legend
    if style.legend:
        of_animals = [legend] if legend and not (style.panel and legend.title == "species") else []
        _paste_legends(image, of_animals + scene.legends, em)
    right = width - em
    for card in _bearings(style, scene, width, height, em):
        paste(image, card, right - card.width, height - em - card.height)
        right -= card.width + 0.5 * em
