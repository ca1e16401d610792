"""What a sweep's report costs, against the sweep itself. Each is a whole command, from its start."""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.timing import command_seconds

POINTS = 75
SWEEP = """
scenario = "forest"
seconds = 30
seed = 1
replicates = {replicates}

[grid]
species.wolf.count = [5, 10, 20, 30, 40]
species.rabbit.count = [40, 70, 100, 130, 160]
food.bushes.count = [50, 100, 200]
"""


def measure(replicates: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        file, folder, page = (Path(scratch, name) for name in ("sweep.toml", "sweep", "report.html"))
        file.write_text(SWEEP.format(replicates=replicates))
        sweep = command_seconds("-m", "ecosim", "sweep", file, "--out", folder)
        report = command_seconds("-m", "ecosim", "report", folder, "--out", page)
        plots = page.read_text().count("<img")
    return {
        "runs": POINTS * replicates,
        "plots": plots,
        "sweep_wall_s": sweep.wall,
        "report_wall_s": report.wall,
        "wall_ratio": report.wall / sweep.wall,
        "cpu_ratio": report.cpu / sweep.cpu,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=50)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    figures = measure(options.replicates)
    lines = (
        "{runs:,} runs of 30 s: {sweep_wall_s:.1f} s; a report of {plots} plots: {report_wall_s:.1f} s\n"
        "report / sweep: {wall_ratio:.2f}x by the wall clock, {cpu_ratio:.2f}x in CPU time"
    )
    print(json.dumps(figures) if options.json else lines.format(**figures))


if __name__ == "__main__":
    main()
