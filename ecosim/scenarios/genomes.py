"""The `[species.NAME.genome]` tables."""

import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Protocol, Self

from pydantic import model_validator

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, UnknownNameError, brief, figure, listed, suggest
from ecosim.scenarios import vcf_files
from ecosim.scenarios.fields import (
    Amount,
    Named,
    Number,
    Real,
    Section,
    Several,
    Share,
    Whole,
    key,
    problem,
    within,
)

HETEROZYGOSITY, INBREEDING = "heterozygosity", "inbreeding"
ROLES = ("neutral", "load")
"""Of the loci that belong to no trait, by code."""
GENOME = "a diploid genome of linked loci, which can hold a genetic load and traits"

_Loci = Annotated[Whole, within(1, lib.ES_MAX_LOCI)]
_Morgans = Annotated[Real, within(0, lib.ES_MAX_MORGANS)]


class Neutral(Section):
    """Loci that do nothing."""

    loci: _Loci = key(..., "the number of loci")
    frequency: Share = key(0.5, "the frequency of allele 1 among founders and immigrants")


class Load(Section):
    """Recessive alleles that kill at birth."""

    loci: _Loci = key(..., "the number of loci")
    lethal_equivalents: Amount = key(
        ..., "the B in survival = exp(−B F), which is that of a gamete and half that of a diploid genome"
    )
    lethality: Annotated[Real, within(1e-6, 1)] = key(1.0, "the chance that one homozygous locus kills")

    def frequency(self) -> float:
        """The q of each harmful allele, from B = loci × lethality × q (1 − q)."""
        product = self.lethal_equivalents / (self.loci * self.lethality)
        return 2 * product / (1 + math.sqrt(max(1 - 4 * product, 0)))

    def outbred_loss(self) -> float:
        """The share of the young of unrelated founders that it kills."""
        return 1 - (1 - self.lethality * self.frequency() ** 2) ** self.loci

    @model_validator(mode="after")
    def _check_room(self) -> Self:
        if self.lethal_equivalents > (most := self.loci * self.lethality / 4):
            raise problem(
                "lethal_equivalents",
                f"{self.loci:,} loci can hold {figure(most)} at most; raise `loci` or `lethality`",
            )
        return self


class Trait(Section):
    """A number that many loci add up to, in equal parts, with some luck besides."""

    loci: _Loci = key(..., "the number of loci")
    mean: Number = key(
        ..., "the trait's mean among founders and immigrants; one named like a gene has the gene's unit"
    )
    sd: Amount = key(..., "the trait's standard deviation among them, from genes and environment together")
    heritability: Share = key(..., "the share of its variance that the loci give")

    def effect(self) -> float:
        """What each allele 1 adds. Its frequency is a half, so a locus has the variance effect² / 2."""
        return self.sd * math.sqrt(2 * self.heritability / self.loci)


