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

    Times are in seconds. In a wildlife run, a table that is indexed by time has dates as its index instead,
    and a column of times has a column of dates beside it.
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
        """The path of the run's file, or None for a run in memory."""
        return self._recording.store.path

    @property
    def status(self) -> str:
        """How the run ended: "complete", "interrupted", "killed", or a text that says why it ended early.

        It is "running" while the run is written. That of a killed run stays so until `ecosim.recover`.
        """
        return self._recording.store.status

    @property
    def seed(self) -> int:
        """The seed of the simulation."""
        return int(self._recording.attributes["seed"])

    @property
    def model_version(self) -> int:
        """The version of the model that made this run."""
        return int(self._recording.attributes["model_version"])

    @property
    def record(self) -> Record:
        """The `Record` that says what was recorded, and how often."""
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
        """The number of living animals, with a row for each time (s) and a column for each species."""
        return self._counts("alive", "species")

    @property
    def births(self) -> "pd.DataFrame":
        """The births since the simulation began, with a row for each time (s).

        There is a column for each species.
        """
        return self._counts("births", "species")

    @property
    def deaths(self) -> "pd.DataFrame":
        """The deaths since the simulation began, with a row for each time (s).

        There is a column for each pair of a species and a cause. In a wildlife run every cause has its own
        name, so this is the same as `deaths_by_cause`.
        """
        return self.deaths_by_cause if self._is_wildlife else self._counts("deaths", "species", "cause")

    @property
    def deaths_by_cause(self) -> "pd.DataFrame":
        """The table `deaths`, in which a cause that you named has its own columns, and is not "removed"."""
        store = self._recording.store_with("counts")
        if self._is_wildlife:
            counted = wildlife_deaths(store, wildlife_causes(self.scenario))
            return self._by_date(runs.dataframes.deaths(store, counted))
        return runs.dataframes.deaths(store, deaths_by_cause(store))

    @property
    def states(self) -> "pd.DataFrame":
        """The number of animals, with a row for each time (s) and a column for each species and state."""
        if self._is_wildlife:
            raise ScenarioError(
                "this run has no states, since the wildlife model's animals have none; to count those that"
                ' are pregnant, say, add a series such as { count = "pregnant" } to the scenario'
            )
        return self._counts("states", "species", "state")

    @property
    def food(self) -> "pd.DataFrame":
        """The food in the world, with a row for each time (s).

        The thesis model has the numbers of berries, carrots and carcasses, the value of the carcasses
        (`carrion`), and finite grass. The wildlife model has the joules of each kind of forage.
        """
        store = self._recording.store_with("counts")
        return self._by_date(
            runs.dataframes.forage(store) if self._is_wildlife else runs.dataframes.food(store)
        )

    @property
    def events(self) -> "pd.DataFrame":
        """A table with a row for each recorded event, such as a birth, a death or a mating.

        Its columns are `time` (s), `kind`, `id`, `other`, `species`, `cause`, `food`, `amount`, `x` and `y`
        (m). `id` is the one to whom it happened. `other` is the mother, the killer, the male, the food or the
        group, or -1 if there is none.
        """
        return self._with_date(runs.dataframes.flat(self._recording.store_with("events"), "events"))

    @property
    def genes(self) -> "pd.DataFrame":
        """The mean, sd, min and max of the living's genes, with a row for each time (s), species and gene."""
        return self._with_date(runs.dataframes.genes(self._recording.store_with("genes")))

    @property
    def pedigree(self) -> "pd.DataFrame":
        """A table of every animal that has lived in the run, indexed by id.

        It has the `mother` and `father` (-1 if unknown), `species`, `sex`, the times `born` and `died` (s),
        the `cause` of death, and a column for each gene.
        """
        pedigree = runs.dataframes.pedigree(self._recording.store_with("pedigree"))
        return runs.dated_tables.with_life_dates(pedigree, self._recording.start_date)

    @property
    def colonies(self) -> "pd.DataFrame":
        """The state of the bees' colonies, with a row for each time (s) and hive.

        It has the adults, the brood and the stores (g), and the trips, dances and deaths so far.
        """
        return runs.bee_tables.recorded(self._recording.store, "colonies", "counts")

    @property
    def pollination(self) -> "pd.DataFrame":
        """The bees' work on the plants, with a row for each time (s) and plant species.

        It has the numbers of plants and of foragers, the visits so far, and the share that is pollinated.
        """
        return runs.bee_tables.recorded(self._recording.store, "pollination", "counts")

    @property
    def trips(self) -> "pd.DataFrame":
        """A row for each finished trip of a bee: its patch, load, cost (J), efficiency and dance."""
        return runs.bee_tables.recorded(self._recording.store, "trips", "trips")

    @property
    def dances(self) -> "pd.DataFrame":
        """The rows of `trips` that ended in a dance."""
        return self.trips.query("circuits > 0").reset_index(drop=True)

    @property
    def visits(self) -> "pd.DataFrame":
        """A table of the plants, indexed by id, with the `visits` that bees paid to each in this run.

        `time` (s) is when the plant was last counted, and `distance` (m) is that to the nearest hive.
        """
        return runs.bee_tables.visits(self._recording.store, self._recording.attributes["start_time"])

    @property
    def series(self) -> "pd.DataFrame":
        """The scenario's series and what `sim.log` was given, with a row for each time (s).

        There is a column for each name.
        """
        return self._by_date(runs.dataframes.series(self._recording.store))

    @property
    def drivers(self) -> "pd.DataFrame":
        """The drivers' values, with a row for each time (s) of the counts and a column for each driver."""
        return self._by_date(runs.dataframes.drivers(self._recording.store_with("counts")))

    @property
    def layers(self) -> Mapping[str, "xr.DataArray"]:
        """The layers by name, each as an xarray DataArray over time (s), y and x (m).

        A layer that can change has the times that `Record.layers` asked for.
        """
        return RecordedLayers(self._recording)

    @property
    def changes(self) -> "pd.DataFrame":
        """A table with a row for each change that Python or an intervention made to the simulation.

        It has the `time` (s), the `kind` of change, who it was made `by`, and a dict of `detail`.
        """
        return self._with_date(runs.dataframes.changes(self._recording.store))

    @property
    def hooks(self) -> list[tuple[str, int | str]]:
        """The run's hooks, as pairs of a name and an interval, which is in steps or a text like "1 year"."""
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
        """Simulate the run again exactly, from `start` to `stop` (s, or dates), and return a new `Run`.

        By default it records a frame in every step. It needs the `hooks` that this run had, and takes all the
        steps from this run's start to get there.
        """
        from ecosim.simulation.replay import replay

        options = {"overwrite": overwrite, "progress": progress}
        return replay(self, start, stop, record=record, hooks=hooks, out=out, threads=threads, **options)

    def genotypes(self, species: str | None = None, *, time: Instant | None = None) -> "xr.DataArray":
        """The alleles, 0 or 1, of a species' animals, as an xarray DataArray over id, locus and parent.

        They are those of the recorded sample that is nearest to `time`, by default the last.
        """
        return runs.genotypes.Genotypes(self._recording, species).to_xarray(time)

    def loci(self, species: str | None = None) -> "pd.DataFrame":
        """A table with a row for each locus of a species' genome.

        Its columns are `chromosome`, `position` (in bases), `morgans`, `role`, `frequency` and `effect`.
        """
        return runs.genotypes.Genotypes(self._recording, species).loci.to_pandas()

    def to_vcf(
        self,
        path: PathLike,
        species: str | None = None,
        *,
        time: Instant | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write a species' genotypes as a phased .vcf or .vcf.gz file, with the animals' ids as their names.

        They are those of the recorded sample that is nearest to `time`, by default the last.
        """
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
        """The recorded columns of one animal, bee, hive or plant, with a row for each frame of its life.

        The index is the time (s).
        """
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
        """Render the run as numbered PNG files in a folder. The options are those of `save_video`."""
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
