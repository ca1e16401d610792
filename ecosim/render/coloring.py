"""Colours animals or bees by a column, and says what the colours mean."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, UnknownNameError, suggest
from ecosim._base.units import YEAR
from ecosim.rays.bodies import Source, Table
from ecosim.render.style import Style
from ecosim.scenarios import clock

Color = tuple[int, int, int]
Colormap = str | tuple[str, ...]  # a name of Matplotlib's, or evenly spaced colours
Paints = dict[str, NDArray[np.uint8]]  # RGBA for each row, by the name of the table

# Okabe and Ito's colour-blind-safe set, then more for the longest lists.
CATEGORY_COLORS = (
    *("#e69f00", "#56b4e9", "#cc79a7", "#f0e442", "#0072b2", "#d55e00"),
    *("#009e73", "#222222", "#ffffff", "#882255", "#999999", "#332288"),
)
# For plots, dots and cards alike: a hue for each need, and darker the nearer it is to being met.
# None is green, since dots lie on grass.
_STATE_COLORS = {
    "Idle": "#dddddd",
    "LookingForMate": "#e08ad0",
    "LookingForFood": "#f7e25e",
    "GoingToFood": "#e8a317",
    "Eating": "#85500f",
    "ChasingPrey": "#ee5540",
    "Attacking": "#882255",
    "LookingForWater": "#99ddff",
    "GoingToWater": "#3f8fdc",
    "Drinking": "#332288",
    "Fleeing": "#222222",
    # The bees' own.
    "Resting": "#dddddd",
    "Searching": "#f7e25e",
    "Outbound": "#e8a317",
    "Foraging": "#85500f",
    "Returning": "#3f8fdc",
    "Unloading": "#332288",
    "Dancing": "#ff2ec4",
}
FORAGE_COLORS = ("#f8efd8", "#dde0a0", "#aed083", "#76b46e")  # pale enough for dots and trails
MISSING = (150, 150, 150)
BEE_COLOR = (255, 46, 196)  # of dots and trails; a bee's own yellow is too near the rabbits' orange
_FULL_RANGES = {"hunger": (0.0, 100.0), "thirst": (0.0, 100.0), "stamina": (0.0, 100.0)}


@dataclass(frozen=True)
class Legend:
    """Named colours or, with `ends`, a colour map between two labels, which stand for the values `limits`."""

    title: str
    colors: tuple[Color, ...]
    names: tuple[str, ...] = ()
    ends: tuple[str, str] | None = None
    limits: tuple[float, float] | None = None
    mark: Literal["dot", "square", "ring"] = "dot"


def species_colors(source: Source) -> dict[str, Color]:
    """The colours that plots give the species."""
    return {name: arguments.color(name, color) for name, color in source.scenario.palette().items()}


def state_colors(states: Iterable[str]) -> dict[str, str]:
    """As "#rrggbb", in the order of a legend. A state with no colour of its own comes last, in grey."""
    names = list(states)
    return {name: _STATE_COLORS.get(name, "#888888") for name in (*_STATE_COLORS, *names) if name in names}


def _opaque(colors: tuple[Color, ...]) -> NDArray[np.uint8]:
    return np.array([(*color, 255) for color in colors], np.uint8)


def round_range(values: NDArray[np.float64]) -> tuple[float, float]:
    """Round numbers between which all finite values lie."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0, 1)
    spread = high - low or abs(high) or 1
    step = 10 ** math.floor(math.log10(spread / 2))
    low, high = math.floor(low / step + 1e-4) * step, math.ceil(high / step - 1e-4) * step
    return (low, high) if high > low else (low - step, high + step)


@lru_cache(maxsize=8)
def _ramp(colormap: Colormap) -> tuple[Color, ...]:
    from matplotlib import colormaps
    from matplotlib.colors import LinearSegmentedColormap

    if isinstance(colormap, tuple):
        colors = LinearSegmentedColormap.from_list("", colormap)(np.linspace(0, 1, 256), bytes=True)
    else:
        colors = colormaps[arguments.choice("colormap", colormap, list(colormaps))](
            np.linspace(0, 1, 256), bytes=True
        )
    return tuple((r, g, b) for r, g, b, _ in colors.tolist())


def ramp_places(values: NDArray[Any], limits: tuple[float, float]) -> NDArray[np.intp]:
    """Each value's place among the 256 colours of a ramp, and 256 for NaN."""
    low, high = limits
    shares = np.clip((np.asarray(values, np.float64) - low) / (high - low), 0, 1)
    return np.nan_to_num(np.rint(255 * shares), nan=256).astype(np.intp)


