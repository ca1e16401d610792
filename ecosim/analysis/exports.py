"""The tables of a run or a sweep as CSV and JSON files."""

import itertools
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from ecosim._base.errors import ScenarioError
from ecosim._base.outputs import PathLike, atomic_output, check_output, make_folder, write_csv
from ecosim.analysis.choices import known_name, known_names
from ecosim.calibration.results import Calibration
from ecosim.runs.dated_tables import with_date
from ecosim.runs.recording import recording_of
from ecosim.runs.run import Run
from ecosim.sweeps.arrays import apart
from ecosim.sweeps.folder import own_files
from ecosim.sweeps.results import Sweep

_Tables = dict[str, Callable[[], pd.DataFrame]]
_ON_REQUEST = (
    "animals",
    "forage",
    "layers.",
)  # a row an animal or a cell at each time, and so the largest by far


def _by_time(run: Run, name: str) -> pd.DataFrame:
    table: pd.DataFrame = getattr(run, name)
    if table.columns.nlevels == 1:
        axis = str(table.index.name)
        free = next(name for dots in itertools.count(1) if (name := axis + "." * dots) not in table)
        return table.rename(columns={axis: free}).reset_index()
    # Not by `melt`, which refuses a species with the name of one of the new columns.
    labels = table.columns.to_frame(index=False).iloc[np.tile(np.arange(table.shape[1]), len(table))]
    labels.index = table.index.repeat(table.shape[1])
    return labels.assign(count=table.to_numpy().ravel()).reset_index()


def _of_bees(run: Run, name: str) -> pd.DataFrame:
    table: pd.DataFrame = getattr(run, name)
    return table.rename_axis("id").reset_index() if name == "visits" else table


def _in_frames(run: Run, name: str) -> pd.DataFrame:
    frames = [getattr(run.frame(index=index), name).to_pandas() for index in range(len(run.frame_times))]
    table = pd.concat(frames, keys=run.frame_times.tolist(), names=["time"]).reset_index("time")
    return with_date(table, recording_of(run).start_date)


def _layer(run: Run, name: str) -> pd.DataFrame:
    layer = run.layers[name]
    table = layer.to_series().reset_index(name="value")
    if "labels" in layer.attrs:
        codes = table["value"].fillna(-1).to_numpy(int)
        table["value"] = pd.Categorical.from_codes(codes, pd.Index(layer.attrs["labels"]))
    return with_date(table, recording_of(run).start_date)


def _tables_of_run(run: Run) -> _Tables:
    record, tables, is_thesis = run.record, _Tables(), run.scenario.model == "thesis"
    if record.counts:
        names: tuple[str, ...] = ("populations", "births", "deaths", *("states",) * is_thesis, "food")
        names += ("deaths_by_cause",) * (run.deaths_by_cause.shape != run.deaths.shape)
        names += ("drivers",) * bool(run.scenario.drivers)
        tables |= {name: partial(_by_time, run, name) for name in names}
    for name in ("events", "genes", "pedigree"):
        if getattr(record, name) and (name != "genes" or run.scenario.gene_names()):
            tables[name] = partial(getattr, run, name)
    if run.scenario.hives:
        names = ("colonies", "pollination", "visits") * bool(record.counts) + ("trips",) * bool(record.trips)
        tables |= {name: partial(_of_bees, run, name) for name in names}
    if not run.series.empty:
        tables["series"] = partial(_by_time, run, "series")
    if record.frames:
        names = ("animals",) + ("forage",) * bool(run.scenario.labels().get("forage"))
        tables |= {name: partial(_in_frames, run, name) for name in names}
    return tables | {f"layers.{name}": partial(_layer, run, name) for name in run.layers}


def _tables_of_sweep(results: Sweep) -> _Tables:
    series = apart(results.contents.series(), ["runs"], "measure.")
    return {"runs": results.to_pandas} | {
        table: partial(results.to_pandas, name) for name, table in series.items()
    }


def file_stem(table: str) -> str:
    """A user's measure can have any name."""
    return re.sub(r'[\x00-\x1f%/\\:*?"<>|]', lambda match: f"%{ord(match[0]):02X}", table)


def _iso_texts(dates: "pd.Series[Any]") -> "pd.Series[Any]":
    """As in the CSV files, with a time of day only if some date has one."""
    values = dates.to_numpy()
    has_times = (values != values.astype("datetime64[D]"))[dates.notna()].any()
    return pd.Series(np.datetime_as_string(values, "s" if has_times else "D")).where(dates.notna())


def _write_json(table: pd.DataFrame, path: Path, *, overwrite: bool) -> None:
    # By way of text, so that a 32-bit 0.08 does not become 0.079999998.
    table = table.reset_index(drop=True)
    short = {name: table[name].astype(str).astype(float) for name in table.select_dtypes("float32").columns}
    short |= {name: _iso_texts(table[name]) for name in table.select_dtypes("datetime").columns}
    with atomic_output(path, overwrite=overwrite) as scratch:
        pd.DataFrame(dict(table.items()) | short).to_json(scratch, orient="records", double_precision=15)


def files_of(source: Run | Sweep | Calibration) -> list[Path]:
    """What nothing that is made from it may replace."""
    if isinstance(source, Calibration):
        return source.folder.own_files()
    return (
        own_files(source.contents.folder)
        if isinstance(source, Sweep)
        else [source.path]
        if source.path
        else []
    )


def export(
    source: Run | Sweep,
    folder: PathLike,
    *,
    format: Literal["csv", "json"] = "csv",
    tables: str | Iterable[str] | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """Write each table of a run or a sweep to a CSV or JSON file in a folder, and return the files' paths.

    A JSON file holds a list with an object for each row.

    A run has those that it recorded of populations, births, deaths, states, food, events, genes, pedigree,
    series and drivers; deaths_by_cause, if you named a cause; and with bees colonies, pollination, visits
    and trips. `tables` may also name "animals" and "forage", which hold every frame, and "layers.NAME". A
    sweep has runs, and each series: population, gene_mean, and those of its scenario and its `measure`.
    """
    if not isinstance(source, Run | Sweep):
        raise ScenarioError(f"can export a run or a sweep, not a {type(source).__name__}")
    write = {"csv": write_csv, "json": _write_json}[known_name("format", format, ("csv", "json"))]
    held = _tables_of_run(source) if isinstance(source, Run) else _tables_of_sweep(source)
    usual = [name for name in held if not name.startswith(_ON_REQUEST) or isinstance(source, Sweep)]
    names = usual if tables is None else known_names("table", tables, held)
    target, inputs = make_folder(folder), files_of(source)
    paths = {name: target / f"{file_stem(name)}.{format}" for name in names}
    for path in paths.values():
        check_output(path, overwrite=overwrite, inputs=inputs)
    for name, path in paths.items():
        write(held[name](), path, overwrite=overwrite)
    return list(paths.values())
