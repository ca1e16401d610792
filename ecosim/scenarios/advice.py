"""Warnings about changed keys that another key overrules."""

import inspect
import warnings
from collections.abc import Container, Iterator
from typing import Any

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioWarning, suggest
from ecosim.scenarios.fields import Section
from ecosim.scenarios.genomes import genomes_of
from ecosim.scenarios.intervention_checks import late_interventions
from ecosim.scenarios.interventions import flatten
from ecosim.scenarios.model import Scenario, plan_of
from ecosim.scenarios.species import GENE_COLUMNS, Gene, Species
from ecosim.scenarios.wildlife.model import WildlifeScenario
from ecosim.scenarios.wildlife.species import WildSpecies

# What files often hold for "no data" without declaring it.
NO_DATA_MARKS = (-(2**15), -9999, -999.9, -999, -99.99)
_GENERATED = ("water", "rivers", "lake_size", "relief", "hill_size", "beach")
_MOST_OUTBRED_LOSS = 0.3
# For wildlife, `water` and `relief` are 0 if unset. `lake_size` also shapes the valleys of dry hills.
_NEEDS = {"hill_size": ("relief",), "lake_size": ("water", "relief"), "rivers": ("water",)}


def warn(message: str) -> None:
    """A `ScenarioWarning` that points at the user's own line."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("ecosim", "contextlib"):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, ScenarioWarning, stacklevel=level)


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
    traits = species.genome.traits if species.genome else {}
    for name, changed in (changes.get("genes") or {}).items() if "genome" not in changes else ():
        for key in sorted({"values", "single"}.intersection(changed or ())) if name in traits else ():
            yield f"genes.{name}.{key}", "the genome's trait of that name takes its place"
    for name in _given(species, changes):
        if name in genes or (name in traits and name in GENE_COLUMNS):
            yield name, "the gene of that name takes its place"
        elif name == "lifespan_spread" and species.lifespan is None:
            yield name, "`lifespan` is not set"


def _given(section: Section, changes: dict[str, Any] | None) -> list[str]:
    """The changed keys that are off their defaults."""
    fields = type(section).model_fields
    return [
        name for name in changes or () if name in fields and getattr(section, name) != fields[name].default
    ]


def _idle_thesis_keys(scenario: Scenario, changes: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, own in (changes.get("species") or {}).items():
        if own:
            species = scenario.species[name]
            for key, reason in _idle_species_keys(species, species.founders or scenario.founders, own):
                yield f"species.{name}.{key}", reason
    grass = scenario.food.grass
    if grass.capacity is None and "regrowth" in _given(grass, (changes.get("food") or {}).get("grass")):
        yield "food.grass.regrowth", "grass is unlimited while `capacity` is not set"


def _idle_wild_keys(species: WildSpecies, changes: dict[str, Any]) -> Iterator[tuple[str, str]]:
    groups, movement = species.groups, species.movement
    idle = {
        "count": species.table is not None and "the founders are those of `table`",
        "breeding.radius": groups.breeders == "pair" and "a breeding female mates only in her pair",
        "groups.radius": groups.joining is None and "`joining` is not set",
        "groups.spacing": groups.settling is None and "`settling` is not set",
        "movement.selection": movement and movement.candidates == 1 and "there is only one candidate",
    }
    changed = flatten(changes)
    for key, reason in idle.items():
        if reason and (
            changed.get(key) or (key == "count" and changes.keys() & {"count", "table"} == {"count"})
        ):
            yield key, reason


def _idle_wildlife_keys(scenario: WildlifeScenario, changes: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, own in (changes.get("species") or {}).items():
        for key, reason in _idle_wild_keys(scenario.species[name], own) if own else ():
            yield f"species.{name}.{key}", reason
    for name in _given(scenario.world, changes.get("world")):
        needs = () if scenario.world.imported else _NEEDS.get(name, ())
        if needs and not any(getattr(scenario.world, need) for need in needs):
            yield f"world.{name}", f"`{needs[0]}` is 0"


def _idle_keys(scenario: Scenario, changes: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if isinstance(scenario, WildlifeScenario):
        yield from _idle_wildlife_keys(scenario, changes)
    else:
        yield from _idle_thesis_keys(scenario, changes)
    for name in _given(scenario.world, changes.get("world")):
        if scenario.world.imported and name in _GENERATED:
            yield f"world.{name}", "the landscape comes from a raster"


def _idle_parameters(scenario: Scenario, changes: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if not (given := [name for name in changes.get("parameters") or () if name in scenario.parameters]):
        return
    plan = plan_of(scenario)
    read = {detail for op, _, detail in plan.graph.nodes if op == "input"}
    used = [name for index, name in enumerate(scenario.parameters, lib.ES_CLOCK_INPUTS) if index in read]
    used += [name for one in scenario.interventions for name in one.named_parameters().values()]
    for name in (name for name in given if name not in used):
        yield f"parameters.{name}", "no formula uses it" + (f"; {suggest(name, used)}" if used else "")


def warn_of_heavy_loads(scenario: Scenario) -> None:
    """Few loci need common alleles to hold a load, and those meet without any inbreeding."""
    for name, genome in genomes_of(scenario.species).items():
        if genome.load and (loss := genome.load.outbred_loss()) > _MOST_OUTBRED_LOSS:
            warn(
                f"species.{name}.genome.load: kills {loss:.0%} of the young of unrelated parents;"
                " give it more `loci`"
            )


def warn_of_idle_changes(scenario: Scenario, changes: dict[str, Any]) -> None:
    """Warn of each changed key that another one overrules."""
    late = late_interventions(scenario) if changes.keys() & {"interventions", "start"} else ()
    for key, reason in (*_idle_keys(scenario, changes), *_idle_parameters(scenario, changes), *late):
        warn(f"{key} has no effect: {reason}")
