"""What the pedigree tells: carriers of a gene, descendants, and the Price equation."""

import heapq
import itertools
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ecosim._base.errors import ScenarioError, UnknownNameError, brief
from ecosim._base.units import Instant
from ecosim.analysis.choices import TIME_TOLERANCE, chosen_span, known_name, time_span
from ecosim.analysis.periods import seconds_of
from ecosim.runs.dated_tables import by_date
from ecosim.runs.recording import recording_of
from ecosim.scenarios import clock

if TYPE_CHECKING:
    from ecosim.runs.run import Run

MOST_VALUES = 12
_ROOTS_AT_ONCE, _MARKS_AT_ONCE = 1024, 8192


def members(run: "Run", species: str, gene: str | None = None) -> pd.DataFrame:
    """The pedigree of one species, which must have `gene`."""
    pedigree = run.pedigree
    animals = pedigree[pedigree["species"] == known_name("species", species, run.scenario.species)]
    if gene is not None:
        known_name("gene", gene, [name for name in pedigree.columns if name in run.scenario.gene_names()])
        if len(animals) and animals[gene].isna().all():
            raise UnknownNameError(f"{species} has no gene {brief(gene)}")
    return animals


def arrivals(animals: pd.DataFrame) -> "pd.Series[float]":
    """When the rows of a pedigree came into the run. Only wildlife comes at an age above 0."""
    return animals["arrived" if "birth_date" in animals else "born"]


def living(animals: pd.DataFrame, time: float) -> pd.DataFrame:
    """The rows of a pedigree that were alive at a time."""
    time += TIME_TOLERANCE
    return animals[(arrivals(animals) <= time) & ~(animals["died"] <= time)]


def alive_at(run: "Run", time: Instant) -> pd.DataFrame:
    """The rows of the pedigree, with their genes, of the animals alive at `time` (s, or a date)."""
    first, last = time_span(run)
    return living(run.pedigree, clock.moment(run.scenario, "time", time, low=first, high=last))


def _value_classes(values: "pd.Series[Any]") -> "pd.Series[Any]":
    if values.nunique() <= MOST_VALUES:
        return values.astype(str).astype(float)  # 0.08, not the 0.079999998 of a 32-bit float
    return pd.cut(values.astype(float), 8)


def carriers(run: "Run", species: str, gene: str, *, times: ArrayLike | None = None) -> pd.DataFrame:
    """The number of living carriers of a gene's values, with a row for each time (s) or date.

    There is a column for each value, but more than 12 values are gathered into 8 equal intervals. By default
    there are 201 evenly spaced times.
    """
    animals, (first, last) = members(run, species, gene), time_span(run)
    moments = np.linspace(first, last, 201) if times is None else seconds_of(run.scenario, times, first, last)

    def so_far(events: "pd.Series[Any]") -> NDArray[np.intp]:
        return np.searchsorted(np.sort(events.dropna().to_numpy()), moments + TIME_TOLERANCE, side="right")

    groups = animals.groupby(_value_classes(animals[gene]), observed=False)
    counts = {value: so_far(arrivals(group)) - so_far(group["died"]) for value, group in groups}
    table = pd.DataFrame(counts, pd.Index(moments, name="time")).rename_axis(columns=gene)
    return by_date(table, recording_of(run).start_date)


def parent_rows(animals: pd.DataFrame) -> NDArray[np.intp]:
    """For each row of a pedigree, the rows of its mother and father; −1 where it has none there."""
    return np.column_stack([animals.index.get_indexer(pd.Index(animals[p])) for p in ("mother", "father")])


def _marks(children: dict[int, list[int]], roots: list[int]) -> dict[int, int]:
    """Each descendant's row, with a bit for each root above it. Parents have lower rows than their young."""
    marks, waiting = {row: 1 << bit for bit, row in enumerate(roots)}, sorted(roots)
    while waiting:
        row = heapq.heappop(waiting)
        for child in children.get(row, ()):
            if child not in marks:
                heapq.heappush(waiting, child)
            marks[child] = marks.get(child, 0) | marks[row]
    return dict(itertools.islice(marks.items(), len(roots), None))


