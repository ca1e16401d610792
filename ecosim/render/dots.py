"""The sizes of the dots that stand for animals and bees in a wide view."""

import math
from collections.abc import Mapping
from typing import Any

from ecosim._base import arguments
from ecosim.rays.bodies import Source
from ecosim.render.style import Style

_INK = 250_000  # the most that all dots cover, in the pixels of a style
_PREY_SHARE = 0.6  # of a hunter's diameter


def dot_names(scenario: Any) -> list[str]:
    """The species, and "bees" if there are any."""
    return [*scenario.species, *["bees"] * bool(scenario.hives)]


def prey_only(scenario: Any) -> list[str]:
    """The wildlife species that hunt nothing, if others do: a few hunters must show among many prey."""
    hunters = [name for name, one in scenario.species.items() if getattr(one, "hunts", None)]
    return [name for name in scenario.species if hunters and name not in hunters]


def dot_pixels(source: Source, style: Style, zoom: float, count: int | None = None) -> dict[str, float]:
    """By species, and for the bees. The more dots, the smaller, so that they never hide the land."""
    prey, given = prey_only(source.scenario), style.dot_size
    if given is None or isinstance(given, Mapping):
        count = max(1, count or len(source.animals) + len(getattr(source, "bees", None) or ()))
        legible = max(2.0, zoom * min(7.0, 6 * (1000 / count) ** 0.28))
        largest = min(legible, zoom * math.sqrt(_INK / count)) / (_PREY_SHARE if prey else 1)
    else:
        largest = given * zoom
    sizes = {name: largest * (_PREY_SHARE if name in prey else 1) for name in dot_names(source.scenario)}
    for name, size in given.items() if isinstance(given, Mapping) else ():
        sizes[arguments.choice("a name in dot_size", name, sizes)] = size * zoom
    return sizes or {"bees": largest}
