"""The `[species.NAME]` tables."""

import statistics
from typing import Literal, Self

from pydantic import StrictBool, model_validator

from ecosim.scenarios.fields import (
    Amount,
    Count,
    Named,
    Number,
    Positive,
    Section,
    Several,
    Share,
    Span,
    key,
    problem,
)

Founders = Literal["sets", "single"]
STILL_FOODS = ("berries", "carrots", "grass", "carcass")
_GENE_CEILINGS = {"hunger_threshold": 100, "thirst_threshold": 100, "litter_size": 1000}
_GENE_CEILINGS |= dict.fromkeys(("hunger_rate", "thirst_rate", "vision", "speed"), 1_000_000)


class Gene(Section):
    """A haploid gene: what founders get, and the range that mutation and metabolism use."""

    values: Several[Number] = key(
        ..., "under sets, founders draw evenly from these", min_length=1, max_length=64
    )
    range: Span[Number] | None = key(None, "lowest and highest value; unset, those of `values`")
    single: Number | None = key(None, "under single, every founder's value; unset, the median of `values`")
    single_range: Span[Number] | None = key(None, "the range under single; unset, `range`")

    def pool(self, founders: Founders) -> tuple[tuple[float, ...], tuple[float, float]]:
        """The founders' values and the gene's range, under sets or single."""
        span = self.range or (min(self.values), max(self.values))
        if founders == "sets":
            return self.values, span
        return (
            statistics.median(self.values) if self.single is None else self.single,
        ), self.single_range or span


class Genes(Section):
    """The model's eight genes, and three that a species may have besides."""

    hunger_rate: Gene = key(..., "hunger a second, before the cost of vision and speed", "1/s")
    hunger_threshold: Gene = key(..., "the hunger above which it seeks food")
    thirst_rate: Gene = key(..., "thirst a second", "1/s")
    thirst_threshold: Gene = key(..., "the thirst above which it seeks water")
    vision: Gene = key(..., "how far it sees", "m")
    speed: Gene = key(..., "walking speed", "m/s")
    gestation: Gene = key(..., "length of a pregnancy", "s")
    maturity: Gene = key(..., "the age from which it mates", "s")
    litter_size: Gene | None = key(None, "takes the place of the species' `litter_size`")
    flight_distance: Gene | None = key(None, "takes the place of the species' `flight_distance`", "m")
    chase_time: Gene | None = key(None, "takes the place of the species' `chase_time`", "s")

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        for name, gene in self:
            ceiling = _GENE_CEILINGS.get(name, 1e9)
            for part, numbers in gene or ():
                for number in numbers if isinstance(numbers, tuple) else (numbers or 0,):
                    if not 0 <= number <= ceiling:
                        raise problem(f"{name}.{part}", f"must be from 0 to {ceiling:g}, not {number:g}")
        return self


class Species(Section):
    """A species. `like = "wolf"` starts a new one from another's numbers."""

    count: Count = key(0, "founders")
    founders: Founders | None = key(None, '"sets" or "single"; unset, the scenario\'s')
    eats: Several[str] = key(..., "berries, carrots, grass, carcass, and the species that it hunts")
    scavenges: Several[str] | None = key(
        None, "whose carcasses it eats; unset, those of the species that it hunts"
    )
    endurance: Positive = key(1.0, "divides the cost of a sprint and multiplies recovery")
    reach: Amount = key(1.0, "it touches what is this near", "m")
    carcass_value: Amount = key(100.0, "hunger that its carcass can take away")
    pause: Amount = key(0.0, "after a kill", "s")
    agility: Positive = key(6.0, "the most that its velocity changes while it flees", "m/s²")
    water_memory: Count = key(5, "shore points that it remembers", le=16)

    mutation_rate: Share | None = key(None, "chance for each gene of a child; unset, the scenario's")
    mutation: Literal["uniform", "gaussian"] = key("uniform", '"uniform" over the range, or "gaussian"')
    mutation_sd: Amount = key(0.1, "of a Gaussian mutation, as a share of the gene's range")
    lifespan: Positive | None = key(None, "it dies at this age; unset, never", "s")
    lifespan_spread: Share = key(0.0, "each animal's lifespan lies evenly within this share of `lifespan`")
    litter_size: Amount = key(1.0, "young at a birth; a fraction is the chance of one more", le=1000)
    mating_cooldown: Amount = key(0.0, "a male's after mating, a female's after giving birth", "s")
    inherits_memory: StrictBool = key(False, "a newborn starts with its mother's memories")
    attack_failure: Share = key(0.0, "chance that its attack fails")
    attack_recovery: Amount = key(2.0, "its pause after a failed attack", "s")
    flight_distance: Amount | None = key(None, "it flees from no farther predator; unset, its vision", "m")
    chase_time: Amount | None = key(None, "it gives up a longer chase; unset, never", "s")
    chase_rest: Amount = key(5.0, "it starts no chase for this long after giving up", "s")
    sense_every: Count = key(1, "it senses and decides only in every k-th step", "steps", ge=1)
    food_memory: Count = key(0, "bushes that it remembers having fed at", le=16)
    newborn_carcass_share: Share = key(1.0, "share of `carcass_value` at birth; it grows to 1 with age")
    growth_time: Positive | None = key(
        None, "the age at which its carcass has full value; unset, its maturity", "s"
    )

    model: Literal["rabbit", "deer", "wolf", "bear"] = key("rabbit", "drawn as a rabbit, deer, wolf or bear")
    color: str | None = key(None, 'of its coat and in plots, as "#rrggbb"', pattern=r"^#[0-9a-fA-F]{6}$")
    size: Positive = key(1.0, "scales the model; no rule uses it", le=1000)

    genes: Genes = key(..., "")
    markers: Named[Gene] = key({}, "neutral genes, which are inherited and do nothing")

    def all_genes(self) -> dict[str, Gene]:
        """The genes that it has, then its markers."""
        return {name: gene for name, gene in vars(self.genes).items() if gene is not None} | self.markers
