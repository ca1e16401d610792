"""A species' genealogy as a tree sequence of tskit.

No crossover is stored. Each is drawn again from the pedigree, with the keys that the simulation used. The
animal in row i of an `_Ancestry` has the nodes 2i and 2i + 1, which are its mother's and its father's strand.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError, StateError
from ecosim._base.version import __version__
from ecosim.engine.genomes import SIRES, NativeGenome
from ecosim.engine.state import GENOMES
from ecosim.runs import dataframes
from ecosim.runs.genotypes import Genotypes
from ecosim.runs.recording import Recording
from ecosim.runs.vcf_export import allele_names
from ecosim.scenarios.genomes import HETEROZYGOSITY


@dataclass(frozen=True)
class _Ancestry:
    """The living and their ancestors, in the order of their ids."""

    ids: NDArray[np.int64]
    parents: NDArray[np.intp]
    """Rows, or -1."""
    ages: NDArray[np.float64]
    """Seconds from birth to the end of the run."""
    living: NDArray[np.intp]


def _ancestry(animals: pd.DataFrame, start: float, end: float) -> _Ancestry:
    """A father who died before the run began has no known birth, and is put at `start`."""
    parent_ids = animals[["mother", "father"]].to_numpy()
    ids = np.union1d(animals.index, parent_ids[parent_ids >= 0])
    known, parents = animals.reindex(ids), np.full((len(ids), 2), -1)
    parents[np.searchsorted(ids, animals.index)] = np.where(
        parent_ids >= 0, np.searchsorted(ids, parent_ids), -1
    )
    alive = (known["born"].notna() & known["died"].isna()).to_numpy()
    needed, newest = alive.copy(), np.flatnonzero(alive)
    while len(newest):
        newest = np.unique(parents[newest])
        newest = newest[(newest >= 0) & ~needed[newest]]
        needed[newest] = True
    rows = np.append(np.cumsum(needed) - 1, -1)
    ages = end - known["born"].fillna(start).to_numpy()
    return _Ancestry(ids[needed], rows[parents[needed]], ages[needed], np.flatnonzero(alive[needed]))


def _stored_alleles(recording: Recording, number: int) -> dict[int, NDArray[np.uint8]]:
    """By id, of those who lived when a run began from a stored state, and of the fathers of the unborn."""
    if not recording.has_start:
        return {}
    read = recording.store.read
    own = read("start/animals/species") == number
    sires = read("start/animals/sire")[own & (read("start/animals/pregnant") > 0)]
    found = dict(zip(sires.tolist(), read(f"start/{GENOMES}/{number}{SIRES}"), strict=True))
    return found | dict(
        zip(read("start/animals/id")[own].tolist(), read(f"start/{GENOMES}/{number}"), strict=True)
    )


def _founders_strands(
    recording: Recording, genome: NativeGenome, ids: NDArray[np.int64], nodes: NDArray[np.int32]
) -> Iterator[tuple[int, NDArray[np.uint8]]]:
    """Each node with its alleles. A node of -1 has left nothing to the living."""
    stored, seed = _stored_alleles(recording, genome.number), int(recording.attributes["seed"])
    for animal, pair in zip(ids.tolist(), nodes.tolist(), strict=True):
        packed = stored[animal] if animal in stored else genome.founder(seed, animal)
        strands = genome.loci.unpack(packed[np.newaxis])[0].T
        yield from ((node, ones) for node, ones in zip(pair, strands, strict=True) if node >= 0)


def _add_mutations(tables: Any, sites: NDArray[Any], nodes: NDArray[Any]) -> None:
    """Each turns an allele into the other. Their states are named once they are in order."""
    tables.mutations.append_columns(
        site=sites.astype(np.int32),
        node=nodes.astype(np.int32),
        time=tables.nodes.time[nodes],
        derived_state=np.empty(0, np.int8),
        derived_state_offset=np.zeros(len(sites) + 1, np.uint64),
    )


def _add_meioses(tables: Any, ancestry: _Ancestry, genome: NativeGenome, seed: int) -> None:
    nodes = np.flatnonzero(ancestry.parents.ravel() >= 0)
    parents = ancestry.parents.ravel()[nodes]
    if (ancestry.ages[parents] <= ancestry.ages[nodes // 2]).any():
        raise ScenarioError("an animal was born in the same step as its parent, which tskit cannot hold")
    stretches, mutations = genome.gametes(seed, ancestry.ids[nodes // 2], ancestry.ids[parents])
    gametes, left, right, strands = stretches.T
    tables.edges.set_columns(
        left.astype(float),
        right.astype(float),
        (2 * parents[gametes] + strands).astype(np.int32),
        nodes[gametes].astype(np.int32),
    )
    _add_mutations(tables, mutations[:, 1], nodes[mutations[:, 0]])


def _add_founders(
    tables: Any, strands: Iterable[tuple[int, NDArray[np.uint8]]], places: NDArray[np.int64]
) -> None:
    """The alleles 1 of each founder's node, wherever a sample inherits them."""
    order, is_sample = np.argsort(tables.edges.parent), tables.nodes.flags != 0
    bounds = np.searchsorted(tables.edges.parent[order], np.arange(len(is_sample) + 1))
    ends, found = (tables.edges.left[order], tables.edges.right[order]), {}
    for node, ones in strands:
        sites, own = np.flatnonzero(ones), slice(bounds[node], bounds[node + 1])
        begun, ended = (np.searchsorted(np.sort(end[own]), places[sites], side="right") for end in ends)
        found[node] = sites[(begun > ended) | is_sample[node]]
    nodes = np.repeat(list(found), [len(sites) for sites in found.values()])
    _add_mutations(tables, np.concatenate(list(found.values())), nodes)


