"""The keys of a scenario that the laboratory offers, as tables of fields, and what is typed into them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from ecosim.scenarios import Scenario, clock
from ecosim.scenarios.interventions import flatten
from ecosim.scenarios.reference import fields_along
from ecosim.scenarios.species import Gene
from ecosim.scenarios.toml_text import unit_of

Field = dict[str, Any]
"""`key`, `value` as text, and `help`; for a menu also `options`."""
Rows = dict[str, dict[str, Field]]
"""By the name of the row, then of the column."""

_LISTS = ("values", "range", "single_range", "growth")
_MENUS = {"founders": ["sets", "single"], "mutation": ["uniform", "gaussian"]}


def _text(value: Any) -> str:
    if isinstance(value, tuple | list):
        return ", ".join(map(_text, value))
    return "" if value is None else str(value).removesuffix(".0" if isinstance(value, float) else "")


def _number_or_text(text: str) -> float | str:
    for read in (int, float):
        with suppress(ValueError):
            return read(text)
    return text.strip()


def value_of(key: str, text: str) -> Any:
    """What a field holds: nothing, a number, a formula or a quantity, or a list of these."""
    if not text.strip():
        return None
    if key.rpartition(".")[2] in _LISTS and not key.startswith(("forage.", "parameters.")):
        return [_number_or_text(one) for one in text.strip("[], ").split(",")]
    return _number_or_text(text)


def _help(key: str) -> str:
    *_, declared = fields_along(key)
    return f"{key}: {declared.description}" + (f" [{unit_of(declared)}]" if unit_of(declared) else "")


class _Form:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._values = scenario, flatten(scenario.to_dict())

    def _field(self, key: str, unset: Any = None) -> Field:
        """`unset` is what holds in the key's place."""
        menu = _MENUS.get(key.rpartition(".")[2]) if key.startswith("species.") else None
        found = {"key": key, "value": _text(self._values.get(key, unset)), "help": _help(key)}
        return found | ({"options": menu} if menu else {})

    def _fields(self, table: str, keys: Iterable[str]) -> dict[str, Field]:
        return {name.replace("_", " "): self._field(f"{table}.{name}") for name in keys}

    def _species(self, name: str, species: Any) -> dict[str, Field]:
        scenario, table = self._scenario, f"species.{name}"
        row = {} if getattr(species, "table", None) else self._fields(table, ["count"])
        if not clock.is_dated(scenario):
            row["genes"] = self._field(f"{table}.founders", scenario.founders)
            row["mutation rate"] = self._field(f"{table}.mutation_rate", scenario.mutation_rate)
            row["mutation"] = self._field(f"{table}.mutation")
        if species.genome:
            row["mutation rate of a locus"] = self._field(f"{table}.genome.mutation_rate")
        return row

    def _food(self) -> Rows:
        scenario = self._scenario
        if not scenario.species:
            return {}
        if clock.is_dated(scenario):
            kinds = scenario.labels()["forage"]
            return {name: self._fields(f"forage.{name}", ["capacity", "growth"]) for name in kinds}
        return {
            "bushes": self._fields("food.bushes", ["count", "capacity", "growth"]),
            "carrots": self._fields("food.carrots", ["count"]) | {"growth": self._field("food.carrots.rate")},
            "grass": self._fields("food.grass", ["capacity"])
            | {"growth": self._field("food.grass.regrowth")},
        }

    def _bees(self) -> Rows:
        hives = {name: self._fields(f"hives.{name}", ["count", "bees"]) for name in self._scenario.hives}
        return hives | {name: self._fields(f"plants.{name}", ["count"]) for name in self._scenario.plants}

    def _gene(self, table: str, gene: Gene, founders: str) -> dict[str, Field]:
        values, span = gene.pool("sets" if founders == "sets" else "single")
        keys = ("values", "range") if founders == "sets" else ("single", "single_range")
        return {
            "founders' values": self._field(f"{table}.{keys[0]}", values),
            "range": self._field(f"{table}.{keys[1]}", span),
        }

    def _genes(self, name: str, species: Any) -> Rows:
        if clock.is_dated(self._scenario):
            return {}
        founders = species.founders or self._scenario.founders
        return {
            gene: self._gene(
                f"species.{name}.{'markers' if gene in species.markers else 'genes'}.{gene}", one, founders
            )
            for gene, one in species.all_genes().items()
        }

    def _traits(self, name: str, species: Any) -> Rows:
        keys, traits = ["mean", "sd", "heritability"], species.genome.traits if species.genome else ()
        return {trait: self._fields(f"species.{name}.genome.traits.{trait}", keys) for trait in traits}

    def setup(self) -> Iterator[tuple[str, Rows]]:
        scenario = self._scenario
        yield "Species", {name: self._species(name, one) for name, one in scenario.species.items()}
        yield "Food", self._food()
        yield "Hives and plants", self._bees()
        yield (
            "Parameters",
            {name: {"value": self._field(f"parameters.{name}")} for name in scenario.parameters},
        )

    def genes(self) -> Iterator[tuple[str, Rows]]:
        for name, species in self._scenario.species.items():
            yield name, self._genes(name, species)
            yield f"Traits of {name}", self._traits(name, species)
        heritable = [name for name, column in self._scenario.columns.items() if column.heritable]
        keys = ["values", "mutation_rate"]
        yield "Heritable columns", {name: self._fields(f"columns.{name}", keys) for name in heritable}


def _table(title: str, rows: Mapping[str, Mapping[str, Field]]) -> dict[str, Any]:
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    cells = [[name, [row.get(column) for column in columns]] for name, row in rows.items()]
    return {"title": title, "columns": columns, "rows": cells}


def tables_of(scenario: Scenario) -> dict[str, list[dict[str, Any]]]:
    """The tables of the two parts of the form. Each row has a field, or None, for each column."""
    form = _Form(scenario)
    parts = {"setup": form.setup(), "genes": form.genes()}
    return {part: [_table(title, rows) for title, rows in tables if rows] for part, tables in parts.items()}
