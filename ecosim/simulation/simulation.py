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
    """A scenario brought to life. The same scenario and seed give the same run, on any number of threads.

    Without `seed`, one is chosen and kept in `sim.seed`. Without `threads`, it may use every core that the
    process may; a small world uses fewer.
    """

    animals: LiveTable
    bushes: LiveTable
    carrots: LiveTable
    carcasses: LiveTable
    bees: LiveTable
    hives: LiveTable
    flowers: LiveTable
    grass: LiveTable
    """The patches of finite grass; empty where grass is unlimited."""
    forage: LiveTable
    """The patches of a wildlife scenario's forage."""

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
        """The numbers that it runs by now."""
        return self._engine.scenario

    @property
    def terrain(self) -> Terrain:
        """The landscape as it is now."""
        return self._engine.terrain

    @property
    def layers(self) -> Mapping[str, NDArray[Any]]:
        """Each layer as it is now, indexed [y, x] like the terrain. One with classes holds their numbers."""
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
        """Steps taken."""
        return self._engine.steps

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return self._engine.time

    @property
    def date(self) -> "pd.Timestamp":
        """The simulated date, which is `time` after the scenario's `start`."""
        return clock.timestamp(self.scenario, self.time)

    @property
    def animal_steps(self) -> int:
        """The sum, over the steps taken, of the animals alive in each: the work done."""
        with self._engine as handle:
            return int(lib.es_sim_counters(handle).animal_steps)

    @property
    def bee_steps(self) -> int:
        """Likewise for the bees."""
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
        """The living animals of each species."""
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
        """A row for each locus of a species: chromosome, position, morgans, role, frequency and effect."""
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
        """Add animals like founders, plants, hives, "bushes" or "carrots", and return their ids.

        They appear at `x` and `y` (m), at random in an `area` (west, south, east, north), or anywhere.
        `sex` is "female" or "male", or a list that the animals take in turn; by default it is left to chance.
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
        """Change keys of the scenario from now on. Raises for a key that only matters at the start."""
        changes.set_keys(self._engine, settings)
        advice.warn_of_traps(self._engine)

    def set_ground(self, kind: str, *, where: ArrayLike) -> None:
        """Turn the cells of a mask, indexed [y, x], into "grass", "bare", "water" or "blocked" ground.

        Animals that can no longer stand there move to the nearest land; food there is lost.
        """
        changes.set_ground(self._engine, kind, where)
        advice.warn_of_traps(self._engine, new_ground=True)

    def set_goals(self, ids: ArrayLike, *, x: ArrayLike, y: ArrayLike) -> NDArray[np.bool_]:
        """Send animals that are wandering or resting straight to `x` and `y` (m), and say which were.

        They stop short of water and obstacles, turn aside for what they see, and on arrival wander on.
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
        """Step for `seconds`, or `until` a time or date (by default the scenario's duration), and record it.

        `duration` is another name for `seconds`, which reads better with a quantity such as "2 hours".

        The run streams to the HDF5 file `out`, or stays in memory. `hooks` come from `ecosim.every`. At
        `max_animals` it ends early with a warning, and `run.status` says why. A progress bar shows in
        terminals and notebooks.

        A run to a file keeps a checkpoint beside it, renewed every `checkpoint_every` wall-clock seconds (by
        default 5, or more if saving is slow) and on Ctrl-C and SIGTERM. With `resume`, this simulation and
        an existing `out` go on from there, and `seconds` counts from that run's start.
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
        """Read a checkpoint. It has the future that was saved or, with a new `seed`, another."""
        engine = checkpoints.load(path, checked_seed(seed))[0]
        return cls._of(engine, threads, Path(path).expanduser().absolute())

    def fork(self, *, seed: int | None = None, threads: int | None = None) -> Self:
        """A copy with the same future or, with a new `seed`, another future from the same state."""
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
