"""The names that a scenario's formulas can use, and what each stands for."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Protocol

from ecosim._base import _native, units
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, suggest
from ecosim._base.units import AREA, ENERGY, LENGTH, PLAIN, TIME, Dimension
from ecosim.expressions.graph import Graph
from ecosim.expressions.values import Meaning, Names, Scope, Value
from ecosim.scenarios.columns import OwnColumn
from ecosim.scenarios.formulas import Driver, Layer, Process, Series
from ecosim.scenarios.genomes import HETEROZYGOSITY, HasGenome, genome_columns
from ecosim.tables.codes import GROUND
from ecosim.tables.declarations import TABLES, suits
from ecosim.tables.table import describe_column

_CLOCK = {
    "time": (lib.ES_INPUT_TIME, TIME),
    "day_of_year": (lib.ES_INPUT_DAY_OF_YEAR, PLAIN),
    "hour_of_day": (lib.ES_INPUT_HOUR_OF_DAY, PLAIN),
}
Entries = Iterator[tuple[str, Meaning]]
LayerReader = Callable[[str, int], Value]
"""Gives a layer's value at the node of a cell."""


class HasFormulas(Protocol):
    """What of a `Scenario` its formulas depend on."""

    @property
    def model(self) -> str: ...
    @property
    def dt(self) -> float: ...
    @property
    def start(self) -> str | None: ...
    @property
    def parameters(self) -> Mapping[str, float]: ...
    @property
    def columns(self) -> Mapping[str, OwnColumn]: ...
    @property
    def layers(self) -> Mapping[str, Layer]: ...
    @property
    def drivers(self) -> Mapping[str, Driver]: ...
    @property
    def processes(self) -> Mapping[str, Process]: ...
    @property
    def series(self) -> Mapping[str, Series]: ...
    @property
    def species(self) -> Mapping[str, HasGenome]: ...
    def gene_names(self) -> list[str]: ...
    def labels(self) -> dict[str, tuple[str, ...]]: ...


@dataclass(frozen=True)
class ColumnFacts:
    """What a formula must know of a column."""

    editable: bool = True
    labels: tuple[str, ...] | None = None
    size: float = 1
    """Of its unit, in metres, kilograms, seconds and joules."""
    dimension: Dimension = PLAIN
    in_32_bits: bool = True


def _size_and_dimension(unit: str) -> tuple[float, Dimension]:
    try:
        return units.unit(unit)
    except ScenarioError:
        return 1, PLAIN  # such as microlitres, which formulas lack


@lru_cache(maxsize=64)  # every point of a sweep asks dozens of times
def _declared_columns(
    table: str, model: str, genes: tuple[str, ...], labels: tuple[tuple[str, tuple[str, ...]], ...]
) -> Mapping[str, ColumnFacts]:
    return {
        name: ColumnFacts(
            bool(info.editable),
            describe_column(info, dict(labels)).labels,
            *_size_and_dimension(_native.text(info.unit)),
            info.type == lib.ES_F32,
        )
        for name, info in TABLES[table].columns.items()
        if not (info.internal or info.when or info.width_in or info.width > 1)
        and (not info.optional or name in genes)
        and suits(info.only, model)
    }


def columns_of(scenario: HasFormulas, table: str) -> dict[str, ColumnFacts]:
    """Those with one value a row that are not internal, genes and the user's own among them."""
    genes = tuple(scenario.gene_names()) if table == "animals" else ()
    found = dict(_declared_columns(table, scenario.model, genes, tuple(scenario.labels().items())))
    own = {
        name: ColumnFacts(labels=one.labels, in_32_bits=one.dtype == "float32")
        for name, one in scenario.columns.items()
        if one.table == table
    }
    fixed = dict(genome_columns(scenario.species)).keys() & {HETEROZYGOSITY}
    return found | {name: ColumnFacts(name not in fixed) for name in genes if name not in found} | own


def _gathered(*groups: Iterable[tuple[str, Meaning]]) -> Names:
    names: dict[str, list[Meaning]] = {}
    for group in groups:
        for name, meaning in group:
            names.setdefault(unicodedata.normalize("NFKC", name), []).append(meaning)  # as Python reads names
    return names


