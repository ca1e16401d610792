"""The keys of a scenario that have no effect, because of the value of another key.

The methods table leaves them out, and a user who changes one is warned.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ecosim.scenarios.model import Scenario
from ecosim.scenarios.species import GENE_COLUMNS, Gene, Species
from ecosim.scenarios.wildlife.model import WildlifeScenario

_OF_GENERATED_WORLDS = ("water", "rivers", "lake_size", "relief", "hill_size", "beach")
_FOOD_OF_TABLE = {"bushes": "berries", "carrots": "carrots", "grass": "grass", "carcasses": "carcass"}


class IdleKey(NamedTuple):
    key: str
    """A dotted key, which may be that of a whole table."""
    reason: str = ""
    """The words of the warning; empty if a change draws none."""
    replaced_by: str = ""
    """A key that says the same in another way. To change both at once is no mistake."""


def overruled_keys(scenario: Scenario) -> Iterator[IdleKey]:
    """Those that stay idle for a whole run."""
    if isinstance(scenario, WildlifeScenario):
        for name, wild in scenario.species.items():
            if wild.table is not None:
                key = f"species.{name}"
                yield IdleKey(f"{key}.count", "the founders are those of `table`", f"{key}.table")
    else:
        for name, species in scenario.species.items():
            yield from _overruled_by_genes(f"species.{name}", species, species.founders or scenario.founders)
    yield from _overruled_in_world(scenario)
    for name, driver in scenario.drivers.items():
        if driver.times is None:
            yield IdleKey(f"drivers.{name}.interpolate")
    for index, one in enumerate(scenario.interventions):
        if one.ground and one.ground.path is None:
            yield IdleKey(f"interventions[{index}].ground.width")


def switched_off_keys(scenario: Scenario) -> Iterator[IdleKey]:
    """Those that are idle at the start, but that a later `set` can bring into use."""
    if isinstance(scenario, WildlifeScenario):
        return _switched_off_in_wildlife(scenario)
    return _switched_off_in_thesis(scenario)


def _overruled_in_world(scenario: Scenario) -> Iterator[IdleKey]:
    world = scenario.world
    if world.imported:
        for name in _OF_GENERATED_WORLDS:
            yield IdleKey(f"world.{name}", "the landscape comes from a raster")
    else:
        # Only in the wildlife model are these two 0 unless they are set, which is easily overlooked.
        dry, flat = (f"`{name}` is 0" * (scenario.model == "wildlife") for name in ("water", "relief"))
        if not world.water:
            yield from (IdleKey("world.rivers", dry), IdleKey("world.beach"))
        if not world.relief:
            yield IdleKey("world.hill_size", flat)
        if not world.water and not world.relief:  # it also shapes the valleys of dry hills
            yield IdleKey("world.lake_size", dry)
    if not world.elevation:
        yield IdleKey("world.height_scale")
    if world.boulders == 0:
        yield IdleKey("world.boulders_block")


def _inherited(species: Species) -> set[str]:
    """The built-in columns that a gene of the species fills, or a trait of its genome."""
    return {*species.all_genes(), *(species.genome.traits if species.genome else ())} & GENE_COLUMNS.keys()


def _overruled_by_genes(key: str, species: Species, founders: str) -> Iterator[IdleKey]:
    for name, gene in vars(species.genes).items():
        if gene is None:
            continue
        yield from _of_other_founders(f"{key}.genes.{name}", gene, founders)
        if species.genome and name in species.genome.traits:
            for part in ("single", "values"):
                reason = "the genome's trait of that name takes its place"
                yield IdleKey(f"{key}.genes.{name}.{part}", reason, f"{key}.genome")
    for name in sorted(_inherited(species) & Species.model_fields.keys()):
        yield IdleKey(f"{key}.{name}", "the gene of that name takes its place")


def _of_other_founders(key: str, gene: Gene, founders: str) -> Iterator[IdleKey]:
    """A gene has keys for either value of `founders`, and some stand in for others that are unset."""
    for pair in (("values", "single"), ("range", "single_range")):
        used, idle = pair if founders == "sets" else pair[::-1]
        if getattr(gene, used) is not None or idle == "single_range":
            yield IdleKey(f"{key}.{idle}", f'founders = "{founders}" uses `{used}`', f"{key}.{used}")


def _switched_off_in_species(key: str, species: Species, usual_mutation_rate: float) -> Iterator[IdleKey]:
    if species.lifespan is None:
        yield IdleKey(f"{key}.lifespan_spread", "`lifespan` is not set")
    if not species.attack_failure:
        yield IdleKey(f"{key}.attack_recovery")
    if species.chase_time is None and "chase_time" not in _inherited(species):
        yield IdleKey(f"{key}.chase_rest")
    mutates = usual_mutation_rate if species.mutation_rate is None else species.mutation_rate
    if not mutates:
        yield IdleKey(f"{key}.mutation")
    if not mutates or species.mutation != "gaussian":
        yield IdleKey(f"{key}.mutation_sd")


def _switched_off_in_thesis(scenario: Scenario) -> Iterator[IdleKey]:
    for name, species in scenario.species.items():
        yield from _switched_off_in_species(f"species.{name}", species, scenario.mutation_rate)
    if scenario.food.grass.capacity is None:
        yield IdleKey("food.grass.regrowth", "grass is unlimited while `capacity` is not set")
        yield IdleKey("food.grass.patch_size")
    if not (scenario.hives or scenario.processes or scenario.series):  # these can read food that nobody eats
        eaten = {food for species in scenario.species.values() for food in species.eats}
        yield from (IdleKey(f"food.{table}") for table, food in _FOOD_OF_TABLE.items() if food not in eaten)
    if not scenario.hives:
        yield IdleKey("bees")
    if not scenario.species:
        yield IdleKey("rules")


def _switched_off_in_wildlife(scenario: WildlifeScenario) -> Iterator[IdleKey]:
    for name, species in scenario.species.items():
        key, groups = f"species.{name}", species.groups
        if groups.breeders == "pair":
            yield IdleKey(f"{key}.breeding.radius", "a breeding female mates only in her pair")
        if groups.joining is None:
            yield IdleKey(f"{key}.groups.radius", "`joining` is not set")
        if groups.settling is None:
            yield IdleKey(f"{key}.groups.spacing", "`settling` is not set")
