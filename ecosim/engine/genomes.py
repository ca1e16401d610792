"""Hands a scenario's genomes to C, and takes alleles out and in."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base import _native
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError
from ecosim.engine.journal import Journal
from ecosim.expressions.checker import name_key
from ecosim.scenarios import Scenario
from ecosim.scenarios.genomes import HETEROZYGOSITY, INBREEDING, ROLES, Trait, chosen_genome, genomes_of
from ecosim.scenarios.loci import Loci, loci_of
from ecosim.scenarios.wildlife.founders import rows_by_id

SIRES = "_sires"


def _trait(gene: int, name: str, trait: Trait) -> dict[str, Any]:
    return {
        "gene": gene,
        "base": trait.mean - trait.effect() * trait.loci,
        "effect": trait.effect(),
        "noise": trait.sd * math.sqrt(1 - trait.heritability),
        "name_key": name_key(name),
    }


def _calls(species: Any, loci: Loci) -> NDArray[np.uint8]:
    """[founder, locus], by id. The file's animals go with the rows of a `table`, if there is one."""
    if not (sample := species.genome.sample()):
        return np.empty((0, len(loci)), np.uint8)
    table, animals = getattr(species, "table", None), sample.calls.shape[1]
    rows = np.array(rows_by_id(table)) if table else np.arange(min(species.founder_count(), animals))
    called = np.flatnonzero(rows < animals)
    calls = np.full((called.max(initial=-1) + 1, len(loci)), lib.ES_CALL_MISSING, np.uint8)
    calls[np.ix_(called, loci.roles == lib.ES_ROLE_NEUTRAL)] = sample.calls.T[rows[called]]
    return calls


class NativeGenome:
    """Owns a species' `es_genome` and what it points to."""

    def __init__(self, scenario: Scenario, species: str, cause: int = 0) -> None:
        genome, genes = chosen_genome(scenario.species, species)[1], scenario.gene_names()
        self.number = list(scenario.species).index(species)
        self.loci = loci = loci_of(genome)
        self._row_bytes = 2 * genome.strand_bytes()
        founders = [one.founder_count() for one in scenario.species.values()]
        self._calls = _calls(scenario.species[species], loci)
        self._positions = (loci.positions - 1).astype(np.int32)
        ends = np.searchsorted(loci.chromosomes, np.arange(len(loci.lengths)), side="right")
        chromosomes = zip(ends.tolist(), loci.lengths.tolist(), genome.chromosomes, strict=True)
        self._chromosomes = _native.new("es_chromosome[]", list(chromosomes))
        traits = [
            _trait(genes.index(name), name, genome.traits[name]) for name in loci.role_names[len(ROLES) :]
        ]
        self._traits = _native.new("es_genome_trait[]", traits)
        fields = {
            "chromosome_count": len(ends),
            "locus_count": len(loci),
            "trait_count": len(traits),
            "chromosomes": self._chromosomes,
            "traits": self._traits,
            "positions": _native.pointer(self._positions, "int32_t"),
            "roles": _native.pointer(loci.roles, "uint8_t"),
            "frequencies": _native.pointer(loci.frequencies, "double"),
            "mutation_rate": genome.mutation_rate,
            "lethality": loci.effects[lib.ES_ROLE_LOAD],
            "cause": cause,
            "heterozygosity_gene": genes.index(HETEROZYGOSITY),
            "first_called": sum(founders[: self.number]),
            "called_count": len(self._calls),
            "calls": _native.pointer(self._calls.ravel(), "uint8_t"),
        }
        self.pointer = _native.struct("es_genome", fields)

    def alleles(self, handle: Any, count: int, *, of_sires: bool = False) -> NDArray[np.uint8]:
        """A packed row for each of the species' animals, or for the mate of each of its pregnant females."""
        packed = np.empty((count, self._row_bytes), np.uint8)
        words = _native.pointer(packed.ravel(), "uint64_t")
        _native.check(lib.es_sim_alleles(handle, self.number, of_sires, count, words))
        return packed

    def restore(self, handle: Any, packed: NDArray[Any], *, of_sires: bool) -> None:
        if packed.dtype != np.uint8 or packed.shape[1:] != (self._row_bytes,):
            raise ScenarioError(f"a genome must be {self._row_bytes} bytes")
        aligned = np.array(packed, order="C").ravel()
        words = _native.pointer(aligned, "uint64_t")
        _native.check(lib.es_restore_alleles(handle, self.number, of_sires, len(packed), words))

    def founder(self, seed: int, animal: int) -> NDArray[np.uint8]:
        """The packed alleles that an animal with no parents drew."""
        packed = np.empty(self._row_bytes, np.uint8)
        _native.check(lib.es_redraw_founder(self.pointer, seed, animal, _native.pointer(packed, "uint64_t")))
        return packed

    def gametes(
        self, seed: int, children: NDArray[np.int64], parents: NDArray[np.int64]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The stretches and the mutations of some gametes, as `es_redraw_gametes` gives them."""
        ids = [np.ascontiguousarray(one, np.int64) for one in (children, parents)]
        stretches, mutations = _native.new("es_numbers *"), _native.new("es_numbers *")
        pointers = [_native.pointer(one, "int64_t") for one in ids]
        _native.check(
            lib.es_redraw_gametes(self.pointer, seed, len(children), *pointers, stretches, mutations)
        )
        return (
            _native.view(stretches.values, lib.es_view_release, np.int64, (stretches.rows, 4)),
            _native.view(mutations.values, lib.es_view_release, np.int64, (mutations.rows, 2)),
        )


def add_genomes(handle: Any, scenario: Scenario, journal: Journal) -> dict[str, NativeGenome]:
    """By species. They must outlive the simulation."""
    genomes = {
        name: NativeGenome(scenario, name, journal.add_cause(INBREEDING) if genome.load else 0)
        for name, genome in genomes_of(scenario.species).items()
    }
    for genome in genomes.values():
        _native.check(lib.es_sim_add_genome(handle, genome.number, genome.pointer))
    return genomes


def saved_alleles(
    handle: Any, genomes: Mapping[str, NativeGenome], animals: Any
) -> dict[str, NDArray[np.uint8]]:
    """Named by the species' number, and in the order of the `animals` table's rows."""
    saved = {}
    for genome in genomes.values():
        own = animals.view("species") == genome.number
        pregnant = np.count_nonzero(animals.view("pregnant")[own])
        saved[f"{genome.number}"] = genome.alleles(handle, int(own.sum()))
        saved[f"{genome.number}{SIRES}"] = genome.alleles(handle, int(pregnant), of_sires=True)
    return saved


def restore_alleles(
    handle: Any, genomes: Mapping[str, NativeGenome], saved: Mapping[str, NDArray[Any]]
) -> None:
    for genome in genomes.values():
        genome.restore(handle, saved[f"{genome.number}"], of_sires=False)
        genome.restore(handle, saved[f"{genome.number}{SIRES}"], of_sires=True)


def genome_bytes(scenario: Scenario, species: str) -> int:
    genome = genomes_of(scenario.species).get(species)
    return 2 * genome.strand_bytes() if genome else 0
