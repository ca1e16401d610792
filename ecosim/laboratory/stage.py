"""The stage of an experiment: the viewer's actions, and those that step it and change it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ecosim._base import arguments
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, StateError
from ecosim.laboratory import cockpit, events, measures
from ecosim.laboratory.experiment import Experiment
from ecosim.laboratory.pilot import Pilot, choose_bee
from ecosim.render import Camera, Style
from ecosim.viewer import readouts
from ecosim.viewer.screen import Screen
from ecosim.viewer.stage import Stage

INSPECT, REMOVE, ADD = "inspect", "remove", "add "
_FULL_OCCLUSION = 4  # as 100 %, which makes the default style's that of the thesis, 25 %
_LOOK_FROM = 40  # m, at the place of an event


class LabStage(Stage):
    """While it is paused, its time is that of a step."""

    def __init__(self, experiment: Experiment, screen: Screen, style: Style | str) -> None:
        self.experiment, self.tool = experiment, INSPECT
        self.pilot: Pilot | None = None
        self._drawn: Any = None
        super().__init__(experiment, experiment.setup.scenario, screen, camera=None, style=style, speed=None)

    @property
    def tools(self) -> list[str]:
        """What a click can do."""
        return [INSPECT, REMOVE, *(ADD + kind for kind in self.scenario.kinds() if kind != "bees")]

    def take_view_of(self, other: "LabStage") -> None:
        """Keep as much of an earlier run's view as suits this one."""
        if other.scenario.world == self.scenario.world and not other.following:
            self.pose = other.pose
        if other.scenario.model == self.scenario.model:
            self.speed, self.style = other.speed, self.style.replace(trails=other.style.trails)
        if other.style.color_by in readouts.color_columns(self.state):
            self.style = self.style.replace(color_by=other.style.color_by)
        self.tool = other.tool if other.tool in self.tools else INSPECT

    def on_step(self, steps: int = 1) -> None:
        steps, self.playing = arguments.whole("steps", steps, high=lib.ES_MAX_STEPS), False
        self._move_on(self.state.time + steps * self.scenario.dt, self.experiment.state)

    def on_tick(self, seconds: float) -> None:
        if self.playing and self.pilot:
            self.pilot.steer(seconds)
        if self.playing:
            self._move_on(self.time + seconds * self.speed, lambda time: self.experiment.advance(time, 0))

    def on_seek(self, time: float) -> None:
        self.on_bee(False)
        self.time = min(max(time, 0), self.experiment.span()[1])

    def on_bee(self, on: bool) -> None:
        """Take over a bee at the newest time, or let it go."""
        if self.pilot and not on:
            self.pose = replace(self.pose, azimuth=self.pilot.heading)
            self.pilot.release()
            self.pilot = None
            self.on_follow(True)
        if on and not self.pilot:
            self.time = self.experiment.span()[1]
            self.selected = choose_bee(self.state, self.selected, self.pose.target)
            self.pilot, self.speed, self.playing = Pilot(self.experiment, self.selected), 1, True
            self.on_follow(True)

    def on_hold(self, control: str, on: bool) -> None:
        if self.pilot:
            self.pilot.hold(control, on)
            self.playing |= on

    def on_let_go(self) -> None:
        if self.pilot:
            self.pilot.let_go()

    def on_land(self) -> None:
        if self.pilot and not self.pilot.is_landing:
            self.pilot.land(self.pilot.last_picked(self.time))
            self.playing = True

    def on_go_home(self) -> None:
        if self.pilot and (bee := self.pilot.bee):
            self.pilot.land(bee["hive"])
            self.playing = True

    def on_task(self) -> None:
        if self.pilot:
            self.pilot.switch_task()

    def on_eyes(self) -> None:
        if self.pilot:
            self.pilot.through_eyes ^= True

    def on_tool(self, tool: str) -> None:
        self.tool = tool

    def on_pick(self, right: float, down: float) -> None:
        if self.pilot:
            return
        if self.tool == INSPECT:
            super().on_pick(right, down)
        elif self.tool == REMOVE:
            self._remove(self.screen.pick(right, down))
        else:
            self._add(self.tool.removeprefix(ADD), self.screen.ground_at(right, down))

    def on_delete(self) -> None:
        self._remove(self.selected)

    def on_jump(self, number: int) -> None:
        """To an event, or to the step before a death, when the animal is still there."""
        if (event := self.experiment.events.find(number)) is None:
            raise StateError("that event is no longer in the list")
        self.on_seek(event.time - self.scenario.dt * event.is_death)
        self.pose = replace(self.pose, target=(event.x, event.y))
        self.pose = self.pose.no_wider_than(
            Camera.orbit((event.x, event.y), distance=_LOOK_FROM).view(self.state, 1)
        )
        self.selected, self.playing = event.id, False
        self.on_follow(True)

    def on_antialias(self, method: Any) -> None:
        self.style = self.style.replace(antialias=method)

    def on_occlusion(self, percent: float) -> None:
        self.style = self.style.replace(occlusion=_FULL_OCCLUSION * percent / 100)

    def draw(self, *, moving: bool) -> tuple[bytes, dict[str, Any]]:
        if not self.playing:
            self.time = self.state.time
        return super().draw(moving=moving)

    def _move_on(self, time: float, go: Callable[[float], object]) -> None:
        """The steps may end sooner: at a limit, or to keep the pictures coming."""
        if self.pilot and self.experiment.takes_a_step(time):
            self.pilot.give_order()
        try:
            go(time)
        finally:
            self.time = min(time, self.experiment.shown.time)
        if self.pilot and not self.pilot.bee:
            self.pilot, self.playing = None, False
            raise StateError("your bee has died")

    def _shot(self, state: Any) -> dict[str, Any]:
        shot = super()._shot(state)
        if not self.pilot:
            return shot
        self._drawn = self.pilot.turned(shot["source"])
        style = self.style.replace(scale_bar=False, far="hidden")
        return shot | {"source": self._drawn, "camera": self.pilot.camera(self._drawn), "style": style}

    def _cockpit(self) -> dict[str, Any] | None:
        if not self.pilot:
            return None
        trips = [one for one in self.experiment.events.latest(events.OWN_TRIPS) if one.id == self.pilot.id]
        readout = cockpit.readout(self.pilot, self._drawn, self.screen)
        return readout | {"trip": f"Y{trips[0].text[1:]}." if trips and not readout["outside"] else ""}

    def _add(self, kind: str, place: tuple[float, float] | None) -> None:
        if place is None:
            raise ScenarioError("there is no ground there")
        self.experiment.state(self.time)
        self.experiment.spawn(kind, *place)

    def _remove(self, id: int | None) -> None:
        if id is None:
            raise ScenarioError("there is nothing there to remove")
        self.experiment.state(self.time)
        self.experiment.remove(id)
        self.pilot = self.pilot if self.pilot and self.pilot.bee else None
        self.selected = None if self.selected == id else self.selected

    def _counters(self) -> list[list[str]]:
        sim = self.experiment.shown
        food = [
            [name + "".join(title.partition(" (")[1:]), f"{value:,.0f}", ""]  # with the plot's unit
            for (title, name), value in (measures.food(sim) | measures.stores(sim)).items()
        ]
        rows, species = readouts.counters(sim), len(self.scenario.species)
        in_all = [["all animals", f"{len(sim.animals):,}", ""]] * bool(species)
        living = species + bool(self.scenario.hives)
        return [*rows[:species], *in_all, *rows[species:living], *food, *rows[living:]]

    def _readout(self, state: Any) -> dict[str, Any]:
        readout = super()._readout(state)
        for name in ("anti-aliasing", "occlusion"):  # they have more than two settings here
            del readout["switches"][name]
        return readout | {
            "clock": readouts.clock_text(self.scenario, state.time),
            "counters": self._counters(),
            "tool": self.tool,
            "tools": self.tools,
            "antialias": self.style.antialias,
            "occlusion": round(100 * self.style.occlusion / _FULL_OCCLUSION),
            "has_bees": bool(self.scenario.hives),
            "cockpit": self._cockpit(),
        }
