"""The sbatch script of a job array, in which each task does one shard."""

import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ecosim._base.errors import ScenarioError, brief

_DEFAULTS = {"nodes": 1, "ntasks": 1, "cpus-per-task": 1}
_PACKAGE_ROOT = Path(__file__).parents[2]


def _directive(name: str, value: Any) -> str:
    """sbatch has quoting rules of its own, and a line break would end the comment and start a command."""
    if not re.fullmatch(r"[a-z][a-z0-9-]*", name):
        raise ScenarioError(f"slurm.{name}: must be the long name of an option of sbatch, such as time")
    if value is True:
        return f"#SBATCH --{name}"
    if isinstance(value, list | dict) or not (text := str(value)).isprintable():
        raise ScenarioError(f"slurm.{name}: must be a number or one line of text, not {brief(value)}")
    if not re.fullmatch(r"[\w@%+=:,./-]+", text, re.ASCII):
        text = '"{}"'.format(text.replace("\\", "\\\\").replace('"', '\\"'))
    return f"#SBATCH --{name}={text}"


def _log_pattern(logs: Path) -> str:
    if "\\" in str(logs):
        raise ScenarioError(f"SLURM cannot write logs to a path with a backslash: {logs}")
    return f"{str(logs).replace('%', '%%')}/shard-%a.log"


def _prologue(lines: Any) -> list[str]:
    if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
        raise ScenarioError('slurm.prologue: must be a list of commands, as in ["module load python"]')
    return lines


def sbatch_script(
    sweep_file: Path, shards: int, logs: Path, options: Mapping[str, Any], flags: Sequence[str]
) -> str:
    """`options` are those of sbatch, and `prologue`; `flags` go to `ecosim sweep`."""
    chosen = {name.replace("_", "-"): value for name, value in options.items()}
    if "array" in chosen:
        raise ScenarioError("slurm.array: is set by --slurm N")
    commands = _prologue(chosen.pop("prologue", []))
    own = {"job-name": sweep_file.stem, "array": f"1-{shards}", **_DEFAULTS, "output": _log_pattern(logs)}
    directives = [_directive(name, value) for name, value in (own | chosen).items() if value is not False]
    if _PACKAGE_ROOT.name not in ("site-packages", "dist-packages"):  # a checkout
        commands = [
            *commands,
            f'export PYTHONPATH={shlex.quote(str(_PACKAGE_ROOT))}"${{PYTHONPATH:+:$PYTHONPATH}}"',
        ]
    command = shlex.join([sys.executable, "-P", "-m", "ecosim", "sweep", str(sweep_file), *flags])
    share = f'--shard "$SLURM_ARRAY_TASK_ID/{shards}" --workers "${{SLURM_CPUS_PER_TASK:-1}}"'
    # With exec, SLURM's SIGTERM reaches the sweep itself.
    return "\n".join(["#!/bin/bash", *directives, "set -e", *commands, f"exec {command} \\\n    {share}\n"])
