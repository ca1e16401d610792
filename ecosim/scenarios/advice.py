"""Warnings about scenarios that are valid, but would quietly not do what they say."""

import warnings
from collections.abc import Container, Iterator
from typing import Any

import numpy as np

from ecosim._base.errors import ScenarioWarning
from ecosim.scenarios.fields import Section
from ecosim.scenarios.model import Scenario
from ecosim.scenarios.species import Gene, Species

_GENERATED = ("water", "rivers", "lake_size", "relief", "hill_size", "beach")
_TOLERATED_ERROR = 0.02


def _warn(message: str) -> None:
    warnings.warn(message, ScenarioWarning, stacklevel=5)


def _idle_gene_keys(gene: Gene, founders: str, changed: Container[str]) -> Iterator[tuple[str, str]]:
    for pair in (("values", "single"), ("range", "single_range")):
        used, idle = pair if founders == "sets" else pair[::-1]
        overruled = getattr(gene, used) is not None or idle == "single_range"
        if idle in changed and used not in changed and overruled:
            yield idle, f'founders = "{founders}" uses `{used}`'


def _idle_species_keys(species: Species, founders: str, changes: dict[str, Any]) -> Iterator[tuple[str, str]]:
    genes = species.all_genes()
    for name, changed in (changes.get("genes") or {}).items():
        for key, reason in _idle_gene_keys(genes[name], founders, changed) if changed else ():
            yield f"genes.{name}.{key}", reason
    for name in _given(species, changes):
        if name in genes:
            yield name, "the gene of that name takes its place"
        elif name == "lifespan_spread" and species.lifespan is None:
            yield name, "`lifespan` is not set"


def _given(section: Section, changes: dict[str, Any] | None) -> list[str]:
    """The changed keys that are off their defaults."""
    fields = type(section).model_fields
    return [
        name for name in changes or () if name in fields and getattr(section, name) != fields[name].default
    ]


def _idle_keys(scenario: Scenario, changes: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, own in (changes.get("species") or {}).items():
        if own:
            species = scenario.species[name]
            for key, reason in _idle_species_keys(species, species.founders or scenario.founders, own):
                yield f"species.{name}.{key}", reason
    grass = scenario.food.grass
    if grass.capacity is None and "regrowth" in _given(grass, (changes.get("food") or {}).get("grass")):
        yield "food.grass.regrowth", "grass is unlimited while `capacity` is not set"
    for name in _given(scenario.world, changes.get("world")):
        if scenario.world.imported and name in _GENERATED:
            yield f"world.{name}", "the landscape comes from a raster"


def warn_of_idle_changes(scenario: Scenario, changes: dict[str, Any]) -> None:
    """Warn of each changed key that another one overrules."""
    for key, reason in _idle_keys(scenario, changes):
        _warn(f"{key} has no effect: {reason}")


def warn_of_rounding(scenario: Scenario, extent: float) -> None:
    """Warn where one step's change is too small for the 32-bit floats that hold needs and places."""
    largest = {"hunger_rate": 100.0, "thirst_rate": 100.0, "speed": extent}
    for name, species in scenario.species.items():
        for gene_name, total in largest.items():
            values, _ = species.all_genes()[gene_name].pool(species.founders or scenario.founders)
            change = min((value for value in values if value > 0), default=np.inf) * scenario.dt
            error = float(np.spacing(np.float32(total))) / 2 / change
            if species.count and error > _TOLERATED_ERROR:
                _warn(
                    f"species.{name}.genes.{gene_name}: with dt = {scenario.dt:g}, rounding can alter"
                    f" its effect in a step by {min(error, 1):.0%}; use a longer dt"
                )
                return


def warn_of_drought(scenario: Scenario) -> None:
    """Warn, of a landscape with no water, if anything in it gets thirsty."""
    for species in scenario.species.values():
        if (
            species.count
            and max(species.genes.thirst_rate.pool(species.founders or scenario.founders)[0]) > 0
        ):
            _warn("the landscape has no water, so every animal will die of thirst; set world.water_level")
            return
