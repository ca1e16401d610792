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
from ecosim.tables.codes import CAUSES, check_name, recode
from ecosim.terrain import Terrain

# The order of the counts of deaths in a state that does not name their causes.
_FIRST_CAUSES = ("none", "starvation", "thirst", "predation", "age", "removed")
Columns = Mapping[str, tuple[Column, NDArray[Any]]]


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
            counters = _native.fields(
                lib.es_sim_counters(handle)[0], species=len(engine.scenario.species), deaths=len(CAUSES)
            )
            facts = {
                "counters": counters,
                "causes": list(CAUSES),
                "interventions_done": engine.interventions_done,
                "ground_changed": engine.ground_changed,
                "journal": engine.journal.saved(),
            }
            tables = {
                table.name: {name: (column, table.view(name)) for name, column in table.columns.items()}
                for table in engine.tables.values()
                if engine.uses(table.name)
            }
            return cls(engine.scenario, engine.terrain, facts, tables)

    def revive(self, seed: int | None = None) -> Engine:
        """An engine in this state, with its own seed or a new one. Raises if a value is impossible."""
        own_seed = self.facts["counters"]["seed"]
        engine = Engine(self.scenario, self.terrain, own_seed if seed is None else seed)
        with engine as handle:
            for name, columns in self.tables.items():
                _restore_table(engine, handle, name, columns)
            counters = _native.new("es_counters *", _counters(self.facts) | {"seed": engine.seed})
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


def _counters(facts: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of an `es_counters`. A counter or a cause that the state lacks starts at 0."""
    tallies = []
    for tally in facts["counters"]["species"]:
        deaths = [0] * len(CAUSES)
        for cause, count in zip(facts.get("causes", _FIRST_CAUSES), tally["deaths"], strict=True):
            deaths[CAUSES.index(cause)] = count
        tallies.append(tally | {"deaths": deaths})
    return {**facts["counters"], "species": tallies}


def _restore_table(engine: Engine, handle: Any, name: str, saved: Columns) -> None:
    """A column that is not among the saved ones keeps its initial value."""
    table, number = engine.tables[name], engine.number(name)
    for extra in [column for column in saved if column not in table.columns]:
        _native.check(lib.es_restore_column(handle, number, extra.encode()))
        table.refresh()
    rows, arrays = len(saved["id"][1]), {}
    for own, (stored, values) in saved.items():
        column = table.columns[own]
        if (values.dtype, values.shape) != (column.dtype, (rows, *column.shape)):
            raise ScenarioError(f"{name}.{own} must be {column.dtype} of shape {(rows, *column.shape)}")
        recoded = recode(values, stored.labels or (), column.labels or ())
        arrays[table.numbers[own]] = np.ascontiguousarray(recoded)
    pointers = [_native.pointer(arrays.get(index)) for index in range(lib.es_table_columns(table.pointer))]
    _native.check(lib.es_restore_table(handle, number, rows, pointers))
