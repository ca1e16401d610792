"""Runs the benchmarks one after another, each in a process of its own."""

import argparse
import json
import subprocess
import sys

NAMES = (
    *("stepping", "wildlife", "recording", "formulas", "disease", "genomes", "bees"),
    *("startup", "sweeps", "reports", "rendering", "video"),
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; by default all")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"unknown benchmark {', '.join(unknown)}")
    commands = {name: [sys.executable, "-m", f"benchmarks.{name}"] for name in options.names or NAMES}
    if options.json:
        results = {
            name: json.loads(subprocess.check_output([*line, "--json"])) for name, line in commands.items()
        }
        print(json.dumps(results, indent=1))
        return
    for name, line in commands.items():
        print(f"\n== {name} ==", flush=True)
        subprocess.run(line, check=True)


if __name__ == "__main__":
    main()
