"""What all plots share: axes, their labels and units, legends and colours."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Final

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colorbar import Colorbar
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from ecosim._base.errors import ScenarioError
from ecosim.plots import margins
from ecosim.scenarios.clock import is_dated as is_dated
from ecosim.scenarios.reference import unit_of_gene, unit_of_key
from ecosim.terrain import Terrain

if TYPE_CHECKING:
    from ecosim.scenarios.model import Scenario

LegendParts = Mapping[str, tuple[Sequence[Artist], Sequence[str]]]  # keys and their names, by heading
FIGURE_SIZE = (7.0, 4.0)
MAP_SIZE = (6.5, 5.2)
TIME = "Time (s)"
POPULATION = "Population (animals)"
DASHES: tuple[Any, ...] = ("-", "--", ":", "-.", (0, (8, 2)), (0, (4, 1, 1, 1, 1, 1)))
_LAYOUT: Final = "compressed"  # as "constrained", which can cut off a legend beside a map
_FEW_TICKS = 9  # the room on an axis that is short
_AUTO_DATES: Any = AutoDateLocator  # it has no types
LETTER = 0.55  # the mean width of a letter, in ems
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


def inches_of(ax: Axes, *, original: bool = False) -> tuple[float, float]:
    """The width and height that the axes have for now; if `original`, before a map's shape narrows them."""
    width, height = np.multiply(ax.get_position(original).size, ax.figure.bbox.size) / ax.figure.dpi
    return float(width), float(height)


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


def title(ax: Axes, text: str) -> None:
    ax.set_title(text, loc="left", fontsize="medium", parse_math=False)


def count_axis(ax: Axes, *, log: bool = False) -> None:
    """Whole numbers from zero up, or a logarithmic axis."""
    if log:
        ax.set_yscale("log", nonpositive="mask")
    else:
        ax.set_ylim(0, max(1, ax.get_ylim()[1]))
        ax.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))


def _is_strip(ax: Axes) -> bool:
    return ax.get_aspect() == 1 and ax.get_data_ratio() < 1 / _STRIP


def pointed_ends(*, under: bool, over: bool) -> str:
    """Matplotlib's `extend`."""
    return ("neither", "max", "min", "both")[2 * under + over]


def color_bar(ax: Axes, image: Any, text: str, *, below: bool = False, ends: str | None = None) -> Colorbar:
    """Beside the axes, or below a long map. By default an end is pointed if some values lie beyond it."""
    if ends is None:
        image.autoscale_None()
        values, (low, high) = np.ma.masked_invalid(image.get_array()).compressed(), image.get_clim()
        ends = pointed_ends(under=bool((values < (low or 0)).any()), over=bool((values > (high or 0)).any()))
    below = below or _is_strip(ax)
    place: dict[str, Any] = {"cax": margins.bar_axes(ax, below=below)} if ax.get_aspect() == 1 else {"ax": ax}
    bar = ax.figure.colorbar(image, extend=ends, orientation="horizontal" if below else "vertical", **place)
    bar.set_label(text, parse_math=False)
    if below and isinstance(bar.locator, MaxNLocator):
        bar.locator = _FewTicks(steps=[1, 2, 5, 10])
    return bar


class _FewTicks(MaxNLocator):
    """No more than fit side by side, with numbers as long as those at the ends."""

    def __call__(self) -> Any:
        axis: Any = self.axis
        letters = 2 + max(len(f"{value:.6g}") for value in self.tick_values(*axis.get_view_interval()))
        room = 3 * axis.get_tick_space() / (LETTER * letters)  # Matplotlib counts spaces of 3 ems
        fitting = MaxNLocator(int(np.clip(room, 1, 5)), steps=[1, 2, 5, 10])
        return fitting.tick_values(*axis.get_view_interval())


def legend(
    ax: Axes,
    artists: Sequence[Artist],
    names: Sequence[str],
    heading: str | None = None,
    *,
    gap: float = 0,
    **place: Any,
) -> None:
    """A legend `gap` inches beside the axes. Names are shown as they are, never as mathtext."""
    beside: dict[str, Any] = {
        "loc": "upper left",
        "bbox_to_anchor": (1, 1),
        "bbox_transform": ax.transAxes + ScaledTranslation(gap, 0, ax.figure.dpi_scale_trans),
        "ncols": 1 + len(names) // 17,
    }
    if artists:
        blank = ["name"] * len(names)  # matplotlib would drop a name that begins with an underscore
        _name_keys(
            ax.legend(artists, blank, title=heading, alignment="left", frameon=False, **beside | place), names
        )


def legend_below(ax: Axes, keys: Sequence[Artist], names: Sequence[str]) -> Legend:
    """In as few rows as fit. It is for the caller to add to the axes."""
    em = FontProperties(size="small").get_size_in_points()
    columns = max(1, int(72 * inches_of(ax)[0] // (em * (LETTER * max(map(len, names)) + 2.4))))
    box = margins.LegendBelow(
        ax,
        keys,
        ["name"] * len(names),
        ncols=math.ceil(len(names) / math.ceil(len(names) / columns)),
        frameon=False,
        fontsize="small",
        handlelength=1,
        handletextpad=0.5,
        columnspacing=1.2,
        borderaxespad=0.2,
    )
    _name_keys(box, names)
    return box


def _name_keys(box: Legend, names: Sequence[str]) -> None:
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)
    box.get_title().set_parse_math(False)


def legend_in_parts(ax: Axes, parts: LegendParts) -> None:
    """One legend, with the keys and names of each part under its heading. Over a long map, abreast."""
    columns = [[(None, heading), *zip(*keys, strict=True)] for heading, keys in parts.items()]
    if not columns:
        return
    place: dict[str, Any] = {}
    if abreast := len(columns) > 1 and _is_strip(ax):
        longest = max(map(len, columns))
        rows = [row for column in columns for row in (*column, *[(None, "")] * (longest - len(column)))]
        above = ScaledTranslation(0, 0.25 * bool(ax.get_title("left")), ax.figure.dpi_scale_trans)
        place = {"loc": "lower left", "bbox_to_anchor": (0, 1), "bbox_transform": ax.transAxes + above}
        place["ncols"] = len(columns)
    else:
        rows = [*columns[0], *(row for (_, top), *keys in columns[1:] for row in ((None, f"\n{top}"), *keys))]
    heading = None if abreast else rows.pop(0)[1]
    keys, names = [key or Line2D([], [], linestyle="") for key, _ in rows], [name for _, name in rows]
    legend(ax, keys, names, heading, **place)
    box: Any = ax.get_legend()
    indent = (box.handlelength + box.handletextpad) * box.prop.get_size_in_points() / 72
    outdent = ScaledTranslation(-indent, 0, ax.figure.dpi_scale_trans)
    for text, (key, _) in zip(box.get_texts(), rows, strict=True):
        if key is None:
            text.set_transform(text.get_transform() + outdent)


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
