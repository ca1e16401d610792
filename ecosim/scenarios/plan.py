"""All formulas of a scenario, checked against each other and put in the order in which C takes them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ecosim._base import units
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, brief, suggest
from ecosim._base.units import LENGTH, PLAIN, RATE
from ecosim.expressions import dates
from ecosim.expressions.formula import Formula, check, names_in
from ecosim.expressions.functions import look_up
from ecosim.expressions.graph import Graph
from ecosim.expressions.syntax import FormulaError
from ecosim.expressions.values import Value
from ecosim.scenarios.formulas import Choice, Driver, Process, Series
from ecosim.scenarios.vocabulary import HasFormulas, Vocabulary, columns_of
from ecosim.tables.declarations import TABLES, suits


@dataclass(frozen=True)
class Query:
    """An `es_query`."""

    table: str
    conditions: tuple[Formula, ...] = ()
    rate: Formula | None = None
    values: tuple[Formula, ...] = ()


@dataclass(frozen=True)
class PlannedLayer:
    """An `es_layer`."""

    number: int
    kind: int
    formula: Formula
    decay: Formula | None = None
    changes: bool = False
    """Whether it can change during a run."""
    changes_each_step: bool = False
    """Whether it can change in every step."""


class Plan:
    """Making one raises a `FormulaError` for the first fault."""

    def __init__(self, scenario: HasFormulas) -> None:
        self.graph, self._scenario = Graph(), scenario
        self._vocabulary = Vocabulary(
            self.graph, scenario, self._read_layer, lambda name: self._layer(name).number
        )
        self.crossings = self._vocabulary.crossings
        self._stocks = {name for process in scenario.processes.values() for name in process.deposit or ()}
        self.layers: dict[str, PlannedLayer] = {}
        """Each after those that it reads."""
        self._under_way: list[str] = []
        self.drivers = {name: self._driver(f"drivers.{name}", one) for name, one in scenario.drivers.items()}
        self._check_order_of_drivers()
        for name in scenario.layers:
            self._layer(name)
        self.processes = {
            name: self._process(f"processes.{name}", one) for name, one in scenario.processes.items()
        }
        self.series = {name: self._series(f"series.{name}", one) for name, one in scenario.series.items()}

    @property
    def parameter_inputs(self) -> range:
        """The numbers of the inputs that are parameters. The clock's come before, and the drivers after."""
        return range(lib.ES_CLOCK_INPUTS, lib.ES_CLOCK_INPUTS + len(self._scenario.parameters))

    def _now(self) -> int:
        """A hair past the time, so that a value which starts at a step's end is not missed by rounding."""
        return self.graph.node(
            "multiply", self.graph.node("input", detail=lib.ES_INPUT_TIME), self.graph.constant(1 + 1e-14)
        )

    def _driver(self, key: str, driver: Driver) -> Formula:
        g = self.graph
        if driver.value is not None:
            return check(g, self._vocabulary.of_world(), f"{key}.value", driver.value, PLAIN)
        try:
            points = driver.seconds(self._scenario.start)
        except ScenarioError as error:
            raise FormulaError(f"{key}.times", str(error)) from None
        op, time = (
            ("lines", g.node("input", detail=lib.ES_INPUT_TIME))
            if driver.interpolate
            else ("steps", self._now())
        )
        return Formula(f"{key}.values", g.node(op, time, detail=(*points, *(driver.values or ()))))

    def _check_order_of_drivers(self) -> None:
        """One that is written later would be read as 0 at first, which only its `start` shows to be meant."""
        g, first = self.graph, self.parameter_inputs.stop
        drivers = list(enumerate(self._scenario.drivers.items(), start=first))
        for place, formula in enumerate(self.drivers.values()):
            read = {g.nodes[n].detail for n in g.reach([formula.node]) if g.nodes[n].op == "input"}
            for number, (name, later) in drivers[place + 1 :]:
                if number in read and later.start is None:
                    lagged = "" if later.value is None else ", or give it a `start` to read its last value"
                    raise FormulaError(
                        formula.key, f"reads {name}, which is renewed later; write {name} above it{lagged}"
                    )

    def _read_layer(self, name: str, cell: int) -> Value:
        """A formula that changes in every step is computed where it is read, and not for the whole map."""
        planned, layer = self._layer(name), self._scenario.layers[name]
        if planned.kind == lib.ES_LAYER_FORMULA and planned.changes_each_step:
            return Value(self.graph.substitute(planned.formula.node, self.graph.node("row"), cell))
        node = self.graph.node("raster", cell, detail=lib.ES_TERRAIN_RASTERS + planned.number)
        has_numbers = layer.source is not None and not layer.classes
        in_32_bits = self.graph.node("grid", detail=f"{name} in 32 bits") if has_numbers else None
        return Value(node, PLAIN if layer.distance_to is None else LENGTH, layer.labels(), in_32_bits)

    def _layer(self, name: str) -> PlannedLayer:
        if name in self._under_way:
            chain = " → ".join((*self._under_way[self._under_way.index(name) :], name))
            raise FormulaError(f"layers.{name}", f"is computed from itself: {chain}")
        if name not in self.layers:
            self._under_way.append(name)
            planned = self._plan_layer(name)
            self.layers[name] = replace(planned, number=len(self.layers))
            self._under_way.pop()
        return self.layers[name]

    def _plan_layer(self, name: str) -> PlannedLayer:
        g, layer, key = self.graph, self._scenario.layers[name], f"layers.{name}"
        if layer.source is not None:
            return PlannedLayer(
                0, lib.ES_LAYER_SOURCE, self._source_number(name), changes=len(layer.sources()) > 1
            )
        part, source = (
            ("value", layer.value) if layer.value is not None else ("distance_to", layer.distance_to or 0)
        )
        # Beforehand: from deep within the formula, each would take much more of Python's stack.
        for other in filter(self._scenario.layers.__contains__, names_in(f"{key}.{part}", source)):
            self._layer(other)
        formula = check(g, self._vocabulary.of_cell(g.node("row")), f"{key}.{part}", source, PLAIN)
        if part == "value" and (layer.decay is not None or name in self._stocks):
            decay = (
                None
                if layer.decay is None
                else check(g, self._vocabulary.of_world(), f"{key}.decay", layer.decay, RATE)
            )
            return PlannedLayer(0, lib.ES_LAYER_STOCK, formula, decay, changes=True, changes_each_step=True)
        changes, each_step = map(any, zip((False, False), *self._changes_of(formula.node), strict=True))
        kind = lib.ES_LAYER_FORMULA if part == "value" else lib.ES_LAYER_DISTANCE
        return PlannedLayer(0, kind, formula, changes=changes, changes_each_step=each_step)

    def _changes_of(self, root: int) -> Iterator[tuple[bool, bool]]:
        """For each input and raster that a node reads: whether it can change, and whether in every step."""
        layers = {lib.ES_TERRAIN_RASTERS + layer.number: layer for layer in self.layers.values()}
        for op, _, detail in (self.graph.nodes[number] for number in self.graph.reach([root])):
            if op == "input":
                yield True, detail not in self.parameter_inputs and detail != lib.ES_INPUT_MONTH_DAY
            elif op == "raster" and detail in layers:
                yield layers[detail].changes, layers[detail].changes_each_step
            elif op == "raster":
                yield detail == lib.ES_RASTER_GROUND, False

    def _source_number(self, name: str) -> Formula:
        """Which of a layer's sources holds now, in the order in which they are written."""
        g, key, starts = self.graph, f"layers.{name}.source", list(self._scenario.layers[name].sources())
        if starts == [""]:
            return Formula(key, g.zero)
        yearly = any(map(dates.is_month_day, starts))
        try:
            points = [
                dates.month_day(one)
                if yearly
                else dates.simulated_time(0 if one == "0" else one, self._scenario.start)
                for one in starts
            ]
        except ScenarioError as error:
            raise FormulaError(key, f"each key {error}") from None
        if not points or len(set(points)) < len(points):
            raise FormulaError(key, "needs one source for each time")
        order = sorted(range(len(points)), key=points.__getitem__)
        if not yearly and points[order[0]] > 0:
            raise FormulaError(key, f"has none for the start; its first is from {starts[order[0]]}")
        # Until the first of a year's sources, the last one of the year before holds.
        sorted_points, numbers = [-1e300, *sorted(points)], [order[-1], *order]
        now = g.node("input", detail=lib.ES_INPUT_MONTH_DAY) if yearly else self._now()
        return Formula(
            key, look_up(g, "steps", now, sorted_points, [g.constant(number) for number in numbers])
        )

    def query(self, key: str, choice: Choice) -> Query:
        """The rows that a rule or a series goes over."""
        if not suits(TABLES[choice.table].only, self._scenario.model):
            raise FormulaError(f"{key}.table", f"the {self._scenario.model} model has no {choice.table}")
        g, conditions = (
            self.graph,
            [] if choice.species is None else [self._is_among(f"{key}.species", choice)],
        )
        if choice.when is not None:
            when = self.formula(choice.table, f"{key}.when", choice.when, PLAIN)
            if 0 < (g.value_of(when.node) or 0) < 1:
                raise FormulaError(when.key, f"is always true; for a chance, write random() < {choice.when}")
            # What it asks of the whole world goes first, since that can spare the pass over the rows.
            parts = g.conjuncts(when.node)
            of_world, of_row = (
                g.all_of(part for part in parts if bool(g.depends_on[part]) == own) for own in (False, True)
            )
            conditions = [replace(when, node=of_world), *conditions, replace(when, node=of_row)]
        return Query(choice.table, tuple(one for one in conditions if one.node != g.one))

    def formula(self, table: str, key: str, source: str | float, wanted: units.Dimension | None) -> Formula:
        """One about each row of a table."""
        return check(self.graph, self._vocabulary.of_table(table), key, source, wanted)

    def _is_among(self, key: str, choice: Choice) -> Formula:
        g, column = self.graph, TABLES[choice.table].kind_column
        if not column:
            raise FormulaError(key, f"the {choice.table} have no species")
        labels = columns_of(self._scenario, choice.table)[column].labels or ()
        for name in choice.species or ():
            if name not in labels:
                hint = f'write table = "{name}"' if name in TABLES else suggest(name, labels)
                raise FormulaError(key, f"unknown species {brief(name)}; {hint}")
        kind = g.node("column", detail=column)
        return Formula(
            key,
            g.any_of(g.node("equal", kind, g.constant(labels.index(name))) for name in choice.species or ()),
        )

    def _process(self, key: str, process: Process) -> Query:
        if process.kill is not None and not TABLES[process.table].kill_order:
            raise FormulaError(f"{key}.kill", f"the {process.table} cannot be killed")
        rate = (
            None if process.rate is None else self.formula(process.table, f"{key}.rate", process.rate, RATE)
        )
        if rate and (self.graph.value_of(rate.node) or 0) < 0:
            raise FormulaError(rate.key, "cannot be negative")
        values = (
            *(
                self._setting(f"{key}.set.{name}", process.table, name, source)
                for name, source in (process.set or {}).items()
            ),
            *(
                self._deposit(f"{key}.deposit.{name}", process.table, name, source)
                for name, source in (process.deposit or {}).items()
            ),
            *self._direction(f"{key}.steer", process),
        )
        return replace(self.query(key, process), rate=rate, values=values)

    def _setting(self, key: str, table: str, name: str, source: str | float) -> Formula:
        columns = columns_of(self._scenario, table)
        if name not in columns:
            hint = suggest(name, [own for own in columns if columns[own].editable])
            raise FormulaError(key, f"the {table} have no such column; declare it under [columns], or {hint}")
        if not (column := columns[name]).editable:
            raise FormulaError(key, f"{table}.{name} cannot be edited")
        formula = check(
            self.graph, self._vocabulary.of_table(table), key, source, column.dimension, column.labels
        )
        return replace(
            formula, node=self.graph.node("divide", formula.node, self.graph.constant(column.size))
        )

    def _deposit(self, key: str, table: str, name: str, source: str | float) -> Formula:
        if name not in self.layers:
            raise FormulaError(key, f"unknown layer; {suggest(name, self.layers)}")
        if self.layers[name].kind != lib.ES_LAYER_STOCK:
            raise FormulaError(
                key, f'only a layer with a `value` takes deposits; make one with value = "{name}"'
            )
        return self.formula(table, key, source, PLAIN)

    def _direction(self, key: str, process: Process) -> tuple[Formula, ...]:
        if process.steer is None:
            return ()
        if self._scenario.model == "wildlife":
            raise FormulaError(key, "wild animals cannot be steered; add a term to their movement.selection")
        if process.table != "animals":
            raise FormulaError(key, "only animals can be steered")
        east = self.formula("animals", f"{key}[0]", process.steer[0], None)
        is_zero = self.graph.value_of(east.node) == 0
        return east, self.formula(
            "animals", f"{key}[1]", process.steer[1], None if is_zero else east.dimension
        )

    def _series(self, key: str, series: Series) -> Query:
        kind = series.kind()
        value = self.formula(
            series.table, f"{key}.{kind}", getattr(series, kind), PLAIN if kind == "count" else None
        )
        return replace(self.query(key, series), values=(value,))


def has_formulas(scenario: HasFormulas) -> bool:
    return bool(
        scenario.model == "wildlife"
        or scenario.layers
        or scenario.drivers
        or scenario.processes
        or scenario.series
    )