class Vocabulary:
    """Makes the scope of each kind of formula."""

    def __init__(
        self,
        graph: Graph,
        scenario: HasFormulas,
        read_layer: LayerReader,
        number_of_layer: Callable[[str], int],
    ) -> None:
        self._graph, self._scenario, self._read_layer = graph, scenario, read_layer
        self._number_of_layer, self._forages = number_of_layer, scenario.labels()["forage"]
        self.crossings = {"crosses": 0, "crossed": 0}
        """A bit for each layer that a formula has asked about with that function."""
        self._world = list(self._world_names())
        self._scopes: dict[str, Scope] = {}

    def _fixed(self, kind: str, value: float, dimension: Dimension = PLAIN) -> Meaning:
        return Meaning(kind, lambda: Value(self._graph.constant(value), dimension))

    def labelled(self, name: str, value: Value) -> Value:
        """Messages then show it under that name."""
        if self._graph.value_of(value.node) is None:
            self._graph.labels.setdefault(value.node, name)
        return value

    def _input(self, name: str, index: int, dimension: Dimension = PLAIN) -> Value:
        return self.labelled(name, Value(self._graph.node("input", detail=index), dimension))

    def _world_names(self) -> Entries:
        yield from ((name, self._fixed("a unit", *unit)) for name, unit in units.UNITS.items())
        yield "pi", self._fixed("the number π", math.pi)
        yield "dt", self._fixed("the length of a step", self._scenario.dt, TIME)
        for name, (index, dimension) in _CLOCK.items():
            yield name, Meaning("the clock's", partial(self._input, name, index, dimension))
        inputs = [
            *((name, "a parameter") for name in self._scenario.parameters),
            *((name, "a driver") for name in self._scenario.drivers),
        ]
        for index, (name, kind) in enumerate(inputs, start=lib.ES_CLOCK_INPUTS):
            yield name, Meaning(kind, partial(self._input, name, index))

    def _column(self, op: str, name: str, facts: ColumnFacts) -> Value:
        node = self._graph.node(
            "multiply", self._graph.node(op, detail=name), self._graph.constant(facts.size)
        )
        in_32_bits = self._graph.one if facts.in_32_bits and facts.size == 1 else None
        return self.labelled(
            f"other.{name}" if op == "partner" else name,
            Value(node, facts.dimension, facts.labels, in_32_bits),
        )

    def _columns(self, table: str, op: str) -> dict[str, Meaning]:
        facts = columns_of(self._scenario, table)
        return {name: Meaning("a column", partial(self._column, op, name, facts[name])) for name in facts}

    def _slope(self, cell: int) -> Value:
        g = self._graph
        angle = g.node("atan2", g.node("gradient", cell, detail=lib.ES_RASTER_ELEVATION), g.one)
        return Value(g.node("multiply", angle, g.constant(180 / math.pi)))

    def _place_names(self, cell: Callable[[], int]) -> Entries:
        g = self._graph
        terrain: dict[str, Callable[[int], Value]] = {
            "elevation": lambda at: Value(
                g.node("raster", at, detail=lib.ES_RASTER_ELEVATION), LENGTH, in_32_bits=g.one
            ),
            "ground": lambda at: Value(g.node("raster", at, detail=lib.ES_RASTER_GROUND), labels=GROUND),
            "slope": self._slope,
        }

        def at_cell(name: str, read: Callable[[int], Value]) -> Value:
            return self.labelled(name, read(cell()))

        for name, read in terrain.items():
            yield name, Meaning("the terrain's", partial(at_cell, name, read))
        for name in self._scenario.layers:
            yield name, Meaning("a layer", partial(at_cell, name, partial(self._read_layer, name)))

    def patch_under(self, place: Mapping[str, Meaning], forage: str) -> int:
        """The node of the number of a forage's patch at the `x` and `y` of a row or a cell."""
        raster = lib.ES_TERRAIN_RASTERS + len(self._scenario.layers) + self._forages.index(forage)
        return self._graph.node("cell", place["x"].value().node, place["y"].value().node, detail=raster)

    def _forage_names(self, place: Mapping[str, Meaning]) -> Entries:
        def read(name: str) -> Value:
            g, patch = self._graph, self.patch_under(place, name)
            return self.labelled(
                name, Value(g.node("raster", patch, detail=g.nodes[patch].detail), ENERGY / AREA)
            )

        return ((name, Meaning("a forage", partial(read, name))) for name in self._forages)

    def _distance_home(self, columns: Mapping[str, Meaning]) -> Value:
        g = self._graph
        node = {name: columns[name].value().node for name in ("x", "y", "home_x", "home_y", "settled")}
        east, north = (g.node("subtract", node[axis], node[f"home_{axis}"]) for axis in "xy")
        squared = g.node("add", g.node("multiply", east, east), g.node("multiply", north, north))
        distance = g.node("select", node["settled"], g.node("sqrt", squared), g.zero)
        return self.labelled("distance_home", Value(distance, LENGTH))

    def _row_names(self, table: str, columns: Mapping[str, Meaning]) -> Entries:
        """Its columns, and all that follows from its place."""
        yield from columns.items()
        yield from self._place_names(
            lambda: self._graph.node("cell", columns["x"].value().node, columns["y"].value().node)
        )
        yield from self._forage_names(columns)
        if self._is_wild(table):
            yield "distance_home", Meaning("the distance to its home", partial(self._distance_home, columns))

    def _is_wild(self, table: str) -> bool:
        return (table, self._scenario.model) == ("animals", "wildlife")

    def crossing(self, kind: str, bits: int) -> Callable[[str], Value]:
        """What `crosses` or `crossed` gives for a layer, from the node that has a bit for each."""

        def read(name: str) -> Value:
            g, layers = self._graph, self._scenario.layers
            if name not in layers or layers[name].classes:
                hint = (
                    suggest(name, layers)
                    if name and name not in layers
                    else "make one, as with value = 'cover == \"road\"'"
                )
                raise ScenarioError(f"must be the name of a layer that is 0 off what is crossed; {hint}")
            if (number := self._number_of_layer(name)) >= lib.ES_CROSSABLE_LAYERS:
                raise ScenarioError(f"only the first {lib.ES_CROSSABLE_LAYERS} layers can be crossed")
            self.crossings[kind] |= 1 << number
            shifted, higher = (
                g.node("floor", g.node("multiply", bits, g.constant(2.0**-n))) for n in (number, number + 1)
            )
            bit = g.node("subtract", shifted, g.node("add", higher, higher))
            return self.labelled(f"{kind}({name})", Value(bit))

        return read

    def of_table(self, table: str) -> Scope:
        """For a formula about each row."""
        if table not in self._scopes:
            self._scopes[table] = self.of_table_with(table, {})
        return self._scopes[table]

    def of_table_with(self, table: str, given: Mapping[str, Meaning]) -> Scope:
        """As `of_table`, with some names beside its columns or in their place."""
        own, other = self._columns(table, "column"), self._columns("animals", "other")
        own, shared = own | {name: given[name] for name in given if name in own}, own.keys()
        absent = {
            name: f"it is a column of the {one.table}, not of the {table}"
            for name, one in self._scenario.columns.items()
        }
        crossings = {}
        if self._is_wild(table):
            absent |= dict.fromkeys(("step_length", "cos_turn"), "only `selection` knows a candidate step")
            crossings["crossed"] = self.crossing("crossed", self._graph.node("column", detail="crossings"))
        extra = [(name, meaning) for name, meaning in given.items() if name not in shared]
        names = _gathered(self._row_names(table, own), extra, self._world)
        return Scope(names, _gathered(self._row_names("animals", other)), own, absent, crossings=crossings)

    def of_partner(self) -> Scope:
        """The names of the animal that a stage pairs with each row."""
        return Scope(_gathered(self._row_names("animals", self._columns("animals", "partner"))))

    def of_cell(self, cell: int, *, with_forage: bool = False) -> Scope:
        """For a formula about each cell, at the node of a cell."""
        g = self._graph

        def centre(axis: str) -> Value:
            columns, size = g.node("grid", detail="columns"), g.node("grid", detail="cell_size")
            place = (
                g.node("modulo", cell, columns)
                if axis == "x"
                else g.node("floor", g.node("divide", cell, columns))
            )
            return Value(g.node("multiply", g.node("add", place, g.constant(0.5)), size), LENGTH)

        centres = [(axis, Meaning("the cell's centre", partial(centre, axis))) for axis in "xy"]
        absent = dict.fromkeys(columns_of(self._scenario, "animals"), "a cell knows nothing of the animals")
        absent |= dict.fromkeys(self._forages, "layers and forage cannot follow forage")
        forage = self._forage_names(dict(centres)) if with_forage else ()
        return Scope(_gathered(centres, self._place_names(lambda: cell), forage, self._world), absent=absent)

    def of_world(self) -> Scope:
        """For a formula that has one value for the whole world."""
        local = [*columns_of(self._scenario, "animals"), *(name for name, _ in self._place_names(int))]
        local += self._forages
        absent = dict.fromkeys(local, "this is one number for the whole world, which has no place and no row")
        return Scope(_gathered(self._world), row={"id": self._fixed("", 0)}, absent=absent)
