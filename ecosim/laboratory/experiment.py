"""One run of a set-up: its simulation, the changes made by hand, and the way back to any earlier step."""

import math
import time as wall
from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any

from ecosim._base.errors import ScenarioError, StateError, UnknownNameError
from ecosim._base.units import DAY
from ecosim.engine import advice, changes
from ecosim.engine.engine import Engine
from ecosim.engine.state import State
from ecosim.laboratory.events import EventLog
from ecosim.laboratory.measures import History
from ecosim.laboratory.setups import Setup
from ecosim.rays.bodies import tables_of
from ecosim.render.snapshot import Snapshot, between
from ecosim.scenarios import clock
from ecosim.scenarios.interventions import Flight
from ecosim.simulation.context import Context
from ecosim.simulation.simulation import Simulation, simulation_of
from ecosim.tables.declarations import TABLES

_LONGEST_STEPPING = (
    0.1  # wall-clock seconds of stepping for one picture; a slow model then plays slower than asked
)
_MOST_SAVED, _MOST_SAVED_BYTES = 64, 200e6
_LONGEST_STRIDE = 64  # steps between two looks at the clock and the logs
_TRAIL_POINTS = 60

Change = Callable[[Engine], object]


def _bytes_of(state: State) -> int:
    return sum(values.nbytes for table in state.tables.values() for _, values in table.values())


