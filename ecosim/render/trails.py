"""Joins the earlier positions of each animal into fading line segments."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ecosim.rays.bodies import Source, surface_heights
from ecosim.render.coloring import species_colors
from ecosim.render.snapshot import match_rows
from ecosim.render.style import Style
from ecosim.scenarios import clock

SEGMENT = np.dtype([("from", "3f4"), ("to", "3f4"), ("color", "4u1")])  # es_trail_segment
_PARTS = 8  # of a wildlife animal's move


def _on_ground(source: Source, places: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.column_stack([places, surface_heights(source.terrain, *places.T) + 0.03])


def trail_segments(
    source: Source, history: Sequence[Source], style: Style, paint: NDArray[np.uint8] | None
) -> NDArray[np.void]:
    """The last `style.trails` seconds of the paths of the animals alive in `source`, oldest first."""
    animals = source.animals
    if paint is None:
        colors = species_colors(source)
        paint = np.array([(*colors[name], 255) for name in animals.labels("species")], np.uint8)
        paint = paint[animals["species"]]
    ids = animals["id"]
    rows = (
        np.arange(len(ids))
        if style.trail_ids is None
        else np.flatnonzero(np.isin(ids, list(style.trail_ids)))
    )
    later, later_age = np.column_stack([animals["x"], animals["y"]])[rows].astype(np.float64), 0.0
    pieces = [np.empty(0, SEGMENT)]
    for past in sorted(history, key=lambda frame: -frame.time):
        age = source.time - past.time
        if age <= later_age or later_age >= style.trails:
            continue
        kept, past_rows = match_rows(ids[rows], past.animals["id"])
        rows, later = rows[kept], later[kept]
        earlier = np.column_stack([past.animals["x"], past.animals["y"]])[past_rows].astype(np.float64)
        share = min(1, (style.trails - later_age) / (age - later_age))
        piece = np.empty(len(rows), SEGMENT)
        piece["from"] = _on_ground(source, later + share * (earlier - later))
        piece["to"], piece["color"] = _on_ground(source, later), paint[rows]
        piece["color"][:, 3] = 240 * (1 - (later_age + min(age, style.trails)) / (2 * style.trails)) ** 0.6
        pieces.append(piece)
        later, later_age = earlier, age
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
