"""Owns one `es_sim` and all that Python knows of its state, and lets one thread at a time use it."""

import threading
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ecosim._base import _native
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, StateError
from ecosim.engine.config import NativeConfig, OwnColumnInfo
from ecosim.engine.formulas import Compiler, Formulas, run_query
from ecosim.engine.genomes import add_genomes
from ecosim.engine.journal import Journal
from ecosim.engine.wildlife import NativeHabits
from ecosim.scenarios import Scenario, WildlifeScenario, clock
from ecosim.scenarios.latest import kept_for_latest
from ecosim.scenarios.plan import Plan, Query
from ecosim.scenarios.schedule import Schedule
from ecosim.tables.declarations import TABLES
from ecosim.tables.table import native_tables
from ecosim.terrain import Terrain
from ecosim.terrain.map_places import in_world_metres
from ecosim.terrain.terrain import indexed

_TIME_IN_C = 0.05  # seconds before Python gets to see a Ctrl-C


@kept_for_latest
def _config_of(scenario: Scenario) -> NativeConfig:
    """Each simulation takes a copy."""
    return NativeConfig(scenario)


class Engine:
    """`with engine as handle:` gives the `es_sim *`, or raises if it is closed or in use."""

    def __init__(self, scenario: Scenario, terrain: Terrain, seed: int) -> None:
        self.placed = in_world_metres(scenario, terrain)
        """The scenario from which to read any place."""
        config = _config_of(self.placed)
        self.scenario, self.seed = scenario, seed
        self.gene_names = tuple(config.gene_names)
        self.terrain = terrain  # C points into it
        self.ground_changed = False
        self.origin: Scenario | None = None
        """The scenario from which the seed alone gives the present state, if there is one."""
        self.schedule, self.interventions_done = Schedule(scenario), 0
        self.journal = Journal()
        self.changes = 0
        """Rises with every change, so that row numbers can be known to be stale."""
        self.warnings_given: set[tuple[str, str]] = set()
        """The kind and key of each warning that it has given."""
        self.running = False
        self.stop_reason: str | None = None
        self._lock = threading.RLock()
        self._handle = _native.create(
            "es_sim", lib.es_sim_create, lib.es_sim_destroy, config.pointer, indexed(terrain), seed
        )
        self.genomes = add_genomes(self._handle, scenario, self.journal)
        self.tables = {t.name: t for t in native_tables(lib.es_sim_table, self._handle, scenario.labels())}
        self._own_columns = [OwnColumnInfo(*item) for item in scenario.columns.items()]  # C points into them
        for own in self._own_columns:
            _native.check(lib.es_sim_add_column(self._handle, self.number(own.table), own.pointer))
        for name in {own.table for own in self._own_columns}:
            self.tables[name].refresh()
        self.formulas = Formulas(self._handle, scenario, self.tables, terrain, self.journal)
        self.habits: NativeHabits | None = None
        if isinstance(scenario, WildlifeScenario):
            self.habits = NativeHabits(scenario, self.formulas.compiler, self.journal)
            self.habits.install(self._handle)

    def __enter__(self) -> Any:
        self._acquire()
        if self._handle is None:
            self._lock.release()
            raise StateError("this simulation is closed")
        return self._handle

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def _acquire(self) -> None:
        if not self._lock.acquire(blocking=False):
            raise StateError("this simulation is in use by another thread")

    def refuse_within_run(self, action: str) -> None:
        if self.running:
            raise StateError(f"a hook cannot {action} the simulation that is running it; try sim.fork()")

    def number(self, table: str) -> int:
        """A table's number in C."""
        return TABLES[table].number

    def uses(self, table: str) -> bool:
        """Whether one of the scenario's models has any use for a table."""
        with self as handle:
            return bool(lib.es_sim_uses_table(handle, self.number(table)))

    @property
    def steps(self) -> int:
        with self as handle:
            return int(lib.es_sim_counters(handle).steps)

    @property
    def time(self) -> float:
        return clock.time_after(self.steps, self.scenario.dt)

    def counts(self) -> dict[str, int]:
        """The living animals of each species."""
        with self as handle:
            tallies = lib.es_sim_counters(handle).species
            return {name: tallies[index].alive for index, name in enumerate(self.scenario.species)}

    def evaluate(self, table: str, source: str | float) -> NDArray[np.float64]:
        """A formula's value for each row of a table."""
        plan = Plan(self.scenario)
        query = Query(table, values=(plan.formula(table, "formula", source, None),))
        if self.habits and plan.crossings["crossed"] & ~self.habits.plan.crossings["crossed"]:
            raise ScenarioError(
                "formula: crossings are noted only for the layers that the scenario asks about;"
                ' add a series, such as count = "crossed(road)"'
            )
        with self as handle:
            return np.asarray(run_query(handle, Compiler(plan, self.tables, self.terrain), query)[1][0])

    def digest(self) -> str:
        with self as handle:
            return f"{lib.es_sim_digest(handle):016x}"

    @property
    def closed(self) -> bool:
        return self._handle is None

    def close(self) -> None:
        self._acquire()
        try:
            self.refuse_within_run("close")
            handle, self._handle = self._handle, None
        finally:
            self._lock.release()
        if handle is not None:
            _native.release(handle)

    def take_over(self, other: Self) -> None:
        """Become the other engine, whose tables have the same names. Tables that users hold follow."""
        with self:
            for name, table in self.tables.items():
                table.refresh(other.tables[name].pointer)
            kept = {"tables": self.tables, "_lock": self._lock, "changes": self.changes + 1}
            other.warnings_given |= self.warnings_given
            vars(self).update(vars(other) | kept)
            other._handle = None

    def execute_with(self, *, threads: int, vector: bool, shortcuts: bool = True) -> None:
        """Choose how the steps are computed, which changes no result."""
        with self as handle:
            _native.check(
                lib.es_sim_set_execution(handle, _native.new("es_execution *", (threads, vector, shortcuts)))
            )

    def changed(self, kind: str, **detail: Any) -> None:
        """Log a change that has taken effect."""
        self.changes += 1
        self.origin = None
        self.journal.note(self.time, kind, detail)

    def advance(self, steps: int) -> int:
        """Take some of the steps, for a moment or until the logs are full, and return how many."""
        with self as handle:
            counters = lib.es_sim_counters(handle)
            before = counters.steps
            self.changes += 1
            self.origin = None
            _native.check(lib.es_sim_step(handle, steps, _TIME_IN_C))
            return int(counters.steps - before)
