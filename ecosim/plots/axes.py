"""What all plots share: axes, their labels and units, legends and colours."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colorbar import Colorbar
from matplotlib.colors import LightSource, to_rgb
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import ScaledTranslation

from ecosim._base.errors import ScenarioError
from ecosim._base.outputs import PathLike, atomic_output, check_output
from ecosim.scenarios.clock import is_dated as is_dated
from ecosim.scenarios.reference import unit_of_gene, unit_of_key
from ecosim.terrain import Terrain

if TYPE_CHECKING:
    from ecosim.scenarios.model import Scenario

FIGURE_SIZE = (7.0, 4.0)
MAP_SIZE = (6.5, 5.2)
FORMATS = (".png", ".pdf", ".svg")
TIME = "Time (s)"
POPULATION = "Population (animals)"
DASHES: tuple[Any, ...] = ("-", "--", ":", "-.", (0, (8, 2)), (0, (4, 1, 1, 1, 1, 1)))
_GROUND_COLORS = {"grass": "#eef2e4", "bare": "#f3ead2", "water": "#b5d5e8", "blocked": "#9a9a9a"}
_LAYOUT: Final = "compressed"  # as "constrained", which can cut off a legend beside a map
_MOST_PIXELS = 1200  # along a side of a map's backdrop
_FEW_TICKS = 9  # the room on an axis that is short
_AUTO_DATES: Any = AutoDateLocator  # it has no types
_KM_FROM = 5000  # m along a map's longer side
_STRIP = 2.5  # a map that is this many times as wide as high has its colour bar below it

# Paul Tol's muted set, then more of his; none is the colour of a built-in species.
_CATEGORIES = (
    *("#332288", "#88ccee", "#cc6677", "#ddcc77", "#44aa99", "#aa4499"),
    *("#999933", "#882255", "#117733", "#bbbbbb", "#222222", "#ffaabb"),
)


def category_colors(names: Iterable[str]) -> dict[str, str]:
    """Colour-blind-safe colours for things that are not species."""
    return {name: _CATEGORIES[index % len(_CATEGORIES)] for index, name in enumerate(names)}


def ordered_colors(count: int) -> list[Any]:
    """From dark to light, for values that have an order."""
    return list(colormaps["viridis"](np.linspace(0.05, 0.85, count)))


def axes_or_new(ax: Axes | None, size: tuple[float, float] = FIGURE_SIZE) -> Axes:
    if isinstance(ax, Axes):
        return ax
    if ax is not None:
        raise ScenarioError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout=_LAYOUT)[1]


def new_axes(size: tuple[float, float] = FIGURE_SIZE) -> Axes:
    """On a figure that pyplot does not know of, and so neither shows nor keeps."""
    return Figure(figsize=size, layout=_LAYOUT).subplots()


def check_figure_path(path: PathLike, *, overwrite: bool) -> None:
    check_output(path, overwrite=overwrite)
    if Path(path).suffix.lower() not in FORMATS:
        raise ScenarioError(f"{path}: a plot's name must end in one of {', '.join(FORMATS)}")


def save_figure(figure: Any, path: PathLike, *, overwrite: bool) -> None:
    check_figure_path(path, overwrite=overwrite)
    with atomic_output(path, overwrite=overwrite) as scratch:
        figure.savefig(scratch, dpi=200)


def with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


def label(ax: Axes, x: str, y: str, *, grid: bool = True) -> None:
    ax.set_xlabel(x, parse_math=False)
    ax.set_ylabel(y, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    if grid:
        ax.grid(axis="y", color="0.92")
        ax.set_axisbelow(True)


def times(scenario: "Scenario", moments: Any) -> Any:
    """Seconds or dates, as the values to draw along a time axis: dates if it `is_dated`, else seconds."""
    seconds = scenario.seconds(moments)
    return scenario.dates(seconds) if is_dated(scenario) else seconds


def over_time(scenario: "Scenario", table: Any) -> Any:
    """A table or series whose index holds seconds or dates, with `times` in their place."""
    return table.set_axis(times(scenario, table.index))


class _DateLocator(AutoDateLocator):
    """Fewer ticks on a short axis, such as that of a panel, where their labels would run together."""

    def get_locator(self, dmin: Any, dmax: Any) -> Any:
        is_short = isinstance(self.axis, Axis) and self.axis.get_tick_space() < _FEW_TICKS
        fitting: Any = _AUTO_DATES(minticks=2, maxticks=6) if is_short else _AUTO_DATES()
        self.minticks, self.maxticks = fitting.minticks, fitting.maxticks
        return _AUTO_DATES.get_locator(self, dmin, dmax)


def date_ticks(axis: Axis) -> None:
    axis.set_major_locator(locator := _DateLocator())  # type: ignore[no-untyped-call]
    axis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]


def time_axis(ax: Axes, scenario: "Scenario", y: str, *, grid: bool = True) -> None:
    """Label a plot over `times`, once it is drawn."""
    if is_dated(scenario):
        date_ticks(ax.xaxis)
    label(ax, "Date" if is_dated(scenario) else TIME, y, grid=grid)


def map_size(terrain: Terrain) -> tuple[float, float]:
    """The inches of a figure that suits the world's shape."""
    width, height = terrain.size
    return (9.0, 1.9 + 7.5 * height / width) if width > _STRIP * height else MAP_SIZE


