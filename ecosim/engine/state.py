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
from ecosim.engine.genomes import restore_alleles, saved_alleles
from ecosim.engine.journal import Journal
from ecosim.scenarios import Scenario
from ecosim.scenarios.schedule import due_by
from ecosim.tables import Column
from ecosim.tables.codes import CAUSES, check_name, recode
from ecosim.terrain import Terrain

# The order of the counts of deaths in a state that does not name their causes.
_FIRST_CAUSES = ("none", "starvation", "thirst", "predation", "age", "removed")
_STOCKS, GENOMES = "layers", "genomes"  # beside the tables
_ALLELES = Column(np.dtype(np.uint8), meaning="by species: of each animal, or of each pregnant one's mate")
_STOCK = Column(np.dtype(np.float64), meaning="[y, x]; times its entry in layer_scales, the layer's value")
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
            causes, stocks = [*CAUSES, *engine.journal.causes], engine.formulas.stocks(handle)
            lengths = {"species": len(engine.scenario.species), "deaths": len(causes)}
            facts = {
                "counters": _native.fields(lib.es_sim_counters(handle)[0], **lengths),
                "causes": causes,
                "drivers": engine.formulas.drivers(handle),
                "layer_scales": {name: scale for name, (_, scale) in stocks.items()},
                "interventions_done": engine.interventions_done,
                "ground_changed": engine.ground_changed,
                "journal": engine.journal.saved(),
            }
            tables = {
                table.name: {name: (column, table.view(name)) for name, column in table.columns.items()}
                for table in engine.tables.values()
                if engine.uses(table.name)
            }
            if stocks:
                tables[_STOCKS] = {name: (_STOCK, values) for name, (values, _) in stocks.items()}
            if alleles := saved_alleles(handle, engine.genomes, engine.tables["animals"]):
                tables[GENOMES] = {name: (_ALLELES, values) for name, values in alleles.items()}
            return cls(engine.scenario, engine.terrain, facts, tables)

    def revive(self, seed: int | None = None) -> Engine:
        """An engine in this state, with its own seed or a new one. Raises if a value is impossible."""
        own_seed = self.facts["counters"]["seed"]
        engine = Engine(self.scenario, self.terrain, own_seed if seed is None else seed)
        of_rules, engine.journal = engine.journal.causes, _journal(self.facts["journal"])
        if engine.journal.causes[: len(of_rules)] != of_rules:
            raise ScenarioError("its causes of death are not those of its rules")
        with engine as handle:
            for name, columns in self.tables.items():
                if name not in (_STOCKS, GENOMES):
                    _restore_table(engine, handle, name, columns)
            alleles = {name: values for name, (_, values) in self.tables.get(GENOMES, {}).items()}
            restore_alleles(handle, engine.genomes, alleles)
            saved = self.tables.get(_STOCKS, {})
            stocks = {name: (values, self.facts["layer_scales"][name]) for name, (_, values) in saved.items()}
            engine.formulas.restore(handle, self.facts.get("drivers", {}), stocks)
            counters = _native.new(
                "es_counters *", _counters(self.facts, engine.journal) | {"seed": engine.seed}
            )
            _native.check(lib.es_restore_finish(handle, counters))
        engine.interventions_done = arguments.whole(
            "interventions_done", self.facts["interventions_done"], high=due_by(self.scenario, engine.steps)
        )
        engine.ground_changed = bool(self.facts["ground_changed"])
        if engine.seed != own_seed:
            engine.changed("seed", old=own_seed, new=engine.seed)
        return engine


def _journal(saved: Mapping[str, Any]) -> Journal:
    return Journal(
        changes=[str(line) for line in saved.get("changes", ())],
        series=[(float(t), check_name("series", name), float(v)) for t, name, v in saved.get("series", ())],
        causes=[check_name("cause", cause) for cause in saved["causes"]],
    )


def _counters(facts: Mapping[str, Any], journal: Journal) -> dict[str, Any]:
    """The fields of an `es_counters`. A counter or a cause that the state lacks starts at 0."""
    tallies, causes = [], [*CAUSES, *journal.causes]
    for tally in facts["counters"]["species"]:
        deaths = [0] * len(causes)
        for cause, count in zip(facts.get("causes", _FIRST_CAUSES), tally["deaths"], strict=True):
            deaths[causes.index(cause)] += count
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
