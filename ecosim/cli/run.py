"""`ecosim run`, and `ecosim scenario`, which shows what it would run."""

import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import ecosim
from ecosim._base.outputs import check_output
from ecosim._base.signals import SignalHandler
from ecosim.cli.info import summary
from ecosim.cli.options import Force, Settings, moment_option, scenario_with, seconds_of, time_option
from ecosim.simulation.context import Context
from ecosim.simulation.hooks import Hooks
from ecosim.simulation.job import Order
from ecosim.storage.record import resolved

_INTERVAL = "Time between two samples; 0 is off. By default {} s, or in the wildlife model a {}."
_Names = Annotated[str | None, typer.Option(metavar="A,B,...", help='What to record, or "all".')]


def _split(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


def _leave(out: Path, number: int) -> None:
    """A run hands a signal on once it has checkpointed and closed its file."""
    if out.exists():
        print(f"interrupted; to go on with {out}, give the same command with --resume", file=sys.stderr)
    sys.exit(128 + number)


def run(
    scenario: Annotated[str, typer.Argument(help="A preset's name or a TOML file.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="The run file to write.")],
    seed: Annotated[int | None, typer.Option(help="By default a new one, which the file records.")] = None,
    seconds: Annotated[
        float | None, time_option("By default the scenario's duration.", "--seconds", "--duration")
    ] = None,
    until: Annotated[str | None, moment_option("Or the time or date at which to end.")] = None,
    threads: Annotated[int | None, typer.Option(help="By default every core that may be used.")] = None,
    settings: Settings = None,
    counts: Annotated[float | None, time_option(_INTERVAL.format(1, "week"))] = None,
    frames: Annotated[float | None, time_option(_INTERVAL.format(1, "month"))] = None,
    genes: Annotated[float | None, time_option(_INTERVAL.format(10, "month"))] = None,
    layers: Annotated[float, time_option("Time between samples of layers; 0 is start and end only.")] = 0,
    genotypes: Annotated[
        float, time_option("Time between samples of genotypes; 0 is start and end only.")
    ] = 0,
    columns: _Names = None,
    events: _Names = None,
    compress: Annotated[
        bool, typer.Option("--compress", help="Compress the file when the run ends.")
    ] = False,
    resume: Annotated[
        bool,
        typer.Option("--resume", help="Go on from the run's last checkpoint, or start if there is no run."),
    ] = False,
    checkpoint_every: Annotated[float | None, time_option("Wall-clock time between two checkpoints.")] = None,
    force: Force = False,
) -> None:
    """Simulate a scenario and write a run file."""
    from ecosim.simulation import runner

    chosen = scenario_with(scenario, settings)
    intervals = {"counts": counts, "frames": frames, "genes": genes, "layers": layers, "genotypes": genotypes}
    given: dict[str, Any] = {name: every or None for name, every in intervals.items() if every is not None}
    lists = {"columns": columns, "events": events}
    given |= {name: _split(names) for name, names in lists.items() if names is not None}
    record = resolved(ecosim.Record(**given, compress=compress), chosen)
    check_output(out, overwrite=force or resume)
    context = Context.at_start(chosen, seed, threads)
    with closing(context.engine), SignalHandler(partial(_leave, out)):
        order = Order(
            seconds=seconds,
            until=seconds_of(chosen, "--until", until),
            out=out,
            record=None if resume and out.exists() and record == resolved(None, chosen) else record,
            hooks=Hooks(None, chosen),
            overwrite=force,
            resume=resume,
            checkpoint_every=checkpoint_every,
            catch_up=False,
        )
        with runner.run(context, order) as finished:
            print(summary(finished))


def scenario(
    name: Annotated[str | None, typer.Argument(help="A preset's name or a TOML file.")] = None,
    settings: Settings = None,
) -> None:
    """List the presets, or check a scenario and print all of it with units and comments."""
    if name is not None:
        print(scenario_with(name, settings).to_toml(), end="")
        return
    width = max(map(len, ecosim.presets()))
    for preset in ecosim.presets():
        print(f"{preset:<{width}}  {ecosim.scenario(preset).description}")
