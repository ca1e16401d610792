"""Random sequences of calls. `scripts/sanitize-python` runs them under ASan and UBSan too."""

import os
import pickle
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from steered import BEES, COLUMNS, HOOKS, assert_sound

import ecosim

pytestmark = pytest.mark.filterwarnings("ignore::ecosim.ScenarioWarning")  # random numbers are mostly traps

SCENARIO = ecosim.scenario("testing-ground").replace(
    {"columns": COLUMNS, "species.rabbit": {"count": 25, "food_memory": 2}, "max_animals": 300} | BEES
)
TABLES = st.sampled_from(
    [*["animals"] * 3, "bushes", "carrots", "carcasses", "grass", "bees", "hives", "flowers"]
)
NUMBERS = st.sampled_from([0, 1, 2, 5, 9.5, 49.99, 99.9, 1e6, -1, 1e30, np.nan, np.inf])
PICKS = st.integers(0, 2**16)
SETTINGS = st.sampled_from(
    [
        *(
            f"food.{key}"
            for key in ("grass.capacity", "bushes.capacity", "bushes.interval", "carcasses.decay")
        ),
        *(f"bees.{key}" for key in ("sight", "speed", "followers", "rest", "nectar_load", "scouting")),
        *(f"plants.dandelion.{key}" for key in ("nectar", "blossoms", "handling", "refill")),
        *(f"rules.{key}" for key in ("eat_rate", "sprint_factor", "memory_spacing", "flee_lookahead")),
        *(f"species.wolf.{key}" for key in ("reach", "chase_time", "lifespan", "sense_every", "count")),
        *(f"species.rabbit.{key}" for key in ("mating_cooldown", "litter_size", "mutation_rate", "agility")),
    ]
)


class Steering(RuleBasedStateMachine):
    """A twin takes every call too, but is never saved, loaded or viewed, and uses no shortcuts."""

    @initialize(seed=st.integers(0, 3))
    def start(self, seed):
        self.sim, self.twin = (ecosim.Simulation(SCENARIO, seed=seed) for _ in range(2))
        self.twin._engine.execute_with(threads=1, vector=False, shortcuts=False)
        self.held = []

    def both(self, change):
        for sim in (self.sim, self.twin):
            before = sim.digest()
            try:
                change(sim)
            except ecosim.ScenarioError:
                assert sim.digest() == before
            except ecosim.LimitError:
                pass

    @rule(steps=st.sampled_from([1, 7, 150, 400]))
    def step(self, steps):
        self.both(lambda sim: sim.step(steps))

    @rule(events=st.sampled_from([None, "all"]))
    def run(self, events):
        if 0 < len(self.sim.animals) < 100 and self.sim.scenario.species["rabbit"].litter_size < 6:
            self.both(lambda sim: sim.run(seconds=0.7, hooks=HOOKS, record=ecosim.Record(events=events)))

    @rule(name=TABLES, column=PICKS, stride=st.integers(1, 5), value=NUMBERS)
    def edit(self, name, column, stride, value):
        def change(sim):
            table = getattr(sim, name)
            with table.edit(sorted(table)[column % len(table.columns)]) as values, np.errstate(all="ignore"):
                values[::stride] = np.float64(value).astype(values.dtype)

        self.both(change)

    @rule(kind=st.sampled_from(list(SCENARIO.kinds())), count=st.integers(0, 90), x=st.none() | NUMBERS)
    def spawn(self, kind, count, x):
        self.both(lambda sim: sim.spawn(kind, count, x=x, y=x))

    @rule(
        name=TABLES, stride=st.integers(1, 9), cause=st.sampled_from(["age", "a", "b"]), carcass=st.booleans()
    )
    def kill(self, name, stride, cause, carcass):
        self.both(lambda sim: sim.kill(getattr(sim, name)["id"][::stride], cause=cause, carcass=carcass))

    @rule(key=SETTINGS, value=st.none() | NUMBERS)
    def set(self, key, value):
        self.both(lambda sim: sim.set({key: value}))

    @rule(kind=st.sampled_from(ecosim.Terrain.GROUND), pattern=PICKS, size=st.sampled_from([1, 5, 25]))
    def change_ground(self, kind, pattern, size):
        blocks = np.random.default_rng(pattern).random((50 // size, 50 // size)) < 0.3
        self.both(lambda sim: sim.set_ground(kind, where=np.kron(blocks, np.ones((size, size), bool))))

    @rule(x=NUMBERS, y=NUMBERS)
    def send(self, x, y):
        self.both(lambda sim: sim.set_goals(sim.animals["id"], x=x, y=y))

    @rule(name=TABLES, at=NUMBERS, radius=NUMBERS)
    def look_round(self, name, at, radius):
        table = getattr(self.sim, name)
        with suppress(ecosim.ScenarioError):
            _, rows = table.within([at, at], radius)
            nearest, _ = table.nearest([at, at], max_distance=radius)
            assert nearest[0] in rows if len(rows) else nearest[0] == -1

    @rule(name=TABLES, column=PICKS)
    def hold_a_view(self, name, column):
        table = getattr(self.sim, name)
        view = table[table.columns[column % len(table.columns)]]
        self.held.append((view, view.tobytes()))

    @rule(way=st.sampled_from(["fork", "pickle", "pickle", "file"]))
    def close_and_go_on_from_a_copy(self, way):
        old = self.sim
        if way == "file":
            with tempfile.TemporaryDirectory() as folder:
                old.save(Path(folder, "state.h5"))
                self.sim = ecosim.Simulation.load(Path(folder, "state.h5"))
        else:
            self.sim = old.fork() if way == "fork" else pickle.loads(pickle.dumps(old))
        old.close()
        with pytest.raises(ecosim.StateError, match="closed"):
            old.animals["x"]

    @invariant()
    def all_is_well(self):
        assert self.sim.digest() == self.twin.digest()
        assert all(view.tobytes() == values for view, values in self.held)
        assert_sound(self.sim)


TestSteering = Steering.TestCase
TestSteering.settings = settings(
    max_examples=int(os.environ.get("ECOSIM_EXAMPLES", 30)),
    stateful_step_count=30,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
