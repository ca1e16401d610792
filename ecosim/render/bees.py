"""How bees are drawn. In the model a bee at home is a point in the middle of its hive, reached from any side.

So the way through the door, the place on the landing board and the figure of a dance are decoration.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base._native import lib
from ecosim.rays.bodies import Source, Table, surface_heights
from ecosim.render.models import CLIP_CODES
from ecosim.render.models.props import BOARD_HEIGHT
from ecosim.render.snapshot import Columns, Snapshot
from ecosim.render.tracks import STANDING_PACE, Places, places_of, smoothstep

Mask = NDArray[np.bool_]

DOOR = -1j  # every hive faces south
AT_HOME = ("Resting", "Unloading", "Dancing")
_PERCH = lib.ES_PERCH_CENTIMETRES / 100
_LINED_UP, _APPROACH = (
    0.55,
    3.0,
)  # m from the middle of a hive: a bee is in line with the door; it turns to it
_INSIDE = 0.1  # m from the middle
_DANCE_FLOOR = np.array([0.66, 0.66 + 0.36j, 0.66 - 0.36j, 0.98 + 0.18j, 0.98 - 0.18j]) * DOOR
_WAGGLE_RUN, _SHORTEST_CIRCUIT = 0.16, 0.5  # m; s
_SLOW_CIRCUIT = 1.4  # s of a film in slow motion
_BUSH_TOP, _BUSH_REACH, _MOST_BUSHES = 1.02, 1.5, 8  # m; m from its stem; that one bee may be near
_PUFFS = 4  # of pollen, behind a bee


def in_state(bees: Table, *states: str) -> Mask:
    """Which bees are in one of these states."""
    if "state" not in bees:
        return np.zeros(len(bees), bool)
    return np.asarray(np.isin(bees.labels("state"), states).take(bees["state"]))


def _nearness(offsets: Places, within: float, beyond: float) -> NDArray[np.float64]:
    """From 1 `within` one distance, smoothly to 0 `beyond` another."""
    return smoothstep((beyond - abs(offsets)) / (beyond - within))


def _through_door(offsets: Places) -> Places:
    """Bends straight flights to the middle of a hive round to its door."""
    return offsets * np.exp(-1j * _nearness(offsets, _LINED_UP, _APPROACH) * np.angle(offsets / DOOR))


def _floor_places(bees: Table, dancers: NDArray[np.intp], favourites: Sequence[int]) -> NDArray[np.intp]:
    """The dancers that find their own place on the landing board free; the others dance inside."""
    ids = bees["id"][dancers]
    order = np.lexsort((ids, ~np.isin(ids, favourites)))
    places = (bees["hive"][dancers] * len(_DANCE_FLOOR) + ids % len(_DANCE_FLOOR))[order]
    return dancers[order[np.unique(places, return_index=True)[1]]]


def _lifts(source: Source, places: Places, z: NDArray[np.float64]) -> NDArray[np.float64]:
    """The metres that take each bee over a bush. The model's bees land at one height, which is inside it."""
    lifts, bushes, side = np.zeros(len(places)), getattr(source, "bushes", None), 2 * _BUSH_REACH
    if not bushes:
        return lifts

    def cells(points: Places) -> NDArray[np.float64]:
        return np.asarray(np.floor(points.real / side) * 2**24 + np.floor(points.imag / side))

    stems = places_of(bushes)
    touched = cells(stems[:, None] + _BUSH_REACH * np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])).ravel()
    order, own = np.argsort(touched, kind="stable"), cells(places)
    touched = np.append(touched[order], np.inf)
    rows, entries = np.arange(len(places)), touched.searchsorted(own)
    for _ in range(_MOST_BUSHES):
        is_there = touched[entries] == own[rows]
        rows, entries = rows[is_there], entries[is_there] + 1
        near = stems[order[entries - 1] // 4]
        top = surface_heights(source.terrain, near.real, near.imag) + _BUSH_TOP
        lifts[rows] = np.maximum(
            lifts[rows], _nearness(places[rows] - near, 0.5, _BUSH_REACH) * (top - z[rows])
        )
    return lifts


def at_their_hives(source: Source, favourites: Sequence[int] = ()) -> Source:
    """With bees led through the door, dancers before it, and the columns `indoors` and `on_board`.

    `freedom` rises from 0 where a bee is so led to 1 where it is not, and `lift` takes it over a bush.
    """
    bees, hives = getattr(source, "bees", None), getattr(source, "hives", None)
    if not bees or not hives or "hive" not in bees:
        return source
    order = np.argsort(hives["id"])
    homes = places_of(hives)[
        order.take(np.searchsorted(hives["id"], bees["hive"], sorter=order), mode="clip")
    ]
    places, headings, z = places_of(bees), places_of(bees, "heading_"), bees["z"].astype(np.float64)
    indoors, on_board = abs(places - homes) < _INSIDE, np.zeros(len(bees), bool)
    on_board[_floor_places(bees, np.flatnonzero(indoors & in_state(bees, "Dancing")), favourites)] = True

    # A bee that visits a flower beside its hive stays on it.
    rows = np.flatnonzero((abs(places - homes) < _APPROACH) & ~in_state(bees, "Foraging"))
    offsets, ahead = (_through_door(places[rows] + step * headings[rows] - homes[rows]) for step in (0, 0.01))
    freedom = np.ones(len(bees))
    freedom[rows] = 1 - _nearness(offsets, _APPROACH - 1, _APPROACH)
    places[rows], headings[rows] = homes[rows] + offsets, np.exp(1j * np.angle(ahead - offsets))
    sills = surface_heights(source.terrain, homes[rows].real, homes[rows].imag) + BOARD_HEIGHT
    z[rows] += _nearness(offsets, 0.3, 1) * (sills - z[rows])
    places[on_board] = homes[on_board] + _DANCE_FLOOR[bees["id"][on_board] % len(_DANCE_FLOOR)]

    state = source if isinstance(source, Snapshot) else Snapshot.of(source)
    lift = _lifts(source, places, z) * freedom
    moved = {"x": places.real, "y": places.imag, "z": z + lift, "lift": lift}
    moved |= {"heading_x": headings.real, "heading_y": headings.imag}
    bees = state.bees.changed(**moved, indoors=indoors & ~on_board, on_board=on_board, freedom=freedom)
    return replace(state, tables={**state.tables, "bees": bees})


def circuit_seconds(scenario: Any) -> float:
    """Of a dance as it is drawn: `time_scale` can make the true one too short to see."""
    return float(max(scenario.bees.circuit_time / scenario.bees.time_scale, _SHORTEST_CIRCUIT))


def _figure_of_eight(circuits: NDArray[np.float64]) -> tuple[Places, Places]:
    """Place and heading: a waggle run to the east, then a loop back, by turns to the left and the right."""
    share, side = circuits % 1, 1 - 2 * (np.floor(circuits) % 2)
    run, loop = np.minimum(2 * share, 1), np.maximum(2 * share - 1, 0)
    waggle = 0.5 * np.sin(6 * np.pi * run) * np.sin(np.pi * run) ** 0.5
    places = np.where(loop > 0, 0.5 * np.cos(np.pi * loop) + 0.6j * side * np.sin(np.pi * loop), run - 0.5)
    turned = loop + 0.1 * np.sin(2 * np.pi * loop)
    return _WAGGLE_RUN * places.astype(complex), np.exp(1j * (waggle + 2 * np.pi * side * turned))


def dancing(source: Source, bees: Table) -> Table:
    """With the dancers on their way round. The waggle run points at the patch, if that was recorded."""
    if "on_board" not in bees or not (rows := np.flatnonzero(bees["on_board"])).size:
        return bees
    places, headings = places_of(bees), places_of(bees, "heading_")
    goals = places_of(bees, "patch_")[rows] - places[rows] if "patch_x" in bees else DOOR
    towards = np.exp(1j * np.nan_to_num(np.angle(goals)))
    clock = getattr(source, "clock", None)
    circuits = source.time / circuit_seconds(source.scenario) if clock is None else clock / _SLOW_CIRCUIT
    steps, turns = _figure_of_eight(circuits + bees["id"][rows] % 16 / 8)
    places[rows] += towards * steps
    headings[rows] = towards * turns
    return bees.changed(x=places.real, y=places.imag, heading_x=headings.real, heading_y=headings.imag)


def clips(source: Source, bees: Table) -> NDArray[np.uint8]:
    """A bee flies unless it stands on a flower or dances. Foraging includes the hops between flowers."""
    codes = np.full(len(bees), CLIP_CODES["fly"], np.uint8)
    rows = np.flatnonzero(in_state(bees, "Foraging"))
    heights = bees["z"][rows] - (bees["lift"][rows] if "lift" in bees else 0)
    landed = heights - surface_heights(source.terrain, bees["x"][rows], bees["y"][rows]) < _PERCH + 0.01
    if "pace" in bees:
        landed &= bees["pace"][rows] < STANDING_PACE
    codes[rows[landed]] = CLIP_CODES["eat"]
    if "on_board" in bees:
        codes[bees["on_board"]] = CLIP_CODES["walk"]
    return codes


def loads(source: Source, bees: Table, rows: int | slice = slice(None)) -> dict[str, Any]:
    """The share of a full load of nectar and of pollen, of those that the table has."""
    return {
        name: bees[name][rows] / getattr(source.scenario.bees, f"{name}_load")
        for name in ("nectar", "pollen")
        if name in bees
    }


def pollen_puffs(source: Source, bees: Table, size: float) -> Columns:
    """Puffs that sink and shrink behind each dusty bee. They follow from its id and the time alone."""
    dusty = (bees["dusting"] > 0) & ~in_state(bees, *AT_HOME)
    rows = np.repeat(np.flatnonzero(dusty), _PUFFS)
    ids, number = bees["id"][rows], np.arange(len(rows)) % _PUFFS
    age = (source.time + number / _PUFFS + ids % 64 / 64) % 1
    places = places_of(bees)[rows] - (0.07 + 0.3 * age) * size * places_of(bees, "heading_")[rows]
    turn = ids % 64 + 2.0 * number + 3 * age
    columns = {"id": ids, "x": places.real, "y": places.imag, "z": bees["z"][rows] - 0.12 * size * age**2}
    columns |= {"heading_x": np.cos(turn), "heading_y": np.sin(turn)}
    shown = bees["puffs"][rows] if "puffs" in bees else 1
    return Columns(columns | {"scale": shown * size * np.sqrt(bees["dusting"][rows] * np.sin(np.pi * age))})


def counters(source: Source) -> dict[str, int]:
    """Bees that are out now, and trips and dances so far."""
    bees, hives = source.bees, getattr(source, "hives", {})
    totals = {name: int(hives[name].sum()) for name in ("trips", "dances") if name in hives}
    return {"bees outside": len(bees) - int(in_state(bees, *AT_HOME).sum()), **totals}
