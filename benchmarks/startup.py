"""What comes before the first step: a trivial command, a worker's imports, and checking a design."""

import argparse
import json
import statistics
import tempfile
import time
from pathlib import Path

import ecosim
from benchmarks.timing import command_seconds
from ecosim.sweeps.start import Start

LIBRARIES = "import numpy, pandas, h5py, pydantic.main, cffi, typer"
VARIED = {"dynamic": "food.bushes.count", "island": "species.moose.count"}


def commands(rounds: int) -> dict[str, float]:
    """The median wall-clock seconds of each, taken in turn."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "run.h5")
        lines = {
            "a trivial ecosim run": ("-m", "ecosim", "run", "forest", "--seconds", 1, "--force", "-o", out),
            "importing its libraries alone": ("-c", LIBRARIES),
            "a worker's imports": ("-c", "import loky, ecosim.sweeps.engines, ecosim.simulation.runner"),
            "import ecosim": ("-c", "import ecosim"),
        }
        times = [[command_seconds(*line).wall for line in lines.values()] for _ in range(rounds)]
    return dict(zip(lines, map(statistics.median, zip(*times, strict=True)), strict=True))


def check_seconds(preset: str, points: int = 100) -> float:
    """The median processor time of a point."""
    start, times = Start(ecosim.scenario(preset)), []
    for count in range(points):
        began = time.thread_time()
        start.check({VARIED[preset]: count}, None)
        times.append(time.thread_time() - began)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    seconds = commands(options.rounds) | {f"checking a point of {one}": check_seconds(one) for one in VARIED}
    lines = (f"{name:<32}{1e3 * value:>9,.1f} ms" for name, value in seconds.items())
    print(json.dumps(seconds) if options.json else "\n".join(lines))


if __name__ == "__main__":
    main()