def ramp_legend(title: str, colormap: Colormap, limits: tuple[float, float], values: NDArray[Any]) -> Legend:
    """An end is marked if some of the values lie beyond it."""
    low, high = limits
    slack = 1e-3 * (high - low)
    digits = max(6, 2 + math.ceil(math.log10(max(abs(low), abs(high)) / abs(high - low))))
    ends = (
        f"{'≤ ' * bool((values < low - slack).any())}{low:.{digits}g}",
        f"{'≥ ' * bool((values > high + slack).any())}{high:.{digits}g}",
    )
    return Legend(title, _ramp(colormap), ends=ends, limits=limits)


def with_unit(name: str, unit: str) -> str:
    """The title of a ramp."""
    return f"{name} ({unit})" if unit and unit != "1" else name


def shown_values(source: Source, table: Table, name: str) -> tuple[NDArray[np.float64], str]:
    """A column in the unit of its legend, and that unit."""
    values = np.asarray(table[name], np.float64)
    is_years = name == "age" and clock.is_dated(source.scenario)
    return (values / YEAR, "years") if is_years else (values, table.unit(name))


def fitted_range(source: Source, name: str, values: NDArray[np.float64]) -> tuple[float, float]:
    """The whole range of a column that has one, or else round ends for its values."""
    full_ranges = {"condition": (0.0, 1.0)} if clock.is_dated(source.scenario) else _FULL_RANGES
    return full_ranges.get(name) or round_range(values)


def _by_value(source: Source, table: Table, name: str, style: Style) -> tuple[NDArray[np.uint8], Legend]:
    values, unit = shown_values(source, table, name)
    limits = style.color_range or fitted_range(source, name, values)
    legend = ramp_legend(with_unit(name, unit), style.colormap, limits, values)
    return _opaque((*legend.colors, MISSING))[ramp_places(values, limits)], legend


def colored_column(source: Source, color_by: str) -> tuple[str, str]:
    """The table and the column that `color_by` names. The bees' is meant if there are no such animals."""
    bees, name = getattr(source, "bees", ()), color_by.removeprefix("bees.")
    of_animals = name == color_by and name in source.animals
    if name in bees and not (of_animals and source.scenario.species):
        return "bees", name
    if of_animals:
        return "animals", name
    known = [*source.animals.columns, *(f"bees.{column}" for column in (bees.columns if bees else ()))]
    raise UnknownNameError(
        f"color_by: the {'animals' if name == color_by else 'bees'} have no column '{name}'"
        f" (a run has those that it recorded); {suggest(color_by, known)}"
    )


def paint(source: Source, style: Style) -> tuple[Paints, Legend | None]:
    """The colours of the table that `style.color_by` names, and their legend; neither without it."""
    if style.color_by is None:
        return {}, None
    table, name = colored_column(source, style.color_by)
    colors, legend = _by_column(source, getattr(source, table), name, style)
    return {table: colors}, replace(legend, title=f"bees: {legend.title}") if table == "bees" else legend


def _by_column(source: Source, table: Table, name: str, style: Style) -> tuple[NDArray[np.uint8], Legend]:
    if table[name].ndim != 1:
        raise ScenarioError(f"color_by: '{name}' has several values for each animal")
    labels = tuple(table.labels(name))
    if name == ("group" if clock.is_dated(source.scenario) else "hive") and table[name].dtype.kind == "i":
        colors = tuple(arguments.color(name, color) for color in CATEGORY_COLORS)
        return _opaque(colors)[table[name] % len(colors)], Legend(f"{name} (colours repeat)", ())
    if not labels:
        return _by_value(source, table, name, style)
    if name == "species":
        colors = tuple(species_colors(source)[label] for label in labels)
    elif name == "state" and not clock.is_dated(source.scenario):  # in wildlife it is a user's own column
        colors = tuple(arguments.color(name, state_colors(labels)[label]) for label in labels)
    elif len(labels) <= len(CATEGORY_COLORS):
        colors = tuple(arguments.color(name, color) for color in CATEGORY_COLORS[: len(labels)])
    else:
        raise ScenarioError(f"color_by: '{name}' has {len(labels)} categories, too many to tell apart")
    return _opaque((*colors, MISSING)).take(table[name], axis=0, mode="clip"), Legend(name, colors, labels)
