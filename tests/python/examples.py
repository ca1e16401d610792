"""Runs the examples of one Markdown page, in order, in the working folder: `python examples.py PAGE`.

With no page, it reads lines of `PAGE<tab>FOLDER`, and answers each with the page and an exit status.

A TOML block is saved under the name in its first line (`# name.toml`) and checked. A block after the line
`<!-- not run: REASON -->` is left out.
"""

import importlib
import os
import re
import shlex
import subprocess
import sys
import tomllib
import warnings
from pathlib import Path

import ecosim

BLOCK = re.compile(r"^```(python|sh|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PLAIN_COMMAND = re.compile(r"ecosim [\w ./=,:-]+( #.*)?")
LIBRARIES = ("h5py", "matplotlib.pyplot", "pandas", "scipy.stats", "typer", "xarray")


def blocks(page):
    text = re.sub(r"<!-- not run: [^\n]+ -->\n```\w+", "```text", page.read_text())
    return [(found[1], found[2], text.count("\n", 0, found.start(2))) for found in BLOCK.finditer(text)]


def check_toml(code):
    from ecosim.calibration.fit_file import read_fit_file
    from ecosim.sweeps.sweep_file import read_sweep_file

    named = re.match(r"# (\S+\.toml)", code)
    path = Path(named[1] if named else "example.toml")
    path.write_text(code)
    keys = set(tomllib.loads(code))
    of_runs = read_fit_file if "priors" in keys else read_sweep_file
    (of_runs if {"scenario", "checkpoint"} & keys else ecosim.scenario)(path)


def run_shell(code):
    """Only what needs a shell gets one, since each command there imports everything again."""
    if not all(map(PLAIN_COMMAND.fullmatch, code.splitlines())):
        function = f'ecosim() {{ "{sys.executable}" -m ecosim "$@"; }}'
        subprocess.run(["bash", "-euc", f"{function}\n{code}"], check=True)
        return
    from ecosim.cli import main

    for line in code.splitlines():
        try:
            main(shlex.split(line, comments=True)[1:])
        except SystemExit as end:
            if end.code:
                sys.exit(f"{line}: exit status {end.code}")


def run(page):
    warnings.simplefilter("error", ecosim.ScenarioWarning)
    names = {"__name__": "example"}
    for language, code, line in blocks(page):
        if language == "python":
            exec(compile("\n" * line + code, page, "exec"), names)
        elif language == "sh":
            run_shell(code)
        else:
            check_toml(code)


def serve():
    """Each page gets a fork that has imported other people's libraries, and of ecosim only its top."""
    for library in LIBRARIES:
        importlib.import_module(library)
    for request in sys.stdin:
        page, folder = request.rstrip("\n").split("\t")
        if not os.fork():
            os.chdir(folder)
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(os.open("output.log", os.O_WRONLY | os.O_CREAT), 1)
            os.dup2(1, 2)
            return run(Path(page))
        print(page, os.waitstatus_to_exitcode(os.wait()[1]), sep="\t", flush=True)


if __name__ == "__main__":
    run(Path(sys.argv[1])) if sys.argv[1:] else serve()
