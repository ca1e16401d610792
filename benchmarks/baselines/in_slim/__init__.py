"""One spatial model in SLiM 5 and as a wildlife scenario: `crowding.slim` and `crowding.toml`."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import ecosim

HERE = Path(__file__).parent
PROGRAM = shutil.which("slim") or shutil.which("slim", path=HERE.parents[2] / "build/slim/bin")
MISSING = "SLiM is neither on PATH nor in build/slim, where `make slim` installs it"
OLDEST = 30  # days; a census counts all from this age on together


def scenario(animals: int = 20_000) -> ecosim.Scenario:
    """With land for about that many animals, at the same density."""
    whole = ecosim.scenario(HERE / "crowding.toml")
    side = round(whole.world.size[0] * (animals / whole.species["vole"].count) ** 0.5)
    return whole.replace({"world.size": side, "species.vole.count": animals})


def _printed(animals: int, seed: int, **constants: int | str) -> list[list[str]]:
    constants |= {"FOUNDERS": animals, "SIDE": int(scenario(animals).world.size[0])}
    defined = [word for name, value in constants.items() for word in ("-d", f"{name}={value}")]
    command = [PROGRAM, "-l", "0", "-s", str(seed), *defined, HERE / "crowding.slim"]
    return [line.split() for line in subprocess.check_output(command, text=True).splitlines()]


def nanoseconds(animals: int, *, warm_up: int, ticks: int) -> float:
    """For each individual and tick, by SLiM's own wall clock, which leaves out the start and the warm-up."""
    return float(_printed(animals, 1, WARM_UP=warm_up, TICKS=ticks, CENSUS="F")[-1][1])


def census(animals: int, *, seed: int, warm_up: int, ticks: int) -> NDArray[np.float64]:
    """The mean number of animals of each age, over the ticks after the warm-up."""
    total = np.zeros(OLDEST + 1)
    for kind, *counts in _printed(animals, seed, WARM_UP=warm_up, TICKS=ticks, CENSUS="T"):
        if kind == "ages":
            np.add.at(total, np.minimum(np.arange(len(counts)), OLDEST), np.array(counts, int))
    return total / ticks
