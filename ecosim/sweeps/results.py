"""The results of a sweep."""

import warnings
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError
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
    """The results of a sweep. Each call reads its folder afresh, so it follows one that is still running."""

    def __init__(self, folder: PathLike, *, temporary: bool = False) -> None:
        self.contents, self._temporary = Contents.read(Path(folder).expanduser().absolute()), temporary

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "contents" not in state:  # pickled by ecosim 0.1.0
            state["contents"] = Contents(state.pop("_folder"), state.pop("_manifest"), state.pop("_plan"))
        vars(self).update(state)

    @property
    def _plan(self) -> Plan:
        return self.contents.plan

    def __len__(self) -> int:
        return len(self._plan)

    @property
    def path(self) -> Path | None:
        """Its folder; None for a sweep without `out`, which lasts as long as this object."""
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
        """A row a point, and a column a parameter."""
        return arrays.points_table(self._plan.design)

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
        """A row a run, in the design's order: its labels, status, and every measure that is no series.

        With a measure's name, such as "population", a long table of it: a row a run, time (s) and species.
        In the wildlife model each time also has its date.
        """
        if measure is None:
            return arrays.wide_table(self._plan, self.contents.gather(lambda _, value: not is_series(value)))
        return arrays.long_table(self._plan, self.contents.gather_named((measure,)), measure)

    def to_xarray(self, *measures: str) -> "xr.Dataset":
        """All measures, or those named, by parameter (or point), replicate, time (s), species and so on."""
        labelled = arrays.dataset(self._plan, self.contents.gather_named(measures))
        if not measures:  # with only bees there are no species, and SciPy garbles a file with empty axes
            labelled = labelled.drop_dims([name for name, size in labelled.sizes.items() if not size])
        netcdf.set_encodings(labelled)
        return labelled.assign_attrs(
            sweep_seed=netcdf.exact_attribute(self.seed), model_version=self.model_version
        )

    def to_csv(self, path: PathLike, measure: str | None = None, *, overwrite: bool = False) -> None:
        """Write the table of `to_pandas`. Text that a spreadsheet would run gets a leading apostrophe."""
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
        """One run at its start, to step or view; its duration is where the sweep's `seconds` ended it.

        Pass the sweep's `setup` if it had one. It warns if the sweep had `hooks` or `stop`: see `repeat`.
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
        """Do one run again, by default with frames. It warns unless the run ends as it did in the sweep.

        Pass the sweep's `setup`, `stop` and `hooks` if it had them. The rest is as for `Simulation.run`.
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
        """Open the file of one run of a sweep with `keep_runs`."""
        if not self._plan.keep_runs:
            raise ScenarioError("this sweep kept no run files; repeat a run with repeat(point, replicate)")
        return open_run(self.contents.folder / self._plan.run_file(self._number(point, replicate)))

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
        warnings.warn(message, RuntimeWarning, stacklevel=3)


def _warn_if_different(digest: str, number: int, rows: Iterable[Row]) -> None:
    stored = {row["run"]: row.get("digest") for row in rows}.get(number)
    if stored not in (None, digest):
        message = (
            f"this run is not the sweep's: its digest is {digest}, not {stored}; have its functions changed?"
        )
        warnings.warn(message, RuntimeWarning, stacklevel=3)
