"""Reads the founders' genotypes from a VCF file, and packs them as the text that a scenario keeps.

That text has a line of the chromosomes' names, one of their lengths, and then one for each site: its
chromosome's number, its position, its two alleles, and a digit for each animal: its call, as C takes it.
"""

import functools
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, brief, listed, no_file, suggest
from ecosim._base.outputs import protect

CHROMOSOME = re.compile(r"[0-9A-Za-z!#$%&+./:;?@^_|~-][0-9A-Za-z!#$%&*+./:;=?@^_|~-]*")  # as VCF 4.3 has it
MOST_CALLS, MOST_BASES = 10_000_000, 2**31 - 1
_LONGEST_LINE = 10_000_000
_COLUMNS = ("#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT")
_ALLELES = {"0": 0, "1": 1, ".": lib.ES_ALLELE_MISSING}
_DIGITS = {
    f"{first}{bar}{second}": str(_ALLELES[first] + 3 * _ALLELES[second])
    for first in _ALLELES
    for second in _ALLELES
    for bar in "|/"
} | {"0/1": str(lib.ES_CALL_UNPHASED), "1/0": str(lib.ES_CALL_UNPHASED), ".": str(lib.ES_CALL_MISSING)}
_ONES = np.array([0, 1, 0, 1, 2, 1, 0, 1, 0, 1], np.uint8)  # by call
_KNOWN = np.array([2, 2, 1, 2, 2, 1, 1, 1, 0, 2], np.uint8)
_SEVERAL = "with more than two alleles or on several lines"


@dataclass(frozen=True)
class Sample:
    """Its sites are in the order of their chromosomes and positions."""

    names: tuple[str, ...]
    lengths: NDArray[np.int64]
    chromosomes: NDArray[np.int64]
    positions: NDArray[np.int64]
    """From 1, as in the file."""
    alleles: tuple[tuple[str, str], ...]
    calls: NDArray[np.uint8]
    """[site, animal]."""

    def frequencies(self) -> NDArray[np.float64]:
        """Of each site's second allele, among the calls that are not missing."""
        return np.asarray(_ONES[self.calls].sum(axis=1) / _KNOWN[self.calls].sum(axis=1))


