"""The `[species.NAME]` tables of the thesis model."""

import statistics
from collections.abc import Collection
from typing import Any, Literal, Self, get_args

from pydantic import model_validator

from ecosim._base import _native
from ecosim._base._native import lib
from ecosim._base.errors import brief, figure, suggest
from ecosim.scenarios.fields import (
    BY_EDIT,
    Named,
    Number,
    Positive,
    Section,
    Several,
    Span,
    key,
    problem,
)
from ecosim.scenarios.genomes import GENOME, Genome
from ecosim.scenarios.parameters import Numbers, with_fields, with_parameters
from ecosim.tables.declarations import TABLES

Founders = Literal["sets", "single"]
BodyModel = Literal["rabbit", "deer", "wolf", "bear", "moose", "hare", "lynx"]
BODY_MODELS: tuple[str, ...] = get_args(BodyModel)
STILL_FOODS = ("berries", "carrots", "grass", "carcass")
GENE_COLUMNS = {name: info for name, info in TABLES["animals"].columns.items() if info.gene}


class Gene(Section):
    """A haploid gene: what founders get, and the range that mutation and metabolism use."""

    values: Several[Number] = key(
        ...,
        'with founders = "sets", each founder draws one of these',
        min_length=1,
        max_length=lib.ES_MAX_GENE_VALUES,
        start_only=BY_EDIT,
    )
    range: Span[Number] | None = key(
        None, "the lowest and the highest value that the gene can take; unset, those of `values`"
    )
    single: Number | None = key(
        None,
        'with founders = "single", the value of every founder; unset, the median of `values`',
        start_only=BY_EDIT,
    )
    single_range: Span[Number] | None = key(None, 'the range with founders = "single"; unset, `range`')

    def pool(self, founders: Founders) -> tuple[tuple[float, ...], tuple[float, float]]:
        """The founders' values and the gene's range, for one value of the key `founders`."""
        span = self.range or (min(self.values), max(self.values))
        if founders == "sets":
            return self.values, span
        return (
            statistics.median(self.values) if self.single is None else self.single,
        ), self.single_range or span


def _gene_field(name: str, info: Any) -> tuple[Any, Any]:
    unit = _native.text(info.unit)
    if info.optional:
        return Gene | None, key(None, f"an optional gene that takes the place of the species' `{name}`", unit)
    return Gene, key(..., _native.text(info.meaning), unit)


@with_fields({name: _gene_field(name, info) for name, info in GENE_COLUMNS.items()})
class Genes(Numbers):
    """The eight genes of every species, and three that a species may have besides."""

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        for name, gene in self:
            ceiling = GENE_COLUMNS[name].high or lib.ES_MAX_PARAMETER
            for part, numbers in gene or ():
                for number in numbers if isinstance(numbers, tuple) else (numbers or 0,):
                    if not 0 <= number <= ceiling:
                        raise problem(
                            f"{name}.{part}", f"must be from 0 to {figure(ceiling)}, not {figure(number)}"
                        )
        return self


@with_parameters("species", first=("count", "founders", "eats", "scavenges"))
class Species(Numbers):
    """A species. `like = "wolf"` starts a new one from another's numbers."""

    founders: Founders | None = key(
        None,
        'how its founders get genes, "sets" or "single"; unset, as the scenario says',
        start_only=BY_EDIT,
    )
    eats: Several[str] = key(
        ..., "what it eats: berries, carrots, grass, carcass, and the species that it hunts"
    )
    scavenges: Several[str] | None = key(
        None, "the species whose carcasses it eats; unset, those that it hunts"
    )

    model: BodyModel = key("rabbit", "it is drawn as a rabbit, deer, wolf, bear, moose, hare or lynx")
    color: str | None = key(
        None, 'its colour in pictures and plots, as "#rrggbb"', pattern=r"^#[0-9a-fA-F]{6}$"
    )
    size: Positive = key(1.0, "scales the animal in pictures; no rule uses it", le=1000)

    genes: Genes = key(..., "")
    markers: Named[Gene] = key({}, "neutral genes, which are inherited and do nothing")
    genome: Genome | None = key(None, GENOME, start_only="")

    @model_validator(mode="after")
    def _check_traits(self) -> Self:
        for name, trait in self.genome.traits.items() if self.genome else ():
            if name in GENE_COLUMNS and not 0 <= trait.mean <= (GENE_COLUMNS[name].high or 1e9):
                raise problem(
                    f"genome.traits.{name}.mean",
                    f"must be from 0 to {figure(GENE_COLUMNS[name].high or 1e9)}, not {figure(trait.mean)}",
                )
        return self

    def founder_count(self) -> int:
        return int(self.count)

    def outline(self) -> list[Any]:
        """What cannot be added or removed after the start."""
        return list(self.all_genes())

    def all_genes(self) -> dict[str, Gene]:
        """The genes that it has, then its markers."""
        return {name: gene for name, gene in vars(self.genes).items() if gene is not None} | self.markers


def check_diet(name: str, species: Species, all_species: Collection[str]) -> None:
    """Within a scenario's validator, refuse a food that does not exist."""
    for part, known in (("eats", [*all_species, *STILL_FOODS]), ("scavenges", [*all_species])):
        for food in getattr(species, part) or ():
            if food not in known:
                raise problem(
                    f"species.{name}.{part}",
                    f"unknown species or food {brief(food)}; {suggest(food, known)}",
                )
    if species.scavenges and "carcass" not in species.eats:
        raise problem(f"species.{name}.scavenges", "has no effect unless `eats` lists 'carcass'")
    if "carcass" in species.eats and species.scavenges is None and not set(species.eats) & set(all_species):
        raise problem(f"species.{name}.scavenges", "must say whose carcasses it eats, since it hunts nothing")


def check_gene_ranges(name: str, species: Species, founders: Founders) -> None:
    """Within a scenario's validator, refuse founders' values outside their gene's range."""
    for gene_name, gene in species.all_genes().items():
        values, (low, high) = gene.pool(founders)
        if not low <= min(values) <= max(values) <= high:
            table = "markers" if gene_name in species.markers else "genes"
            part, span = ("values", "range") if founders == "sets" else ("single", "single_range")
            raise problem(
                f"species.{name}.{table}.{gene_name}.{part}",
                f"{brief(list(values))} must lie within [{low:g}, {high:g}]; set `{span}` to widen it",
            )