class Experiment:
    """A timeline. It reaches an earlier step by stepping a copy from a saved state, with the same changes."""

    def __init__(self, setup: Setup, threads: int | None) -> None:
        self.setup, self._dt = setup, setup.scenario.dt
        context = Context.at_start(setup.scenario, setup.seed, threads)
        self._engine, self.newest = context.engine, simulation_of(context)
        self.shown, self._shown_engine = self.newest, self._engine
        self.events, self.history = EventLog(self._engine), History(setup.scenario)
        self.history.sample(self.newest)
        self._saved, self._save_every = {0: State.of(self._engine)}, 16
        self._changes: defaultdict[int, list[Change]] = defaultdict(list)
        self._interventions: list[dict[str, Any]] = []
        self._now = self._before = Snapshot.of(self.newest)
        self._trail: deque[Snapshot] = deque(maxlen=_TRAIL_POINTS)

    @property
    def has_begun(self) -> bool:
        """Whether starting again would lose anything."""
        return bool(self.newest.steps or self._interventions)

    def as_setup(self) -> Setup:
        """The set-up that gives this run by itself, with the changes by hand as interventions."""
        scenario = self.setup.scenario
        keys: dict[str, Any] = {}
        if self._interventions:
            own = [one.model_dump(exclude_none=True) for one in scenario.interventions]
            keys["interventions"] = [*own, *self._interventions]
        if self.newest.time > scenario.duration:
            keys["duration"] = self._present_time()
        return self.setup.with_changes(keys) if keys else self.setup

    def summary(self) -> str:
        count = len(self._interventions)
        return self.setup.summary() + f", {count} change{'s' * (count > 1)} by hand" * bool(count)

    def span(self) -> tuple[float, float]:
        return 0.0, self.newest.time

    def advance(self, time: float, seconds: float) -> tuple[float, bool]:
        self._go_to(self._step_at(time + seconds), wall.perf_counter() + _LONGEST_STEPPING)
        return min(time + seconds, self.shown.time), True

    def takes_a_step(self, time: float) -> bool:
        """Whether a time lies beyond the newest step."""
        return self._step_at(time) > self.newest.steps

    def state(self, time: float) -> Snapshot:
        """That of the first step at or after a time."""
        self._go_to(self._step_at(time), math.inf)
        return self._now

    def drawing(self, time: float, trails: float) -> dict[str, Any]:
        now = self.state(time)
        if trails and (not self._trail or now.time - self._trail[-1].time >= trails / _TRAIL_POINTS):
            self._trail.append(now)
        past = [state for state in self._trail if time - trails <= state.time < time]
        is_between = self._before.time <= time < now.time and not clock.is_dated(self.setup.scenario)
        return {"source": between(self._before, now, time) if is_between else now, "history": past}

    def inherited(self, id: int) -> dict[str, Any]:
        return {}

    def spawn(self, species: str, x: float, y: float) -> None:
        """At a place in the world's metres."""
        terrain, on_map = self.newest.terrain, self.setup.scenario.world.coordinates == "map"
        east, north = map(float, terrain.to_map(x, y)) if on_map else (round(x, 2), round(y, 2))
        x, y = terrain.from_map(east, north) if on_map else (east, north)  # just as the intervention has it
        self._change(
            lambda engine: changes.spawn(engine, species, 1, x=x, y=y, area=None),
            spawn={"species": species, "x": east, "y": north},
        )
        advice.warn_after_spawn(self._engine, species, 1)

    def remove(self, id: int) -> None:
        """It leaves no carcass."""
        keys = {"species": self._kind_of(id), "when": f"id == {id}", "carcass": False}
        self._change(lambda engine: changes.kill(engine, id, cause="removed", carcass=False), kill=keys)

    def fly(self, bee: int, **order: Any) -> bool:
        """Give a bee an order, with speeds in m/s and heights in m. Returns whether it could follow it."""
        keys = Flight.model_construct(bee=bee, **order).model_dump(exclude_none=True)  # now with units
        self._require_present()
        if changes.fly(self._engine, flight := Flight.model_validate(keys)):
            return False
        self._note(lambda engine: changes.fly(engine, flight), fly=keys)
        return True

    def close(self) -> None:
        self.shown.close()
        self.newest.close()

    def _kind_of(self, id: int) -> str:
        """The name by which an intervention knows it."""
        for name, table in tables_of(self._now).items():
            for row in (table["id"] == id).nonzero()[0]:
                for kind, (its_table, code) in self.setup.scenario.kinds().items():
                    if its_table == name and (code < 0 or table[TABLES[name].kind_column][row] == code):
                        return kind
                raise ScenarioError("only animals, bees, hives and plants can be removed")
        raise UnknownNameError(f"nothing has the id {id} now")

    def _present_time(self) -> float | str:
        """As a scenario takes it."""
        time = self.newest.time
        return f"{time / DAY:.15g} days" if clock.is_dated(self.setup.scenario) else time

    def _require_present(self) -> None:
        if self.shown is not self.newest:
            raise StateError("the past cannot be changed; move the slider to its end first")

    def _change(self, change: Change, **intervention: Any) -> None:
        self._require_present()
        change(self._engine)
        self._note(change, **intervention)

    def _note(self, change: Change, **intervention: Any) -> None:
        """Keep a change that has been made: for going over this step again, and for the scenario."""
        self._changes[self.newest.steps].append(change)
        self._interventions.append({"at": self._present_time(), **intervention})
        self.history.sample(self.newest)
        self.events.take()
        self._now = Snapshot.of(self.newest)

    def _step_at(self, time: float) -> int:
        return math.ceil(time / self._dt - 1e-6)

    def _go_to(self, step: int, deadline: float) -> None:
        if step == self.shown.steps:
            return
        self._start_near(step)
        try:
            while self.shown.steps < step - 1 and wall.perf_counter() < deadline:
                self._step_towards(step - 1)
            self._before = Snapshot.of(self.shown)
            if self.shown.steps < step:
                self._step_towards(self.shown.steps + 1)
        finally:
            self._now = Snapshot.of(self.shown)

    def _start_near(self, step: int) -> None:
        """Show the latest state that is at hand up to a step."""
        saved = max(one for one in self._saved if one <= step)
        if step >= self.newest.steps:
            self._show(self.newest, self._engine)
        elif not saved <= self.shown.steps <= step:
            engine = self._saved[saved].revive()
            self._show(simulation_of(Context(engine, self.newest.threads)), engine)
            self._repeat_changes()
            self._trail.clear()

    def _show(self, sim: Simulation, engine: Engine) -> None:
        if self.shown is not self.newest:
            self.shown.close()
        self.shown, self._shown_engine = sim, engine

    def _repeat_changes(self) -> None:
        for change in self._changes.get(self.shown.steps, ()):
            change(self._shown_engine)

    def _step_towards(self, step: int) -> None:
        """Up to the next step at which there is something to do."""
        sim, now, every = (
            self.shown,
            self.shown.steps,
            min(self.history.every, self._save_every, _LONGEST_STRIDE),
        )
        if sim is not self.newest:
            sim.step(min([step, *(one for one in self._changes if one > now)]) - now)
            self._repeat_changes()
            return
        try:
            sim.step(min(step, (now // every + 1) * every) - now)
        finally:
            self.events.take()
            self.history.sample(sim)
        if sim.steps % self._save_every == 0:
            self._save()

    def _save(self) -> None:
        self._saved[self.newest.steps] = State.of(self._engine)
        size = sum(map(_bytes_of, self._saved.values()))
        if len(self._saved) > (_MOST_SAVED if size < _MOST_SAVED_BYTES else 2):
            self._save_every *= 2
            self._saved = {step: one for step, one in self._saved.items() if step % self._save_every == 0}
