"""Writes recorded genotypes as a VCF file."""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError
from ecosim._base.outputs import Inputs, PathLike, atomic_output
from ecosim._base.units import Instant
from ecosim._base.version import __version__
from ecosim.runs.genotypes import Genotypes
from ecosim.scenarios import clock

_HEADER = (
    '##INFO=<ID=ROLE,Number=1,Type=String,Description="neutral, load, or the name of a trait">',
    "##INFO=<ID=EFFECT,Number=1,Type=Float,"
    'Description="Of ALT: its lethality if homozygous, or what it adds to a trait">',
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype, phased as mother|father">',
)
_BLOCK_BYTES = 0xFF00


def allele_names(genotypes: Genotypes) -> list[tuple[str, str]]:
    """Of each locus: those of the founders' file, or else A for 0 and T for 1.

    A site that had no ALT can gain one by mutation. VCF calls an allele of unknown bases <*>.
    """
    sample = genotypes.genome.sample()
    given = ((one, "<*>" if other == "." else other) for one, other in (sample.alleles if sample else ()))
    return [next(given) if sample and role == 0 else ("A", "T") for role in genotypes.loci.roles]


def _calls(packed: NDArray[np.uint8], locus: int) -> bytes:
    cells = np.tile(np.frombuffer(b"\t0|0", np.uint8), (len(packed), 1))
    cells[:, 1::2] += packed[:, locus // 8 :: packed.shape[1] // 2] >> locus % 8 & 1
    return cells.tobytes()


def _lines(genotypes: Genotypes, sample: int) -> Iterator[bytes]:
    (animals, packed), loci = genotypes.read(sample), genotypes.loci
    when = clock.moment_text(genotypes.scenario, genotypes.times[sample], 10)
    if animals.empty:
        raise ScenarioError(f"no {genotypes.species} was alive at {when}; choose an earlier `time`")
    contigs = (
        f"##contig=<ID={name},length={n}>"
        for name, n in zip(loci.chromosome_names, loci.lengths, strict=True)
    )
    names = [
        "#CHROM",
        "POS",
        "ID",
        "REF",
        "ALT",
        "QUAL",
        "FILTER",
        "INFO",
        "FORMAT",
        *map(str, animals.index),
    ]
    head = (
        "##fileformat=VCFv4.2",
        f"##source=ecosim {__version__}",
        f"##ecosim_time={when}",
        *contigs,
        *_HEADER,
    )
    yield "\n".join([*head, "\t".join(names), ""]).encode()
    roles = [
        f"ROLE={name};EFFECT={effect:.9g}" for name, effect in zip(loci.role_names, loci.effects, strict=True)
    ]
    for locus, (reference, other) in enumerate(allele_names(genotypes)):
        place = f"{loci.chromosome_names[loci.chromosomes[locus]]}\t{loci.positions[locus]}"
        fixed = f"{place}\t.\t{reference}\t{other}\t.\tPASS\t{roles[loci.roles[locus]]}\tGT"
        yield fixed.encode() + _calls(packed, locus) + b"\n"


def _block(data: bytes) -> bytes:
    """Of BGZF, the kind of gzip that the field's tools can index (the SAM specification, section 4.1)."""
    body = zlib.compress(data, wbits=-15)
    head = struct.pack("<4BI2BH2s2H", 31, 139, 8, 4, 0, 0, 255, 6, b"BC", 2, len(body) + 25)
    return head + body + struct.pack("<2I", zlib.crc32(data), len(data))


def _compressed(lines: Iterator[bytes]) -> Iterator[bytes]:
    waiting = bytearray()
    for line in lines:
        waiting += line
        while len(waiting) > _BLOCK_BYTES:
            yield _block(bytes(waiting[:_BLOCK_BYTES]))
            del waiting[:_BLOCK_BYTES]
    yield _block(bytes(waiting)) + _block(b"")  # an empty one marks the end


def write_vcf(
    genotypes: Genotypes, path: PathLike, time: Instant | None, *, overwrite: bool, inputs: Inputs
) -> None:
    if not (name := Path(path).name.lower()).endswith((".vcf", ".vcf.gz")):
        raise ScenarioError(f"{path}: the name of a VCF file must end in .vcf or .vcf.gz")
    lines = _lines(genotypes, genotypes.nearest(time))
    with atomic_output(path, overwrite=overwrite, inputs=inputs) as scratch, scratch.open("wb") as file:
        file.writelines(_compressed(lines) if name.endswith(".gz") else lines)
