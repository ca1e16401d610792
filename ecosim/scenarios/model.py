"""The scenario as a whole, and the checks that span its tables.

`Scenario` has the keys of the thesis model. `wildlife/model.py` derives that of the wildlife model from it.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import ValidationError, field_validator, model_validator

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, brief, suggest
from ecosim._base.validation import explain
from ecosim.expressions.dates import DEFAULT_START, dates_after, seconds_after
from ecosim.expressions.syntax import FormulaError
from ecosim.scenarios.bees import BUSH, Bees, Hive, Plant, check_kinds
from ecosim.scenarios.columns import OwnColumn, check_column_name
from ecosim.scenarios.fields import (
    BY_EDIT,
    Amount,
    Named,
    Section,
    Several,
    Share,
    key,
    problem,
)
from ecosim.scenarios.formulas import AllSeries, Date, Drivers, Layers, Parameters, Processes
from ecosim.scenarios.genomes import genome_columns
from ecosim.scenarios.intervention_checks import check_interventions, with_victim_formulas
from ecosim.scenarios.interventions import Intervention, with_numbers
from ecosim.scenarios.palette import usual_colors
from ecosim.scenarios.parameters import Numbers, with_parameters
from ecosim.scenarios.plan import Plan, has_formulas
from ecosim.scenarios.rules import DEFAULTS, Food, Rules
from ecosim.scenarios.schedule import turns_until
from ecosim.scenarios.species import STILL_FOODS, Founders, Genes, Species, check_diet, check_gene_ranges
from ecosim.scenarios.toml_text import commented_toml
from ecosim.scenarios.world import World
from ecosim.tables.declarations import TABLES, suits

_MOST_OWN_COLUMNS = 64
_BY_PARAMETER = "use one of `parameters` in its formulas, and set that"


if TYPE_CHECKING:
    import pandas as pd

    ModelName = Literal["thesis", "wildlife"]
else:
    ModelName = Literal["thesis"]  # a subclass has the other


@with_parameters("", first=("description", "model", "duration", "dt", "founders", "mutation_rate"))
class Scenario(Numbers):
    """All the settings of a simulation, in either model. A scenario has been checked, and cannot change.

    Make one with `ecosim.scenario`, and a changed copy with `replace`. Its keys are attributes, as in
    `scenario.species["wolf"].count`.
    """

    if TYPE_CHECKING:
        dt: float

    description: str = key("", "one line that says what the scenario is about")
    model: ModelName = key(
        "thesis", 'the model that the animals follow: "thesis" or "wildlife"', start_only=""
    )
    duration: Amount = key(1000.0, "the length of a run, unless it is given another", "s")
    founders: Founders = key(
        "sets",
        'founders draw each gene from its "sets" of values, or all get its "single" value',
        start_only=BY_EDIT,
    )
    mutation_rate: Share = key(0.0, "the chance that each gene of a child mutates")
    start: Date | None = key(None, f"the date of time 0; unset, {DEFAULT_START}", start_only="")
    parameters: Parameters = key({}, "a number of your own, which formulas read by its name")
    world: World = key(DEFAULTS, "", start_only="use `set_ground`")
    rules: Rules = key(DEFAULTS, "")
    food: Food = key(DEFAULTS, "")
    species: Named[Species] = key({}, "")
    bees: Bees = key(DEFAULTS, "")
    hives: Named[Hive] = key({}, "", start_only="use `spawn`, `kill` or `edit`")
    plants: Named[Plant] = key({}, "")
    columns: Named[OwnColumn] = key({}, "")
    layers: Layers = key({}, "", start_only=_BY_PARAMETER)
    drivers: Drivers = key({}, "", start_only=_BY_PARAMETER)
    processes: Processes = key({}, "", start_only=_BY_PARAMETER)
    series: AllSeries = key({}, "", start_only=_BY_PARAMETER)
    interventions: Several[Intervention] = key((), "changes at set times", start_only="")

    def replace(self, changes: Mapping[str, Any]) -> "Scenario":
        """Return a copy with some keys changed.

        Args:
            changes: New values by dotted key, as in `{"species.wolf.count": 50}`, or as nested dicts. None
                unsets a key, or removes a species.
        """
        from ecosim.scenarios.loader import apply_changes

        return apply_changes(self, changes)

    def to_dict(self) -> dict[str, Any]:
        """Every key that is set, as nested dicts that `ecosim.scenario` takes."""
        return self.model_dump(exclude_none=True)

    def to_toml(self) -> str:
        """The text of a TOML file that holds the whole scenario, with units and meanings as comments."""
        return commented_toml(self)

    def describe(self) -> "pd.DataFrame":
        """A table for the methods of a paper, with a row for each key that has an effect.

        Its columns are `section`, `key`, `value`, `unit` and `meaning`.
        """
        from ecosim.scenarios.description import methods_table

        return methods_table(self)

    def palette(self) -> dict[str, str]:
        """The colour of each species in plots and legends, as "#rrggbb"."""
        usual = usual_colors(self.model, self.species)
        return {name: species.color or usual[name] for name, species in self.species.items()}

    def gene_names(self) -> list[str]:
        """The names of the animals' columns that are inherited or come from a genome.

        They are the genes and markers of the thesis model, the heritable columns, and the columns that
        genomes fill.
        """
        markers = {name: None for species in self.species.values() for name in species.markers}
        held = {name for species in self.species.values() for name in species.all_genes()}
        traits = dict(genome_columns(self.species))
        built_in = [name for name, field in Genes.model_fields.items() if field.is_required() or name in held]
        heritable = [name for name, column in self.columns.items() if column.heritable]
        return list(dict.fromkeys([*built_in, *markers, *heritable, *traits]))

    def kinds(self) -> dict[str, tuple[str, int]]:
        """The names that `spawn` and `kill` take, each with its table and its code in that table.

        The code is -1 where a table holds only one kind, as that of the bushes does.
        """
        food = {name: (name, -1) for name in ("bushes", "carrots")}
        named: dict[str, Mapping[str, Section]] = {
            "flowers": self.plants,
            "hives": self.hives,
            "animals": self.species,
        }
        coded = {name: (table, code) for table, names in named.items() for code, name in enumerate(names)}
        return food | ({"bees": ("bees", -1)} if self.hives else {}) | coded

    def labels(self) -> dict[str, tuple[str, ...]]:
        """The names of the codes of "species", "plants", "hives" and "forage", in the order of the codes.

        In a scenario with hives, berry bushes blossom, and are the last of the plants.
        """
        plants = (*self.plants, *((BUSH,) if self.hives else ()))
        return {"species": tuple(self.species), "plants": plants, "hives": tuple(self.hives), "forage": ()}

    def dates(self, seconds: Any) -> Any:
        """Turn seconds since the start into dates, as `numpy.datetime64` values.

        Args:
            seconds: One number, or an array of them. NaN gives NaT.
        """
        return dates_after(self.start or DEFAULT_START, seconds)

    def seconds(self, dates: Any) -> Any:
        """Turn dates into seconds since the start.

        Args:
            dates: A date, a time since the start such as "3 years", or a list or array of them. A number is
                taken to be seconds already.
        """
        return seconds_after(self.start or DEFAULT_START, dates)

    def schedule(self) -> list[tuple[int, int]]:
        """When the interventions happen, as pairs of a step and an index in `interventions`, in their order.

        An intervention that repeats is listed each time, up to `duration`.
        """
        return turns_until(self, round(self.duration / self.dt))

    def _plan(self) -> Plan:
        return Plan(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Scenario):
            return NotImplemented
        return self.__dict__ == other.__dict__ and orders(self) == orders(other)

    def __hash__(self) -> int:
        return hash(tuple(self.__dict__.values()))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from the first release holds a stored terrain beside the keys, not within its world."""
        super().__setstate__(state | {"__pydantic_private__": None})
        if terrain := (state.get("__pydantic_private__") or {}).get("_terrain"):
            from ecosim.terrain.builder import BuiltWorld

            self.__dict__["world"] = BuiltWorld.of(self.world, terrain)

    def _repr_html_(self) -> str:
        from ecosim.report.cards import scenario_card

        return scenario_card(self)

    def __repr__(self) -> str:
        founders = ", ".join(f"{species.count} {name}" for name, species in self.species.items())
        if bees := sum(hive.count * hive.bees for hive in self.hives.values()):
            founders += f"{founders and ', '}{bees} bees"
        return f"<Scenario: {founders or 'no animals'}; {self.food.bushes.count} bushes; {self.duration:g} s>"

    __str__ = __repr__

    @classmethod
    def _place_of(cls, name: str, values: Mapping[str, Any]) -> str | None:
        if name == "seed":
            return "a run's seed is given by `Simulation(seed=)` or --seed, and the landscape's by world.seed"
        return super()._place_of(name, values)

    @field_validator("interventions")
    @classmethod
    def _read_settings(cls, interventions: tuple[Intervention, ...]) -> tuple[Intervention, ...]:
        return tuple(with_numbers(cls, interventions))

    @model_validator(mode="after")
    def _check_species(self) -> Self:
        if len(self.species) > lib.ES_MAX_SPECIES:
            raise problem("species", f"there can be {lib.ES_MAX_SPECIES} at most, not {len(self.species)}")
        for name, species in self.species.items():
            if name in STILL_FOODS or "." in name or not name.strip() or not name.isprintable():
                raise problem(
                    f"species.{name}", "the name must be printable, have no dot, and not be a food's"
                )
            self._check_one_species(name, species)
        if len(self.gene_names()) > lib.ES_MAX_GENES:
            raise problem("species", f"there can be {lib.ES_MAX_GENES} genes, markers and traits in all")
        return self

    def _check_one_species(self, name: str, species: Species) -> None:
        check_diet(name, species, self.species)
        check_gene_ranges(name, species, species.founders or self.founders)
        for marker in species.markers:
            check_column_name(self.model, f"species.{name}.markers.{marker}", "animals", marker)
            if marker in self.columns:
                raise problem(f"columns.{marker}", f"is also a marker of {name}")

    @model_validator(mode="after")
    def _check_bees(self) -> Self:
        check_kinds(self.plants, self.hives, self.species)
        return self

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        for name, column in self.columns.items():
            if not suits(TABLES[column.table].only, self.model):
                raise problem(f"columns.{name}.table", f"the {self.model} model has no {column.table}")
            check_column_name(self.model, f"columns.{name}", column.table, name)
        if len(self.columns) > _MOST_OWN_COLUMNS:
            raise problem("columns", f"there can be {_MOST_OWN_COLUMNS} at most")
        return self

    @model_validator(mode="after")
    def _check_genomes(self) -> Self:
        markers = {name for species in self.species.values() for name in getattr(species, "markers", ())}
        for name, where in genome_columns(self.species):
            if name in markers or name in self.columns:
                raise problem(where, f"fills the column {name}, which is also a marker or one of `columns`")
            if self.model != "thesis" or name not in Genes.model_fields:
                check_column_name(self.model, where, "animals", name)
        return self

    @model_validator(mode="after")
    def _check_interventions(self) -> Self:
        check_interventions(self)
        return self

    @model_validator(mode="after")
    def _check_formulas(self) -> Self:
        try:
            if has_formulas(self):
                self._plan()
        except FormulaError as error:
            raise problem(error.key, error.reason) from None
        return self

    @model_validator(mode="after")
    def _check_totals(self) -> Self:
        founders = sum(species.founder_count() for species in self.species.values())
        if founders > self.max_animals:
            largest = max(self.species, key=lambda name: self.species[name].founder_count())
            raise problem(
                f"species.{largest}.count",
                f"{founders:,} founders are more than max_animals = {self.max_animals:,}",
            )
        if self.duration / self.dt > lib.ES_MAX_STEPS:
            raise problem("duration", f"is more than {lib.ES_MAX_STEPS:,} steps of {self.dt:g} s")
        return self


