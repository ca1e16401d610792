"""Hands a scenario's formulas to C, and reads their state."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base import _native, units
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError
from ecosim.engine.journal import Journal
from ecosim.expressions import dates
from ecosim.expressions.checker import name_key
from ecosim.expressions.formula import Formula
from ecosim.expressions.program import Layout, Program
from ecosim.scenarios import Scenario
from ecosim.scenarios.formulas import Process
from ecosim.scenarios.intervals import interval_of
from ecosim.scenarios.model import plan_of
from ecosim.scenarios.plan import Plan, PlannedLayer, Query, has_formulas
from ecosim.tables.declarations import TABLES
from ecosim.tables.table import DTYPES, NativeTable
from ecosim.terrain import Terrain


def _interval(scenario: Scenario, every: str | None) -> int:
    return 1 if every is None else interval_of(scenario, units.measured(every, units.TIME))


def set_inputs(handle: Any, scenario: Scenario) -> None:
    start, values = (
        dates.seconds_since_1970(scenario.start or dates.DEFAULT_START),
        list(scenario.parameters.values()),
    )
    _native.check(lib.es_sim_set_inputs(handle, start, len(values), values))


class Compiler:
    """Makes the programs of a plan for one simulation's tables and terrain, and keeps them alive."""

    def __init__(self, plan: Plan, tables: Mapping[str, NativeTable], terrain: Terrain) -> None:
        self.plan, self._tables = plan, tables
        self._grid = {"columns": terrain.ground.shape[1], "cell_size": terrain.cell_size}
        self._grid |= {f"{name} in 32 bits": one.dtype == np.float32 for name, one in terrain.layers.items()}
        self._programs: list[Program] = []

    def program(self, formulas: Sequence[Formula | None], table: str = "animals") -> Any:
        """NULL for none."""
        if not (given := [formula for formula in formulas if formula]):
            return _native.NULL
        layout = Layout(self._tables[table].numbers, self._tables["animals"].numbers, self._grid)
        self._programs.append(Program(self.plan.graph, given, layout))
        return self._programs[-1].pointer

    def query(self, query: Query) -> dict[str, Any]:
        """The fields of an `es_query`."""
        return {
            "table": TABLES[query.table].number,
            "conditions": [self.program([condition], query.table) for condition in query.conditions],
            "rate": self.program([query.rate], query.table),
            "values": self.program(query.values, query.table),
        }


class Formulas:
    """Owns all that a simulation's drivers, layers, rules and series point to. Its user holds the engine."""

    def __init__(
        self,
        handle: Any,
        scenario: Scenario,
        tables: Mapping[str, NativeTable],
        terrain: Terrain,
        journal: Journal,
    ) -> None:
        self._shape, self._drivers = terrain.ground.shape, tuple(scenario.drivers)
        self._sources = {
            name: terrain.layers[name] for name, layer in scenario.layers.items() if layer.source is not None
        }
        self.layers: dict[str, PlannedLayer] = {}
        set_inputs(handle, scenario)
        if not has_formulas(scenario):
            return
        self.compiler = compiler = Compiler(plan := plan_of(scenario), tables, terrain)
        self.layers = plan.layers
        self._names = {name: _native.new("char[]", name.encode()) for name in plan.layers}
        for name, driver in scenario.drivers.items():
            fields = (
                compiler.program([plan.drivers[name]]),
                _interval(scenario, driver.every),
                driver.start or 0,
            )
            _native.check(lib.es_sim_add_driver(handle, _native.new("es_driver *", fields)))
        for name in plan.layers:
            _native.check(lib.es_sim_add_layer(handle, _native.new("es_layer *", self._layer(name))))
        for name, process in scenario.processes.items():
            fields_of_rule = self._process(
                name, process, tables[process.table], _interval(scenario, process.every)
            )
            fields_of_rule["cause"] = 0 if process.kill is None else journal.add_cause(process.kill)
            _native.check(lib.es_sim_add_process(handle, _native.new("es_process *", fields_of_rule)))
        for name, series in scenario.series.items():
            kind = getattr(lib, f"ES_SERIES_{series.kind().upper()}")
            _native.check(
                lib.es_sim_add_series(
                    handle, _native.new("es_series *", (compiler.query(plan.series[name]), kind))
                )
            )

    def _layer(self, name: str) -> dict[str, Any]:
        planned, program = self.layers[name], self.compiler.program
        fields = {
            "name": self._names[name],
            "kind": planned.kind,
            "program": program([planned.formula]),
            "decay": program([planned.decay]),
            "sampled": planned.changes,
        }
        if (source := self._sources.get(name)) is None:
            return fields
        if source.shape[1:] != self._shape or not source.flags.c_contiguous:
            raise ScenarioError(f"layers.{name}: does not lie on the world's grid")
        code = next(code for code, dtype in DTYPES.items() if dtype == source.dtype)
        return fields | {"source": _native.pointer(source), "source_count": len(source), "source_type": code}

    def _process(self, name: str, process: Process, table: NativeTable, every: int) -> dict[str, Any]:
        columns = [table.numbers[column] for column in process.set or ()]
        deposits = [self.layers[layer].number for layer in process.deposit or ()]
        return {
            "query": self.compiler.query(self.compiler.plan.processes[name]),
            "every": every,
            "key": name_key(f"processes.{name}"),
            "columns": columns,
            "column_count": len(columns),
            "deposits": deposits,
            "deposit_count": len(deposits),
            "steers": process.steer is not None,
            "carcass": process.carcass,
        }

    def drivers(self, handle: Any) -> dict[str, float]:
        values = lib.es_sim_drivers(handle)
        return {name: values[index] for index, name in enumerate(self._drivers)}

    def layer(self, handle: Any, name: str) -> NDArray[Any]:
        """A view of its present values."""
        number, data = _native.new("int32_t *"), _native.new("void **")
        _native.check(lib.es_layer_view(handle, self.layers[name].number, number, data))
        if name in self._sources:
            return np.asarray(self._sources[name][number[0]])
        return _native.view(data[0], lib.es_view_release, np.float64, self._shape)

    def stocks(self, handle: Any) -> dict[str, tuple[NDArray[Any], float]]:
        """The layers that take deposits: a view of each, and the factor by which that has decayed."""
        found, scale = {}, _native.new("double *")
        for name, layer in self.layers.items():
            if data := lib.es_stock_view(handle, layer.number, scale):
                found[name] = _native.view(data, lib.es_view_release, np.float64, self._shape), scale[0]
        return found

    def restore(
        self, handle: Any, drivers: Mapping[str, float], stocks: Mapping[str, tuple[NDArray[Any], float]]
    ) -> None:
        values = [drivers[name] for name in self._drivers]
        _native.check(lib.es_restore_drivers(handle, len(values), values))
        for name, layer in self.layers.items():
            if layer.kind == lib.ES_LAYER_STOCK:
                cells = np.ascontiguousarray(stocks[name][0], np.float64).reshape(self._shape)
                _native.check(
                    lib.es_restore_stock(
                        handle, layer.number, _native.pointer(cells, "double"), stocks[name][1]
                    )
                )


def run_query(handle: Any, compiler: Compiler, query: Query) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """The rows that meet its conditions, and for each of its formulas their values."""
    count, rows, values = _native.new("int32_t *"), _native.new("int32_t **"), _native.new("double **")
    _native.check(
        lib.es_sim_query(handle, _native.new("es_query *", compiler.query(query)), count, rows, values)
    )
    return (
        np.array(_native.view(rows[0], lambda _: None, np.int32, (count[0],))),
        np.array(_native.view(values[0], lambda _: None, np.float64, (len(query.values), count[0]))),
    )
