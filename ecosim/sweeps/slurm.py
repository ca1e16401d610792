"""The sbatch script of a job array, in which each task does one shard."""

import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief, warn

_DEFAULTS = {"nodes": 1, "ntasks": 1, "cpus-per-task": 1, "open-mode": "append"}
_MAX_ARRAY_SIZE = 1001  # SLURM's default; the number of a task must be less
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


def _by_long_name(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name.replace("_", "-"): value for name, value in options.items()}


def allowed_shards(shards: int, options: Mapping[str, Any]) -> int:
    """As many of the shards as fit in one job array. Fewer do the same runs."""
    size = _by_long_name(options).get("max-array-size", _MAX_ARRAY_SIZE)
    most = arguments.whole("slurm.max-array-size", size, low=2) - 1
    if shards > most:
        message = (
            f"the runs go into {most:,} shards, not {shards:,}, to fit a MaxArraySize of {most + 1};"
            " if `scontrol show config` shows a larger one, give it as max-array-size in [slurm]"
        )
        warn(message, RuntimeWarning)
    return min(shards, most)


def is_same_script(found: bytes, script: str) -> bool:
    """Also true of the script that the first release wrote, which lacks one line."""
    return found in (script.encode(), script.replace("#SBATCH --open-mode=append\n", "").encode())


def sbatch_script(
    sweep_file: Path,
    shards: int,
    logs: Path,
    options: Mapping[str, Any],
    flags: Sequence[str],
    verb: str = "sweep",
) -> str:
    """`options` are those of sbatch, `prologue` and `max-array-size`; `flags` go to `ecosim VERB`."""
    chosen = _by_long_name(options)
    chosen.pop("max-array-size", None)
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
    command = shlex.join([sys.executable, "-P", "-m", "ecosim", verb, str(sweep_file), *flags])
    share = f'--shard "$SLURM_ARRAY_TASK_ID/{shards}" --workers "${{SLURM_CPUS_PER_TASK:-1}}"'
    # With exec, SLURM's SIGTERM reaches the sweep itself.
    return "\n".join(["#!/bin/bash", *directives, "set -e", *commands, f"exec {command} \\\n    {share}\n"])
