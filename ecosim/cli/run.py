"""`ecosim run`."""

from pathlib import Path
from typing import Annotated

import typer

import ecosim
from ecosim.cli.info import summary
from ecosim.cli.options import Force, Settings, scenario_with
from ecosim.outputs import check_output

_Interval = Annotated[float, typer.Option(metavar="SECONDS", help="Time between two samples; 0 is off.")]
_Names = Annotated[str | None, typer.Option(metavar="A,B,...", help='What to record, or "all".')]


def _split(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


def run(
    scenario: Annotated[str, typer.Argument(help="A preset's name or a TOML file.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="The run file to write.")],
    seed: Annotated[int | None, typer.Option(help="By default a new one, which the file records.")] = None,
    seconds: Annotated[float | None, typer.Option(help="By default the scenario's duration.")] = None,
    threads: Annotated[int | None, typer.Option(help="By default every core that may be used.")] = None,
    settings: Settings = None,
    counts: _Interval = 1,
    frames: _Interval = 1,
    genes: _Interval = 10,
    columns: _Names = None,
    events: _Names = None,
    force: Force = False,
) -> None:
    """Simulate a scenario and write a run file."""
    chosen = scenario_with(scenario, settings)
    record = ecosim.Record(
        counts=counts or None,
        frames=frames or None,
        genes=genes or None,
        columns=ecosim.Record.columns if columns is None else _split(columns),
        events=ecosim.Record.events if events is None else _split(events),
    )
    check_output(out, overwrite=force)
    sim = ecosim.Simulation(chosen, seed=seed, threads=threads)
    with sim, sim.run(seconds=seconds, out=out, record=record, overwrite=force) as finished:
        print(summary(finished))
