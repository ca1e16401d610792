"""A scenario's numbers as the C struct `es_config`."""

import hashlib
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ecosim._base import _native
from ecosim._base._native import lib
from ecosim.scenarios.columns import OwnColumn
from ecosim.scenarios.fields import Section
from ecosim.scenarios.model import Scenario
from ecosim.scenarios.species import Species
from ecosim.tables.table import DTYPES


def name_key(name: str) -> int:
    """The 64 bits by which a user's name picks its random numbers."""
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest())


def _limits(section: Section) -> dict[str, Any]:
    """To C, a limit that is unset is infinite."""
    return {name: math.inf if value is None else value for name, value in vars(section).items()}


def _species_bits(scenario: Scenario, names: Iterable[str]) -> int:
    return sum(1 << index for index, name in enumerate(scenario.species) if name in names)


def _species_struct(scenario: Scenario, species: Species) -> Any:
    carrion = species.eats if species.scavenges is None else species.scavenges
    derived = {
        "hunts": _species_bits(scenario, species.eats),
        "scavenges": _species_bits(scenario, carrion) if "carcass" in species.eats else 0,
        "gaussian_mutation": species.mutation == "gaussian",
        "mutation_rate": scenario.mutation_rate if species.mutation_rate is None else species.mutation_rate,
    }
    diet = {f"eats_{food}": food in species.eats for food in ("berries", "carrots", "grass")}
    return _native.struct("es_species", _limits(species) | derived | diet)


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


def _fill_in_bees(config: Any, scenario: Scenario) -> None:
    plants = [plant.numbers(name) for name, plant in scenario.plants.items()]
    plants += [scenario.bees.bush.numbers("bramble")] if scenario.hives else []
    parts = {
        "plant": ("es_plant", plants),
        "hive": ("es_hive_kind", [dict(hive) for hive in scenario.hives.values()]),
        "hazard": ("es_hazard", [dict(hazard) for hazard in scenario.bees.hazards.values()]),
    }
    for part, (ctype, entries) in parts.items():
        setattr(config, f"{part}_count", len(entries))
        for index, values in enumerate(entries):
            filled = _native.struct(ctype, values)
            getattr(config, f"{part}s")[index] = filled[0]
    rules = _native.struct("es_bee_rules", vars(scenario.bees))
    config.bees = rules[0]


class NativeConfig:
    """Owns an `es_config` and what it points to."""

    def __init__(self, scenario: Scenario) -> None:
        self.gene_names = names = scenario.gene_names()
        self._genes = _gene_table(scenario, names)
        self.pointer = config = _native.new("es_config *")
        config.dt, config.max_animals = scenario.dt, scenario.max_animals
        config.rules = _limits(scenario.rules)
        config.bushes = _limits(scenario.food.bushes)
        config.carrots = _limits(scenario.food.carrots)
        config.grass = _limits(scenario.food.grass)
        _fill_in_bees(config, scenario)
        config.carcass_decay = scenario.food.carcasses.decay
        config.species_count, config.gene_count = len(scenario.species), len(names)
        config.gene_names, config.genes = [name.encode() for name in names], self._genes
        for index, species in enumerate(scenario.species.values()):
            filled = _species_struct(scenario, species)
            config.species[index] = filled[0]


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
