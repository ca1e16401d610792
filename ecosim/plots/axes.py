"""What all plots share."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes

FIGURE_SIZE = (7.0, 4.0)


def axes_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=FIGURE_SIZE, layout="constrained")[1]


def label(ax: Axes, x: str, y: str) -> None:
    ax.set(xlabel=x, ylabel=y)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="y", color="0.92")
    ax.set_axisbelow(True)


def legend(ax: Axes, artists: Sequence[Artist], names: Sequence[str]) -> None:
    """A legend beside the axes, where it hides nothing. Names are shown as they are, never as mathtext."""
    if artists:
        box = ax.legend(
            artists, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, ncols=1 + len(names) // 17
        )
        for text in box.get_texts():
            text.set_parse_math(False)
