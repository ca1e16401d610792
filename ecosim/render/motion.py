"""Gives the animals and bees near the camera their gaits, their eased turns and room of their own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ecosim.rays import bodies
from ecosim.rays.bodies import BODY_SECONDS, BORN_MATURITY, Source, Table
from ecosim.render import gaits, spacing
from ecosim.render.snapshot import Columns, Rows, Snapshot
from ecosim.render.style import Style
from ecosim.render.tracks import Places, Track, bell, places_of, smoothstep
from ecosim.render.view import Floats, View
from ecosim.scenarios import clock

MOST_NEAR = 200  # of a table; it bounds the work in a crowd
_LEAST_PIXELS = 2.5  # of a body's radius, below which nothing of this could be seen
_MARGIN = 4  # m round the picture
_ROOM = 1.45  # body radii
_TURN_SECONDS, _BEE_TURN_SECONDS, _SHIFT_SECONDS = 0.22, 0.08, 0.3  # to either side
_BIRTH_SECONDS = 0.8  # in which a newborn comes out from its mother
_PUFF_METRES = 1.5
_HUNTER_GIVE = 20
_CAST = ("id", "species", "x", "y", "heading_x", "heading_y", "age", "maturity", BORN_MATURITY, "state")


def _in_view(
    table: Table, rows: Rows, radii: Floats, view: View, size: tuple[int, int]
) -> tuple[Rows, Floats, Floats]:
    """Those of the rows that show large enough, their distances, and their radii in pixels."""
    (width, height), middle = size, view.target if view.orthographic else view.eye
    east, north = table["x"][rows] - middle[0], table["y"][rows] - middle[1]
    offsets = np.array([east, north, np.full(len(rows), view.target[2] - middle[2])])
    distances, (right, _, ahead) = np.sqrt((offsets**2).sum(axis=0)), view.axes @ offsets
    scale = view.pixels_a_metre(np.maximum(distances, 1e-3), height)
    pixels = scale * (radii.take(table["species"][rows]) if "species" in table else radii)
    half_width = view.half_height * width / height * (1 if view.orthographic else ahead + _MARGIN)
    seen = (pixels > _LEAST_PIXELS) & (abs(right) < half_width + _MARGIN)
    return rows[seen], distances[seen], pixels[seen]


def _near(table: Table, radii: Floats, view: View, size: tuple[int, int]) -> tuple[Rows, Floats]:
    """The rows that are large in the picture, and a weight that falls to 0 for the last of them.

    `radii` are in metres, by species.
    """
    reach = float(radii.max() * view.pixels_a_metre(1.0, size[1])) / _LEAST_PIXELS
    middle = view.target if view.orthographic else view.eye
    if reach < (1 if view.orthographic else middle[2] - view.target[2]):
        return np.empty(0, np.intp), np.empty(0)
    if view.orthographic:
        reach = 2 * view.half_height * (1 + size[0] / size[1]) + _MARGIN
    squares = (table["x"] - np.float32(middle[0])) ** 2 + (table["y"] - np.float32(middle[1])) ** 2
    for share in (0.1, 0.3, 1) if len(squares) > 20 * MOST_NEAR else (1,):  # in a crowd, enough are close by
        rows, distances, pixels = _in_view(
            table, np.flatnonzero(squares < (share * reach) ** 2), radii, view, size
        )
        if len(rows) > MOST_NEAR:
            break
    weights = smoothstep(pixels / _LEAST_PIXELS - 1)
    if len(rows) <= MOST_NEAR:
        return rows, weights
    last = max(np.partition(distances, MOST_NEAR)[MOST_NEAR], 1e-3)
    kept = np.flatnonzero(distances < last)[:MOST_NEAR]
    return rows[kept], weights[kept] * smoothstep(4 * (1 - distances[kept] / last))


def _placed(table: Columns, rows: Rows, shifts: Places, headings: Places | None) -> Columns:
    values = {"x": table["x"][rows] + shifts.real, "y": table["y"][rows] + shifts.imag}
    if headings is not None and "heading_x" in table:
        values |= {"heading_x": headings.real, "heading_y": headings.imag}
    arrays = {name: table[name].copy() for name in values}
    for name, array in arrays.items():
        array[rows] = np.where(np.isnan(values[name]), array[rows], values[name])
    return table.changed(**arrays)


def _cast(source: Source, living: Rows, dead: Rows) -> Columns:
    """Some animals, and after them some of the dead. Of those, a column that carcasses lack says nothing."""
    animals, carcasses = source.animals, getattr(source, "carcasses", {})
    names = [name for name in _CAST if name in animals]
    rest = {name: carcasses[name][dead] for name in names if len(dead) and name in carcasses}
    blank = {name: np.full(len(dead), np.inf if name == "age" else 0, animals[name].dtype) for name in names}
    arrays = {name: np.append(animals[name][living], (blank | rest)[name]) for name in names}
    cast = Columns(arrays, {name: tuple(animals.labels(name)) for name in names})
    return cast.changed(maturity=bodies.maturities(source, cast))


def _bodies(source: Source, cast: Columns, since: Floats, headings: Places, style: Style) -> spacing.Bodies:
    """`since` is the time for which each has been dead. A hunter gives way, and so stops at its prey."""
    species, names = bodies.species_of(source, cast), set(source.scenario.species)
    hunts = np.array([bool(names & set(one.eats)) for one in species]).take(cast["species"]) & (since < 0)
    radii = np.array([bodies.MODEL_RADII[one.model] for one in species]).take(cast["species"])
    radii *= 1 - 0.35 * smoothstep(since)  # or its killer could not reach it
    scales, solidity = bodies.scales(source, cast), smoothstep(BODY_SECONDS - since)
    if "age" in cast:
        solidity *= np.where(cast["age"] < source.time - 1e-3, smoothstep(cast["age"] / _BIRTH_SECONDS), 1)
    give = np.where(hunts, _HUNTER_GIVE, 1) * smoothstep(1 - since) / scales**3
    back = -np.nan_to_num(headings) * hunts
    return spacing.Bodies(cast["id"], _ROOM * style.magnify * radii * scales, give, solidity, back)


def _lately_dead(source: Source, radii: Floats, view: View, size: tuple[int, int]) -> tuple[Rows, Floats]:
    """The rows of those nearby that still lie whole, and for how long they have."""
    carcasses = getattr(source, "carcasses", None)
    if not carcasses or "died" not in carcasses:
        return np.empty(0, np.intp), np.empty(0)
    whole = np.flatnonzero(source.time - carcasses["died"] < BODY_SECONDS)
    fresh = {name: carcasses[name][whole] for name in ("x", "y", "species")}
    rows = whole[_near(fresh, radii, view, size)[0]]
    return rows, source.time - carcasses["died"][rows]


def _held(source: Source) -> Snapshot:
    return source if isinstance(source, Snapshot) else Snapshot.of(source)


def _courses(source: Source, cast: Columns, track: Track | None) -> tuple[Places, Floats, Places]:
    """Their places at some times round now, the weight of each time, and their headings."""
    if track:
        times, weights = bell(_SHIFT_SECONDS, 9)
        return track.at(track.places, source.time + times), weights, track.facing(source.time, _TURN_SECONDS)
    has_heading = "heading_x" in cast and "heading_y" in cast
    headings = places_of(cast, "heading_") if has_heading else np.zeros(len(cast), complex)
    return places_of(cast)[None], np.ones(1), headings


def _restaged(
    state: Snapshot,
    rows: dict[str, Rows],
    shifts: Places,
    headings: Places | None,
    stances: NDArray[np.void] | None,
) -> Snapshot:
    """The arrays run through the `rows` of one table after another."""
    tables, by_table, first = dict(state.tables), {}, 0
    for name, own in rows.items():
        part, first = slice(first, first + len(own)), first + len(own)
        if len(own):
            tables[name] = _placed(
                tables[name], own, shifts[part], None if headings is None else headings[part]
            )
        if len(own) and stances is not None:
            stances["row"][part], by_table[name] = own, stances[part]
    return replace(state, tables=tables, stances={**state.stances, **by_table})


def _animals(source: Source, view: View, size: tuple[int, int], style: Style) -> Source:
    species = bodies.species_of(source, source.animals)
    radii = style.magnify * np.array([bodies.MODEL_RADII[one.model] * one.size for one in species])
    living, weights = _near(source.animals, radii, view, size)
    dead, since = _lately_dead(source, radii, view, size)
    if not len(living) + len(dead):
        return source
    cast, rows = _cast(source, living, dead), {"animals": living, "carcasses": dead}
    track = source.tracks.of("animals", cast["id"]) if getattr(source, "tracks", None) else None
    places, shares, headings = _courses(source, cast, track)
    crowd = _bodies(source, cast, np.append(np.full(len(living), -1), since), headings, style)
    shifts = spacing.shifts(crowd, places, shares) * np.append(weights, np.ones(len(dead)))
    if track is None:
        return _restaged(_held(source), rows, shifts, None, None) if shifts.any() else source
    return _restaged(
        source, rows, shifts, headings, gaits.stances(source, cast, track) if style.animate else None
    )


def _bees(source: Source, view: View, size: tuple[int, int], style: Style, subjects: Sequence[int]) -> Source:
    """One that a camera follows stays in its true place. At the hive, all keep to the way to its door."""
    radius = style.magnify * bodies.TABLE_RADII["bees"]
    rows, weights = _near(source.bees, np.array([radius]), view, size)
    if not len(rows):
        return source
    state = _held(source)
    near, room = state.bees.take(rows), np.full(len(rows), _ROOM * radius)
    freedom = near["freedom"] if "freedom" in near else np.ones(len(rows))
    give, headings = np.isin(near["id"], subjects, invert=True).astype(float), None
    swarm = spacing.Bodies(near["id"], room, give, freedom, np.zeros(len(rows), complex))
    shifts = weights * spacing.shifts(swarm, places_of(near)[None], np.ones(1))
    if state.tracks:
        eased = state.tracks.of("bees", near["id"]).facing(state.time, _BEE_TURN_SECONDS)
        headings = places_of(near, "heading_")
        headings *= np.exp(1j * freedom * np.angle(eased * headings.conj()))
    # Pollen just before the lens would fill the picture.
    puffs, lens = np.ones(len(state.bees), np.float32), min(view.distance, _PUFF_METRES * style.magnify)
    gaps = np.hypot(abs(places_of(near) - complex(*view.eye[:2])), near["z"] - view.eye[2])
    puffs[rows] = smoothstep(3 * gaps / lens - 1.7)
    tables = {**state.tables, "bees": state.bees.changed(puffs=puffs)}
    return _restaged(replace(state, tables=tables), {"bees": rows}, shifts, headings, None)


def in_motion(
    source: Source, view: View, size: tuple[int, int], style: Style, subjects: Sequence[int]
) -> Source:
    """The source as it is drawn in a picture of this size. Wildlife stands still, and is left as it is."""
    if clock.is_dated(source.scenario):
        return source
    if source.scenario.species and source.animals.labels("species"):
        source = _animals(source, view, size, style)
    return _bees(source, view, size, style, subjects) if getattr(source, "bees", None) else source
