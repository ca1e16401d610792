"""What the plots of a sweep share: its points, and a colour and a kind of dash for each one's line."""

import textwrap
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from ecosim._base.errors import ScenarioError
from ecosim.analysis.choices import known_name
from ecosim.analysis.points import Where, chosen_points
from ecosim.plots import axes
from ecosim.plots.sweep_units import in_shown_units
from ecosim.plots.sweep_words import Words, value_text
from ecosim.sweeps.design import dotted

if TYPE_CHECKING:
    from ecosim.sweeps.results import Sweep

MOST_LINES = 12
_MOST_UNASKED_DASHES = 4
_STAGGER_INCHES = 0.07
_PANEL_LETTERS, _HEADING_LETTERS = 32, 20  # in a line above a panel, and above a legend


def is_number(values: "pd.Series[Any]") -> bool:
    return values.dtype.kind in "iuf"


def levels_of(points: pd.DataFrame, keys: list[str]) -> tuple["pd.Series[int]", list[str]]:
    """Each point's place among the values of some keys, and their names. Numbers go from low to high."""
    if not keys:
        return pd.Series(0, points.index), [""]
    in_order = all(is_number(points[key]) for key in keys)
    places = points.groupby(keys, sort=in_order, dropna=False, observed=True).ngroup()
    rows = points.loc[places.drop_duplicates().sort_values().index, keys].astype(object).to_numpy()
    return places, [", ".join(map(value_text, row)) for row in rows]


def _heading(words: Words, key: str) -> str:
    return words.given.get(key) or textwrap.fill(words.label(key), _HEADING_LETTERS)


class Lines:
    """A colour for each value of `keys`, and a kind of dash for each value of the key `dash`."""

    def __init__(self, points: pd.DataFrame, keys: list[str], dash: str | None, color: Any = None) -> None:
        self.keys, self.dash = keys, dash
        self._color_of, self._color_names = levels_of(points, keys)
        self._dash_of, self._dash_names = levels_of(points, [dash] if dash else [])
        if len(self._dash_names) > len(axes.DASHES):
            raise ScenarioError(f"{dash} has {len(self._dash_names)} values, too many for a dash each")
        if len(self._color_names) > MOST_LINES:
            raise ScenarioError(
                f"{len(self._color_names)} lines are too many for one plot; choose some points with where="
            )
        self._colors = [color] if color and not keys else axes.ordered_colors(len(self._color_names))

    def of(self, table: pd.DataFrame) -> list[tuple[pd.DataFrame, dict[str, Any]]]:
        """The rows of each line, with its look, from a table that has the column `point`."""
        groups = table.groupby([table["point"].map(self._color_of), table["point"].map(self._dash_of)])
        return [(rows, self.look(rows["point"].iloc[0])) for _, rows in groups]

    def look(self, point: int) -> dict[str, Any]:
        return {"color": self._colors[self._color_of[point]], "linestyle": axes.DASHES[self._dash_of[point]]}

    def stagger(self, ax: Axes, rows: pd.DataFrame) -> None:
        """Move the last means and bars a little sideways, since bars of one colour would merge."""
        place = self._dash_of[rows["point"].iloc[0]] - (len(self._dash_names) - 1) / 2
        aside = ScaledTranslation(_STAGGER_INCHES * place, 0, ax.figure.dpi_scale_trans)
        for part in ax.containers[-1].get_children() if place else ():
            part.set_transform(part.get_transform() + aside)

    def legend(self, ax: Axes, words: Words) -> None:
        parts = {}
        if self.keys:
            keys = [Line2D([], [], color=color) for color in self._colors]
            parts[",\n".join(_heading(words, key) for key in self.keys)] = keys, self._color_names
        if self.dash:
            keys = [Line2D([], [], color="0.2", linestyle=dash) for dash in axes.DASHES]
            parts[_heading(words, self.dash)] = keys[: len(self._dash_names)], self._dash_names
        axes.legend_in_parts(ax, parts)


@dataclass
class Panels:
    """The points of all panels of a figure, and the keys that tell the panels apart."""

    where: Where
    keys: list[str]
    first: Axes | None = None
    """The panel above which stands what holds for all."""


class PlotsOfSweep:
    """The base of each family of plots."""

    def __init__(self, results: "Sweep", panels: Panels | None = None) -> None:
        self._results, self._panels = results, panels

    def _points(self, where: Where) -> pd.DataFrame:
        return in_shown_units(self._results, chosen_points(self._results.design, where))

    def _all_points(self, where: Where) -> pd.DataFrame:
        """Those of the other panels too, so that a value looks the same in each."""
        if self._panels is None:
            return self._points(where)
        return self._points(self._panels.where).drop(columns=self._panels.keys)

    def _pooled(self, where: Where) -> str:
        """Many points with seeds of their own, as a prediction has, are drawn as one's replicates."""
        many = self._results.contents.plan.independent_seeds and len(self._points(where)) > MOST_LINES
        return f"pooled over {len(self._points(where)):,} points" if many else ""

    def _point_lines(self, where: Where, dash: str | None, x: str | None = None) -> Lines:
        """A line a point or, with `x`, through the points that differ in that alone."""
        points, own = self._all_points(where), self._points(where)
        if dash is not None:
            known_name("parameter", dash, [key for key in points.columns if key != x])
        if x is None and self._pooled(where):
            return Lines(points, [], None)
        sizes = {str(key): points[key].nunique(dropna=False) for key in points if key != x}
        keys = [key for key, size in sizes.items() if size > 1]
        if dash is None and len(keys) == 2 and len(points) > max(sizes.values()):
            fewer = min(reversed(keys), key=sizes.__getitem__)
            dash = fewer if sizes[fewer] <= _MOST_UNASKED_DASHES else None
        if x is None and len(own) > 1 and (not keys or own.duplicated(keys).any()):
            keys.append("point")  # a design can repeat a point
        points = points.assign(point=points.index).rename_axis(None)
        return Lines(points, [key for key in keys if key != dash], dash)

    def _note(self, ax: Axes, words: Words, where: Where, *notes: str) -> None:
        """Say above a plot which points it shows, and what it pools or leaves out."""
        points = self._points(where)
        settings = {
            key: f"point = {value}" if key == "point" else words.setting(key, points[key].iloc[0])
            for key, value in dotted(where or {}, whole=points.columns)
        }
        lines = [", ".join(settings.values()), *notes]
        if self._panels is not None:
            own = [settings.pop(key) for key in self._panels.keys]
            shared = [f"all panels: {text}" for text in settings.values()] if ax is self._panels.first else []
            lines = [textwrap.fill(line, _PANEL_LETTERS) for line in (*shared, *own, *notes)]
        axes.title(ax, "\n".join(filter(None, lines)))
