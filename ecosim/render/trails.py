"""Joins the earlier positions of each animal and bee into fading line segments."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ecosim.rays.bodies import Source, Table, surface_heights
from ecosim.render.bees import at_their_hives
from ecosim.render.coloring import BEE_COLOR, Paints, species_colors
from ecosim.render.snapshot import match_rows
from ecosim.render.style import Style
from ecosim.scenarios import clock

SEGMENT = np.dtype([("from", "3f4"), ("to", "3f4"), ("color", "4u1")])  # es_trail_segment
_PARTS = 8  # of a wildlife animal's move


def _on_ground(source: Source, places: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.column_stack([places, surface_heights(source.terrain, *places.T) + 0.03])


def _own_colors(source: Source, name: str) -> NDArray[np.uint8]:
    if name == "bees":
        return np.full((len(source.bees), 4), (*BEE_COLOR, 255), np.uint8)
    colors = species_colors(source)
    by_species = np.array([(*colors[label], 255) for label in source.animals.labels("species")], np.uint8)
    return np.asarray(by_species[source.animals["species"]])


def _points(table: Table, name: str) -> NDArray[np.float64]:
    return np.column_stack([table[axis] for axis in ("xyz" if name == "bees" else "xy")]).astype(np.float64)


def _pieces(
    source: Source, history: Sequence[Source], name: str, style: Style, paint: NDArray[np.uint8]
) -> Iterator[NDArray[np.void]]:
    """For one table, from the present back through `history`. A bee's trail is in the air."""
    ids = getattr(source, name)["id"]
    rows = np.arange(len(ids))
    if style.trail_ids is not None:
        rows = rows[np.isin(ids, list(style.trail_ids))]
    later, later_age = _points(getattr(source, name), name)[rows], 0.0
    for past in history:
        age = source.time - past.time
        if age <= later_age or later_age >= style.trails:
            continue
        table = getattr(at_their_hives(past) if name == "bees" else past, name)
        kept, past_rows = match_rows(ids[rows], table["id"])
        if not len(kept):
            return
        rows, later, earlier = rows[kept], later[kept], _points(table, name)[past_rows]
        start = later + min(1, (style.trails - later_age) / (age - later_age)) * (earlier - later)
        piece = np.empty(len(rows), SEGMENT)
        piece["from"], piece["to"] = (
            end if name == "bees" else _on_ground(source, end) for end in (start, later)
        )
        piece["color"] = paint[rows]
        piece["color"][:, 3] = 240 * (1 - (later_age + min(age, style.trails)) / (2 * style.trails)) ** 0.6
        yield piece
        later, later_age = earlier, age


def trail_segments(
    source: Source, history: Sequence[Source], style: Style, paints: Paints
) -> NDArray[np.void]:
    """The last `style.trails` seconds of the paths of the living animals and bees, oldest first."""
    history, pieces = sorted(history, key=lambda frame: -frame.time), [np.empty(0, SEGMENT)]
    for name in ("animals", "bees"):
        if getattr(source, name, None):
            paint = paints[name] if name in paints else _own_colors(source, name)
            pieces += _pieces(source, history, name, style, paint)
    segments = np.concatenate(pieces[::-1])
    return _draped(source, segments) if clock.is_dated(source.scenario) else segments


def _draped(source: Source, segments: NDArray[np.void]) -> NDArray[np.void]:
    """Each in several parts on the ground, since a straight line of kilometres would run through hills."""
    start, end = (segments[name][:, None, :2].astype(np.float64) for name in ("from", "to"))
    corners = start + np.linspace(0, 1, _PARTS + 1)[:, None] * (end - start)
    corners = _on_ground(source, corners.reshape(-1, 2)).reshape(-1, _PARTS + 1, 3)
    parts = np.repeat(segments, _PARTS)
    parts["from"], parts["to"] = corners[:, :-1].reshape(-1, 3), corners[:, 1:].reshape(-1, 3)
    return parts
