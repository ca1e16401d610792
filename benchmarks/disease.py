"""What a rule in Python costs: the disease of docs/steering.md at 100,000 animals, against the bare run."""

import argparse
import contextlib
import json
import re
from pathlib import Path

import ecosim
from benchmarks.timing import costs
from benchmarks.workloads import figure_4_16, warmed_up

PAGE, SECONDS = Path(__file__).parents[1] / "docs" / "steering.md", 30


def documented_disease() -> dict:
    """The names that the page's first example defines, so that what is timed is what is published."""
    names: dict = {}
    with contextlib.redirect_stdout(None):
        exec(re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[0], names)
    return names


def measure(animals: int, repeats: int) -> dict:
    example, record = documented_disease(), ecosim.Record(frames=None)
    sim = warmed_up(figure_4_16(animals).replace({"columns": example["columns"]}))
    with sim.animals.edit("infected") as infected:
        infected[:] = sim.random("first cases", sim.animals["id"]) < 0.2
    runs, hook = [], ecosim.every(example["disease"], seconds=1)
    ways = {
        "bare": lambda fork: fork.run(seconds=SECONDS, record=record, progress=False),
        "sick": lambda fork: runs.append(
            fork.run(seconds=SECONDS, record=record, hooks=hook, progress=False)
        ),
    }
    bare, sick = costs(sim, ways, repeats).values()
    prevalence = float(runs[0].series["prevalence"].mean())
    return {
        "animals": len(sim.animals),
        "prevalence": prevalence,
        "bare_s": bare[1],
        "ratio": sick[1] / bare[1],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--animals", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    result = measure(options.animals, options.repeats)
    text = (
        "{:,} animals, {:.0%} infected: the bare run takes {:.2f} s, and with the disease {:.2f} times that"
    )
    print(json.dumps(result) if options.json else text.format(*result.values()))


if __name__ == "__main__":
    main()