def _count_bits(marks: list[int], bits: int) -> NDArray[np.int64]:
    counts, width = np.zeros(bits, np.int64), (bits + 7) // 8
    for start in range(0, len(marks), _MARKS_AT_ONCE):
        packed = b"".join(mark.to_bytes(width, "little") for mark in marks[start : start + _MARKS_AT_ONCE])
        rows = np.frombuffer(packed, np.uint8).reshape(-1, width)
        counts += np.unpackbits(rows, axis=1, count=bits, bitorder="little").sum(axis=0, dtype=np.int64)
    return counts


def _count_descendants(parents: NDArray[np.intp], roots: NDArray[np.intp], alive: list[bool]) -> Any:
    """All, and the living. A batch of roots visits only its own descendants, who are few in a large world."""
    children: dict[int, list[int]] = {}
    for child, parent in zip(
        np.nonzero(parents >= 0)[0].tolist(), parents[parents >= 0].tolist(), strict=True
    ):
        children.setdefault(parent, []).append(child)
    counts = np.zeros((len(parents), 2), np.int64)
    for start in range(0, len(roots), _ROOTS_AT_ONCE):
        batch = roots[start : start + _ROOTS_AT_ONCE].tolist()
        marks = _marks(children, batch)
        counts[batch, 0] = _count_bits(list(marks.values()), len(batch))
        counts[batch, 1] = _count_bits([mark for row, mark in marks.items() if alive[row]], len(batch))
    return counts


def descendants(run: "Run", *, species: str | None = None) -> pd.DataFrame:
    """A table of the founders by id, in which those with the most descendants come first.

    Its columns are `species`, `sex`, and the numbers of `children`, of `descendants`, and of those still
    `living` at the end. A founder is any animal with no parents in this run. A descendant counts once, by
    however many lines it descends.
    """
    animals = run.pedigree if species is None else members(run, species)
    parents, alive = parent_rows(animals), animals["died"].isna().tolist()
    children = np.bincount(parents[parents >= 0], minlength=len(animals))
    is_founder = (parents < 0).all(axis=1)
    counts = _count_descendants(parents, np.flatnonzero(is_founder & (children > 0)), alive)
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
    ids, genes = (recording_of(run).store.read(f"start/animals/{name}") for name in ("id", "sire_genes"))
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
    run: "Run", species: str, gene: str, *, start: Instant | None = None, stop: Instant | None = None
) -> dict[str, float]:
    """Split the change in a gene's mean from `start` to `stop` (s, or dates) by the Price equation.

    Generations overlap, so the equation is applied to each birth and each death, and its terms are summed.

    Returns, in the gene's unit:
        change: the mean of the living at `stop`, less that of the living at `start`.
        selection: the covariance term: how those who bred and those who died differed from the mean of their
            time. It includes luck in survival and breeding.
        transmission: how the young differed from their parents' mean, by segregation and mutation. Without
            mutation it is 0 on average. `selection + transmission = change`.
    """
    animals, (start, stop) = members(run, species, gene), chosen_span(run, start, stop)
    values, parents = animals[gene].to_numpy(np.float64), parent_rows(animals)
    before, after = (living(animals, time)[gene].to_numpy(np.float64) for time in (start, stop))
    if not (len(before) and len(after)):
        empty = clock.moment_text(run.scenario, stop if len(before) else start)
        raise ScenarioError(f"no {species} was alive at {empty}")
    born, died = (
        times.between(start + TIME_TOLERANCE, stop + TIME_TOLERANCE, inclusive="right").to_numpy()
        for times in (arrivals(animals), animals["died"])
    )
    mothers, fathers = parents[born].T
    if (mothers < 0).any():
        raise ScenarioError(
            f"some {species} arrived after {clock.moment_text(run.scenario, start)} with no parents in"
            " this run; choose a later start"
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
