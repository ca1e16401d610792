"""Be a bee: turns the keys that are held into orders to one bee, and says what that bee sees."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecosim._base.errors import ScenarioError
from ecosim.laboratory.experiment import Experiment
from ecosim.rays import raycast
from ecosim.rays.bodies import TABLE_RADII, surface_heights
from ecosim.render import Camera
from ecosim.render.bees import AT_HOME, in_state
from ecosim.render.snapshot import Snapshot

_TURNING, _NUDGE = 80, 3  # degrees for each second that a key is held, and for pressing it
_CLIMBING = 2  # m/s
_LOWEST, _HIGHEST = 0.5, 12  # m
_GRACE = 0.5  # s for which a picked plant can still be landed on, since a hand takes time to react
_SLOW = 0.25  # of its full speed
_AIM = 0.5  # of its sight: how far ahead the ray meets the plants
_AIM_RADIUS = 0.1  # of its sight: how near the ray must pass
_NEVER = np.iinfo(np.int32).max  # the timer of a forager that has yet to land

Bee = dict[str, Any]


def row_of(table: Any, id: int) -> dict[str, Any] | None:
    """The plain values of an id, with names in place of codes."""
    for row in np.flatnonzero(table["id"] == id):
        values = {name: table[name][row].tolist() for name in table.columns}
        coded = {name: table.labels(name) for name in ("state", "task", "species") if name in values}
        return values | {name: labels[values[name]] for name, labels in coded.items()}
    return None


def choose_bee(state: Snapshot, selected: int | None, near: tuple[float, ...]) -> int:
    """The one that is selected; or else the nearest to a place, of those at home if any is."""
    bees = state.bees
    if not len(bees):
        raise ScenarioError("there is no bee in this world")
    if selected is not None and selected in bees["id"]:
        return selected
    distances = np.hypot(bees["x"] - near[0], bees["y"] - near[1])
    return int(bees["id"][np.lexsort((distances, ~in_state(bees, "Resting"), ~in_state(bees, *AT_HOME)))[0]])


def blossom_heights(state: Snapshot, x: ArrayLike, y: ArrayLike) -> NDArray[np.float64]:
    return surface_heights(state.terrain, x, y) + TABLE_RADII["flowers"]


def _bearing(east: float, north: float) -> float:
    return math.degrees(math.atan2(east, north)) % 360


def _first_heading(flowers: Any, bee: Bee, sight: float) -> float:
    """A bee at home faces its patch or else the nearest plant that leaves a beginner time to aim."""
    if bee["state"] not in AT_HOME or not len(flowers):
        return _bearing(bee["heading_x"], bee["heading_y"])
    x, y = bee["patch_x"], bee["patch_y"]
    if math.isnan(x + y):
        distances = np.hypot(flowers["x"] - bee["x"], flowers["y"] - bee["y"])
        x, y = flowers.points()[np.lexsort((distances, distances < sight))[0]]
    return _bearing(x - bee["x"], y - bee["y"])


class Pilot:
    """Its heading turns smoothly for the picture and the ray. The bee is told of it before each step."""

    def __init__(self, experiment: Experiment, id: int) -> None:
        self._experiment, self.id = experiment, id
        self.through_eyes = False
        self._picked: tuple[int | None, float] = None, 0  # and when
        self._held: set[str] = set()
        self._pressed: set[str] = set()  # since the last step, so that no tap is lost between two
        experiment.fly(id)
        experiment.events.piloted = id
        bee = self.bee or {}
        self.heading = _first_heading(experiment.newest.flowers, bee, experiment.newest.scenario.bees.sight)
        self._height = bee["pilot_height"]
        self._ordered = {"speed": bee["pilot_speed"], "height": self._height}

    @property
    def bee(self) -> Bee | None:
        """As it is after the newest step; None once it has died."""
        return row_of(self._experiment.state(self._experiment.span()[1]).bees, self.id)

    def hold(self, control: str, on: bool) -> None:
        if on and control not in self._held:
            self._pressed.add(control)
            self.heading += _NUDGE * ((control == "right") - (control == "left"))
        self._held = self._held | {control} if on else self._held - {control}

    def let_go(self) -> None:
        self._held.clear()

    def steer(self, seconds: float) -> None:
        """Follow the keys for some seconds of the wall clock. In a landing, look where the bee flies."""
        turn = _TURNING * seconds * (("right" in self._held) - ("left" in self._held))
        if (bee := self.bee) and self._lands(bee):
            turn = (_bearing(bee["heading_x"], bee["heading_y"]) - self.heading + 180) % 360 - 180
            turn *= 1 - math.exp(-6 * seconds)
        self.heading = (self.heading + turn) % 360
        if climb := _CLIMBING * seconds * (("higher" in self._held) - ("lower" in self._held)):
            self._height = min(max(self._height + climb, _LOWEST), max(_HIGHEST, self._height))

    def give_order(self) -> None:
        """Just before a step: tell the bee whatever has changed."""
        if (bee := self.bee) is None or self._lands(bee):
            return
        controls, self._pressed = self._held | self._pressed, set()
        share = 1 if "ahead" in controls else _SLOW if "slowly" in controls else 0
        speed = share * self._experiment.newest.scenario.bees.speed
        wanted = {"heading": round(self.heading % 360, 1), "speed": speed, "height": round(self._height, 1)}
        if news := {name: value for name, value in wanted.items() if self._ordered.get(name) != value}:
            self._experiment.fly(self.id, **news)
            self._ordered = wanted

    def land(self, id: int | None) -> None:
        """On a plant or at its hive, if it can. Keys that are still down do not break this off."""
        if id is not None and self._experiment.fly(self.id, land=id):
            self._held, self._pressed, self._picked = set(), set(), (None, 0)
            self._ordered = {"speed": 0.0, "height": self._ordered["height"]}

    @property
    def is_landing(self) -> bool:
        return bool((bee := self.bee) and self._lands(bee))

    def switch_task(self) -> None:
        if bee := self.bee:
            self._experiment.fly(self.id, task="pollen" if bee["task"] == "nectar" else "nectar")

    def release(self) -> None:
        self._experiment.fly(self.id, release=True)
        self._experiment.events.piloted = None

    def aim(self, state: Snapshot) -> tuple[tuple[float, float, float], int | None]:
        """The point at which its ray meets the plants, and the plant that the ray picks."""
        bee, sight = row_of(state.bees, self.id) or {}, state.scenario.bees.sight
        east, north = self._direction()
        x, y = bee["x"] + _AIM * sight * east, bee["y"] + _AIM * sight * north
        point = x, y, float(blossom_heights(state, x, y))
        if bee["state"] in AT_HOME:
            return point, None
        origin = bee["x"], bee["y"], bee["z"]
        options: dict[str, Any] = {"max_distance": sight, "radius": _AIM_RADIUS * sight, "mask": "flowers"}
        plants = state.flowers
        plants = plants.take(np.hypot(plants["x"] - bee["x"], plants["y"] - bee["y"]) <= sight)
        # Without heights, the wide spheres would rest on the ground, and their centres lie too high.
        plants = plants.changed(z=blossom_heights(state, plants["x"], plants["y"]))
        near = replace(state, tables={**state.tables, "flowers": plants})
        (found,) = raycast(near, origin, np.subtract(point, origin), method="cone", **options).id
        if found < 0:
            return point, None
        self._picked = int(found), state.time
        return point, int(found)

    def last_picked(self, time: float) -> int | None:
        """The plant that `aim` has just picked."""
        plant, when = self._picked
        return plant if time - when <= _GRACE else None

    def turned(self, state: Snapshot) -> Snapshot:
        """With the bee facing as the keys say now, and not as it did in the last step."""
        bees, (east, north) = state.bees, self._direction()
        is_own = bees["id"] == self.id
        bees = bees.changed(
            heading_x=np.where(is_own, east, bees["heading_x"]),
            heading_y=np.where(is_own, north, bees["heading_y"]),
        )
        return replace(state, tables={**state.tables, "bees": bees})

    def camera(self, state: Snapshot) -> Camera:
        """A bee at home is watched from before the door."""
        if (row_of(state.bees, self.id) or {})["state"] in AT_HOME:
            return Camera.follow(self.id, distance=3, azimuth=20, elevation=18, fov=50)
        if self.through_eyes:
            return Camera.follow(self.id, eyes=True, fov=75)
        return Camera.follow(self.id, distance=1.3, azimuth=self.heading, elevation=30, fov=70)

    def _direction(self) -> tuple[float, float]:
        return math.sin(math.radians(self.heading)), math.cos(math.radians(self.heading))

    def _lands(self, bee: Bee) -> bool:
        """Whether it is on its way to a plant or the hive, and no key has been pressed to break that off."""
        on_its_way = bee["state"] == "Returning" or (bee["state"] == "Foraging" and bee["until"] == _NEVER)
        return on_its_way and not self._pressed
