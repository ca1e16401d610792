"""`ecosim info` and `recover`: the state of a run or a sweep."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

import ecosim
from ecosim.cli.options import Force, RunFile
from ecosim.scenarios import clock
from ecosim.storage import recovery


def _ledger(run: "ecosim.Run") -> Iterator[str]:
    """What became of each species between the first count and the last."""
    import pandas as pd

    from ecosim.analysis.choices import time_span
    from ecosim.analysis.ledger import ledger_of

    if run.populations.index.empty:
        return
    start, gains, died, end = ledger_of(run)
    causes = [cause for cause in died if cause not in ("age", "removed") or died[cause].any()]
    parts = [pd.DataFrame({"start": start, **gains}), died[causes], end.rename("end")]
    span, step = (
        clock.span_text(run.scenario, *time_span(run)),
        clock.length_text(run.scenario, run.scenario.dt),
    )
    yield f"time      {span} in steps of {step}\n"
    yield pd.concat(parts, axis=1).rename_axis(index=None, columns=None).to_string()


def _formulas(scenario: "ecosim.Scenario") -> Iterator[str]:
    for group in ("layers", "drivers", "processes", "series"):
        if names := getattr(scenario, group):
            yield f"{group:<10}{', '.join(names)}"


def _series(run: "ecosim.Run") -> Iterator[str]:
    """The scenario's series and drivers over the counts."""
    import pandas as pd

    from ecosim.analysis.series import series_units
    from ecosim.runs import dataframes
    from ecosim.runs.recording import recording_of

    units, store = series_units(run.scenario), recording_of(run).store
    for heading, table in (("series", dataframes.scenario_series(store)), ("driver", run.drivers)):
        if not table.empty:
            ends = {"start": table.iloc[0], "end": table.iloc[-1]}
            shown = pd.DataFrame(ends | {"least": table.min(), "most": table.max()})
            if heading == "series" and any(units.values()):
                shown["unit"] = pd.Series(units)
            yield "\n" + shown.rename_axis(columns=heading).to_string(float_format="{:.6g}".format)


def _colonies(run: "ecosim.Run") -> Iterator[str]:
    if run.scenario.hives and not (colonies := run.colonies).empty:
        last = colonies[colonies["time"] == colonies["time"].max()]
        shown = last[["kind", "bees", "births", "deaths", "honey", "pollen", "trips", "dances"]]
        yield f"\nhives at {last['time'].max():g} s (stores in g)"
        yield shown.round(1).to_string(index=False, max_rows=20)


def summary(run: "ecosim.Run") -> str:
    """A run in a few lines."""
    width, height = run.terrain.size
    lines = [
        f"run       {run.path}",
        f"status    {run.status}",
        f"seed      {run.seed} (model version {run.model_version})",
        f"world     {width:g} x {height:g} m in cells of {run.terrain.cell_size:g} m",
        f"frames    {len(run.frame_times) if run.record.frames else 'none'}",
        *_formulas(run.scenario),
    ]
    return "\n".join(
        [*lines, *([*_ledger(run), *_colonies(run), *_series(run)] if run.record.counts else ())]
    )


def info(
    path: Annotated[Path, typer.Argument(help="A run file, or the folder of a sweep or a calibration.")],
    csv: Annotated[Path | None, typer.Option(help="Also write a sweep's runs, or a posterior.")] = None,
    force: Force = False,
) -> None:
    """Say what a run file holds, or how far a sweep or a calibration is."""
    from ecosim.calibration.summary import summary as fit_summary
    from ecosim.sweeps.summary import summary as sweep_summary

    with ecosim.open(path) as opened:
        is_run = isinstance(opened, ecosim.Run)
        if csv is not None:
            if is_run:
                raise ecosim.ScenarioError(f"--csv is for a sweep or a calibration, and {path} is a run file")
            opened.to_csv(csv, overwrite=force)
        is_sweep = isinstance(opened, ecosim.Sweep)
        print(summary(opened) if is_run else sweep_summary(opened) if is_sweep else fit_summary(opened))


def recover(path: RunFile) -> None:
    """Turn the file of a killed run into plain HDF5."""
    print("recovered" if recovery.recover(path) else "nothing to do: the file was closed properly")
    with ecosim.open(path) as run:
        print(summary(run))
