"""A world that can be stepped, read and recorded."""

import secrets
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecosim import _native, arguments, machine
from ecosim._native import lib
from ecosim.engine import Engine
from ecosim.errors import ScenarioError, UnknownNameError, suggest
from ecosim.live_table import LiveTable
from ecosim.outputs import PathLike
from ecosim.runs.record import Record
from ecosim.scenarios import Scenario, ScenarioSource, advice
from ecosim.scenarios import scenario as load_scenario
from ecosim.tables import native_tables
from ecosim.terrain import Terrain, terrain_of

if TYPE_CHECKING:
    from ecosim.rays import Hits
    from ecosim.runs.run import Run

_BYTES_AN_ANIMAL, _BYTES_A_PLANT = 256, 48


def _require_memory(scenario: Scenario) -> None:
    needs = {
        f"species.{name}.count": _BYTES_AN_ANIMAL * float(s.count) for name, s in scenario.species.items()
    }
    needs["food.bushes.count"] = _BYTES_A_PLANT * scenario.food.bushes.count
    needs["food.carrots.count"] = _BYTES_A_PLANT * scenario.food.carrots.count
    machine.require_memory(needs)


class Simulation:
    """A scenario brought to life. The same scenario and seed give the same bits, on any number of threads.

    Without `seed`, one is chosen and kept in `sim.seed`. Without `threads`, it may use every core that the
    process may; a small world uses fewer.
    """

    animals: LiveTable
    bushes: LiveTable
    carrots: LiveTable
    carcasses: LiveTable
    grass: LiveTable
    """The patches of finite grass; empty where grass is unlimited."""

    def __init__(
        self, scenario: ScenarioSource, *, seed: int | None = None, threads: int | None = None
    ) -> None:
        self._scenario = load_scenario(scenario)
        self._seed = secrets.randbits(48) if seed is None else arguments.whole("seed", seed, high=2**64 - 1)
        wanted = machine.default_threads() if threads is None else threads
        self._threads = arguments.whole("threads", wanted, low=1, high=lib.ES_MAX_THREADS)
        _require_memory(self._scenario)
        terrain = terrain_of(self._scenario, self._threads)
        if not terrain.has_water:
            advice.warn_of_drought(self._scenario)
        advice.warn_of_rounding(self._scenario, max(terrain.size))
        self._engine = Engine(self._scenario, terrain, self._seed)
        self._engine.execute_with(threads=self._threads, vector=machine.vector_path())
        with self._engine as handle:
            _native.check(lib.es_sim_populate(handle))
            for number, table in enumerate(
                native_tables(lib.es_sim_table, handle, list(self._scenario.species))
            ):
                setattr(self, table.name, LiveTable(self._engine, number, table))

    @property
    def scenario(self) -> Scenario:
        """The numbers that it runs by."""
        return self._scenario

    @property
    def terrain(self) -> Terrain:
        """The landscape."""
        return self._engine.terrain

    @property
    def seed(self) -> int:
        """The seed of every random number but the landscape's."""
        return self._seed

    @property
    def threads(self) -> int:
        """The most threads that a step uses."""
        return self._threads

    @property
    def steps(self) -> int:
        """Steps taken."""
        with self._engine as handle:
            return int(lib.es_sim_counters(handle).steps)

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return self.steps / (1 / self._scenario.dt)

    @property
    def animal_steps(self) -> int:
        """The sum, over the steps taken, of the animals alive in each: the work done."""
        with self._engine as handle:
            return int(lib.es_sim_counters(handle).animal_steps)

    def step(self, steps: int = 1) -> None:
        """Take steps of `scenario.dt` seconds. Other threads run meanwhile, and Ctrl-C stops it between two.

        Raises `LimitError` after a step that leaves more than `max_animals`.
        """
        left = arguments.whole("steps", steps, high=lib.ES_MAX_STEPS)
        with self._engine:
            while left:
                left -= self._engine.advance(left)

    def counts(self) -> dict[str, int]:
        """The living animals of each species."""
        with self._engine as handle:
            tallies = lib.es_sim_counters(handle).species
            return {name: tallies[index].alive for index, name in enumerate(self._scenario.species)}

    def totals(self) -> dict[str, int]:
        """Births, deaths, matings and kills so far, over all species."""
        with self._engine as handle:
            tallies = list(lib.es_sim_counters(handle).species[0 : len(self._scenario.species)])
            return {
                "births": sum(tally.births for tally in tallies),
                "deaths": sum(sum(tally.deaths) for tally in tallies),
                "matings": sum(tally.matings for tally in tallies),
                "kills": sum(tally.deaths[lib.ES_CAUSE_PREDATION] for tally in tallies),
            }

    def digest(self) -> str:
        """A hash of the whole state, whatever the order of the rows."""
        with self._engine as handle:
            return f"{lib.es_sim_digest(handle):016x}"

    def spawn(
        self, species: str, count: int = 1, *, x: ArrayLike | None = None, y: ArrayLike | None = None
    ) -> NDArray[np.int64]:
        """Add animals like founders, at `x` and `y` (metres) or at random, and return their ids."""
        names = list(self._scenario.species)
        if species not in names:
            raise UnknownNameError(f"unknown species {species!r}; {suggest(species, names)}")
        count = arguments.whole("count", count, high=lib.ES_MAX_ROWS)
        machine.require_memory({"count": _BYTES_AN_ANIMAL * count})
        east, north = _coordinates("x", x, count), _coordinates("y", y, count)
        with self._engine as handle:
            first = lib.es_sim_counters(handle).animals_made
            places = _native.pointer(east, "float"), _native.pointer(north, "float")
            _native.check(lib.es_sim_spawn(handle, names.index(species), count, *places))
            self._engine.changes += 1
        return np.arange(first, first + count, dtype=np.int64)

    def raycast(self, origins: ArrayLike, directions: ArrayLike, **options: Any) -> "Hits":
        """Find what each ray hits. For the options, such as `max_distance` (m), see `ecosim.rays.raycast`."""
        from ecosim.rays import raycast

        with self._engine:
            return raycast(self, origins, directions, **options)

    def run(
        self,
        *,
        seconds: float | None = None,
        until: float | None = None,
        out: PathLike | None = None,
        record: Record | None = None,
        overwrite: bool = False,
        progress: bool | None = None,
    ) -> "Run":
        """Step for `seconds`, or `until` a time (by default the scenario's duration), and record it.

        The run streams to the HDF5 file `out`, or stays in memory. At `max_animals` it ends early with a
        warning, and `run.status` says why. A progress bar shows in terminals and notebooks.
        """
        from ecosim.runs.runner import run

        return run(
            self, seconds=seconds, until=until, out=out, record=record, overwrite=overwrite, progress=progress
        )

    def close(self) -> None:
        """Free the simulation's memory now. Views that are held stay valid."""
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        if self._engine.closed:
            return "<Simulation: closed>"
        alive = ", ".join(f"{count} {name}" for name, count in self.counts().items())
        return f"<Simulation at {self.time:g} s, seed {self.seed}: {alive}>"


def _coordinates(name: str, values: ArrayLike | None, count: int) -> NDArray[Any] | None:
    try:
        return None if values is None else np.ascontiguousarray(np.broadcast_to(values, (count,)), np.float32)
    except (ValueError, TypeError):
        raise ScenarioError(f"{name} must be one number or {count} numbers") from None
