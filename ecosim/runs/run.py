"""A recorded run."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from ecosim import runs
from ecosim._base import arguments
from ecosim._base.errors import ScenarioError
from ecosim._base.outputs import PathLike
from ecosim._base.units import Instant, Quantity
from ecosim.runs.deaths import deaths_by_cause, wildlife_deaths
from ecosim.runs.layers import RecordedLayers
from ecosim.runs.recording import Recording
from ecosim.scenarios import Scenario, clock
from ecosim.scenarios.causes import wildlife_causes
from ecosim.storage.record import Record
from ecosim.storage.store import Store, copy_store
from ecosim.terrain import Terrain

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from ecosim.plots import RunPlots
    from ecosim.render import Camera, Style
    from ecosim.runs.frame import Frame
    from ecosim.simulation.hooks import Hook
    from ecosim.viewer import Viewer


def open_run(path: PathLike) -> "Run":
    """Open a run file. Nothing is read until it is asked for."""
    from ecosim.storage.file_store import FileStore

    return Run(FileStore(path))


class Run:
    """What a simulation recorded, in a file or in memory. Each table is a fresh copy.

    In a wildlife run, dates take the place of an index of time, and a column of times has dates beside it.
    """

    def __init__(
        self, store: Store, scenario: Scenario | None = None, terrain: Terrain | None = None
    ) -> None:
        self._recording = Recording(store, scenario, terrain)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from the first release has the parts of its recording."""
        vars(self).update(state)
        if "_store" in state:
            self._recording = Recording(state["_store"], state["_scenario"], state["_terrain"])

    def __recording__(self) -> Recording:
        return self._recording

    def _by_date(self, table: "pd.DataFrame") -> "pd.DataFrame":
        return runs.dated_tables.by_date(table, self._recording.start_date)

    def _with_date(self, table: "pd.DataFrame") -> "pd.DataFrame":
        return runs.dated_tables.with_date(table, self._recording.start_date)

    def _counts(self, name: str, *axes: str) -> "pd.DataFrame":
        return self._by_date(runs.dataframes.counts(self._recording.store_with("counts"), name, *axes))

    @property
    def _is_wildlife(self) -> bool:
        return self._recording.start_date is not None

    @property
    def path(self) -> Path | None:
        """Its file; None for a run in memory."""
        return self._recording.store.path

    @property
    def status(self) -> str:
        """Either "complete", "running" (until recovered), "killed", "interrupted", or why it ended early."""
        return self._recording.store.status

    @property
    def seed(self) -> int:
        """The seed of the simulation."""
        return int(self._recording.attributes["seed"])

    @property
    def model_version(self) -> int:
        """The version of the rules that made it."""
        return int(self._recording.attributes["model_version"])

    @property
    def record(self) -> Record:
        """What was recorded."""
        return Record(**json.loads(self._recording.attributes["record"]))

    @property
    def scenario(self) -> Scenario:
        """The scenario at the start. With `seed` it repeats the run, also where its raster files are gone."""
        return self._recording.scenario

    @property
    def terrain(self) -> Terrain:
        """The landscape at the start; a frame has that of its time."""
        return self._recording.terrain

    @property
    def populations(self) -> "pd.DataFrame":
        """The living animals: index time (s), a column a species."""
        return self._counts("alive", "species")

    @property
    def births(self) -> "pd.DataFrame":
        """Births since the simulation began: index time (s), a column a species."""
        return self._counts("births", "species")

    @property
    def deaths(self) -> "pd.DataFrame":
        """Deaths since the simulation began: index time (s), columns (species, cause).

        In a wildlife run every cause has its own name, so this is the same as `deaths_by_cause`.
        """
        return self.deaths_by_cause if self._is_wildlife else self._counts("deaths", "species", "cause")

    @property
    def deaths_by_cause(self) -> "pd.DataFrame":
        """As `deaths`, but each cause of your own naming has its own columns, and is not under "removed"."""
        store = self._recording.store_with("counts")
        if self._is_wildlife:
            counted = wildlife_deaths(store, wildlife_causes(self.scenario))
            return self._by_date(runs.dataframes.deaths(store, counted))
        return runs.dataframes.deaths(store, deaths_by_cause(store))

    @property
    def states(self) -> "pd.DataFrame":
        """The animals in each state: index time (s), columns (species, state)."""
        if self._is_wildlife:
            raise ScenarioError(
                "this run has no states, since the wildlife model's animals have none; to count those that"
                ' are pregnant, say, add a series such as { count = "pregnant" } to the scenario'
            )
        return self._counts("states", "species", "state")

    @property
    def food(self) -> "pd.DataFrame":
        """Berries, carrots, carcasses, their value (carrion) and finite grass, or the J of each forage."""
        store = self._recording.store_with("counts")
        return self._by_date(
            runs.dataframes.forage(store) if self._is_wildlife else runs.dataframes.food(store)
        )

    @property
    def events(self) -> "pd.DataFrame":
        """A row an event: time (s), kind, id, other, species, cause, food, amount, x and y (m)."""
        return self._with_date(runs.dataframes.flat(self._recording.store_with("events"), "events"))

    @property
    def genes(self) -> "pd.DataFrame":
        """A row for each time (s), species and gene: mean, sd, min and max over the living."""
        return self._with_date(runs.dataframes.genes(self._recording.store_with("genes")))

    @property
    def pedigree(self) -> "pd.DataFrame":
        """By id: mother, father (-1 if unknown), species, sex, born and died (s), cause, genes."""
        pedigree = runs.dataframes.pedigree(self._recording.store_with("pedigree"))
        return runs.dated_tables.with_life_dates(pedigree, self._recording.start_date)

    @property
    def colonies(self) -> "pd.DataFrame":
        """A row for each time (s) and hive: adults, brood, stores (g); trips, dances and deaths so far."""
        return runs.bee_tables.recorded(self._recording.store, "colonies", "counts")

    @property
    def pollination(self) -> "pd.DataFrame":
        """A row for each time (s) and plant species: plants, foragers, visits so far, pollinated share."""
        return runs.bee_tables.recorded(self._recording.store, "pollination", "counts")

    @property
    def trips(self) -> "pd.DataFrame":
        """A row for each finished trip of a bee: its patch, load, cost (J), efficiency and dance."""
        return runs.bee_tables.recorded(self._recording.store, "trips", "trips")

    @property
    def dances(self) -> "pd.DataFrame":
        """The trips that ended in a dance."""
        return self.trips.query("circuits > 0").reset_index(drop=True)

    @property
    def visits(self) -> "pd.DataFrame":
        """By id, each plant: visits in this run up to `time` (s), and distance (m) to the nearest hive."""
        return runs.bee_tables.visits(self._recording.store, self._recording.attributes["start_time"])

    @property
    def series(self) -> "pd.DataFrame":
        """The scenario's series, and what `sim.log` was given: index time (s), a column a name."""
        return self._by_date(runs.dataframes.series(self._recording.store))

    @property
    def drivers(self) -> "pd.DataFrame":
        """The value of each driver at each count: index time (s), a column a driver."""
        return self._by_date(runs.dataframes.drivers(self._recording.store_with("counts")))

    @property
    def layers(self) -> Mapping[str, "xr.DataArray"]:
        """Each layer, by time (s), y and x (m). One that can change has the times of `Record.layers`."""
        return RecordedLayers(self._recording)

    @property
    def changes(self) -> "pd.DataFrame":
        """A row for each change from Python or an intervention: time (s), kind, by, and a dict of detail."""
        return self._with_date(runs.dataframes.changes(self._recording.store))

    @property
    def hooks(self) -> list[tuple[str, int | str]]:
        """The name of each hook that it had, and the steps between two calls, or a text such as "1 year"."""
        return [(name, steps) for name, steps in json.loads(self._recording.attributes.get("hooks", "[]"))]

    def replay(
        self,
        start: Instant | None = None,
        stop: Instant | None = None,
        *,
        record: Record | None = None,
        hooks: "Hook | Iterable[Hook] | None" = None,
        out: PathLike | None = None,
        overwrite: bool = False,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> "Run":
        """Simulate from `start` to `stop` (s, or dates) again, exactly; by default with a frame a step.

        It needs the `hooks` that this run had, and steps from this run's start to get there.
        """
        from ecosim.simulation.replay import replay

        options = {"overwrite": overwrite, "progress": progress}
        return replay(self, start, stop, record=record, hooks=hooks, out=out, threads=threads, **options)

    def genotypes(self, species: str | None = None, *, time: Instant | None = None) -> "xr.DataArray":
        """The alleles, 0 or 1, by id, locus and parent, in the last sample or that nearest to a `time`."""
        return runs.genotypes.Genotypes(self._recording, species).to_xarray(time)

    def loci(self, species: str | None = None) -> "pd.DataFrame":
        """A row for each locus of a species: chromosome, position, morgans, role, frequency and effect."""
        return runs.genotypes.Genotypes(self._recording, species).loci.to_pandas()

    def to_vcf(
        self,
        path: PathLike,
        species: str | None = None,
        *,
        time: Instant | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write such a sample as a .vcf or .vcf.gz file, phased, with the animals' ids as their names."""
        runs.vcf_export.write_vcf(
            runs.genotypes.Genotypes(self._recording, species),
            path,
            time,
            overwrite=overwrite,
            inputs=[self.path],
        )

    def to_tskit(self, species: str | None = None) -> Any:
        """The genealogy and the alleles of the last living animals, as a `tskit.TreeSequence`.

        It needs the pedigree, and the extra `genetics`. Its roots are those with no parents in this run.
        """
        return runs.genealogies.tree_sequence(self._recording, species)

    def track(self, id: int) -> "pd.DataFrame":
        """The columns of one animal, bee, hive or plant in every frame of its life: index time (s)."""
        return self._by_date(
            runs.dataframes.track(self._recording.store_with("frames"), arguments.whole("id", id))
        )

    @property
    def frame_times(self) -> NDArray[np.float64]:
        """The time of each frame, in seconds."""
        return self._recording.frame_times

    def frame(self, *, time: Instant | None = None, index: int | None = None) -> "Frame":
        """The frame nearest to a `time` (s, or a date) in the run, or that at an `index`; -1 is the last."""
        times = self.frame_times
        if (time is None) == (index is None) or not len(times):
            raise ScenarioError("give time or index" if len(times) else "this run has no frames yet")
        if time is None:
            return runs.frame.Frame(
                self._recording,
                arguments.whole("index", index, low=-len(times), high=len(times) - 1) % len(times),
            )
        seconds = clock.moment(self.scenario, "time", time)
        if not times[0] - 1e-6 <= seconds <= times[-1] + 1e-6:
            given = clock.moment_text(self.scenario, seconds).removesuffix(" s")
            whole = clock.span_text(self.scenario, times[0], times[-1])
            raise ScenarioError(f"time must be from {whole}, not {given}")
        return runs.frame.Frame(self._recording, int(np.abs(times - seconds).argmin()))

    @property
    def plot(self) -> "RunPlots":
        """Plots, as in `run.plot.populations()`."""
        from ecosim.plots import RunPlots

        return RunPlots(self)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the run to a file."""
        from ecosim.storage.file_sink import FileSink

        with FileSink(path, overwrite=overwrite, inputs=[self.path], compress=self.record.compress) as sink:
            copy_store(self._recording.store, sink)
            sink.finish(self.status)
            sink.publish()

    def save_video(self, path: PathLike, **options: Any) -> None:
        """Render an MP4 or a GIF. For the options, such as `camera`, see `ecosim.render.save_video`."""
        from ecosim.render.video import save_video

        save_video(self, path, **options)

    def highlights(self, kind: str | None = None, *, count: int = 10) -> "pd.DataFrame":
        """The kills, births and dances worth filming, best first: up to `count` of each, or of one `kind`.

        A row has kind, title, time, id, other, x and y (m), the start and stop (s) of its film, and a score.
        """
        return self._with_date(runs.highlights.highlights(self._recording, kind, count))

    def save_highlight(
        self,
        path: PathLike,
        highlight: "int | pd.Series[Any]" = 0,
        *,
        camera: "Camera | None" = None,
        style: "Style | str | None" = None,
        titles: bool = True,
        fps: Quantity = 30,
        width: int = 1280,
        height: int = 720,
        hooks: "Hook | Iterable[Hook] | None" = None,
        overwrite: bool = False,
        progress: bool | None = None,
    ) -> Path:
        """Film a row of `highlights()`, or the one of that number, as an MP4 or a GIF.

        It replays that stretch step by step, with the `hooks` that this run had, and chooses its own cameras
        unless one is given. The other options are those of `save_video`.
        """
        from ecosim.render.shots import save_highlight

        video = {"fps": fps, "width": width, "height": height, "overwrite": overwrite}
        return save_highlight(
            self,
            path,
            highlight,
            camera=camera,
            style=style,
            titles=titles,
            hooks=hooks,
            progress=progress,
            **video,
        )

    def save_images(self, folder: PathLike, **options: Any) -> None:
        """Render a numbered PNG a frame, with the options of `save_video`."""
        from ecosim.render.video import save_images

        save_images(self, folder, **options)

    def view(self, **options: Any) -> "Viewer":
        """An interactive picture for a notebook. For the options, see `ecosim.viewer.Viewer`."""
        from ecosim.viewer import Viewer

        return Viewer(self, **options)

    def export(self, folder: PathLike, **options: Any) -> list[Path]:
        """Write its tables as CSV or JSON. For the options, see `ecosim.analysis.export`."""
        from ecosim.analysis import export

        return export(self, folder, **options)

    def report(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write one self-contained HTML page."""
        from ecosim.report import write_report

        write_report(self, path, overwrite=overwrite)

    def close(self) -> None:
        """Close the file."""
        self._recording.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _repr_html_(self) -> str:
        from ecosim.report.cards import run_card

        return run_card(self)

    def __repr__(self) -> str:
        return f"<Run {self.path or 'in memory'}: seed {self.seed}, {self.status}>"
