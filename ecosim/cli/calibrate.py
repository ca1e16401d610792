"""`ecosim calibrate`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

import ecosim
from ecosim.cli.sweep import (
    Discard,
    MaxWall,
    OutFolder,
    TrustFunctions,
    Workers,
    exit_if_runs_failed,
    write_script,
)


def calibrate(
    path: Annotated[Path, typer.Argument(metavar="FIT.toml", help="The scenario, priors and observations.")],
    out: OutFolder = None,
    workers: Workers = None,
    shard: Annotated[
        str | None, typer.Option(metavar="I/N", help="Do the I-th of N shares of the next batch.")
    ] = None,
    slurm: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Run nothing; write FIT.sbatch for N shards.")
    ] = None,
    max_wall: MaxWall = None,
    trust_functions: TrustFunctions = False,
    force: Discard = False,
) -> None:
    """Fit a scenario to observations, or do what is missing of the fit, and write a report."""
    from ecosim.calibration.fit_file import read_fit_file
    from ecosim.calibration.folder import REPORT, Folder
    from ecosim.calibration.summary import summary

    file = read_fit_file(path)
    if out is not None:
        file.arguments["out"] = out.expanduser().absolute()
    if force and (found := Folder.existing(file.arguments["out"])):
        found.check_clearing(file.inputs)
    options: dict[str, Any] = {"workers": workers, "shard": shard, "max_wall": max_wall, "overwrite": force}
    options["trust_functions"] = trust_functions
    if slurm is not None:
        fit, script, shards = write_script("calibrate", path, file, slurm, options)
        batches = len(fit.folder.stages)
        print(f"{len(fit):,} runs in {batches} batches of {shards:,} shards; submit the batches in turn with")
        print(f"for batch in $(seq {batches}); do sbatch --wait {shlex.quote(str(script))}; done")
        return
    fit = ecosim.calibrate(**file.arguments | options)
    if shard is not None:
        print(f"shard {shard} has ended; see ecosim info {shlex.quote(str(fit.path))}")
        return
    print(summary(fit, diagnoses=False))  # they have just been given as warnings
    if fit.finished:
        if not (report := fit.folder.path / REPORT).exists():
            fit.report(report)
        print(f"\nreport    {report}")
    exit_if_runs_failed(fit.counts())
