"""A scenario's numbers as the C struct `es_config`."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ecosim._base import _native
from ecosim._base._native import lib
from ecosim.expressions.checker import name_key
from ecosim.scenarios.columns import OwnColumn
from ecosim.scenarios.model import Scenario
from ecosim.scenarios.parameters import OF_MODEL, SECTIONS
from ecosim.scenarios.species import Species
from ecosim.scenarios.wildlife.model import WildlifeScenario
from ecosim.tables.declarations import MODEL_CODES
from ecosim.tables.table import DTYPES

# The keys that are no parameters of C, because Python acts on them or turns them into something else.
_PLACES = ("x", "y", "area", "on", "count")
_OF_ANY_MODEL = (
    *("description", "model", "duration", "start", "world", "species", "columns", "interventions"),
    *("parameters", "layers", "drivers", "processes", "series"),
)
_READ_BY_PYTHON = {
    "": (*_OF_ANY_MODEL, "founders", "mutation_rate", "rules", "food", "bees", "hives", "plants"),
    "world": (
        *("size", "cell_size", "water_level", "slope_limit", "elevation", "height_scale", "band", "ground"),
        *("variable", "ground_variable", "classes", "window", "resolution", "coordinates"),
    ),
    "species": ("founders", "eats", "scavenges", "model", "color", "size", "genes", "markers", "genome"),
    "bees": ("bush", "hazards"),
    "plants": ("like", "patches", "patch_radius", *_PLACES),
    "hives": _PLACES,
    "wildlife": (*_OF_ANY_MODEL, "forage"),
    "forage": ("capacity", "growth"),
    "wildlife.species": (
        *("table", "age", "where", "immigration", "mass", "model", "color", "size"),
        *("movement", "energy", "hunts", "mortality", "breeding", "groups", "genome"),
    ),
    "movement": ("length", "concentration", "selection"),
    "breeding": ("seasons", "chance", "rate", "litter"),
    "groups": ("leaving", "joining", "settling"),
}
Entries = dict[str, list[Mapping[str, Any] | None]]
"""For each section of C, the keys of each of its entries; None leaves one at its defaults."""


def _species_bits(scenario: Scenario, names: Iterable[str]) -> int:
    return sum(1 << index for index, name in enumerate(scenario.species) if name in names)


def _diet(scenario: Scenario, species: Species) -> Any:
    carrion = species.eats if species.scavenges is None else species.scavenges
    animals = {
        "hunts": _species_bits(scenario, species.eats),
        "scavenges": _species_bits(scenario, carrion) if "carcass" in species.eats else 0,
    }
    plants = {f"eats_{food}": food in species.eats for food in ("berries", "carrots", "grass")}
    return _native.struct("es_diet", animals | plants)


def _own_gene(name: str, column: OwnColumn) -> tuple[Any, ...]:
    values = column.values or (column.default,)
    way = getattr(lib, f"ES_MUTATE_{(column.mutation or 'gaussian').upper()}")
    mutation = way, column.mutation_rate or 0, 0.1 if column.mutation_sd is None else column.mutation_sd
    return *(column.range or (min(values), max(values))), len(values), values, True, *mutation, name_key(name)


def _gene_table(scenario: Scenario, names: list[str]) -> Any:
    table = _native.new("es_gene[]", len(scenario.species) * len(names) + 1)
    for row, species in enumerate(scenario.species.values()):
        for name, gene in species.all_genes().items():
            values, (low, high) = gene.pool(species.founders or scenario.founders)
            table[row * len(names) + names.index(name)] = (low, high, len(values), values)
        for name, column in scenario.columns.items():
            if column.heritable:
                table[row * len(names) + names.index(name)] = _own_gene(name, column)
    return table


def _wildlife_entries(scenario: WildlifeScenario) -> Entries:
    species = list(scenario.species.values())
    return {
        "wildlife": [vars(scenario)],
        "forage": [vars(forage) for forage in scenario.forage.values()],
        "wildlife.species": [vars(one) for one in species],
        **{
            part: [(section := getattr(one, part)) and vars(section) for one in species]
            for part in ("movement", "breeding", "groups")
        },
    }


def _entries(scenario: Scenario) -> Entries:
    if isinstance(scenario, WildlifeScenario):
        return _wildlife_entries(scenario)
    plants = [plant.numbers(name) for name, plant in scenario.plants.items()]
    plants += [scenario.bees.bush.numbers("bramble")] if scenario.hives else []
    usual = {"mutation_rate": scenario.mutation_rate}
    return {
        "": [vars(scenario)],
        "rules": [vars(scenario.rules)],
        **{f"food.{name}": [vars(food)] for name, food in vars(scenario.food).items()},
        "species": [
            vars(one) | (usual if one.mutation_rate is None else {}) for one in scenario.species.values()
        ],
        "bees": [vars(scenario.bees)],
        "plants": [*plants],
        "hives": [vars(hive) for hive in scenario.hives.values()],
        "bees.hazards": [vars(hazard) for hazard in scenario.bees.hazards.values()],
    }


def _check_paired(section: str, keys: Iterable[str], parameters: Iterable[str]) -> None:
    """No key may go unread, and no parameter unset."""
    if odd := set(keys).difference(_READ_BY_PYTHON.get(section, ())).symmetric_difference(parameters):
        raise TypeError(f"[{section}] must have both a key and a parameter in C for {', '.join(sorted(odd))}")


def _numbers(section: str, keys: Mapping[str, Any]) -> list[float]:
    """An entry's values in the order of C's parameters."""
    parameters, numbers = SECTIONS[section], list[float]()
    _check_paired(section, keys, parameters)
    for name, parameter in parameters.items():
        value = keys[name]
        if value is None and parameter.no_limit_if_unset:
            value = math.inf
        elif parameter.labels:
            value = parameter.labels.index(value)
        numbers += value if isinstance(value, tuple) else (value,)
    return numbers


class NativeConfig:
    """Owns an `es_config` and what it points to."""

    def __init__(self, scenario: Scenario) -> None:
        _check_paired("world", vars(scenario.world), _native.field_names("es_landscape"))
        self.pointer = config = _native.create(
            "es_config", lib.es_config_create, lib.es_config_destroy, MODEL_CODES[scenario.model]
        )
        entries, sections = _entries(scenario), list(SECTIONS)
        for section in OF_MODEL[scenario.model] | entries:
            for index, keys in enumerate(entries[section]):
                if keys is not None:
                    numbers = _numbers(section, keys)
                    _native.check(
                        lib.es_config_set(config, sections.index(section), index, len(numbers), numbers)
                    )
        for index, species in enumerate(scenario.species.values() if scenario.model == "thesis" else ()):
            _native.check(lib.es_config_set_diet(config, index, _diet(scenario, species)))
        if any(process.steer for process in scenario.processes.values()):
            lib.es_config_allow_steering(config)
        self.gene_names = scenario.gene_names()
        self._genes = _gene_table(scenario, self.gene_names)
        names = [_native.new("char[]", name.encode()) for name in self.gene_names]
        _native.check(lib.es_config_set_genes(config, len(names), names, self._genes))


class OwnColumnInfo:
    """Owns the `es_column_info` of a user's column, and its texts."""

    def __init__(self, name: str, column: OwnColumn) -> None:
        texts = {
            "name": name,
            "unit": column.unit,
            "meaning": column.meaning,
            "labels": ",".join(column.labels or ()),
        }
        self._texts = {field: _native.new("char[]", text.encode()) for field, text in texts.items()}
        low, high = (float(np.float32(end)) if column.dtype == "float32" else end for end in column.bounds())
        numbers = {
            "type": next(code for code, dtype in DTYPES.items() if dtype == np.dtype(column.dtype)),
            "low": low,
            "high": high or math.ulp(0),  # to C, 0 is no bound
            "initial": column.default,
            "nullable": column.range is None,
            "own": True,
        }
        self.table, self.pointer = column.table, _native.new("es_column_info *", self._texts | numbers)
