"""What recording costs: `run` with the default record, to a file, against bare stepping."""

import argparse
import itertools
import json
import statistics
import tempfile
import time
from pathlib import Path

import ecosim
from benchmarks.timing import costs
from benchmarks.workloads import figure_4_16, warmed_up

SECONDS = {1_000: 880, 10_000: 200, 100_000: 40}  # the smallest runs to the end of the thesis's 1000 s


def write_plainly(path: Path, size: int) -> None:
    """What the system alone takes to store that many bytes."""
    piece = bytes(1 << 20)
    with path.open("xb") as file:
        for _ in range(size // len(piece)):
            file.write(piece)


def recording(animals: int, repeats: int) -> dict:
    sim, seconds = warmed_up(figure_4_16(animals)), SECONDS[animals]
    with tempfile.TemporaryDirectory() as folder:
        names = (Path(folder, f"{number}.h5") for number in itertools.count())
        sim.fork().run(seconds=1, out=next(names), progress=False).close()  # imports
        ways = {
            "bare": lambda fork: fork.step(round(seconds / sim.scenario.dt)),
            "recorded": lambda fork: fork.run(seconds=seconds, out=next(names), progress=False).close(),
            "plain": lambda _: write_plainly(next(names), Path(folder, "1.h5").stat().st_size),
        }
        bare, recorded, plain = costs(sim, ways, repeats).values()
        size = Path(folder, "1.h5").stat().st_size
    ratios = {"wall_ratio": recorded[0] / bare[0], "processor_ratio": recorded[1] / bare[1]}
    ratios["plain_write_ratio"] = 1 + plain[0] / bare[0]
    return {"animals": animals, "seconds": seconds, "bare_s": bare[1], "file_mb": size / 1e6} | ratios


def set_up_milliseconds() -> float:
    """Processor time, of a run in memory with no frames, as a sweep makes."""
    taken, record, scenario = [], ecosim.Record(frames=None), ecosim.scenario("forest")
    for seed in range(200):
        sim, start = ecosim.Simulation(scenario, seed=seed, threads=1), time.thread_time()
        sim.run(seconds=0, record=record, progress=False)
        taken.append(time.thread_time() - start)
    return 1e3 * statistics.median(taken)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--animals", type=int, nargs="+", choices=list(SECONDS), default=list(SECONDS))
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    rows, set_up = [recording(animals, options.repeats) for animals in options.animals], set_up_milliseconds()
    if options.json:
        print(json.dumps({"recording": rows, "set_up_ms": set_up}))
        return
    print(" animals  simulated s  bare s  file MB  recorded/bare: wall clock  processor  plain write")
    for row in rows:
        print("{:>8,} {:>12} {:>7.2f} {:>8.0f} {:>26.2f} {:>10.2f} {:>12.2f}".format(*row.values()))
    print(f"setting up a run in memory with no frames: {set_up:.2f} ms")


if __name__ == "__main__":
    main()
