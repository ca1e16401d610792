"""What all plots share: axes, their labels and units, legends and colours."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ecosim._base.errors import ScenarioError
from ecosim._base.outputs import PathLike, atomic_output, check_output
from ecosim.scenarios.reference import unit_of_gene, unit_of_key

FIGURE_SIZE = (7.0, 4.0)
FORMATS = (".png", ".pdf", ".svg")
TIME = "Time (s)"
POPULATION = "Population (animals)"
_MEASURE_UNITS = {"end_time": "s", "extinction_time": "s"}
_MEASURE_UNITS |= dict.fromkeys(("final_population", "births", "deaths", "named_deaths"), "animals")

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

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def new_axes(size: tuple[float, float] = FIGURE_SIZE) -> Axes:
    """On a figure that pyplot does not know of, and so neither shows nor keeps."""
    return Figure(figsize=size, layout="constrained").subplots()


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


def title(ax: Axes, text: str) -> None:
    ax.set_title(text, loc="left", fontsize="medium", parse_math=False)


def count_axis(ax: Axes, *, log: bool = False) -> None:
    """Whole numbers from zero up, or a logarithmic axis."""
    if log:
        ax.set_yscale("log", nonpositive="mask")
    else:
        ax.set_ylim(0, max(1, ax.get_ylim()[1]))
        ax.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))


def color_bar(ax: Axes, image: Any, text: str) -> None:
    ax.figure.colorbar(image, ax=ax).set_label(text, parse_math=False)


def legend(ax: Axes, artists: Sequence[Artist], names: Sequence[str], heading: str | None = None) -> None:
    """A legend beside the axes, where it hides nothing. Names are shown as they are, never as mathtext."""
    if artists:
        box = ax.legend(
            artists,
            ["name"] * len(names),  # matplotlib would drop a name that begins with an underscore
            title=heading,
            alignment="left",
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            ncols=1 + len(names) // 17,
        )
        for text, name in zip(box.get_texts(), names, strict=True):
            text.set(text=name, parse_math=False)
        box.get_title().set_parse_math(False)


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


def measure_label(column: str) -> str:
    """For a column of a sweep's table."""
    first, *_, last = column.split(".") * 2
    return with_unit(
        column, unit_of_gene(last) if first == "final_gene_mean" else _MEASURE_UNITS.get(first, "")
    )
