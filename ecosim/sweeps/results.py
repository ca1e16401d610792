"""The results of a sweep."""

from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, warn
from ecosim._base.outputs import PathLike, check_output, write_csv
from ecosim.runs.run import Run, open_run
from ecosim.scenarios import Scenario
from ecosim.simulation import Simulation
from ecosim.simulation.hooks import Hook
from ecosim.storage.record import Record
from ecosim.storage.store import model_version
from ecosim.sweeps import arrays, netcdf
from ecosim.sweeps.arrays import is_series
from ecosim.sweeps.contents import Contents
from ecosim.sweeps.folder import copy_folder, own_files, statuses_of
from ecosim.sweeps.job import given_functions, hooks_of
from ecosim.sweeps.plan import Plan
from ecosim.sweeps.rows import STATUSES, Row
from ecosim.sweeps.start import Start, load_start

if TYPE_CHECKING:
    import xarray as xr

    from ecosim.plots import SweepPlots


_WHILE_RUNNING = ("hooks", "stop")


class Sweep:
    """The results of `ecosim.sweep`, or of a sweep's folder that `ecosim.open` has opened.

    Each call reads the folder afresh, so it can follow a sweep that is still running. Its `len` is the number
    of runs.
    """

    def __init__(self, folder: PathLike, *, temporary: bool = False) -> None:
        self.contents, self._temporary = Contents.read(Path(folder).expanduser().absolute()), temporary

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "contents" not in state:  # pickled by the first release
            state["contents"] = Contents(state.pop("_folder"), state.pop("_manifest"), state.pop("_plan"))
        vars(self).update(state)

    @property
    def _plan(self) -> Plan:
        return self.contents.plan

    def __len__(self) -> int:
        return len(self._plan)

    @property
    def path(self) -> Path | None:
        """The folder of the results, or None without `out`, when they last as long as this object."""
        return None if self._temporary else self.contents.folder

    @cached_property
    def _start(self) -> Start:
        return load_start(self.contents.folder, self.contents.manifest)

    @property
    def scenario(self) -> Scenario:
        """The scenario that the points change."""
        return self._start.scenario

    @property
    def parameters(self) -> tuple[str, ...]:
        """The scenario keys that vary."""
        return tuple(arrays.parameter_labels(self._plan.design))

    @property
    def design(self) -> pd.DataFrame:
        """A table with a row for each point, and a column for each key that varies."""
        return arrays.points_table(self._plan.design)

    @property
    def replicates(self) -> int:
        """The number of runs of each point."""
        return self._plan.replicates

    @property
    def seed(self) -> int:
        """The seed of the sweep, from which those of the runs follow."""
        return self._plan.seed

    @property
    def seconds(self) -> float | None:
        """The simulated length of each run, or None if the runs ended at the scenario's `duration`."""
        return self._plan.seconds

    @property
    def record(self) -> Record:
        """What each run recorded."""
        return self._plan.record

    @property
    def model_version(self) -> int:
        """The version of the model that did the runs."""
        return int(self.contents.manifest["model_version"])

    @property
    def measures(self) -> tuple[str, ...]:
        """The names of the measures in the runs so far."""
        return self.contents.measures()

    def counts(self) -> dict[str, int]:
        """How many runs have each status: complete, stopped, limit, failed, lost and pending."""
        statuses = statuses_of(self.contents.folder, self.contents.manifest, len(self))
        return {status: statuses.count(STATUSES.index(status)) for status in reversed(STATUSES)}

    def to_pandas(self, measure: str | None = None) -> pd.DataFrame:
        """The results as a DataFrame, by default with one row for each run, in the order of the design.

        Its columns are the point, replicate and seed, the keys that vary, the status, and every measure that
        is not a series over time.

        Args:
            measure: The name of one measure, such as "population", for a long table of it instead. That has a
                row for each run, time and species. Times are in seconds, and in the wildlife model also
                dates.
        """
        if measure is None:
            return arrays.wide_table(self._plan, self.contents.gather(lambda _, value: not is_series(value)))
        return arrays.long_table(self._plan, self.contents.gather_named((measure,)), measure)

    def to_xarray(self, *measures: str) -> "xr.Dataset":
        """The results as an xarray Dataset, with a variable for each measure.

        A grid has a dimension for each key that varies, and any other design has the dimension `point`. Then
        come `replicate` and the measure's own, such as `time` (in seconds) and `species`.

        Args:
            *measures: The names of the measures to include. By default, all.
        """
        labelled = arrays.dataset(self._plan, self.contents.gather_named(measures))
        if not measures:  # with only bees there are no species, and SciPy garbles a file with empty axes
            labelled = labelled.drop_dims([name for name, size in labelled.sizes.items() if not size])
        netcdf.set_encodings(labelled)
        return labelled.assign_attrs(
            sweep_seed=netcdf.exact_attribute(self.seed), model_version=self.model_version
        )

    def to_csv(self, path: PathLike, measure: str | None = None, *, overwrite: bool = False) -> None:
        """Write the table of `to_pandas` as a CSV file.

        Text that a spreadsheet would take for a formula gets an apostrophe before it.
        """
        write_csv(self.to_pandas(measure), path, overwrite=overwrite, inputs=own_files(self.contents.folder))

    def _number(self, point: int, replicate: int) -> int:
        point = arguments.whole("point", point, high=len(self._plan.design) - 1)
        return point * self.replicates + arguments.whole("replicate", replicate, high=self.replicates - 1)

    def simulation(
        self,
        point: int,
        replicate: int = 0,
        *,
        setup: Callable[[Simulation], object] | None = None,
        threads: int | None = None,
    ) -> Simulation:
        """The `Simulation` of one run, at its start, to step through or to view.

        Its `duration` is the time at which the sweep ended the run. It warns if the sweep had `hooks` or
        `stop`, since only `repeat` takes those.

        Args:
            point: The number of the point, from 0.
            replicate: The number of the replicate, from 0.
            setup: The sweep's `setup`, which must be passed again if it had one.
            threads: As for `Simulation`.
        """
        sim = self._simulation(point, replicate, setup, threads)
        _warn_of_hooks(self.contents.manifest["functions"])
        if self.seconds is not None:
            dt = sim.scenario.dt
            sim.set({"duration": round((sim.steps + round(self.seconds / dt)) * dt, 9)})
        return sim

    def repeat(
        self,
        point: int,
        replicate: int = 0,
        *,
        setup: Callable[[Simulation], object] | None = None,
        stop: Callable[[Simulation], object] | None = None,
        hooks: Hook | Iterable[Hook] | None = None,
        record: Record | None = None,
        out: PathLike | None = None,
        overwrite: bool = False,
    ) -> Run:
        """Do one run of the sweep again, by default with frames, and return its `Run`.

        Functions are not stored, so pass the sweep's `setup`, `stop` and `hooks` if it had them. The other
        options are those of `Simulation.run`. It warns if the run does not end as it did in the sweep.
        """
        functions = given_functions(hooks, setup=setup, stop=stop)
        missing = [name for name in _WHILE_RUNNING if name not in functions]
        _require_functions(missing, self.contents.manifest["functions"])
        if stop is not None and self._plan.stop_every is None:
            raise ScenarioError("this sweep had no stop function")
        if out is not None:
            check_output(out, overwrite=overwrite, inputs=own_files(self.contents.folder))
        sim = self._simulation(point, replicate, setup, None)
        hooks = hooks_of(functions, self._plan, sim.scenario.dt)
        run = sim.run(seconds=self.seconds, hooks=hooks, record=record, out=out, overwrite=overwrite)
        _warn_if_different(sim.digest(), self._number(point, replicate), self.contents.rows())
        return run

    def _simulation(
        self, point: int, replicate: int, setup: Callable[[Simulation], object] | None, threads: int | None
    ) -> Simulation:
        point, replicate = divmod(self._number(point, replicate), self.replicates)
        if self.model_version != (version := model_version(self.scenario.model)):
            raise ScenarioError(
                f"this sweep has model version {self.model_version}, so version {version}"
                " cannot repeat its runs"
            )
        _require_functions(["setup"] * (setup is None), self.contents.manifest["functions"])
        seed = self._plan.seed_of(point, replicate)
        sim = self._start.simulation(self._plan.design.changes(point), seed, threads)
        if setup is not None:
            setup(sim)
        return sim

    def run(self, point: int, replicate: int = 0) -> Run:
        """Open the file of one run. Only a sweep with `keep_runs` has such files."""
        if not self._plan.keep_runs:
            raise ScenarioError("this sweep kept no run files; repeat a run with repeat(point, replicate)")
        return open_run(self.contents.folder / self._plan.run_file(self._number(point, replicate)))

    @property
    def plot(self) -> "SweepPlots":
        """Plots of the results, as in `results.plot.populations()`."""
        from ecosim.plots import SweepPlots

        return SweepPlots(self)

    def export(self, folder: PathLike, **options: Any) -> list[Path]:
        """Write its tables as CSV or JSON. For the options, see `ecosim.analysis.export`."""
        from ecosim.analysis import export

        return export(self, folder, **options)

    def report(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a report on the sweep, as one HTML file that holds its own pictures."""
        from ecosim.report import write_report

        write_report(self, path, overwrite=overwrite)

    def save(self, folder: PathLike) -> None:
        """Copy the sweep to a new folder."""
        copy_folder(self.contents.folder, folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """No file stays open; this lets `with ecosim.open(path)` take a run or a sweep."""

    def _repr_html_(self) -> str:
        from ecosim.report.cards import sweep_card

        return sweep_card(self)

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {status}" for status, count in self.counts().items() if count)
        return f"<Sweep of {len(self._plan.design):,} points × {self.replicates:,} replicates: {counts}>"


def _require_functions(missing: Iterable[str], had: Collection[str]) -> None:
    for name in missing:
        if name in had:
            raise ScenarioError(f"this sweep had a {name} function, which is not stored; pass it as {name}=")


def _warn_of_hooks(had: Collection[str]) -> None:
    if names := [f"{name}=" for name in _WHILE_RUNNING if name in had]:
        message = (
            f"this sweep had {' and '.join(names)}, without which this simulation will do another run;"
            " repeat(point, replicate, ...) takes them"
        )
        warn(message, RuntimeWarning)


def _warn_if_different(digest: str, number: int, rows: Iterable[Row]) -> None:
    stored = {row["run"]: row.get("digest") for row in rows}.get(number)
    if stored not in (None, digest):
        message = (
            f"this run is not the sweep's: its digest is {digest}, not {stored}; have its functions changed?"
        )
        warn(message, RuntimeWarning)