MODELS: dict[str, type[Scenario]] = {"thesis": Scenario}
"""By the key `model`. The others add themselves, since they build on this module."""


def plan_of(scenario: Scenario) -> Plan:
    """All of a scenario's formulas, those of its model and its interventions too."""
    return with_victim_formulas(scenario, scenario._plan())  # noqa: SLF001


def main_orders(scenario: Scenario) -> dict[str, list[str]]:
    """Those of `orders` that go into a sweep's `id`. Adding one would change the `id` of stored sweeps."""
    found = {table: list(getattr(scenario, table)) for table in ("species", "layers", "drivers", "processes")}
    if scenario.model != "thesis":
        found["forage"] = list(scenario.labels()["forage"])
        for name, species in scenario.species.items():
            found[f"species.{name}"] = [*species.eats, *species.mortality]
    return found


def orders(scenario: Scenario) -> dict[str, list[str]]:
    """The names in each table whose order changes results."""
    found = main_orders(scenario) | {"hives": list(scenario.hives), "plants": list(scenario.plants)}
    found["columns"] = [name for name, column in scenario.columns.items() if column.heritable]
    if scenario.model == "thesis":
        found |= {f"markers of {name}": list(species.markers) for name, species in scenario.species.items()}
    return found


def validate(values: Mapping[str, Any]) -> Scenario:
    """Check a complete scenario, and report its first fault by its dotted key."""
    model = values.get("model", "thesis") if isinstance(values, Mapping) else "thesis"
    if not isinstance(model, str) or model not in MODELS:
        raise ScenarioError(f"model: unknown model {brief(model)}; {suggest(model, MODELS)}")
    try:
        return MODELS[model].model_validate(values)
    except ValidationError as error:
        raise ScenarioError(explain(error)) from None
