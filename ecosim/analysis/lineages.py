"""What the pedigree tells: carriers of a gene, descendants, and the Price equation."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ecosim import arguments
from ecosim.analysis.choices import known_name, stretch, time_span
from ecosim.errors import ScenarioError, UnknownNameError

if TYPE_CHECKING:
    from ecosim.runs.run import Run

_NOT_GENES = ("id", "mother", "father", "species", "sex", "born", "died", "cause")
_SLACK = 1e-7  # s; far below a step, and far above the rounding of times
MOST_VALUES = 12


def members(run: "Run", species: str, gene: str | None = None) -> pd.DataFrame:
    """The pedigree of one species, which must have `gene`."""
    pedigree = run.pedigree
    animals = pedigree[pedigree["species"] == known_name("species", species, run.scenario.species)]
    if gene is not None:
        known_name("gene", gene, [name for name in pedigree.columns if name not in _NOT_GENES])
        if len(animals) and animals[gene].isna().all():
            raise UnknownNameError(f"{species} has no gene {gene!r}")
    return animals


def living(animals: pd.DataFrame, time: float) -> pd.DataFrame:
    """The rows of a pedigree that were alive at a time."""
    return animals[(animals["born"] <= time + _SLACK) & ~(animals["died"] <= time + _SLACK)]


def alive_at(run: "Run", time: float) -> pd.DataFrame:
    """The rows of the pedigree, with their genes, of the animals alive at `time` (s)."""
    first, last = time_span(run)
    return living(run.pedigree, arguments.number("time", time, low=first, high=last))


def _value_classes(values: "pd.Series[Any]") -> "pd.Series[Any]":
    if values.nunique() <= MOST_VALUES:
        return values.astype(str).astype(float)  # 0.08, not the 0.079999998 of a 32-bit float
    return pd.cut(values.astype(float), 8)


def carriers(run: "Run", species: str, gene: str, *, times: ArrayLike | None = None) -> pd.DataFrame:
    """The living carriers of each value of a gene: index time (s), a column a value.

    More than 12 values are gathered into 8 equal intervals. By default there are 201 even times.
    """
    animals, (first, last) = members(run, species, gene), time_span(run)
    moments = np.linspace(first, last, 201) if times is None else np.atleast_1d(np.asarray(times, float))
    for moment in moments:
        arguments.number("times", moment, low=first, high=last)

    def so_far(events: "pd.Series[Any]") -> NDArray[np.intp]:
        return np.searchsorted(np.sort(events.dropna().to_numpy()), moments + _SLACK, side="right")

    groups = animals.groupby(_value_classes(animals[gene]), observed=False)
    counts = {value: so_far(group["born"]) - so_far(group["died"]) for value, group in groups}
    return pd.DataFrame(counts, pd.Index(moments, name="time")).rename_axis(columns=gene)


def parent_rows(animals: pd.DataFrame) -> NDArray[np.intp]:
    """For each row of a pedigree, the rows of its mother and father; −1 where it has none there."""
    return np.column_stack([animals.index.get_indexer(pd.Index(animals[p])) for p in ("mother", "father")])


def _count_descendants(parents: NDArray[np.intp], roots: NDArray[np.intp], alive: NDArray[np.bool_]) -> Any:
    """Each animal gets a bit for each root above it. Rows are in order of birth, so parents come first."""
    marks = [0] * (len(parents) + 1)  # the last is for unknown parents
    for bit, row in enumerate(roots.tolist()):
        marks[row] = 1 << bit
    for row, (mother, father) in enumerate(parents.tolist()):
        marks[row] |= marks[mother] | marks[father]
    width = (len(roots) + 7) // 8
    packed = np.frombuffer(b"".join(mark.to_bytes(width, "little") for mark in marks[:-1]), np.uint8)
    bits = np.unpackbits(packed.reshape(-1, width), axis=1, count=len(roots), bitorder="little")
    bits[roots, np.arange(len(roots))] = 0
    return np.column_stack([bits.sum(axis=0), bits[alive].sum(axis=0)])


def descendants(run: "Run", *, species: str | None = None) -> pd.DataFrame:
    """For each founder, by id, most descendants first: species, sex, children, descendants, living.

    A founder is any animal with no parents in this run. A descendant counts once, by however many lines it
    descends; `living` are those alive at the end.
    """
    animals = run.pedigree if species is None else members(run, species)
    parents, alive = parent_rows(animals), animals["died"].isna().to_numpy()
    children = np.bincount(parents[parents >= 0], minlength=len(animals))
    is_founder = (parents < 0).all(axis=1)
    counts, roots = np.zeros((len(animals), 2), np.int64), np.flatnonzero(is_founder & (children > 0))
    at_once = max(8, (1 << 27) // max(1, len(animals)))  # bounds the memory
    for start in range(0, len(roots), at_once):
        batch = roots[start : start + at_once]
        counts[batch] = _count_descendants(parents, batch, alive)
    table = animals[["species", "sex"]].assign(
        children=children, descendants=counts[:, 0], living=counts[:, 1]
    )
    return (
        table.iloc[np.flatnonzero(is_founder)]
        .sort_values("descendants", ascending=False, kind="stable")
        .rename_axis("id")
    )


def _earlier_fathers(run: "Run", gene: str) -> "pd.Series[Any]":
    """By mother, for those who were pregnant at the run's start, when the father may have been dead."""
    ids, genes = (run._store.read(f"start/animals/{name}") for name in ("id", "sire_genes"))
    return pd.Series(genes[:, run.scenario.gene_names().index(gene)], ids)


