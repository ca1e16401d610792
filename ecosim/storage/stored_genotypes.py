"""The groups `genotypes/N/loci/`: what each bit of a species' alleles stands for."""

import numpy as np

from ecosim.scenarios.loci import Loci
from ecosim.storage.store import Sink
from ecosim.tables import Column


def put_loci(sink: Sink, number: int, species: str, loci: Loci) -> None:
    """For readers other than ecosim, which has them from the scenario."""
    datasets = {
        "chromosome": (loci.chromosomes, "the chromosome of each locus", loci.chromosome_names),
        "position": (loci.positions, "its place on the chromosome, in bases from 1", None),
        "role": (loci.roles, "whether it is neutral, load, or of a trait", loci.role_names),
    }
    sink.describe(f"genotypes/{number}", {"species": species})
    for name, (values, meaning, labels) in datasets.items():
        column = Column(np.dtype(np.int32), meaning=meaning, labels=labels)
        sink.put(f"genotypes/{number}/loci/{name}", column, np.asarray(values, np.int32))
