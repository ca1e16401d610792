"""What genomes cost: `island` with 10,000 loci in each species, against the same run without them."""

import argparse
import json
import time

import ecosim
from benchmarks.timing import side_by_side

MOST_RATIO = 1.2


def cpu_seconds(scenario: ecosim.Scenario, years: float) -> float:
    """With the founders' alleles, and the usual record. Neutral loci leave the run itself as it is."""
    began = time.process_time()
    ecosim.Simulation(scenario, seed=1, threads=1).run(duration=f"{years} years", progress=False)
    return time.process_time() - began


def measure(loci: int, years: float, rounds: int) -> dict:
    plain = ecosim.scenario("island")
    genome = {"chromosomes": [0.8] * 35, "mutation_rate": 1e-5, "neutral.loci": loci}
    diploid = plain.replace({f"species.{name}.genome": genome for name in plain.species})
    cpu_seconds(diploid, 0.1)  # for the imports
    ratio, _, bare = side_by_side(
        lambda: cpu_seconds(diploid, years), lambda: cpu_seconds(plain, years), rounds
    )
    return {"loci": loci, "years": years, "bare_s": bare, "ratio": ratio, "most_ratio": MOST_RATIO}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loci", type=int, default=10_000)
    parser.add_argument("--years", type=float, default=60)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    result = measure(options.loci, options.years, options.rounds)
    text = "{:,} loci, {:g} years: the bare run takes {:.1f} s, and with genomes {:.2f} times that (aim: {})"
    print(json.dumps(result) if options.json else text.format(*result.values()))


if __name__ == "__main__":
    main()
