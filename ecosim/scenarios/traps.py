"""Numbers that are legal, but with which a rule of the thesis model breaks down.

docs/pitfalls.md explains each. Those of the wildlife model need a simulation, and are in `engine`.
"""

import statistics
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ecosim.scenarios.model import Scenario
from ecosim.scenarios.species import GENE_COLUMNS, Species

_LEAST_SUPPLY = 0.25  # of a newborn's 100; the presets' mothers give more than 1
_LONG_RUN = 1e5  # s; a later maturity is how breeding is turned off


class Trap(NamedTuple):
    """The traps of one kind make one warning."""

    kind: str
    key: str
    text: str


@dataclass(frozen=True)
class Population:
    """A species that has living animals."""

    name: str
    species: Species
    genes: dict[str, tuple[float, ...]]
    """The founders' values."""

    def key(self, name: str) -> str:
        return f"species.{self.name}.{'genes.' if name in self.genes else ''}{name}"

    def values(self, name: str) -> tuple[float, ...]:
        """Of a gene, or else of the species' key; none if that is unset."""
        if name in self.genes:
            return self.genes[name]
        return () if (value := getattr(self.species, name)) is None else (value,)

    def usual(self, name: str) -> float:
        return statistics.median(self.values(name))

    def hunts(self, other: "Population") -> bool:
        return other.name in self.species.eats

    def flees(self, other: "Population") -> bool:
        """Whether it runs from the other before they can touch."""
        afraid = other.hunts(self) and (other is not self or self.species.flees_own_kind)
        distance = min(self.values("flight_distance") or self.genes["vision"])
        return afraid and distance > max(self.species.reach, other.species.reach)


def populations(scenario: Scenario, present: Collection[str]) -> list[Population]:
    found = []
    for name, species in scenario.species.items():
        if name in present:
            founders, genes = species.founders or scenario.founders, species.all_genes()
            pools = {gene: genes[gene].pool(founders)[0] for gene in genes if gene not in species.markers}
            traits = species.genome.traits if species.genome else {}
            pools |= {gene: (traits[gene].mean,) for gene in traits if gene in GENE_COLUMNS}
            found.append(Population(name, species, pools))
    return found


def _breeds(scenario: Scenario, one: Population) -> bool:
    return (
        min(one.genes["maturity"]) < max(scenario.duration, _LONG_RUN) and max(one.values("litter_size")) > 0
    )


def _doomed_newborn(scenario: Scenario, one: Population) -> Iterator[Trap]:
    factor, gestation = scenario.rules.pregnancy_factor, min(one.genes["gestation"])
    for need in ("hunger", "thirst"):
        fixed, rate = f"newborn_{need}", min(one.genes[f"{need}_rate"])
        if one.values(fixed):
            if one.usual(fixed) >= 100:
                yield Trap(
                    "fatal start", one.key(fixed), "100 kills every newborn in its first step; lower it"
                )
        elif factor * rate * gestation < _LEAST_SUPPLY or factor * gestation < 1:
            cause = one.key("gestation" if gestation < 1 else f"{need}_rate")
            yield Trap(
                "newborn",
                "rules.pregnancy_factor" if factor < 0.1 else cause,
                f"a newborn's {need} is 100 less what its mother used in her pregnancy, which is next to"
                f" nothing here, so it is born dying; set {one.key(fixed)}, such as to 0",
            )


def _barren(scenario: Scenario, one: Population) -> Iterator[Trap]:
    if one.species.lifespan is not None:
        first_birth = min(one.genes["maturity"]) + min(one.genes["gestation"])
        if first_birth >= one.species.lifespan * (1 + one.species.lifespan_spread):
            text = "every female dies of age before she can give birth; raise it above maturity + gestation"
            yield Trap("short life", one.key("lifespan"), text)
    for need in ("hunger", "thirst"):
        if max(one.genes[f"{need}_threshold"]) < min(one.genes[f"{need}_rate"]) * scenario.dt:
            text = f"{need} is always above it, and needs come before mating, so none will mate; raise it"
            yield Trap("never content", one.key(f"{need}_threshold"), text)


def _unmet_needs(scenario: Scenario, one: Population) -> Iterator[Trap]:
    eats_slowly = not {"berries", "grass"}.isdisjoint(one.species.eats)
    for need, intake, applies in (("hunger", "eat_rate", eats_slowly), ("thirst", "drink_rate", True)):
        rate = min(one.genes[f"{need}_rate"])
        if rate > 0 and max(one.genes[f"{need}_threshold"]) >= 100:
            yield Trap(
                "threshold",
                one.key(f"{need}_threshold"),
                f"at 100 an animal dies before it feels its {need}; lower it or, to turn {need} off, set"
                f" {one.key(f'{need}_rate')} and {one.key(f'newborn_{need}')} to 0",
            )
        if applies and rate > 0 and getattr(scenario.rules, intake) <= rate:
            yield Trap(
                intake,
                f"rules.{intake}",
                f"{need} rises at least as fast as this lowers it, so an animal never finishes;"
                f" raise it above {one.key(f'{need}_rate')}",
            )


def _standstill(scenario: Scenario, one: Population, living: list[Population]) -> Iterator[Trap]:
    if max(one.genes["speed"]) == 0:
        return
    if min(one.genes["vision"]) == 0:
        text = "a leg of a wander is one vision long, so at 0 an animal never moves; raise it"
        yield Trap("blind", one.key("vision"), text)
    hunted = any(one.flees(other) for other in living)
    if hunted and min(one.genes["hunger_rate"]) == 0 and scenario.rules.sprint_cost > 0:
        text = (
            "stamina returns in proportion to it, so at 0 prey soon cannot sprint; set rules.sprint_cost to 0"
        )
        yield Trap("stamina", one.key("hunger_rate"), f"{text}, or raise it")
    if hunted and scenario.rules.sprint_factor < 1:
        text = "below 1, a sprint is slower than a walk; use 1 for no sprints"
        yield Trap("sprint", "rules.sprint_factor", text)


def _timid_hunters(one: Population, living: list[Population]) -> Iterator[Trap]:
    for prey in living:
        if not (one.hunts(prey) and one.flees(prey)):
            continue
        if prey is one:
            text = "it hunts its own kind, and fleeing comes first, so they neither kill each other nor mate"
            yield Trap("cannibal", one.key("eats"), f"{text}; set {one.key('flees_own_kind')} to false")
        else:
            text = f"it hunts {prey.name}, which hunts it too, and fleeing comes first, so it never attacks"
            yield Trap("mutual", one.key("eats"), f"{text}; set {one.key('flight_distance')} to 0")


def animal_traps(scenario: Scenario, living: list[Population]) -> Iterator[Trap]:
    for one in living:
        if _breeds(scenario, one):
            yield from _doomed_newborn(scenario, one)
            yield from _barren(scenario, one)
        yield from _unmet_needs(scenario, one)
        yield from _standstill(scenario, one, living)
        yield from _timid_hunters(one, living)


def food_traps(scenario: Scenario, present: Collection[str]) -> Iterator[Trap]:
    bushes, grass = scenario.food.bushes, scenario.food.grass
    if "bushes" in present and bushes.pollinator_dependence > 0 and not scenario.hives:
        text = "with no hives this share of the berries never grows; add some (count = 0 for a control)"
        yield Trap("no bees", "food.bushes.pollinator_dependence", text)
    if grass.capacity and grass.regrowth * grass.interval > grass.capacity and grass.interval > scenario.dt:
        text = "one regrowth overfills `capacity`, so grass grows slower than `regrowth` says; shorten it"
        yield Trap("lumpy grass", "food.grass.interval", text)
