"""Joins the earlier positions of each animal and bee into fading line segments."""

import weakref
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim.rays.bodies import Source, Table, surface_heights
from ecosim.render import relief
from ecosim.render.bees import at_their_hives
from ecosim.render.coloring import BEE_COLOR, Paints, species_colors
from ecosim.render.dots import dot_names, prey_only
from ecosim.render.snapshot import Snapshot, match_rows
from ecosim.render.style import Style
from ecosim.runs.frame import Frame
from ecosim.scenarios import clock

SEGMENT = np.dtype([("from", "3f4"), ("to", "3f4"), ("color", "4u1")])  # es_trail_segment
_PARTS = 8  # of a wildlife animal's move
_OPACITY, _PREY_OPACITY = 240, 56  # of the newest part; the trails of many prey must not hide the land


def on_ground(source: Source, places: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rows of x and y, with the height at which a line lies there."""
    return np.column_stack([places, surface_heights(source.terrain, *places.T) + 0.03])


def own_colors(source: Source, name: str) -> NDArray[np.uint8]:
    """RGBA for each row of the animals or the bees."""
    if name == "bees":
        return np.full((len(source.bees), 4), (*BEE_COLOR, 255), np.uint8)
    colors = species_colors(source)
    by_species = np.array([(*colors[label], 255) for label in source.animals.labels("species")], np.uint8)
    return np.asarray(by_species[source.animals["species"]])


def _points(table: Table, name: str) -> NDArray[np.float64]:
    axes = "xyz" if name == "bees" else ("spot_x", "spot_y") if "spot_x" in table else "xy"
    return np.column_stack([table[axis] for axis in axes]).astype(np.float64)


_flights: dict[int, NDArray[np.float64]] = {}  # by the id of an earlier state, for as long as that lives


def _flight_points(past: Source) -> NDArray[np.float64]:
    """Kept, since each picture of a video would bend the same frames to the hives' doors."""
    if id(past) not in _flights:
        _flights[id(past)] = _points(at_their_hives(past).bees, "bees")
        weakref.finalize(past, _flights.pop, id(past), None)
    return _flights[id(past)]


def _earlier(source: Source, past: Source, name: str) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Ids and points, as the present picture would draw them."""
    if name != "bees":
        return past.animals["id"], _points(past.animals, name)
    past = past if isinstance(past, Snapshot | Frame) else Snapshot.of(past)  # a simulation may move on
    x, y, z = _flight_points(past).T
    return past.bees["id"], np.column_stack([x, y, z + relief.rise(source.terrain, x, y)])


def _casts(source: Source, name: str, style: Style) -> list[tuple[NDArray[np.intp], int]]:
    """The rows that have trails and their opacity, in the order of drawing."""
    table = getattr(source, name)
    chosen, is_prey = np.ones(len(table), bool), np.zeros(len(table), bool)
    if style.trail_ids is not None:
        chosen &= np.isin(table["id"], list(style.trail_ids))
    if style.trail_species is not None:
        chosen &= _is_of(table, style.trail_species) if name == "animals" else "bees" in style.trail_species
    elif name == "animals" and style.trail_ids is None:
        is_prey = _is_of(table, prey_only(source.scenario))
    return [(np.flatnonzero(is_prey), _PREY_OPACITY), (np.flatnonzero(chosen & ~is_prey), _OPACITY)]


def _is_of(animals: Table, species: Iterable[str]) -> NDArray[np.bool_]:
    return np.asarray(np.isin(animals.labels("species"), list(species)).take(animals["species"]))


def _pieces(
    source: Source,
    history: Sequence[Source],
    name: str,
    style: Style,
    rows: NDArray[np.intp],
    paint: NDArray[np.uint8],
) -> Iterator[NDArray[np.void]]:
    """For some rows of one table, from the present back through `history`. A bee's trail is in the air."""
    ids = getattr(source, name)["id"]
    later, later_age = _points(getattr(source, name), name)[rows], 0.0
    for past in history:
        age = source.time - past.time
        if age <= later_age or later_age >= style.trails or not len(rows):
            continue
        past_ids, points = _earlier(source, past, name)
        kept, past_rows = match_rows(ids[rows], past_ids)
        rows, later, earlier = rows[kept], later[kept], points[past_rows]
        start = later + min(1, (style.trails - later_age) / (age - later_age)) * (earlier - later)
        piece = np.empty(len(rows), SEGMENT)
        piece["from"], piece["to"] = (
            end if name == "bees" else on_ground(source, end) for end in (start, later)
        )
        piece["color"] = paint[rows]
        fading = (1 - (later_age + min(age, style.trails)) / (2 * style.trails)) ** 0.6
        piece["color"][:, 3] = fading * paint[rows, 3]
        yield (
            np.unique(piece.view(f"V{SEGMENT.itemsize}")).view(SEGMENT)
            if clock.is_dated(source.scenario)
            else piece
        )
        later, later_age = earlier, age


def trail_segments(
    source: Source, history: Sequence[Source], style: Style, paints: Paints
) -> NDArray[np.void]:
    """The last `style.trails` seconds of the paths of the living animals and bees, oldest first.

    The members of a wildlife group share one line.
    """
    history, pieces = sorted(history, key=lambda frame: -frame.time), [np.empty(0, SEGMENT)]
    for species in style.trail_species or ():
        arguments.choice("trail_species", species, dot_names(source.scenario))
    for name in ("animals", "bees"):
        if getattr(source, name, None):
            paint = paints[name].copy() if name in paints else own_colors(source, name)
            for rows, opacity in _casts(source, name, style):
                paint[rows, 3] = opacity
                pieces += reversed(list(_pieces(source, history, name, style, rows, paint)))
    segments = np.concatenate(pieces)
    return _draped(source, segments) if clock.is_dated(source.scenario) else segments


def _draped(source: Source, segments: NDArray[np.void]) -> NDArray[np.void]:
    """Each in several parts on the ground, since a straight line of kilometres would run through hills."""
    start, end = (segments[name][:, None, :2].astype(np.float64) for name in ("from", "to"))
    corners = start + np.linspace(0, 1, _PARTS + 1)[:, None] * (end - start)
    corners = on_ground(source, corners.reshape(-1, 2)).reshape(-1, _PARTS + 1, 3)
    parts = np.repeat(segments, _PARTS)
    parts["from"], parts["to"] = corners[:, :-1].reshape(-1, 3), corners[:, 1:].reshape(-1, 3)
    return parts
