"""Runs the examples of one Markdown page, in order, in the working folder: `python examples.py PAGE`.

A TOML block is saved under the name in its first line (`# name.toml`) and checked. A block after the line
`<!-- not run: REASON -->` is left out.
"""

import re
import subprocess
import sys
import tomllib
import warnings
from pathlib import Path

import ecosim
from ecosim.sweeps.sweep_file import read_sweep_file

BLOCK = re.compile(r"^```(python|sh|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page):
    text = re.sub(r"<!-- not run: [^\n]+ -->\n```\w+", "```text", page.read_text())
    return [(found[1], found[2], text.count("\n", 0, found.start(2))) for found in BLOCK.finditer(text)]


def check_toml(code):
    named = re.match(r"# (\S+\.toml)", code)
    path = Path(named[1] if named else "example.toml")
    path.write_text(code)
    (read_sweep_file if {"scenario", "checkpoint"} & set(tomllib.loads(code)) else ecosim.scenario)(path)


def run(page):
    names = {"__name__": "example"}
    for language, code, line in blocks(page):
        if language == "python":
            exec(compile("\n" * line + code, page, "exec"), names)
        elif language == "sh":
            subprocess.run(
                ["bash", "-euc", f'ecosim() {{ "{sys.executable}" -m ecosim "$@"; }}\n{code}'], check=True
            )
        else:
            check_toml(code)


if __name__ == "__main__":
    warnings.simplefilter("error", ecosim.ScenarioWarning)
    run(Path(sys.argv[1]))
