"""A world that can be stepped, read and recorded."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecosim._base import arguments, machine
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, StateError, brief
from ecosim._base.limits import check_size
from ecosim._base.outputs import PathLike
from ecosim._base.units import Instant, Quantity
from ecosim.engine import advice, changes, interventions
from ecosim.engine.engine import Engine
from ecosim.engine.live_layers import LiveLayers
from ecosim.engine.live_table import LiveTable
from ecosim.engine.state import State
from ecosim.scenarios import Scenario, ScenarioSource, clock
from ecosim.scenarios import scenario as load_scenario
from ecosim.scenarios.genomes import chosen_genome
from ecosim.scenarios.loci import loci_of
from ecosim.simulation.context import Context, checked_seed
from ecosim.simulation.hooks import Hook, Hooks
from ecosim.simulation.job import Order
from ecosim.storage import checkpoints
from ecosim.storage.record import Record
from ecosim.tables.codes import CAUSES, check_name
from ecosim.tables.neighbours import as_ids
from ecosim.terrain import Terrain

if TYPE_CHECKING:
    import pandas as pd

    from ecosim.rays import Hits
    from ecosim.runs.run import Run
    from ecosim.viewer import Viewer


class Simulation:
    """A running world, which you can step, read, change and record.

    The same scenario and seed give the same run, on any number of threads.

    Args:
        scenario: A `Scenario`, the name of a preset, the path of a TOML file, or a dict.
        seed: The seed of its random numbers. By default one is chosen, and kept in `sim.seed`.
        threads: The most threads to use. By default, one for each core that the process may use. A small
            world uses fewer.

    Attributes:
        animals: The table of the living animals, with one row for each.
        bushes, carrots, carcasses: The tables of the thesis model's food.
        grass: The table of the patches of finite grass. It is empty where grass is unlimited.
        bees, hives, flowers: The tables of a scenario with hives.
        forage: The table of the patches of a wildlife scenario's forage.
    """

    animals: LiveTable
    bushes: LiveTable
    carrots: LiveTable
    carcasses: LiveTable
    bees: LiveTable
    hives: LiveTable
    flowers: LiveTable
    grass: LiveTable
    forage: LiveTable

    def __init__(
        self, scenario: ScenarioSource, *, seed: int | None = None, threads: int | None = None
    ) -> None:
        self._own(Context.at_start(load_scenario(scenario), seed, threads))

    def _own(self, context: Context) -> None:
        self._context, self._engine = context, context.engine
        for number, table in enumerate(self._engine.tables.values()):
            setattr(self, table.name, LiveTable(self._engine, number, table))

    @classmethod
    def _of(cls, engine: Engine, threads: int | None, loaded_from: Path | None = None) -> Self:
        sim: Self = cls.__new__(cls)  # a subclass's constructor may take other arguments
        sim._own(Context(engine, threads, loaded_from=loaded_from))
        return sim

    @property
    def scenario(self) -> Scenario:
        """The scenario as it is now, with the changes that `set` and interventions have made."""
        return self._engine.scenario

    @property
    def terrain(self) -> Terrain:
        """The landscape as it is now."""
        return self._engine.terrain

    @property
    def layers(self) -> Mapping[str, NDArray[Any]]:
        """The present values of each layer, by name, as arrays that are indexed [y, x] like the terrain.

        A layer with `classes` holds the number of each cell's class.
        """
        return LiveLayers(self._engine)

    @property
    def drivers(self) -> dict[str, float]:
        """The present value of each driver."""
        with self._engine as handle:
            return self._engine.formulas.drivers(handle)

    @property
    def seed(self) -> int:
        """The seed of every random number but the landscape's."""
        return self._engine.seed

    @property
    def threads(self) -> int:
        """The most threads that a step uses."""
        return self._context.threads

    @property
    def steps(self) -> int:
        """The number of steps taken so far."""
        return self._engine.steps

    @property
    def time(self) -> float:
        """The simulated time since the start, in seconds."""
        return self._engine.time

    @property
    def date(self) -> "pd.Timestamp":
        """The simulated date, which is `time` after the scenario's `start`."""
        return clock.timestamp(self.scenario, self.time)

    @property
    def animal_steps(self) -> int:
        """The work done on animals: the number alive in each step, summed over the steps so far."""
        with self._engine as handle:
            return int(lib.es_sim_counters(handle).animal_steps)

    @property
    def bee_steps(self) -> int:
        """The work done on bees: the number alive in each step, summed over the steps so far."""
        with self._engine as handle:
            return int(lib.es_sim_counters(handle).bee_steps)

    def step(self, steps: int = 1) -> None:
        """Take steps of `scenario.dt` seconds. Other threads run meanwhile, and Ctrl-C stops it between two.

        Raises `LimitError` after a step that leaves more than `max_animals`.
        """
        left = arguments.whole("steps", steps, high=lib.ES_MAX_STEPS)
        with self._engine:
            self._engine.refuse_within_run("step")
            while left:
                left -= interventions.advance(self._engine, left)

    def counts(self) -> dict[str, int]:
        """The number of living animals of each species."""
        return self._engine.counts()

    def totals(self) -> dict[str, int]:
        """Births, deaths, matings and kills so far, over all species."""
        with self._engine as handle:
            tallies = list(lib.es_sim_counters(handle).species[0 : len(self.scenario.species)])
            return {
                "births": sum(tally.births for tally in tallies),
                "deaths": sum(sum(tally.deaths) for tally in tallies),
                "matings": sum(tally.matings for tally in tallies),
                "kills": sum(tally.deaths[CAUSES.index("predation")] for tally in tallies),
            }

    def evaluate(self, formula: str, *, table: str = "animals") -> NDArray[np.float64]:
        """A formula's value for each row of a table, in metres, seconds, kilograms and joules."""
        return self._engine.evaluate(arguments.choice("table", table, self._engine.tables), formula)

    def genotypes(self, species: str | None = None) -> NDArray[np.uint8]:
        """A copy of a species' alleles, 0 or 1, with the shape (animals, loci, 2); the mother's comes first.

        The animals are in the order of that species' rows in `animals`, and the loci in that of `loci`.
        """
        name, _ = chosen_genome(self.scenario.species, species)
        with self._engine as handle:
            genome, count = self._engine.genomes[name], self.counts()[name]
            machine.require_memory({"genotypes": 2.0 * count * len(genome.loci)})
            return genome.loci.unpack(genome.alleles(handle, count))

    def loci(self, species: str | None = None) -> "pd.DataFrame":
        """A table with a row for each locus of a species' genome.

        Its columns are `chromosome`, `position` (in bases), `morgans`, `role`, `frequency` and `effect`.
        """
        return loci_of(chosen_genome(self.scenario.species, species)[1]).to_pandas()

    def digest(self) -> str:
        """A hash of the whole state, whatever the order of the rows."""
        return self._engine.digest()

    def spawn(
        self,
        species: str,
        count: int = 1,
        *,
        x: ArrayLike | None = None,
        y: ArrayLike | None = None,
        area: Sequence[Quantity] | None = None,
        sex: str | Sequence[str] | None = None,
    ) -> NDArray[np.int64]:
        """Add animals, plants, hives or food, and return their ids. Animals are made as founders are.

        They appear at random places anywhere in the world, unless you give `x` and `y`, or `area`.

        Args:
            species: The name of a species, a plant or a kind of hive, or else "bushes" or "carrots".
            count: How many to add.
            x, y: Where they appear, in metres, as one place for all or one for each.
            area: The rectangle [west, south, east, north] in which they appear at random.
            sex: "female" or "male", or a list that the animals take in turn. By default it is left to chance.
        """
        ids = changes.spawn(self._engine, species, count, x=x, y=y, area=area, sex=sex)
        advice.warn_after_spawn(self._engine, species, len(ids))
        return ids

    def kill(self, ids: ArrayLike, *, cause: str = "removed", carcass: bool = True) -> None:
        """Kill animals or bees, or remove food, flowers or hives. If an id is not alive, nothing changes.

        Events and the pedigree keep the `cause`, and `run.deaths_by_cause` counts it by name too.
        """
        changes.kill(self._engine, ids, cause=cause, carcass=carcass)

    def set(self, settings: Mapping[str, Any], /) -> None:
        """Change keys of the scenario from now on, given a dict of new values by dotted key.

        A key that only matters at the start is refused.
        """
        changes.set_keys(self._engine, settings)
        advice.warn_of_traps(self._engine)

    def set_ground(self, kind: str, *, where: ArrayLike) -> None:
        """Turn the cells of a mask, indexed [y, x], into "grass", "bare", "water" or "blocked" ground.

        Animals that can no longer stand there move to the nearest land; food there is lost.
        """
        changes.set_ground(self._engine, kind, where)
        advice.warn_of_traps(self._engine, new_ground=True)

    def set_goals(self, ids: ArrayLike, *, x: ArrayLike, y: ArrayLike) -> NDArray[np.bool_]:
        """Send animals straight to `x` and `y` (m). Only those that are wandering or resting obey.

        They stop short of water and obstacles, turn aside for what they see, and on arrival wander on.

        Returns:
            For each id, whether that animal was sent.
        """
        return changes.set_goals(self._engine, ids, x, y)

    @overload
    def random(self, purpose: str) -> float: ...
    @overload
    def random(self, purpose: str, ids: ArrayLike) -> NDArray[np.float64]: ...
    def random(self, purpose: str, ids: ArrayLike | None = None) -> float | NDArray[np.float64]:
        """A number in [0, 1), or one for each id, fixed by the seed, the step, the purpose and the id.

        Asking again in the same step gives the same numbers, so give each use a purpose of its own.
        """
        numbers = changes.random(self._engine, purpose, as_ids(-1 if ids is None else ids))
        return float(numbers) if ids is None else numbers

    def log(self, name: str, value: float) -> None:
        """Add a number to a series of your own, which is in `run.series` of this run or the next."""
        if not isinstance(value, Real | np.bool_):
            raise ScenarioError(f"a logged value must be one number, not {brief(value)}")
        check_size({"value": value})
        if check_name("name", name) in self.scenario.series:
            raise ScenarioError(f"the scenario has a series {brief(name)} already; log under another name")
        with self._engine:
            self._engine.journal.series.append((self.time, name, float(value)))
            self._engine.origin = None  # a run must now store its start, with this value

    def stop(self, reason: str = "a hook asked for it") -> None:
        """From a hook: end the run once the hooks of this step are done. `run.status` gives the reason."""
        with self._engine:
            if not self._engine.running:
                raise StateError("stop ends a run, so call it from a hook")
            self._engine.stop_reason = str(reason)

    def raycast(self, origins: ArrayLike, directions: ArrayLike, **options: Any) -> "Hits":
        """Find what each ray hits. For the options, such as `max_distance` (m), see `ecosim.rays.raycast`."""
        from ecosim.rays import raycast

        with self._engine:
            return raycast(self, origins, directions, **options)

    def run(
        self,
        *,
        seconds: Quantity | None = None,
        duration: Quantity | None = None,
        until: Instant | None = None,
        out: PathLike | None = None,
        record: Record | None = None,
        hooks: Hook | Iterable[Hook] | None = None,
        overwrite: bool = False,
        resume: bool = False,
        checkpoint_every: Quantity | None = None,
        progress: bool | None = None,
    ) -> "Run":
        """Take steps and record them, by default up to the scenario's `duration`. Return the `Run`.

        At `max_animals` it ends early with a warning, and `run.status` says why.

        Args:
            seconds: How much simulated time to run for.
            duration: Another name for `seconds`, which reads better with a quantity such as "2 hours".
            until: The time or date at which to end, in place of `seconds`.
            out: An HDF5 file to which the run is written as it goes. By default the run stays in memory.
            record: A `Record`, which says what to record and how often.
            hooks: Functions to call during the run, each made with `ecosim.every`.
            overwrite: Whether `out` may replace an existing file.
            resume: Whether this simulation and an existing `out` go on from the checkpoint beside that file.
                `seconds` then counts from that run's start.
            checkpoint_every: The wall-clock seconds after which a run to a file renews that checkpoint. By
                default it is 5, or more if saving is slow. Ctrl-C and SIGTERM also renew it.
            progress: Whether to show a progress bar. By default it is shown in a terminal or a notebook.
        """
        from ecosim.simulation.runner import run

        order = Order(
            seconds=arguments.run_length(seconds, duration),
            until=until,
            out=out,
            record=record,
            hooks=Hooks(hooks, self.scenario, self),
            overwrite=overwrite,
            resume=resume,
            checkpoint_every=arguments.in_unit("checkpoint_every", checkpoint_every, "s"),
            progress=progress,
        )
        return run(self._context, order)

    @property
    def unfinished_run(self) -> "Run | None":
        """What the last `run` had recorded when an exception or Ctrl-C ended it; otherwise None."""
        from ecosim.runs.run import Run, open_run

        source = self._context.unfinished_run
        return None if source is None else open_run(source) if isinstance(source, Path) else Run(source)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a checkpoint, from which `Simulation.load` goes on exactly."""
        checkpoints.save(State.of(self._engine), path, overwrite=overwrite)

    @classmethod
    def load(cls, path: PathLike, *, seed: int | None = None, threads: int | None = None) -> Self:
        """Read a checkpoint. It goes on as the saved simulation would have, unless it gets a new `seed`."""
        engine = checkpoints.load(path, checked_seed(seed))[0]
        return cls._of(engine, threads, Path(path).expanduser().absolute())

    def fork(self, *, seed: int | None = None, threads: int | None = None) -> Self:
        """Return a copy in the same state. It goes on as this one would, unless it gets a new `seed`."""
        engine = State.of(self._engine).revive(checked_seed(seed))
        engine.warnings_given = set(self._engine.warnings_given)
        return self._of(engine, self._context.threads if threads is None else threads)

    def __copy__(self) -> Self:
        return self.fork()

    def __deepcopy__(self, _: object) -> Self:
        return self.fork()

    def __getstate__(self) -> tuple[State, int]:
        return State.of(self._engine), self._context.threads

    def __setstate__(self, pickled: tuple[State, int]) -> None:
        state, threads = pickled
        self._own(Context(state.revive(), min(threads, machine.default_threads())))

    def view(self, **options: Any) -> "Viewer":
        """An interactive picture for a notebook. For the options, see `ecosim.viewer.Viewer`."""
        from ecosim.viewer import Viewer

        return Viewer(self, **options)

    def close(self) -> None:
        """Free the simulation's memory now. Views that are held stay valid."""
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _repr_html_(self) -> str:
        from ecosim.report.cards import simulation_card

        return simulation_card(self)

    def __repr__(self) -> str:
        if self._engine.closed:
            return "<Simulation: closed>"
        counts = self.counts() | ({"bees": len(self.bees)} if self.scenario.hives else {})
        alive = ", ".join(f"{count} {name}" for name, count in counts.items())
        return f"<Simulation at {clock.moment_text(self.scenario, self.time)}, seed {self.seed}: {alive}>"


def simulation_of(context: Context) -> Simulation:
    """A simulation around an engine that ecosim has already."""
    sim = Simulation.__new__(Simulation)
    sim._own(context)  # noqa: SLF001
    return sim
