"""Where a genome's loci lie, and what each does. It follows from the genome's keys alone."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base._native import lib
from ecosim.scenarios.genomes import ROLES, Genome

if TYPE_CHECKING:
    import pandas as pd

BASES_A_MORGAN = 100_000_000  # 1 cM a megabase
_FEWEST_BASES = 10 * lib.ES_MAX_LOCI  # so that any chromosome has room for every locus


@dataclass(frozen=True)
class Loci:
    """In the order of their chromosomes and positions."""

    chromosome_names: tuple[str, ...]
    lengths: NDArray[np.int64]
    """Of the chromosomes, in bases."""
    morgans: NDArray[np.float64]
    role_names: tuple[str, ...]
    places: NDArray[np.int64]
    """In bases from 0, along all chromosomes joined."""
    roles: NDArray[np.uint8]
    frequencies: NDArray[np.float64]
    effects: NDArray[np.float64]
    """Of each role: the load's lethality, or what an allele 1 adds to a trait."""

    def __len__(self) -> int:
        return len(self.places)

    @functools.cached_property
    def chromosomes(self) -> NDArray[np.intp]:
        return np.searchsorted(np.cumsum(self.lengths), self.places, side="right")

    @functools.cached_property
    def positions(self) -> NDArray[np.int64]:
        """On their own chromosomes, from 1."""
        return np.asarray(self.places - (np.cumsum(self.lengths) - self.lengths)[self.chromosomes] + 1)

    def unpack(self, alleles: NDArray[Any]) -> NDArray[np.uint8]:
        """From a row of packed strands for each animal, to the shape (animals, loci, 2)."""
        strands = (
            np.ascontiguousarray(alleles).view(np.uint8).reshape(len(alleles), 2, -(-len(self) // 64) * 8)
        )
        return np.unpackbits(strands, axis=2, count=len(self), bitorder="little").transpose(0, 2, 1)

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        table = {
            "chromosome": pd.Categorical.from_codes(self.chromosomes, pd.Index(self.chromosome_names)),
            "position": self.positions,
            "morgans": (self.positions - 1) * (self.morgans / self.lengths)[self.chromosomes],
            "role": pd.Categorical.from_codes(self.roles, pd.Index(self.role_names)),
            "frequency": self.frequencies,
            "effect": self.effects[self.roles],
        }
        return pd.DataFrame(table, copy=True).rename_axis("locus")


def _dealt_out(counts: list[int]) -> NDArray[np.uint8]:
    """So many loci of each role, mixed so that every role is spread evenly."""
    shares = np.concatenate([(np.arange(count) + 0.5) / max(count, 1) for count in counts])
    return np.repeat(np.arange(len(counts), dtype=np.uint8), counts)[np.argsort(shares, kind="stable")]


def _even_places(count: int, bases: int, taken: NDArray[np.int64]) -> NDArray[np.int64]:
    """Evenly along the bases that are not `taken`."""
    free = (2 * np.arange(count) + 1) * (bases - len(taken)) // max(2 * count, 1)
    return np.asarray(free + np.searchsorted(taken - np.arange(len(taken)), free, side="right"))


@functools.lru_cache(maxsize=8)
def loci_of(genome: Genome) -> Loci:
    """Traits go in the order of their names, so that the order of a file's lines changes nothing."""
    sample, morgans, counts = genome.sample(), np.array(genome.chromosomes), genome.counts()
    role_names = (*ROLES, *sorted(genome.traits))
    load, neutral = genome.load, genome.neutral
    by_role = [
        neutral.frequency if neutral else 0,
        load.frequency() if load else 0,
        *[0.5] * len(genome.traits),
    ]
    effects = [0, load.lethality if load else 0, *(genome.traits[name].effect() for name in role_names[2:])]
    names = genome.chromosome_names or tuple(str(number + 1) for number in range(len(morgans)))
    lengths = np.maximum(np.rint(morgans * BASES_A_MORGAN), _FEWEST_BASES).astype(np.int64)
    sites, of_sites = np.empty(0, np.int64), np.empty(0)
    if sample:
        names, lengths, counts[ROLES[0]] = sample.names, sample.lengths.copy(), 0
        lengths[-1] += max(sum(counts.values()) + len(sample.positions) - lengths.sum(), 0)
        sites = (np.cumsum(lengths) - lengths)[sample.chromosomes] + sample.positions - 1
        of_sites = sample.frequencies()
    roles = _dealt_out([counts[name] for name in role_names])
    places = np.append(sites, _even_places(len(roles), int(lengths.sum()), sites))
    order = np.argsort(places)
    return Loci(
        names,
        lengths,
        morgans,
        role_names,
        places[order],
        np.append(np.zeros(len(sites), np.uint8), roles)[order],
        np.append(of_sites, np.array(by_role, np.float64)[roles])[order],
        np.array(effects, np.float64),
    )