def map_axes(ax: Axes | None, terrain: Terrain, *, backdrop: bool = True) -> Axes:
    """The axes of a map, new if `ax` is None. Draw on them in metres; those of a large map read in km."""
    ax, (width, height) = axes_or_new(ax, map_size(terrain)), terrain.size
    if backdrop:
        ax.imshow(_shaded_ground(terrain), origin="lower", extent=(0, width, 0, height))
    ax.set(xlim=(0, width), ylim=(0, height), aspect="equal")
    unit = "km" if max(width, height) >= _KM_FROM else "m"
    for axis in (ax.xaxis, ax.yaxis) if unit == "km" else ():
        axis.set_major_formatter(FuncFormatter(lambda metres, _: f"{metres / 1000:.10g}"))
    label(ax, f"East ({unit})", f"North ({unit})", grid=False)
    return ax


def _shaded_ground(terrain: Terrain) -> Any:
    """An image of the ground classes in pale colours, with shaded relief."""
    stride = math.ceil(max(terrain.ground.shape) / _MOST_PIXELS)
    ground, height = terrain.ground[::stride, ::stride], terrain.height[::stride, ::stride]
    image = np.array([to_rgb(_GROUND_COLORS[name]) for name in Terrain.GROUND])[ground]
    if min(height.shape) > 1:
        north, east = np.gradient(np.nan_to_num(height), stride * terrain.cell_size)
        normals = np.dstack([-east, -north, np.ones_like(east)])
        light = normals @ LightSource().direction / np.linalg.norm(normals, axis=2)
        on_land = ground != Terrain.GROUND.index("water")
        image[on_land] *= np.clip(1 + 0.5 * (light - math.sqrt(0.5)), 0.6, 1.04)[on_land, None]
    return image.clip(0, 1)


def title(ax: Axes, text: str) -> None:
    ax.set_title(text, loc="left", fontsize="medium", parse_math=False)


def count_axis(ax: Axes, *, log: bool = False) -> None:
    """Whole numbers from zero up, or a logarithmic axis."""
    if log:
        ax.set_yscale("log", nonpositive="mask")
    else:
        ax.set_ylim(0, max(1, ax.get_ylim()[1]))
        ax.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))


def color_bar(ax: Axes, image: Any, text: str) -> Colorbar:
    is_strip = ax.get_aspect() == 1 and ax.get_data_ratio() < 1 / _STRIP
    place: dict[str, Any] = {"location": "bottom", "shrink": 0.5, "aspect": 30} if is_strip else {}
    bar = ax.figure.colorbar(image, ax=ax, **place)
    bar.set_label(text, parse_math=False)
    return bar


def legend(
    ax: Axes, artists: Sequence[Artist], names: Sequence[str], heading: str | None = None, *, gap: float = 0
) -> None:
    """A legend `gap` inches beside the axes. Names are shown as they are, never as mathtext."""
    if artists:
        box = ax.legend(
            artists,
            ["name"] * len(names),  # matplotlib would drop a name that begins with an underscore
            title=heading,
            alignment="left",
            loc="upper left",
            bbox_to_anchor=(1, 1),
            bbox_transform=ax.transAxes + ScaledTranslation(gap, 0, ax.figure.dpi_scale_trans),
            frameon=False,
            ncols=1 + len(names) // 17,
        )
        for text, name in zip(box.get_texts(), names, strict=True):
            text.set(text=name, parse_math=False)
        box.get_title().set_parse_math(False)


def legend_in_parts(ax: Axes, parts: Mapping[str, tuple[Sequence[Artist], Sequence[str]]]) -> None:
    """One legend, with the keys and names of each part under its heading."""
    rows: list[tuple[Artist | None, str]] = []
    for heading, (artists, names) in parts.items():
        rows += [(None, f"\n{heading}" if rows else heading), *zip(artists, names, strict=True)]
    if not rows:
        return
    (_, first), *rows = rows
    legend(ax, [artist or Line2D([], [], linestyle="") for artist, _ in rows], [n for _, n in rows], first)
    box: Any = ax.get_legend()
    indent = (box.handlelength + box.handletextpad) * box.prop.get_size_in_points() / 72
    for text, (artist, _) in zip(box.get_texts(), rows, strict=True):
        if artist is None:
            text.set_transform(
                text.get_transform() + ScaledTranslation(-indent, 0, ax.figure.dpi_scale_trans)
            )


def stack(ax: Axes, table: Any, colors: Sequence[Any], heading: str | None = None) -> None:
    """A table's columns piled up over its index, with a legend in the same order."""
    if len(table.columns):
        areas = ax.stackplot(table.index, table.to_numpy().T, colors=colors, linewidth=0)
        legend(ax, areas[::-1], [str(name) for name in table.columns[::-1]], heading)
    ax.margins(x=0)


def lines(ax: Axes, table: Any, colors: Sequence[Any], heading: str | None = None) -> None:
    """A line for each of a table's columns, with a legend."""
    names = [str(name) for name in table.columns]
    drawn = [
        ax.plot(table.index, values, color=color, label=name)[0]
        for name, values, color in zip(names, table.to_numpy().T, colors, strict=True)
    ]
    legend(ax, drawn, names, heading)
    ax.margins(x=0)


def gene_label(gene: str) -> str:
    return with_unit(gene, unit_of_gene(gene))


def parameter_label(key: str) -> str:
    return with_unit(key, unit_of_key(key))
