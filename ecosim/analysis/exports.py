"""The tables of a run or a sweep as CSV and JSON files."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Literal

import pandas as pd

from ecosim._base.errors import ScenarioError
from ecosim._base.outputs import PathLike, atomic_output, check_output, make_folder, write_csv
from ecosim.analysis.choices import known_name, listed
from ecosim.runs.run import Run
from ecosim.sweeps.results import Sweep

_Tables = dict[str, Callable[[], pd.DataFrame]]
_ON_REQUEST = "animals"  # a row an animal a frame, and so the largest by far


def _by_time(run: Run, name: str) -> pd.DataFrame:
    table: pd.DataFrame = getattr(run, name)
    if table.columns.nlevels == 1:
        return table.rename(columns={"time": "time."}).reset_index()
    long = table.melt(value_name="count.", ignore_index=False)  # a species may be called "count"
    return long.rename(columns={"count.": "count"}).sort_index(kind="stable").reset_index()


def _of_bees(run: Run, name: str) -> pd.DataFrame:
    table: pd.DataFrame = getattr(run, name)
    return table.rename_axis("id").reset_index() if name == "visits" else table


def _animals(run: Run) -> pd.DataFrame:
    frames = [run.frame(index=index).animals.to_pandas() for index in range(len(run.frame_times))]
    return pd.concat(frames, keys=run.frame_times.tolist(), names=["time"]).reset_index("time")


def _tables_of_run(run: Run) -> _Tables:
    record, tables = run.record, _Tables()
    if record.counts:
        names: tuple[str, ...] = ("populations", "births", "deaths", "states", "food")
        tables |= {name: partial(_by_time, run, name) for name in names}
    for name in ("events", "genes", "pedigree"):
        if getattr(record, name):
            tables[name] = partial(getattr, run, name)
    if run.scenario.hives:
        names = ("colonies", "pollination", "visits") * bool(record.counts) + ("trips",) * bool(record.trips)
        tables |= {name: partial(_of_bees, run, name) for name in names}
    if not run.series.empty:
        tables["series"] = partial(_by_time, run, "series")
    if record.frames:
        tables[_ON_REQUEST] = partial(_animals, run)
    return tables


def _tables_of_sweep(results: Sweep) -> _Tables:
    series = {"measure.runs" if name == "runs" else name: name for name in results.contents.series()}
    return {"runs": results.to_pandas} | {
        table: partial(results.to_pandas, name) for table, name in series.items()
    }


def _file_stem(table: str) -> str:
    """A user's measure can have any name."""
    return re.sub(r'[\x00-\x1f%/\\:*?"<>|]', lambda match: f"%{ord(match[0]):02X}", table)


def _write_json(table: pd.DataFrame, path: Path, *, overwrite: bool) -> None:
    # By way of text, so that a 32-bit 0.08 does not become 0.079999998.
    short = {name: table[name].astype(str).astype(float) for name in table.select_dtypes("float32").columns}
    with atomic_output(path, overwrite=overwrite) as scratch:
        table.assign(**short).to_json(scratch, orient="records", double_precision=15)


def export(
    source: Run | Sweep,
    folder: PathLike,
    *,
    format: Literal["csv", "json"] = "csv",
    tables: str | Iterable[str] | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """Write a file a table into a folder, and return their paths. JSON is a list with an object a row.

    A run has those that it recorded of populations, births, deaths, states, food, events, genes, pedigree
    and series, and with bees colonies, pollination, visits and trips. `tables` may also name "animals",
    which holds every frame. A sweep has runs, and each series: population, gene_mean and those of
    its `measure`.
    """
    if not isinstance(source, Run | Sweep):
        raise ScenarioError(f"can export a run or a sweep, not a {type(source).__name__}")
    write = {"csv": write_csv, "json": _write_json}[known_name("format", format, ("csv", "json"))]
    held = _tables_of_run(source) if isinstance(source, Run) else _tables_of_sweep(source)
    names = (
        [name for name in held if name != _ON_REQUEST] if tables is None else listed("table", tables, held)
    )
    target = make_folder(folder)
    paths = {
        name: check_output(target / f"{_file_stem(name)}.{format}", overwrite=overwrite) for name in names
    }
    for name, path in paths.items():
        write(held[name](), path, overwrite=overwrite)
    return list(paths.values())
