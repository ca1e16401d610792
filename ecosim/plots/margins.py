"""Colour bars, legends and marks that keep to a map, however much room a layout gives it.

Matplotlib places a colour bar by the cell of the figure's grid, which a map's fixed shape seldom fills.
"""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.layout_engine import ConstrainedLayoutEngine, TightLayoutEngine
from matplotlib.legend import Legend
from matplotlib.offsetbox import AnchoredOffsetbox, OffsetBox
from matplotlib.text import Text
from matplotlib.transforms import Bbox, BboxBase

_UNPLACED = (0, 0, 1, 1)
_GAP, _THICKNESS = 0.9, 1.1  # of a colour bar, in ems
_LEAST_LENGTH, _MOST_LENGTH_BELOW = 9, 20  # ems
_ROOM_BESIDE, _ROOM_BELOW, _ROOM_OF_MARKS = 6, 4, 3  # ems, where no layout makes room


class _Margin(Artist):
    """It draws nothing, but tells the layout how much room the things round its axes need."""

    axes: Axes

    def __init__(self) -> None:
        super().__init__()
        self.below: list[Any] = []
        self.beside: list[Any] = []
        # Between two images, it would keep a PDF from merging them, and the upper would get dark fringes.
        self.set(clip_on=False, zorder=10)

    def _boxes(self, things: list[Any], before: Any = None) -> list[BboxBase]:
        """Of those that came before another, and are still there."""
        there = {*self.axes.figure.axes, *self.axes.artists, self.axes.get_legend()}
        earlier = things[: things.index(before)] if before in things else things
        return [one.get_tightbbox() for one in earlier if one and one in there and one.get_visible()]

    def floor(self, thing: Any) -> float:
        """The pixel under which a thing hangs."""
        lettering = self.axes.xaxis.get_tightbbox() if self.axes.axison else None
        return min(box.y0 for box in (self.axes.bbox, lettering, *self._boxes(self.below, thing)) if box)

    def wall(self, thing: Any) -> float:
        """The pixel to the right of which a thing stands."""
        ax = self.axes
        boxes = [ax.bbox, *self._boxes(self.beside, thing), *self._boxes([ax.get_legend()])]
        return max(box.x1 for box in boxes if box.y0 < ax.bbox.y1 and box.y1 > ax.bbox.y0)

    def get_tightbbox(self, renderer: Any = None) -> Bbox:
        """Round the whole cell: a layout would count on the room that the map leaves, and then take it."""
        ax = self.axes
        whole = Bbox.union([ax.bbox, *self._boxes([*self.below, *self.beside, ax.get_legend()])])
        titles = [one for one in ax.get_children() if isinstance(one, Text) and one not in ax.texts]
        top = max(whole.y1, *(one.get_window_extent(renderer).y1 for one in titles))
        return Bbox(_cell(ax).get_points() - ax.bbox.get_points() + [whole.min, (whole.x1, top)])


def _cell(ax: Axes) -> BboxBase:
    """The pixels that the figure's layout gives the axes."""
    layout, place = ax.figure.figure.get_layout_engine(), ax.get_subplotspec()
    if isinstance(layout, TightLayoutEngine) and place:
        return place.get_position(ax.figure.figure).transformed(ax.figure.transSubfigure)
    is_managed = isinstance(layout, ConstrainedLayoutEngine)
    return ax.get_position(original=is_managed).transformed(ax.figure.transSubfigure)


def _margin_of(ax: Axes) -> _Margin:
    if not any(isinstance(one, _Margin) for one in ax.artists):
        ax.add_artist(_Margin())
    return next(one for one in ax.artists if isinstance(one, _Margin))


def _ledge(thing: Any) -> Bbox:
    ax = thing.axes
    return Bbox.from_bounds(ax.bbox.x0, _margin_of(ax).floor(thing), ax.bbox.width, 0)


