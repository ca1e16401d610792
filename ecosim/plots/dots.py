"""Animals and bees as dots on a map."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from ecosim.plots.axes import LegendParts, inches_of
from ecosim.plots.basemap import halo

MOST_VECTOR_DOTS = 5000
_RIMMED_FROM = 2.5  # points; a smaller dot would be all rim
_RIM_COLOR, _RIM = "0.1", 0.4
_LARGEST = 5  # points across one animal's dot
_FULL_MAP_INCHES = 4
_WIDEST_GROUP = 1.8  # times the diameter that suits the number of dots
_SCARCE = {"marker": "D", "zorder": 2.5}

Places = Mapping[str, tuple[NDArray[Any], NDArray[Any]]]


def key_dot(color: Any, size: float = 6, marker: str = "o") -> Line2D:
    """For a legend."""
    rim: dict[str, Any] = {"markeredgecolor": _RIM_COLOR, "markeredgewidth": _RIM * (size >= _RIMMED_FROM)}
    return Line2D([], [], linestyle="", marker=marker, markersize=size, color=color, **rim)


def key_of_species(color: str, *, is_scarce: bool) -> Line2D:
    return key_dot(color, 5, "D") if is_scarce else key_dot(color)


def _diameter(ax: Axes, count: int) -> float:
    """In points. The more dots and the smaller the map, the smaller."""
    room = min(1, math.sqrt(math.prod(inches_of(ax))) / _FULL_MAP_INCHES)
    return float(np.clip(120 * room / math.sqrt(count + 1), 0.5, _LARGEST * max(room, 0.7)))


def single_dots(
    ax: Axes, places: Places, colors: Mapping[str, str], size: float | None, alpha: float
) -> None:
    """A dot an animal. A dark rim within a white one sets it off from any ground, even of its own colour."""
    count = sum(len(x) for x, _ in places.values())
    size = size or _diameter(ax, count)
    look: dict[str, Any] = {"markersize": size, "markeredgewidth": 0, "rasterized": count > MOST_VECTOR_DOTS}
    if size >= _RIMMED_FROM:
        look |= {"markeredgewidth": _RIM, "markeredgecolor": _RIM_COLOR, "path_effects": halo(3 * _RIM)}
    for name, (x, y) in places.items():
        ax.plot(x, y, "o", color=colors[name], label=name, alpha=alpha, **look)


def _groups(
    ax: Axes, places: Places, colors: Mapping[str, str], size: float | None, **look: Any
) -> tuple[list[Line2D], list[str]]:
    """Species on one scale of sizes. Returns the keys to it, with their names."""
    spots = {name: np.unique(np.column_stack(xy), axis=0, return_counts=True) for name, xy in places.items()}
    count = sum(len(members) for _, members in spots.values())
    largest = int(max((members.max(initial=1) for _, members in spots.values()), default=1))
    one = size or _diameter(ax, count) * min(0.8, _WIDEST_GROUP / math.sqrt(largest))
    look |= {"edgecolors": _RIM_COLOR, "rasterized": count > MOST_VECTOR_DOTS}
    for name in sorted(spots, key=lambda name: -len(places[name][0])):
        order = np.argsort(-spots[name][1], kind="stable")  # so that no large dot hides a small one
        (x, y), areas = spots[name][0][order].T, one**2 * spots[name][1][order]
        rims = np.where(areas >= _RIMMED_FROM**2, _RIM, 0)
        effects = halo(3 * _RIM) if rims.all() else []
        ax.scatter(
            x,
            y,
            areas,
            color=colors[name],
            linewidths=rims.tolist(),
            path_effects=effects,
            label=name,
            **look,
        )
    shown = sorted({1, round(largest / 3) or 1, largest}) if largest > 1 else []
    return [key_dot("0.7", one * math.sqrt(n), look["marker"]) for n in shown], [f"{n:,}" for n in shown]


def group_dots(
    ax: Axes,
    places: Places,
    colors: Mapping[str, str],
    size: float | None,
    alpha: float,
    scarce: Sequence[str],
) -> LegendParts:
    """A dot for those of a species on one spot, whose area goes by their number. Returns keys to the sizes.

    The `scarce` species would be lost among herds, so they are diamonds on top, on a scale of their own.
    """
    common = {name: xy for name, xy in places.items() if name not in scarce}
    parts = {
        "Group size": _groups(ax, common, colors, size, alpha=alpha, marker="o", zorder=2),
        f"Group size: {', '.join(scarce)}": _groups(
            ax, {name: places[name] for name in scarce}, colors, size, alpha=alpha, **_SCARCE
        ),
    }
    return {heading: part for heading, part in parts.items() if part[0]}


def hive_marks(ax: Axes, x: Any, y: Any) -> Any:
    return ax.scatter(x, y, marker="^", s=80, color="#5c3a1e", edgecolors="white", zorder=3)
