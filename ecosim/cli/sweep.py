"""`ecosim sweep`, and the options and the SLURM script that `ecosim calibrate` shares with it."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import ecosim
from ecosim._base.outputs import atomic_output, check_output
from ecosim.cli.options import time_option

if TYPE_CHECKING:
    from ecosim.sweeps.sweep_file import SweepFile

_SOME_RUNS_FAILED = 1

OutFolder = Annotated[Path | None, typer.Option("--out", "-o", help="The folder, instead of the file's.")]
Workers = Annotated[int | None, typer.Option(help="Processes; by default one a core.")]
MaxWall = Annotated[float | None, time_option("Stop after this long.")]
TrustFunctions = Annotated[
    bool, typer.Option("--trust-functions", help="Go on although a function has changed.")
]
Discard = Annotated[bool, typer.Option("--force", help="Discard the folder's results.")]


def exit_if_runs_failed(counts: dict[str, int]) -> None:
    if counts["failed"] or counts["lost"]:
        raise typer.Exit(_SOME_RUNS_FAILED)


def write_script(
    command: str, path: Path, file: "SweepFile", shards: int, options: dict[str, Any]
) -> tuple[Any, Path, int]:
    """The points are checked and the folder is made here, once, and not by each task.

    It returns the results so far, the script, and the number of shards that fit in an array.
    """
    from ecosim.sweeps.folder import LOGS
    from ecosim.sweeps.slurm import allowed_shards, is_same_script, sbatch_script

    if options["shard"] is not None or options["workers"] is not None:
        raise ecosim.ScenarioError("--slurm sets --shard and --workers itself; use cpus-per-task in [slurm]")
    out = file.arguments["out"]
    flags = ["--out", str(out)]
    flags += [
        f"--{name.replace('_', '-')}" for name in ("retry_failed", "trust_functions") if options.get(name)
    ]
    flags += [] if options["max_wall"] is None else ["--max-wall", str(options["max_wall"])]
    shards = allowed_shards(shards, file.slurm)
    text = sbatch_script(path.absolute(), shards, out / LOGS, file.slurm, flags, command)
    script = path.with_suffix(".sbatch")
    if not options["overwrite"] and script.is_file() and not is_same_script(script.read_bytes(), text):
        raise ecosim.OutputExistsError(f"{script} exists and differs; remove it to have it written anew")
    check_output(script, overwrite=True, inputs=file.inputs)
    options["max_wall"] = 0
    results = getattr(ecosim, command)(**file.arguments | options)
    (out / LOGS).mkdir(exist_ok=True)
    with atomic_output(script, overwrite=True) as scratch:
        scratch.write_text(text, encoding="utf-8")
    return results, script, shards


def sweep(
    path: Annotated[Path, typer.Argument(metavar="SWEEP.toml", help="The scenario, design and measures.")],
    out: OutFolder = None,
    workers: Workers = None,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Do the I-th of N shares.")] = None,
    slurm: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Run nothing; write SWEEP.sbatch for N shards.")
    ] = None,
    max_wall: MaxWall = None,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Redo the failed runs too.")] = False,
    trust_functions: TrustFunctions = False,
    force: Discard = False,
) -> None:
    """Run a parameter sweep, or what is missing of it."""
    from ecosim.sweeps.folder import check_clearing
    from ecosim.sweeps.summary import summary
    from ecosim.sweeps.sweep_file import read_sweep_file

    file = read_sweep_file(path)
    if out is not None:
        file.arguments["out"] = out.expanduser().absolute()
    if force:
        check_clearing(file.arguments["out"], file.inputs)
    options: dict[str, Any] = {"workers": workers, "shard": shard, "max_wall": max_wall, "overwrite": force}
    options |= {"retry_failed": retry_failed, "trust_functions": trust_functions}
    if slurm is not None:
        results, script, shards = write_script("sweep", path, file, slurm, options)
        print(
            f"{len(results):,} runs in {shards:,} shards; submit them with\nsbatch {shlex.quote(str(script))}"
        )
        return
    results = ecosim.sweep(**file.arguments | options)
    if shard is not None:  # the others' rows are not this shard's to judge
        print(f"shard {shard} has ended; see ecosim info {shlex.quote(str(results.path))}")
        return
    print(summary(results))
    exit_if_runs_failed(results.counts())
