"""What the page lays over the picture for whoever is a bee. Points are shares of the picture or the map."""

import math
from typing import Any

import numpy as np

from ecosim.laboratory.pilot import Bee, Pilot, blossom_heights, row_of
from ecosim.render.bees import AT_HOME
from ecosim.render.snapshot import Snapshot
from ecosim.viewer.screen import Screen

_MAP_CELLS = 100  # a side; plants that share one are one dot
_MARKS, _MARKED_RANGE, _MARK_LIFT = 12, 5, 0.5  # how many plants; in bees.sight; m above the blossom


def _advice(pilot: Pilot, bee: Bee, state: Snapshot, plant: dict[str, Any] | None) -> str:
    """What the bee is doing, or what to do next."""
    rules, task = state.scenario.bees, bee["task"]
    wait = max(bee["until"] * state.scenario.dt - state.time, 0)
    if bee["state"] == "Resting":
        return "You are in the hive. Hold ↑ to fly out."
    if pilot.is_landing:
        return "Flying home." if bee["state"] == "Returning" else "Landing."
    if bee["state"] in ("Unloading", "Dancing") or (bee["state"] == "Foraging" and 1 < wait < 1e7):
        return f"{bee['state']} for {wait:.0f} s more."
    if bee[task] >= np.float32(getattr(rules, f"{task}_load")):
        return f"You are full of {task}. Press H to fly home."
    if min(bee["x"], bee["y"], *np.subtract(state.terrain.size, (bee["x"], bee["y"]))) < 1:
        return "The world ends here. Turn round with ← or →."
    if plant is None:
        return "Fly towards a marked flower, and aim the cross at it."
    stock = f"{plant[task]:.0f} {'µl' if task == 'nectar' else 'mg'} of {task}"
    return f"Press Enter to land on this {plant['species'].replace('_', ' ')}, which holds {stock}."


def _gauges(bee: Bee, rules: Any) -> list[list[Any]]:
    """Rows of name, share, text, and whether the bee is collecting it."""
    loads = {"nectar": (rules.nectar_load, "µl"), "pollen": (rules.pollen_load, "mg")}
    rows = [
        [name, bee[name] / full, f"{bee[name]:.1f} of {full:g} {unit}", name == bee["task"]]
        for name, (full, unit) in loads.items()
    ]
    return [*rows, ["dusting", bee["dusting"], f"{bee['dusting']:.0%}", False]]


def _on_screen(screen: Screen, point: Any) -> list[float] | None:
    shares = screen.project(point)
    return shares.tolist() if ((shares >= 0) & (shares <= 1)).all() else None


def _blossom(state: Snapshot, plant: dict[str, Any]) -> list[float]:
    return [plant["x"], plant["y"], float(blossom_heights(state, plant["x"], plant["y"]))]


def _marks(state: Snapshot, screen: Screen, bee: Bee) -> list[list[float]]:
    """A point and a size for each of the nearest plants in the picture, which are hard to see from afar."""
    x, y, reach = state.flowers["x"], state.flowers["y"], _MARKED_RANGE * state.scenario.bees.sight
    distances = np.hypot(x - bee["x"], y - bee["y"])
    rows = np.argsort(distances)[: np.count_nonzero(distances < reach)]
    if not len(rows):
        return []
    heights = blossom_heights(state, x[rows], y[rows]) + _MARK_LIFT
    points = screen.project(np.column_stack([x[rows], y[rows], heights]))
    marks = np.column_stack([points, 1 - 0.6 * distances[rows] / reach])
    return marks[((points >= 0) & (points <= 1)).all(axis=1)][:_MARKS].round(3).tolist()  # type: ignore[no-any-return]


def _on_map(state: Snapshot, x: Any, y: Any) -> list[Any]:
    side = max(state.terrain.size)
    return [x / side, 1 - y / side]


def plant_map(state: Snapshot) -> str:
    """A dot for each place with plants, as a path in SVG's notation, in hundredths of the map."""
    right, down = (
        np.rint(_MAP_CELLS * one) for one in _on_map(state, state.flowers["x"], state.flowers["y"])
    )
    return "".join(f"M{x:.0f} {y:.0f}h0" for x, y in sorted(set(zip(right, down, strict=True))))


def readout(pilot: Pilot, state: Snapshot, screen: Screen) -> dict[str, Any]:
    """For the state that the screen has just drawn."""
    point, picked = pilot.aim(state)
    bee = row_of(state.bees, pilot.id) or {}
    hive, plant = row_of(state.hives, bee["hive"]) or {}, row_of(state.flowers, picked) if picked else None
    is_out = bee["state"] not in AT_HOME
    visits = f"{bee['visits']} visit{'s' * (bee['visits'] != 1)}"
    distance = math.hypot(hive["x"] - bee["x"], hive["y"] - bee["y"])
    return {
        "advice": _advice(pilot, bee, state, plant),
        "outside": is_out,
        "gauges": _gauges(bee, state.scenario.bees),
        "facts": f"{visits}, {bee['altitude']:.1f} m high, {distance:.0f} m from home",
        "cross": _on_screen(screen, point) if is_out and not pilot.is_landing else None,
        "ring": _on_screen(screen, _blossom(state, plant)) if plant else None,
        "you": screen.place_of(pilot.id).tolist() if is_out and not pilot.through_eyes else None,
        "marks": _marks(state, screen, bee) if is_out else [],
        "place": _on_map(state, bee["x"], bee["y"]),
        "heading": pilot.heading,
        "hive": _on_map(state, hive["x"], hive["y"]),
    }