def _add_stems(tables: Any, nodes: NDArray[Any], seconds: float) -> None:
    """A parent for each living founder, since tskit reads a sample with no relatives as missing data."""
    for node in nodes.ravel().tolist():
        stem = tables.nodes.add_row(time=tables.nodes[node].time + seconds)
        tables.edges.add_row(0, tables.sequence_length, stem, node)


def _name_states(tables: Any, names: list[tuple[str, str]]) -> None:
    """A mutation below an odd number of others turns the allele back."""
    tables.sort()
    tables.build_index()
    tables.compute_mutation_parents()
    parents = tables.mutations.parent
    states, above = np.ones(len(parents), np.intp), parents.copy()
    while (below := above >= 0).any():
        states ^= below
        above[below] = parents[above[below]]
    tables.mutations.packset_derived_state(np.array(names, object)[tables.mutations.site, states].tolist())


def _check(sequence: Any, genotypes: Genotypes, recorded: NDArray[Any]) -> None:
    """The pedigree has each animal's heterozygosity, which a wrong genealogy would not give again."""
    if not len(neutral := np.flatnonzero(genotypes.loci.roles == 0)):
        return
    import tskit

    variant, mixed = tskit.Variant(sequence), np.zeros(len(recorded))
    for site in neutral.tolist():
        variant.decode(site)
        mixed += variant.genotypes[::2] != variant.genotypes[1::2]
    if not np.array_equal(np.rint(recorded.astype(float) * len(neutral)), mixed):
        raise StateError(
            "this run's genotypes do not follow from its pedigree and its seed; it may be damaged"
        )


def _empty_tables(
    genotypes: Genotypes, ancestry: _Ancestry, samples: pd.DataFrame, names: list[tuple[str, str]]
) -> Any:
    """With the nodes, the sites and the living animals."""
    import tskit

    loci = genotypes.loci
    tables = tskit.TableCollection(float(loci.lengths.sum()))
    tables.time_units = "seconds"
    tables.metadata_schema = tables.individuals.metadata_schema = tskit.MetadataSchema.permissive_json()
    ends = np.cumsum(loci.lengths).tolist()
    spans = dict(zip(loci.chromosome_names, zip([0, *ends], ends, strict=False), strict=True))
    tables.metadata = {"species": genotypes.species, "chromosomes": spans}
    for animal, x, y, sex in samples[["x", "y", "sex"]].itertuples():
        tables.individuals.add_row(
            location=() if np.isnan(x) else (x, y), metadata={"id": animal, "sex": sex}
        )
    individuals = np.full(len(ancestry.ids), -1, np.int32)
    individuals[ancestry.living] = np.arange(len(ancestry.living))
    tables.nodes.set_columns(
        flags=(individuals >= 0).astype(np.uint32).repeat(2) * tskit.NODE_IS_SAMPLE,
        time=ancestry.ages.repeat(2),
        individual=individuals.repeat(2),
    )
    states, offsets = tskit.pack_strings([reference for reference, _ in names])
    tables.sites.set_columns(loci.places.astype(float), states, offsets)
    return tables


def tree_sequence(recording: Recording, species: str | None) -> Any:
    """See `Run.to_tskit`."""
    try:
        import tskit  # noqa: F401
    except ImportError:
        raise ScenarioError("to_tskit needs tskit: pip install 'ecosim[genetics]'") from None
    genotypes, seed = Genotypes(recording, species), int(recording.attributes["seed"])
    pedigree = dataframes.pedigree(recording.store_with("pedigree"))
    animals = pedigree[pedigree["species"] == genotypes.species]
    last = genotypes.nearest(None)
    end = np.nanmax([genotypes.times[last], pedigree["born"].max(), pedigree["died"].max()])
    ancestry = _ancestry(animals, recording.attributes["start_time"], end)
    if not len(ancestry.living):
        raise ScenarioError(f"no {genotypes.species} was alive at the end of this run, so there is no sample")
    samples = animals.loc[ancestry.ids[ancestry.living]]
    places = genotypes.read(last)[0][["x", "y"]].astype(float)
    samples = samples.join(places if genotypes.times[last] == end else places[:0])
    genome, names = NativeGenome(recording.scenario, genotypes.species), allele_names(genotypes)
    tables = _empty_tables(genotypes, ancestry, samples, names)
    _add_meioses(tables, ancestry, genome, seed)
    tables.sort()
    nodes = tables.simplify(filter_sites=False, keep_input_roots=True, record_provenance=False).reshape(-1, 2)
    roots = (ancestry.parents[:, 0] < 0) & (nodes >= 0).any(axis=1)
    strands = _founders_strands(recording, genome, ancestry.ids[roots], nodes[roots])
    _add_founders(tables, strands, genome.loci.places)
    _add_stems(
        tables, nodes[ancestry.living[ancestry.parents[ancestry.living, 0] < 0]], recording.scenario.dt
    )
    _name_states(tables, names)
    source = {"software": {"name": "ecosim", "version": __version__}, "parameters": {"seed": seed}}
    tables.provenances.add_row(json.dumps({"schema_version": "1.0.0", "environment": {}} | source))
    sequence = tables.tree_sequence()
    _check(sequence, genotypes, samples[HETEROZYGOSITY].to_numpy())
    return sequence
