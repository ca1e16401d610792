"""The results of a sweep."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from ecosim._base import arguments
from ecosim._base._native import lib
from ecosim._base.errors import FileError, OutputExistsError, ScenarioError, UnknownNameError, suggest
from ecosim._base.outputs import PathLike
from ecosim.runs.run import Run, open_run
from ecosim.scenarios import Scenario
from ecosim.simulation import Simulation
from ecosim.simulation.hooks import Hook
from ecosim.storage.record import Record
from ecosim.sweeps import labelling, repeating
from ecosim.sweeps.exporting import write_csv
from ecosim.sweeps.folder import read_manifest, rows_of, statuses_of
from ecosim.sweeps.gathering import Gathered, gather, is_series, measures_of, own_measures_of
from ecosim.sweeps.job import hooks_of
from ecosim.sweeps.plan import Plan
from ecosim.sweeps.preparing import given_functions
from ecosim.sweeps.rows import STATUSES, Row
from ecosim.sweeps.start import Start, load_start

if TYPE_CHECKING:
    import xarray as xr

    from ecosim.plots import SweepPlots


class Sweep:
    """The results of a sweep. Each call reads its folder afresh, so it follows one that is still running."""

    def __init__(self, folder: PathLike, *, temporary: bool = False) -> None:
        self._folder, self._temporary = Path(folder).expanduser().absolute(), temporary
        self._manifest = read_manifest(self._folder)
        try:
            self._plan = Plan.from_json(self._manifest["plan"])
        except (KeyError, TypeError) as error:
            raise FileError(f"the manifest of {self._folder} is damaged: {error!r}") from None

    def __len__(self) -> int:
        return len(self._plan)

    @property
    def path(self) -> Path | None:
        """Its folder; None for a sweep without `out`, which lasts as long as this object."""
        return None if self._temporary else self._folder

    @cached_property
    def _start(self) -> Start:
        return load_start(self._folder, self._manifest)

    @property
    def scenario(self) -> Scenario:
        """The scenario that the points change."""
        return self._start.scenario

    @property
    def parameters(self) -> tuple[str, ...]:
        """The scenario keys that vary."""
        return tuple(labelling.parameter_labels(self._plan.design))

    @property
    def design(self) -> pd.DataFrame:
        """A row a point, and a column a parameter."""
        return labelling.points_table(self._plan.design)

    @property
    def replicates(self) -> int:
        """The runs of each point."""
        return self._plan.replicates

    @property
    def seed(self) -> int:
        """The seed of the sweep, from which each replicate's follows."""
        return self._plan.seed

    @property
    def seconds(self) -> float | None:
        """Simulated in each run; None if they went on until the scenario's duration."""
        return self._plan.seconds

    @property
    def record(self) -> Record:
        """What each run recorded."""
        return self._plan.record

    @property
    def model_version(self) -> int:
        """The version of the rules that made it."""
        return int(self._manifest["model_version"])

    @property
    def measures(self) -> tuple[str, ...]:
        """The names of the measures in the runs so far."""
        names = {row["run"]: tuple(measures_of(row, self._plan.design.values)) for row in self._rows()}
        return tuple({name: None for run in sorted(names) for name in names[run]})

    def counts(self) -> dict[str, int]:
        """How many runs have each status: complete, stopped, limit, failed, lost and pending."""
        statuses = statuses_of(self._folder, self._manifest, len(self))
        return {status: statuses.count(STATUSES.index(status)) for status in reversed(STATUSES)}

    def _rows(self) -> Iterator[Row]:
        return rows_of(self._folder, self._manifest, bytearray(len(self)))

    def _gather(self, wanted: Callable[[str, Any], bool]) -> Gathered:
        return gather(self._rows(), len(self), self._plan.design.values, wanted)

    def _gather_named(self, names: tuple[str, ...]) -> Gathered:
        gathered = self._gather(lambda name, _: not names or name in names)
        for name in names:
            if name not in gathered.values:
                raise UnknownNameError(f"no run has a measure {name!r}; {suggest(name, self.measures)}")
        return gathered

    def _own_measures(self) -> set[str]:
        return {name for row in self._rows() for name in own_measures_of(row, self._plan.design.values)}

    def _series(self) -> list[str]:
        """The measures that are too long for the table of runs."""
        parameters, own, found = self._plan.design.values, self._own_measures(), set()
        for row in self._rows():
            defaults = {name: value for name, value in row.get("measures", {}).items() if name not in own}
            found |= {
                name for name, v in (defaults | own_measures_of(row, parameters)).items() if is_series(v)
            }
        return [name for name in self.measures if name in found]

    def _default(self, measure: str) -> "xr.Dataset":
        """A default measure, also where one of the user's has taken its name."""
        rows: Iterator[Row] = (row | {"own_measures": {}} for row in self._rows())
        gathered = gather(rows, len(self), (), lambda name, _: name == measure)
        if measure not in gathered.values:
            raise UnknownNameError(f"no run has a measure {measure!r} yet")
        return labelling.dataset(self._plan, gathered)

    def to_pandas(self, measure: str | None = None) -> pd.DataFrame:
        """A row a run, in the design's order: its labels, status, and every measure that is no series.

        With a measure's name, such as "population", a long table of it: a row a run, time (s) and species.
        """
        if measure is None:
            return labelling.wide_table(self._plan, self._gather(lambda _, value: not is_series(value)))
        return labelling.long_table(self._plan, self._gather_named((measure,)), measure)

    def to_xarray(self, *measures: str) -> "xr.Dataset":
        """All measures, or those named, by parameter (or point), replicate, time (s), species and so on."""
        labelled = labelling.dataset(self._plan, self._gather_named(measures))
        return labelled.assign_attrs(sweep_seed=self.seed, model_version=self.model_version)

    def to_csv(self, path: PathLike, measure: str | None = None, *, overwrite: bool = False) -> None:
        """Write the table of `to_pandas`. Text that a spreadsheet would run gets a leading apostrophe."""
        write_csv(self.to_pandas(measure), path, overwrite=overwrite)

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
        """One run at its start, to step or view; its duration is where the sweep's `seconds` ended it.

        Pass the sweep's `setup` if it had one. It warns if the sweep had `hooks` or `stop`: see `repeat`.
        """
        sim = self._simulation(point, replicate, setup, threads)
        repeating.warn_of_hooks(self._manifest["functions"])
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
        """Do one run again, by default with frames. It warns unless the run ends as it did in the sweep.

        Pass the sweep's `setup`, `stop` and `hooks` if it had them. The rest is as for `Simulation.run`.
        """
        functions = given_functions(hooks, setup=setup, stop=stop)
        missing = [name for name in repeating.WHILE_RUNNING if name not in functions]
        repeating.require_functions(missing, self._manifest["functions"])
        if stop is not None and self._plan.stop_every is None:
            raise ScenarioError("this sweep had no stop function")
        sim, hooks = self._simulation(point, replicate, setup, None), hooks_of(functions, self._plan)
        run = sim.run(seconds=self.seconds, hooks=hooks, record=record, out=out, overwrite=overwrite)
        repeating.warn_if_different(sim.digest(), self._number(point, replicate), self._rows())
        return run

    def _simulation(
        self, point: int, replicate: int, setup: Callable[[Simulation], object] | None, threads: int | None
    ) -> Simulation:
        point, replicate = divmod(self._number(point, replicate), self.replicates)
        if self.model_version != lib.es_model_version():
            raise ScenarioError(
                f"this sweep has model version {self.model_version}, so version {lib.es_model_version()}"
                " cannot repeat its runs"
            )
        repeating.require_functions(["setup"] * (setup is None), self._manifest["functions"])
        sim = self._start.simulation(self._plan.design.changes(point), self._plan.seed_of(replicate), threads)
        if setup is not None:
            setup(sim)
        return sim

    def run(self, point: int, replicate: int = 0) -> Run:
        """Open the file of one run of a sweep with `keep_runs`."""
        if not self._plan.keep_runs:
            raise ScenarioError("this sweep kept no run files; repeat a run with repeat(point, replicate)")
        return open_run(self._folder / self._plan.run_file(self._number(point, replicate)))

    @property
    def plot(self) -> "SweepPlots":
        """Plots of the results."""
        from ecosim.plots import SweepPlots

        return SweepPlots(self)

    def export(self, folder: PathLike, **options: Any) -> list[Path]:
        """Write its tables as CSV or JSON. For the options, see `ecosim.analysis.export`."""
        from ecosim.analysis import export

        return export(self, folder, **options)

    def report(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write one self-contained HTML page."""
        from ecosim.report import write_report

        write_report(self, path, overwrite=overwrite)

    def save(self, folder: PathLike) -> None:
        """Copy the sweep to a new folder."""
        target = Path(folder).expanduser()
        if target.exists():
            raise OutputExistsError(f"{target} exists; choose a new folder")
        shutil.copytree(self._folder, target)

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
