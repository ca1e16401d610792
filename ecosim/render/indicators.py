"""The card over an animal or a bee: its state or age, sex and pregnancy, and bars such as hunger."""

import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ecosim._base import arguments
from ecosim._base.units import YEAR
from ecosim.rays import bodies, raycast
from ecosim.rays.bodies import Source
from ecosim.render import bees, models
from ecosim.render.coloring import state_colors
from ecosim.render.lettering import FAINT_INK, INK, PAPER, paste, place, rounded_box, text
from ecosim.render.style import Style
from ecosim.render.view import View
from ecosim.scenarios import clock

BARS = {"hunger": (230, 140, 0), "thirst": (40, 130, 210), "stamina": (0, 158, 115)}
BARS |= {"condition": BARS["stamina"], "nectar": (190, 110, 20), "pollen": (240, 200, 20)}
SEXES = {"female": ("♀", (214, 70, 110)), "male": ("♂", (30, 100, 190)), "pregnant": ("♀", (140, 50, 200))}
MOST_CARDS = 2000  # the nearest; more would hide the whole picture
_TRACK = (205, 210, 216)

Levels = tuple[tuple[str, int], ...]


def _bar(
    card: Image.Image, name: str, level: int, left: float, middle: float, size: tuple[float, float]
) -> None:
    length, thickness = size[0], max(2, round(size[1]))
    place(card, rounded_box(round(length), thickness, 0, _TRACK), left, middle)
    if filled := round(length * level / 100):
        place(card, rounded_box(filled, thickness, 0, BARS[name]), left, middle)


@lru_cache(maxsize=1024)
def _card(words: str, sex: str, levels: Levels, state: str, em: float, *, named: bool) -> Image.Image:
    """A dot has the colour of `state`. Without `named` the bars have no labels, and half the room."""
    title = text(re.sub("(?<=.)([A-Z])", r" \1", words).capitalize(), em, bold=True)
    indent = 1.1 * em * bool(state)
    symbol, ink = SEXES.get(sex, ("", INK))
    badge = text(symbol + " pregnant" * (sex == "pregnant" and named), 1.1 * em, ink, bold=True)
    pad, pitch = 0.5 * em, (0.95 if named else 0.45) * em
    inner = max(indent + title.width + badge.width + 0.4 * em, 8.5 * em * named * bool(levels), 3 * em)
    height = 1.75 * em + pitch * len(levels) + 0.25 * em * bool(levels)
    card = rounded_box(round(inner + 2 * pad), round(height), 0.45 * em, PAPER).copy()
    if state:
        dot, color = round(0.8 * em), arguments.color(state, state_colors([state])[state])
        place(card, rounded_box(dot, dot, dot / 2, color, 0.08 * em), pad, 0.9 * em)
    place(card, title, pad + indent, 0.9 * em)
    place(card, badge, pad + inner, 0.85 * em, align=1)
    indent = (4.6 if "condition" in dict(levels) else 3.8) * em * named
    for index, (name, level) in enumerate(levels):
        middle = 1.6 * em + pitch * (index + 0.5)
        if named:
            place(card, text(name, 0.8 * em, FAINT_INK), pad, middle)
        _bar(card, name, level, pad + indent, middle, (inner - indent, (0.45 if named else 0.3) * em))
    return card


def _facts(source: Source, row: int) -> tuple[str, str, Levels, str]:
    """What the table knows: a stored frame may lack any of these columns."""
    animals, is_wildlife = source.animals, clock.is_dated(source.scenario)
    state, sex = (
        animals.labels(name)[animals[name][row]] if name in animals else "" for name in ("state", "sex")
    )
    if "pregnant" in animals and animals["pregnant"][row]:
        sex = "pregnant"
    percents = {"condition": 100} if is_wildlife else dict.fromkeys(("hunger", "thirst", "stamina"), 1)
    levels = tuple(
        (name, round(min(100, max(0, factor * float(animals[name][row])))))
        for name, factor in percents.items()
        if name in animals
    )
    title = state or animals.labels("species")[animals["species"][row]]
    if is_wildlife and "age" in animals:
        title += f", {animals['age'][row] / YEAR:.1f} y"
    return title, sex, levels, "" if is_wildlife else state


def _bee_facts(source: Source, row: int) -> tuple[str, str, Levels, str]:
    table = source.bees
    levels = tuple(
        (name, round(100 * min(1, share))) for name, share in bees.loads(source, table, row).items()
    )
    state = table.labels("state")[table["state"][row]] if "state" in table else ""
    return state or "bee", "", levels, state


def _in_sight(source: Source, view: View, points: NDArray[np.float64]) -> NDArray[np.bool_]:
    if view.orthographic:
        return np.ones(len(points), bool)
    gaps = points - view.eye
    hits = raycast(source, view.eye, gaps, max_distance=np.linalg.norm(gaps, axis=1), mask=())
    return np.isinf(hits.distance)


def _tops(
    source: Source, name: str, style: Style, view: View
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The chosen rows of the animals or the bees, and the point over each. All leaves out bees indoors."""
    table = getattr(source, name)
    chosen = table["id"] != view.hidden_id
    if not isinstance(style.indicators, bool):
        chosen &= np.isin(table["id"], list(style.indicators))
    elif "indoors" in table and name == "bees":
        chosen &= ~table["indoors"]
    rows = np.flatnonzero(chosen)
    tall = np.array(1.5 * models.build("bee").height) if name == "bees" else _statures(source)[rows]
    x, y = table["x"][rows], table["y"][rows]
    feet = table["z"][rows] if "z" in table else bodies.surface_heights(source.terrain, x, y)
    return rows, np.column_stack([x, y, feet + tall * style.magnify])


def _statures(source: Source) -> NDArray[np.float64]:
    animals = source.animals
    heights = np.array([models.build(species.model).height for species in bodies.species_of(source, animals)])
    return np.asarray(heights.take(animals["species"]) * bodies.scales(source, animals))


def draw_indicators(image: NDArray[np.uint8], source: Source, style: Style, view: View, em: float) -> None:
    """Put a card over each chosen animal and bee that the terrain does not hide, the nearest on top."""
    for name, facts in (("animals", _facts), ("bees", _bee_facts)):
        if not getattr(source, name, None):
            continue
        (height, width), (rows, tops) = image.shape[:2], _tops(source, name, style, view)
        across, down, depth = view.project(tops, width, height).T
        shown = np.flatnonzero((across >= 0) & (across < width) & (down >= 0) & (down < height))
        shown = shown[_in_sight(source, view, tops[shown])]
        shown = shown[np.lexsort((getattr(source, name)["id"][rows[shown]], -depth[shown]))][-MOST_CARDS:]
        stem = rounded_box(max(1, round(0.1 * em)), round(0.7 * em), 0, PAPER)
        for index in shown:
            is_near = view.pixels_a_metre(depth[index], height) > (12 if name == "bees" else 3) * em
            named = style.indicators is not True or bool(is_near)
            card = _card(*facts(source, rows[index]), (0.9 if named else 0.62) * em, named=named)
            paste(image, stem, across[index] - stem.width / 2, down[index] - stem.height)
            paste(image, card, across[index] - card.width / 2, down[index] - stem.height - card.height)