def _price_terms(
    start: NDArray[Any],
    times: NDArray[Any],
    signs: NDArray[Any],
    values: NDArray[Any],
    expected: NDArray[Any],
) -> dict[str, float]:
    """Each birth (sign 1) or death (−1) moves the mean by its value's gap from it, over the new number."""
    order = np.argsort(times, kind="stable")
    signs, values, expected = signs[order], values[order], expected[order]
    counts = len(start) + np.cumsum(signs)
    means = np.append(start.mean(), (start.sum() + np.cumsum(signs * values)) / counts)
    return {
        "selection": float(np.sum(signs * (expected - means[:-1]) / counts)),
        "transmission": float(np.sum((values - expected) / counts)),
    }


def price(
    run: "Run", species: str, gene: str, *, start: float | None = None, stop: float | None = None
) -> dict[str, float]:
    """Split the change in a gene's mean from `start` to `stop` (s) by the Price equation.

    Generations overlap, so the equation is applied to each birth and each death, and its terms are summed.

    Returns, in the gene's unit:
        change: the mean of the living at `stop`, less that of the living at `start`.
        selection: the covariance term: how those who bred and those who died differed from the mean of their
            time. It includes luck in survival and breeding.
        transmission: how the young differed from their parents' mean, by segregation and mutation. Without
            mutation it is 0 on average. `selection + transmission = change`.
    """
    animals, (start, stop) = members(run, species, gene), stretch(run, start, stop)
    values, parents = animals[gene].to_numpy(np.float64), parent_rows(animals)
    before, after = (living(animals, time)[gene].to_numpy(np.float64) for time in (start, stop))
    if not (len(before) and len(after)):
        raise ScenarioError(f"no {species} was alive at {stop if len(before) else start:g} s")
    born, died = (
        animals[event].between(start + _SLACK, stop + _SLACK, inclusive="right").to_numpy()
        for event in ("born", "died")
    )
    mothers, fathers = parents[born].T
    if (mothers < 0).any():
        raise ScenarioError(
            f"some {species} arrived after {start:g} s with no parents in this run; choose a later start"
        )
    sires = values[fathers]
    if (fathers < 0).any():
        sires[fathers < 0] = _earlier_fathers(run, gene)[animals.index[mothers[fathers < 0]]]
    return {"change": float(after.mean() - before.mean())} | _price_terms(
        before,
        times=np.append(animals["born"][born], animals["died"][died]),
        signs=np.repeat([1, -1], [born.sum(), died.sum()]),
        values=np.append(values[born], values[died]),
        expected=np.append((values[mothers] + sires) / 2, values[died]),
    )
