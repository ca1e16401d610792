"""What recorded genotypes tell: heterozygosity, Fst between regions, and isolation by distance."""

import itertools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief
from ecosim._base.units import Instant
from ecosim.analysis.choices import known_name
from ecosim.runs.genotypes import Genotypes
from ecosim.runs.recording import recording_of

if TYPE_CHECKING:
    from ecosim.runs.run import Run

MOST_COMPARED = 2000  # animals, each of which is compared with every other
_LOCI_AT_ONCE = 2048
_Region = Callable[[NDArray[Any], NDArray[Any]], NDArray[np.bool_]]


def _opened(run: "Run", species: str | None, role: str) -> tuple[Genotypes, NDArray[np.bool_]]:
    """With the mask of the loci that have a role."""
    genotypes = Genotypes(recording_of(run), species)
    roles = genotypes.loci.role_names
    if known_name("loci", role, [*roles, "all"]) == "all":
        return genotypes, np.ones(len(genotypes.loci), bool)
    if not (chosen := genotypes.loci.roles == roles.index(role)).any():
        raise ScenarioError(f'the genome of {genotypes.species} has no {role} loci; try loci="all"')
    return genotypes, chosen


def _tally(genotypes: Genotypes, packed: NDArray[np.uint8], loci: NDArray[np.bool_]) -> NDArray[np.int64]:
    """For each locus, the copies of allele 1 and the heterozygotes."""
    totals = np.zeros((2, len(loci)), np.int64)
    for block in genotypes.blocks(packed):
        mothers, fathers = block[..., 0], block[..., 1]
        totals += [
            (mothers + fathers).sum(axis=0, dtype=np.int32),
            (mothers ^ fathers).sum(axis=0, dtype=np.int32),
        ]
    return totals[:, loci]


def _diversity(frequencies: NDArray[Any], animals: int) -> float:
    """The chance that two different copies of a locus differ."""
    return float(np.mean(2 * frequencies * (1 - frequencies)) * 2 * animals / (2 * animals - 1))


def heterozygosity(run: "Run", species: str | None = None, *, loci: str = "neutral") -> pd.DataFrame:
    """The observed and expected heterozygosity, with a row for each time of `Record.genotypes`.

    The column `animals` has the size of the sample.

    Both heterozygosities are means over the `loci`, which are "neutral", "load", a trait's name or "all".
    The expected one is Nei's unbiased gene diversity, 2 p (1 − p) × 2n / (2n − 1).
    """
    genotypes, chosen = _opened(run, species, loci)
    rows = []
    for sample in range(len(genotypes.times)):
        packed = genotypes.read(sample)[1]
        if count := len(packed):
            ones, mixed = _tally(genotypes, packed, chosen)
            rows.append((count, mixed.mean() / count, _diversity(ones / (2 * count), count)))
        else:
            rows.append((0, np.nan, np.nan))
    return genotypes.by_time(pd.DataFrame(rows, columns=["animals", "observed", "expected"]))