class Genome(Section):
    """A species' diploid genome."""

    chromosomes: Several[_Morgans] = key(
        ..., "the length of each chromosome, in Morgans", min_length=1, max_length=lib.ES_MAX_CHROMOSOMES
    )
    chromosome_names: Several[str] | None = key(
        None,
        "the names of the chromosomes, and so which to read from `founders`; unset, all are read, or"
        " they are named 1, 2, 3, ...",
    )
    mutation_rate: Share = key(
        0.0, "the chance that an allele turns into the other, for each locus and gamete"
    )
    neutral: Neutral | None = key(None, "")
    founders: str | None = key(
        None, "a VCF file of the founders' genotypes, whose sites take the place of `neutral`"
    )
    calls: str | None = key(
        None, "the genotypes that were read from `founders`, so that a run does not need the file"
    )
    load: Load | None = key(None, "")
    traits: Named[Trait] = key({}, "")

    def sample(self) -> vcf_files.Sample | None:
        """The sites and the animals of `founders`."""
        return None if self.calls is None else vcf_files.unpacked(self.calls)

    def counts(self) -> dict[str, int]:
        """The number of loci in each role: neutral, the load, and then each trait."""
        sample = self.sample()
        neutral = len(sample.positions) if sample else self.neutral.loci if self.neutral else 0
        fixed = dict(zip(ROLES, (neutral, self.load.loci if self.load else 0), strict=True))
        return fixed | {name: trait.loci for name, trait in self.traits.items()}

    def strand_bytes(self) -> int:
        """Of the alleles that an animal has from one parent."""
        return 8 * math.ceil(sum(self.counts().values()) / 64)

    @model_validator(mode="after")
    def _check_chromosomes(self) -> Self:
        try:
            sample = self.sample()
        except ValueError:
            raise problem("calls", "is damaged; remove it to read `founders` again") from None
        if (self.founders or sample) and self.neutral:
            raise problem("founders", "takes the place of `neutral`; give only one of them")
        if self.founders is not None and not sample:
            raise problem("founders", "has not been read; make the scenario with `ecosim.scenario`")
        if (names := self.chromosome_names) is not None:
            if len(set(names)) != len(names) or len(names) != len(self.chromosomes):
                raise problem("chromosome_names", f"must be {len(self.chromosomes)} different names")
            for name in (name for name in names if not vcf_files.CHROMOSOME.fullmatch(name)):
                raise problem("chromosome_names", f"a VCF file cannot have the chromosome {brief(name)}")
        if sample and len(sample.names) != len(self.chromosomes):
            raise problem(
                "chromosomes",
                f"has {len(self.chromosomes)} lengths, but `founders` has sites on {len(sample.names)}"
                f" chromosomes: {listed(sample.names)}; give a length for each,"
                " or choose by `chromosome_names`",
            )
        return self

    @model_validator(mode="after")
    def _check_loci(self) -> Self:
        if len(self.traits) > lib.ES_MAX_TRAITS:
            raise problem("traits", f"there can be {lib.ES_MAX_TRAITS} at most")
        for name in self.traits.keys() & {*ROLES, HETEROZYGOSITY, "all"}:
            raise problem(f"traits.{name}", "this name has another meaning in a genome; choose another")
        if not 0 < (total := sum(self.counts().values())) <= lib.ES_MAX_LOCI:
            raise problem(
                "",
                f"must have 1 to {lib.ES_MAX_LOCI:,} loci in `neutral` or `founders`, `load` and `traits`"
                f" together, not {total:,}",
            )
        return self


class HasGenome(Protocol):
    """A species of either model."""

    @property
    def genome(self) -> Genome | None: ...


def genomes_of(species: Mapping[str, HasGenome]) -> dict[str, Genome]:
    """By the names of the species that have one."""
    return {name: one.genome for name, one in species.items() if one.genome}


def genome_columns(species: Mapping[str, HasGenome]) -> Iterator[tuple[str, str]]:
    """The name of each column that a genome fills, and the key that asks for it."""
    for name, genome in genomes_of(species).items():
        yield from ((trait, f"species.{name}.genome.traits.{trait}") for trait in sorted(genome.traits))
        yield HETEROZYGOSITY, f"species.{name}.genome"


def load_causes(species: Mapping[str, HasGenome]) -> list[str]:
    """The cause of death that a load brings, if any species has one."""
    return [INBREEDING] * any(genome.load for genome in genomes_of(species).values())


def chosen_genome(species: Mapping[str, HasGenome], name: object) -> tuple[str, Genome]:
    """That of a species, with its name. None stands for the only species that has one."""
    genomes = genomes_of(species)
    if name is None and len(genomes) != 1:
        choice = f"name one of {listed(genomes)}" if genomes else "see the key species.NAME.genome"
        raise ScenarioError(f"{'several species have' if genomes else 'no species has'} a genome; {choice}")
    name = next(iter(genomes)) if name is None else name
    if not isinstance(name, str) or name not in species:
        raise UnknownNameError(f"unknown species {brief(name)}; {suggest(name, species)}")
    if name not in genomes:
        raise ScenarioError(f"{name} has no genome; see the key species.{name}.genome")
    return name, genomes[name]