def _em(ax: Axes) -> float:
    """In pixels."""
    return FontProperties().get_size_in_points() * ax.figure.dpi / 72


def _make_room(ax: Axes, right: float, below: float) -> None:
    """In a figure with no layout of its own, a subplot gives up these ems, as it does for any colour bar."""
    if ax.get_subplotspec() and not isinstance(ax.figure.figure.get_layout_engine(), ConstrainedLayoutEngine):
        cell = ax.get_position(original=True)
        shares = 1 - np.multiply((right, below), _em(ax)) / np.multiply(cell.size, ax.figure.bbox.size)
        ax.set_position(cell.shrunk(*shares.clip(0.7)).anchored("NW", cell))
        ax.set_in_layout(True)  # for a later `tight_layout`


def _add_below(ax: Axes, thing: Artist, ems: float) -> None:
    _margin_of(ax).below.append(thing)
    _make_room(ax, 0, ems)


class LegendBelow(Legend):
    """It hangs under the x axis, and under all that was hung there before, until it is given a place."""

    def __init__(self, ax: Axes, *keys_and_names: Any, **options: Any) -> None:
        super().__init__(ax, *keys_and_names, loc="upper center", **options)
        _add_below(ax, self, self.get_window_extent().height / _em(ax))

    def set_bbox_to_anchor(self, bbox: Any, transform: Any = None) -> None:
        self._hangs = bbox is None
        super().set_bbox_to_anchor(bbox, transform)

    def get_bbox_to_anchor(self) -> BboxBase:
        return _ledge(self) if self._hangs else super().get_bbox_to_anchor()

    def remove(self) -> None:
        ax: Any = self.axes
        if ax.get_legend() is self:
            ax.legend_ = None
        else:
            super().remove()


class _BoxBelow(AnchoredOffsetbox):
    def get_bbox_to_anchor(self) -> Bbox:
        return _ledge(self)


def hang(ax: Axes, child: OffsetBox) -> None:
    """Under the axes, on the left."""
    box = _BoxBelow("upper left", child=child, frameon=False, pad=0.2, borderpad=0.1)
    _add_below(ax, ax.add_artist(box), _ROOM_OF_MARKS)
    box.set_clip_on(False)


def _bar_place(margin: _Margin, bar: Axes, renderer: Any) -> BboxBase:
    if (own := bar.get_position(original=True)).bounds != _UNPLACED:
        return own  # the user has moved it
    ax = margin.axes
    ax.apply_aspect()
    em = _em(ax)
    if bar in margin.beside:
        length = max(ax.bbox.height, _LEAST_LENGTH * em)
        box = Bbox.from_bounds(margin.wall(bar) + _GAP * em, ax.bbox.y1 - length, _THICKNESS * em, length)
    else:
        length = np.clip(0.9 * ax.bbox.width, _LEAST_LENGTH * em, _MOST_LENGTH_BELOW * em)
        left, top = ax.bbox.x0 + (ax.bbox.width - length) / 2, margin.floor(bar) - 0.5 * _GAP * em
        box = Bbox.from_bounds(left, top - 0.8 * _THICKNESS * em, length, 0.8 * _THICKNESS * em)
    return box.transformed(ax.figure.transSubfigure.inverted())


def bar_axes(ax: Axes, *, below: bool) -> Axes:
    """For a colour bar. They are the figure's, as Matplotlib's own would be."""
    figure, margin = ax.figure, _margin_of(ax)
    current = figure.gca()
    bar = figure.add_axes(_UNPLACED, label="<colorbar>")
    figure.sca(current)
    locator: Any = partial(_bar_place, margin)
    locator.get_subplotspec = ax.get_subplotspec  # by which `tight_layout` knows where they belong
    bar.set_axes_locator(locator)
    if below:
        _add_below(ax, bar, _ROOM_BELOW)
    else:
        margin.beside.append(bar)
        _make_room(ax, _ROOM_BESIDE, 0)
    return bar
