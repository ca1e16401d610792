"""An engine as a simulation holds it: all that driving a run needs, without the `Simulation` itself."""

import secrets
from pathlib import Path
from typing import Self

from ecosim._base import _native, arguments, machine
from ecosim._base._native import lib
from ecosim.engine import advice, changes, interventions
from ecosim.engine.engine import Engine
from ecosim.engine.footprint import require_memory
from ecosim.engine.wildlife import set_founders
from ecosim.scenarios import Scenario, WildlifeScenario
from ecosim.storage.store import MemoryStore
from ecosim.terrain import Terrain, terrain_of


def checked_seed(seed: int | None) -> int | None:
    return None if seed is None else arguments.whole("seed", seed, high=2**64 - 1)


def _threads(threads: int | None) -> int:
    wanted = machine.default_threads() if threads is None else threads
    return arguments.whole("threads", wanted, low=1, high=lib.ES_MAX_THREADS)


def populated(scenario: Scenario, terrain: Terrain, seed: int, threads: int = 1) -> Engine:
    """An engine at time 0."""
    engine = Engine(scenario, terrain, seed)
    engine.execute_with(threads=threads, vector=machine.vector_path())
    with engine as handle:
        placed = engine.placed
        tables = set_founders(handle, placed, terrain) if isinstance(placed, WildlifeScenario) else []
        _native.check(lib.es_sim_populate(handle))
        del tables  # C read them
    changes.place_for_bees(engine)
    interventions.intervene(engine)
    engine.origin = scenario
    return engine


class Context:
    """An engine, its threads, and what one run leaves for the next."""

    def __init__(
        self, engine: Engine, threads: int | None, *, seed_given: bool = True, loaded_from: Path | None = None
    ) -> None:
        self.engine, self.threads = engine, _threads(threads)
        self.seed_given = seed_given
        """A seed that nobody chose gives way to that of a run which is resumed."""
        self.unfinished_run: MemoryStore | Path | None = None
        self.last_run_file: Path | None = None
        self.loaded_from = loaded_from
        """The checkpoint that it came from, which a run must not replace."""
        engine.execute_with(threads=self.threads, vector=machine.vector_path())

    @classmethod
    def at_start(cls, scenario: Scenario, seed: int | None, threads: int | None) -> Self:
        """Check a scenario against the machine and its landscape, and populate it."""
        given, workers = checked_seed(seed), _threads(threads)
        require_memory(scenario)
        terrain = terrain_of(scenario, workers)
        require_memory(scenario, terrain)
        interventions.check_places(scenario, terrain)
        engine = populated(scenario, terrain, secrets.randbits(48) if given is None else given, workers)
        advice.warn_of_traps(engine)
        return cls(engine, workers, seed_given=given is not None)

    def take_over(self, other: Engine) -> None:
        """Go on from another engine's state."""
        other.execute_with(threads=self.threads, vector=machine.vector_path())
        self.engine.take_over(other)
