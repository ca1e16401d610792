"""A simulation's whole state as plain values, from which another can go on exactly."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base import _native, arguments
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError
from ecosim.engine.engine import Engine
from ecosim.engine.journal import Journal
from ecosim.scenarios import Scenario
from ecosim.tables import Column
from ecosim.tables.codes import check_name
from ecosim.terrain import Terrain


def _is_kept(table: str, scenario: Scenario) -> bool:
    return table not in ("bees", "hives", "flowers") or bool(scenario.hives or scenario.plants)


@dataclass(frozen=True)
class State:
    """Its arrays are views, so taking it copies nothing until the simulation moves on."""

    scenario: Scenario
    terrain: Terrain
    facts: dict[str, Any]
    """What is in no table, fit for JSON."""
    tables: dict[str, dict[str, tuple[Column, NDArray[Any]]]]

    @classmethod
    def of(cls, engine: Engine) -> "State":
        with engine as handle:
            _native.check(lib.es_sim_sound(handle))
            counters = _native.fields(lib.es_sim_counters(handle)[0], species=len(engine.scenario.species))
            facts = {
                "counters": counters,
                "interventions_done": engine.interventions_done,
                "ground_changed": engine.ground_changed,
                "journal": engine.journal.saved(),
            }
            tables = {
                table.name: {name: (column, table.view(name)) for name, column in table.columns.items()}
                for table in engine.tables.values()
                if _is_kept(table.name, engine.scenario)
            }
            return cls(engine.scenario, engine.terrain, facts, tables)

    def revive(self, seed: int | None = None) -> Engine:
        """An engine in this state, with its own seed or a new one. Raises if a value is impossible."""
        own_seed = self.facts["counters"]["seed"]
        engine = Engine(self.scenario, self.terrain, own_seed if seed is None else seed)
        with engine as handle:
            _restore_timers(engine, handle, self.tables["animals"])
            for name in engine.tables:
                if _is_kept(name, self.scenario):
                    _restore_table(engine, handle, name, self.tables.get(name, {}))
            counters = _native.new("es_counters *", self.facts["counters"] | {"seed": engine.seed})
            _native.check(lib.es_restore_finish(handle, counters))
        engine.interventions_done = arguments.whole(
            "interventions_done", self.facts["interventions_done"], high=len(engine.schedule)
        )
        engine.ground_changed = bool(self.facts["ground_changed"])
        engine.journal = _journal(self.facts["journal"])
        if engine.seed != own_seed:
            engine.changed("seed", old=own_seed, new=engine.seed)
        return engine


def _journal(saved: Mapping[str, Any]) -> Journal:
    return Journal(
        changes=[str(line) for line in saved.get("changes", ())],
        series=[(float(t), check_name("series", name), float(v)) for t, name, v in saved.get("series", ())],
        causes=[check_name("cause", cause) for cause in saved["causes"]],
    )


def _restore_timers(engine: Engine, handle: Any, saved: Mapping[str, Any]) -> None:
    animals = engine.tables["animals"]
    for name in saved:
        if name not in animals.columns:
            _native.check(lib.es_restore_timer(handle, name.encode()))
            animals.refresh()


def _restore_table(
    engine: Engine, handle: Any, name: str, saved: Mapping[str, tuple[Column, NDArray[Any]]]
) -> None:
    table = engine.tables[name]
    for odd in sorted(saved.keys() ^ table.columns.keys()):
        raise ScenarioError(f"the column {name}.{odd} is {'unknown' if odd in saved else 'missing'}")
    rows, arrays = len(saved["id"][1]), {}
    for own, column in table.columns.items():
        values = arrays[table.numbers[own]] = np.ascontiguousarray(saved[own][1])
        if (values.dtype, values.shape) != (column.dtype, (rows, *column.shape)):
            raise ScenarioError(f"{name}.{own} must be {column.dtype} of shape {(rows, *column.shape)}")
    pointers = [_native.pointer(arrays.get(number)) for number in range(lib.es_table_columns(table.pointer))]
    _native.check(lib.es_restore_table(handle, engine.number(name), rows, pointers))
