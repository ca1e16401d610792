"""Colours animals by a column, and says what the colours mean."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, UnknownNameError, suggest
from ecosim._base.units import YEAR
from ecosim.rays.bodies import Source
from ecosim.render.style import Style
from ecosim.scenarios import clock

Color = tuple[int, int, int]

# Okabe and Ito's colour-blind-safe set, then more for the longest lists.
CATEGORY_COLORS = (
    *("#e69f00", "#56b4e9", "#cc79a7", "#f0e442", "#0072b2", "#d55e00"),
    *("#009e73", "#222222", "#ffffff", "#882255", "#999999", "#332288"),
)
MISSING = (150, 150, 150)
_FULL_RANGES = {"hunger": (0.0, 100.0), "thirst": (0.0, 100.0), "stamina": (0.0, 100.0)}


@dataclass(frozen=True)
class Legend:
    """Named colours or, with `ends`, a colour map between two labels."""

    title: str
    colors: tuple[Color, ...]
    names: tuple[str, ...] = ()
    ends: tuple[str, str] | None = None


def species_colors(source: Source) -> dict[str, Color]:
    """The colours that plots give the species."""
    return {name: arguments.color(name, color) for name, color in source.scenario.palette().items()}


def _opaque(colors: tuple[Color, ...]) -> NDArray[np.uint8]:
    return np.array([(*color, 255) for color in colors], np.uint8)


def _round_range(values: NDArray[np.float64]) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0, 1)
    spread = high - low or abs(high) or 1
    step = 10 ** math.floor(math.log10(spread / 2))
    low, high = math.floor(low / step + 1e-4) * step, math.ceil(high / step - 1e-4) * step
    return (low, high) if high > low else (low - step, high + step)


def _by_value(source: Source, name: str, style: Style) -> tuple[NDArray[np.uint8], Legend]:
    from matplotlib import colormaps

    colormap = colormaps[arguments.choice("colormap", style.colormap, list(colormaps))]
    ramp = tuple((r, g, b) for r, g, b, _ in colormap(np.linspace(0, 1, 256), bytes=True).tolist())
    values, unit = np.asarray(source.animals[name], np.float64), source.animals.unit(name)
    full_ranges = _FULL_RANGES
    if clock.is_dated(source.scenario):
        full_ranges = {"condition": (0, 1)}
        values, unit = (values / YEAR, "years") if name == "age" else (values, unit)
    low, high = style.color_range or full_ranges.get(name) or _round_range(values)
    places = np.nan_to_num(np.rint(255 * np.clip((values - low) / (high - low), 0, 1)), nan=256)
    slack = 1e-3 * (high - low)
    digits = max(6, 2 + math.ceil(math.log10(max(abs(low), abs(high)) / abs(high - low))))
    ends = (
        f"{'≤ ' * bool((values < low - slack).any())}{low:.{digits}g}",
        f"{'≥ ' * bool((values > high + slack).any())}{high:.{digits}g}",
    )
    title = f"{name} ({unit})" if unit and unit != "1" else name
    return _opaque((*ramp, MISSING))[places.astype(np.intp)], Legend(title, ramp, ends=ends)


def paint(source: Source, style: Style) -> tuple[NDArray[np.uint8] | None, Legend | None]:
    """RGBA for each animal, and the legend; neither without `style.color_by`."""
    name, table = style.color_by, source.animals
    if name is None:
        return None, None
    if name not in table:
        raise UnknownNameError(
            f"color_by: the animals have no column '{name}' (a run has those that it recorded); "
            + suggest(name, table.columns)
        )
    if table[name].ndim != 1:
        raise ScenarioError(f"color_by: '{name}' has several values for each animal")
    labels = tuple(table.labels(name))
    if name == "group" and clock.is_dated(source.scenario):
        colors = tuple(arguments.color(name, color) for color in CATEGORY_COLORS)
        return _opaque(colors)[table[name] % len(colors)], Legend("group (colours repeat)", ())
    if not labels:
        return _by_value(source, name, style)
    if name == "species":
        colors = tuple(species_colors(source)[label] for label in labels)
    elif len(labels) <= len(CATEGORY_COLORS):
        colors = tuple(arguments.color(name, color) for color in CATEGORY_COLORS[: len(labels)])
    else:
        raise ScenarioError(f"color_by: '{name}' has {len(labels)} categories, too many to tell apart")
    return _opaque((*colors, MISSING)).take(table[name], axis=0, mode="clip"), Legend(name, colors, labels)