def _region(run: "Run", name: str, where: Any) -> _Region:
    shape, cell = run.terrain.ground.shape, run.terrain.cell_size
    if getattr(where, "dtype", None) == np.bool_ and where.shape == shape:
        mask = np.asarray(where)
        return lambda x, y: mask[
            tuple(np.minimum(at // cell, n - 1).astype(int) for at, n in zip((y, x), shape, strict=True))
        ]
    if not isinstance(where, list | tuple | np.ndarray) or len(where) != 4:
        raise ScenarioError(
            f"the region {brief(name)} must be [west, south, east, north],"
            f" or a mask of bools with the shape {shape}"
        )
    west, south, east, north = (arguments.number(name, edge, low=-np.inf, unit="m") for edge in where)
    if west >= east or south >= north:
        raise ScenarioError(
            f"the region {brief(name)} must be [west, south, east, north], not {brief(where)}"
        )
    return lambda x, y: (x >= west) & (x < east) & (y >= south) & (y < north)


def _fst_of(first: tuple[NDArray[Any], int], second: tuple[NDArray[Any], int], method: str) -> float:
    """From each region's frequencies and its number of animals."""
    (p, n), (q, m) = first, second
    if not (n and m) or not (between := float(np.mean(p * (1 - q) + q * (1 - p)))):
        return np.nan
    within = (_diversity(p, n) + _diversity(q, m)) / 2
    return (between - within) / (between + within if method == "nei" else between)


def fst(
    run: "Run",
    species: str | None = None,
    regions: Mapping[str, ArrayLike] | None = None,
    *,
    loci: str = "neutral",
    method: str = "nei",
) -> pd.DataFrame:
    """Fst between the animals that stand in different regions.

    The table has a row for each time of `Record.genotypes`, and a column for each pair of regions.

    Args:
        regions: By name, each an area [west, south, east, north] in metres, or a mask of cells, [y, x].
        loci: "neutral", "load", a trait's name or "all".
        method: "nei" is (between − within) / (between + within), as tskit has it. "hudson" divides by the
            diversity between the regions alone, which gives about twice as much, like Weir and Cockerham's.
    """
    genotypes, chosen = _opened(run, species, loci)
    arguments.choice("method", method, ("nei", "hudson"))
    if not isinstance(regions, Mapping) or len(regions) < 2:
        raise ScenarioError('regions must name two or more, as in {"west": [0, 0, 500, 1000], "east": ...}')
    tests = {name: _region(run, str(name), where) for name, where in regions.items()}
    pairs, rows = list(itertools.combinations(tests, 2)), []
    for sample in range(len(genotypes.times)):
        animals, packed = genotypes.read(sample)
        inside = {name: test(*animals[["x", "y"]].to_numpy(float).T) for name, test in tests.items()}
        for one, other in (pair for pair in pairs if (inside[pair[0]] & inside[pair[1]]).any()):
            raise ScenarioError(f"the regions {brief(one)} and {brief(other)} overlap, and share animals")
        found = {
            name: (_tally(genotypes, packed[own], chosen)[0] / max(2 * own.sum(), 1), int(own.sum()))
            for name, own in inside.items()
        }
        rows.append([_fst_of(found[one], found[other], method) for one, other in pairs])
    return genotypes.by_time(pd.DataFrame(rows, columns=[f"{one} / {other}" for one, other in pairs]))


def _kinships(doses: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Of each two animals, as Loiselle et al. (1995) estimate it. `doses` is [animal, locus]: 0, 1 or 2."""
    means, products = doses.mean(axis=0) / 2, np.zeros((len(doses), len(doses)))
    if not (variance := np.sum(means * (1 - means))):
        raise ScenarioError("these animals have the same alleles at every locus, so kinship is undefined")
    for some in (slice(first, first + _LOCI_AT_ONCE) for first in range(0, len(means), _LOCI_AT_ONCE)):
        gaps = doses[:, some] / 2 - means[some]
        products += gaps @ gaps.T
    return np.asarray(products / variance + 1 / (2 * len(doses) - 1))


def isolation_by_distance(
    run: "Run",
    species: str | None = None,
    *,
    time: Instant | None = None,
    classes: int = 10,
    loci: str = "neutral",
) -> pd.DataFrame:
    """How kinship falls with distance, in the sample nearest to a `time`; by default in the last.

    A row is a class of about equally many pairs of animals: their mean distance (m), their number, and their
    mean kinship by Loiselle's estimator, which is 0 for two animals drawn from the whole sample. Of more than
    2,000 animals, that many are taken, evenly by id.
    """
    genotypes, chosen = _opened(run, species, loci)
    count = arguments.whole("classes", classes, low=1, high=1000)
    animals, packed = genotypes.read(genotypes.nearest(time))
    if len(animals) < 3:
        raise ScenarioError(
            f"isolation by distance needs 3 or more of {genotypes.species}, not {len(animals)}"
        )
    taken = np.linspace(0, len(animals) - 1, min(len(animals), MOST_COMPARED)).round().astype(int)
    doses = np.concatenate(
        [(block[..., 0] + block[..., 1])[:, chosen] for block in genotypes.blocks(packed[taken])]
    )
    x, y = animals[["x", "y"]].to_numpy(float)[taken].T
    one, other = np.triu_indices(len(taken), 1)
    pairs = pd.DataFrame(
        {"distance": np.hypot(x[one] - x[other], y[one] - y[other]), "kinship": _kinships(doses)[one, other]}
    )
    edges = np.quantile(pairs["distance"], np.arange(1, count) / count)
    table = pairs.groupby(np.searchsorted(edges, pairs["distance"])).agg(
        distance=("distance", "mean"), pairs=("distance", "size"), kinship=("kinship", "mean")
    )
    return table.reset_index(drop=True)