@functools.lru_cache(maxsize=8)
def unpacked(text: str) -> Sample:
    """Raises `ValueError` for a text that `read_vcf` cannot have given."""
    first, second, *lines = text.split("\n")
    numbers, places, references, others, digits = zip(*(line.split(" ") for line in lines), strict=True)
    try:
        lengths, chromosomes, positions = (
            np.array(one, np.int64) for one in (second.split(), numbers, places)
        )
    except OverflowError:
        raise ValueError from None
    calls = np.frombuffer("".join(digits).encode("ascii"), np.uint8).reshape(len(lines), -1) - ord("0")
    names = tuple(first.split())
    if not (
        len(set(map(len, digits))) == 1
        and len(set(names)) == len(names) == len(lengths)
        and all(map(CHROMOSOME.fullmatch, names))
        and np.array_equal(np.unique(chromosomes), np.arange(len(names)))
        and ((positions > 0) & (positions <= lengths[chromosomes]) & (lengths.max() <= MOST_BASES)).all()
        and (np.diff(chromosomes * (MOST_BASES + 1) + positions) > 0).all()
        and (calls < len(_KNOWN)).all()
        and _KNOWN[calls].any(axis=1).all()
    ):
        raise ValueError
    return Sample(names, lengths, chromosomes, positions, tuple(zip(references, others, strict=True)), calls)


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Those that are not blank, with their numbers. Only names and comments can be other than ASCII."""
    with path.open("rb") as file:
        opener = gzip.open if file.read(2) == b"\x1f\x8b" else open
    with opener(path, "rt", encoding="utf-8-sig", errors="replace") as text:
        for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), start=1):
            if len(line) == _LONGEST_LINE:
                raise ScenarioError(
                    f"{path}, line {number}: a line can have {_LONGEST_LINE:,} characters at most"
                )
            if line.strip():
                yield number, line.rstrip()


class _Reader:
    """Gathers the sites of the chosen chromosomes, or of all."""

    def __init__(self, chosen: Sequence[str] | None) -> None:
        self.chosen = None if chosen is None else set(chosen)
        self.declared: dict[str, int] = {}
        self.seen: dict[str, set[int]] = {}
        self.sites: dict[tuple[str, int], str] = {}
        self.left_out: Counter[str] = Counter()
        self.animals = 0

    def take(self, line: str) -> None:
        if line.startswith("##contig=<"):
            keys = dict(re.findall(r"[<,](ID|length)=([^,>]+)", line))
            if re.fullmatch(r"[0-9]{1,10}", keys.get("length", "")):
                self.declared[keys.get("ID", "")] = int(keys["length"])
        elif line.startswith("#CHROM") and not self.animals:
            cells = line.split("\t")
            if tuple(cells[: len(_COLUMNS)]) != _COLUMNS or len(cells) == len(_COLUMNS):
                raise ValueError(f"the header must have {', '.join(_COLUMNS)} and the animals, between tabs")
            self.animals = len(cells) - len(_COLUMNS)
        elif line.startswith("#CHROM"):
            raise ValueError("there is a second header; join the files with `bcftools concat`")
        elif not line.startswith("##"):
            self._take_site(line.split("\t"))

    def _take_site(self, cells: list[str]) -> None:
        if not self.animals:
            raise ValueError("this is no VCF as UTF-8 text, which has a line #CHROM before its sites")
        if len(cells) != len(_COLUMNS) + self.animals:
            raise ValueError(f"it has {len(cells)} cells between tabs, not {len(_COLUMNS) + self.animals}")
        name, place, _, reference, other, _, verdict, _, form = cells[: len(_COLUMNS)]
        self.seen.setdefault(name, set())
        if self.chosen is not None and name not in self.chosen:
            return
        if not CHROMOSOME.fullmatch(name):
            raise ValueError(f"a VCF file cannot have the chromosome {brief(name)}")
        if not re.fullmatch(r"[0-9]{1,10}", place) or not 0 < int(place) <= MOST_BASES:
            raise ValueError(f"POS must be a whole number from 1 to {MOST_BASES:,}, not {brief(place)}")
        if not re.fullmatch(r"[!-~]+ [!-~]+", f"{reference} {other}") or form.partition(":")[0] != "GT":
            raise ValueError("it must have REF and ALT, and its FORMAT must begin with GT")
        if verdict in ("PASS", "."):
            self._take_calls(name, int(place), f"{reference} {other}", cells[len(_COLUMNS) :])
        else:
            self.left_out["that failed a filter"] += 1

    def _take_calls(self, name: str, position: int, alleles: str, cells: list[str]) -> None:
        if position in self.seen[name]:
            self.left_out[_SEVERAL] += self.sites.pop((name, position), None) is not None
        elif "," in alleles:
            self.left_out[_SEVERAL] += 1
        elif (digits := _digits(name, cells)).strip(_DIGITS["."]):
            self.sites[name, position] = f"{alleles} {digits}"
        else:
            self.left_out["with no call"] += 1
        self.seen[name].add(position)
        if len(self.sites) > lib.ES_MAX_LOCI or len(self.sites) * self.animals > MOST_CALLS:
            raise ValueError(
                f"there can be {lib.ES_MAX_LOCI:,} sites and {MOST_CALLS:,} calls at most; thin the file"
            )

    def packed(self, names: Sequence[str]) -> str:
        numbers = {name: number for number, name in enumerate(names)}
        sites = sorted((numbers[name], place, text) for (name, place), text in self.sites.items())
        lengths = [min(max(self.declared.get(name, 0), *self.seen[name]), MOST_BASES) for name in names]
        return "\n".join(" ".join(map(str, line)) for line in (names, lengths, *sites))


def _digits(chromosome: str, cells: list[str]) -> str:
    try:
        return "".join([_DIGITS[cell.partition(":")[0]] for cell in cells])
    except KeyError as error:
        hint = f"; to leave {chromosome} out, list the others in `chromosome_names`"
        raise ValueError(
            f"the call {brief(error.args[0])} is not two of 0, 1 and ., as in 0/1"
            + hint * (error.args[0] in _ALLELES)
        ) from None


def read_vcf(path: Path, chromosomes: Sequence[str] | None) -> tuple[str, str]:
    """The packed sites of some chromosomes or of all; and in words, any sites that were left out."""
    if not path.is_file():
        raise ScenarioError(no_file(path))
    protect(path)
    reader, number = _Reader(chromosomes), 0
    try:
        for number, line in _lines(path):  # noqa: B007
            reader.take(line)
    except ScenarioError:
        raise
    except ValueError as error:
        raise ScenarioError(f"{path}, line {number}: {error}") from None
    except (OSError, EOFError, zlib.error) as error:
        raise ScenarioError(f"{path} cannot be read, or is cut short: {error}") from None
    used = {name for name, _ in reader.sites}
    left_out = listed(f"{count:,} {why}" for why, count in reader.left_out.items() if count)
    if not used and not (chromosomes and reader.seen):
        raise ScenarioError(f"{path} has no site that can be used{left_out and '; it has '}{left_out}")
    for name in (name for name in chromosomes or () if name not in used):
        raise ScenarioError(f"{path} has no usable site on {brief(name)}; {suggest(name, reader.seen)}")
    return reader.packed(chromosomes or [name for name in reader.seen if name in used]), left_out
