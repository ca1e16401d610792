"""Fails if C files depend on each other in a circle, or on a higher folder: `python -m scripts.c_circles`.

A source file and the header of its name count as one. Calls are read from objects that it compiles itself.
"""

import graphlib
import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCES = Path(__file__).parents[1].resolve() / "csrc"
MAY_USE = {"core": (), "terrain": ("core",), "sim": ("core", "terrain"), "render": ("core", "terrain")}
Graph = dict[str, set[str]]


def _unit(path: Path) -> str:
    return str(path.resolve().relative_to(SOURCES).with_suffix(""))


def _includes() -> Graph:
    graph: Graph = {}
    for path in SOURCES.rglob("*.[ch]"):
        graph.setdefault(_unit(path), set()).update(re.findall(r'#include "(\w+/.*)\.h"', path.read_text()))
    return graph


def _symbols(command: str, folder: str) -> list[list[str]]:
    """Compiled again without optimisation, which would hide calls."""
    with tempfile.NamedTemporaryFile(suffix=".o") as compiled:
        subprocess.run(
            [*shlex.split(command), "-O0", "-fno-lto", "-o", compiled.name], cwd=folder, check=True
        )
        listed = subprocess.check_output(["nm", "--extern-only", "--portability", compiled.name], text=True)
    return [line.split()[:2] for line in listed.splitlines()]


def _calls(build: Path) -> Graph:
    symbols = {
        _unit(Path(entry["file"])): _symbols(entry["command"], entry["directory"])
        for entry in json.loads((build / "compile_commands.json").read_text())
        if Path(entry["file"]).resolve().is_relative_to(SOURCES)
    }
    homes = {name: unit for unit, listed in symbols.items() for name, kind in listed if kind != "U"}
    return {unit: {homes[name] for name, _ in listed if name in homes} for unit, listed in symbols.items()}


def main(build: Path) -> None:
    calls = _calls(build)
    graph = {unit: (used | calls.get(unit, set())) - {unit} for unit, used in _includes().items()}
    for unit, used in graph.items():
        folder = unit.split("/")[0]
        for other in used:
            if other.split("/")[0] not in (folder, *MAY_USE[folder]):
                sys.exit(f"csrc/{unit} must not use csrc/{other}")
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        sys.exit(f"these C files use each other in a circle: {' -> '.join(reversed(error.args[1]))}")


if __name__ == "__main__":
    main(Path("build/release"))
