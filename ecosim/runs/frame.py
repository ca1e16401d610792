"""One stored moment of a run."""

import bisect
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import UnknownNameError, suggest
from ecosim.engine.journal import CAUSES
from ecosim.scenarios import Scenario
from ecosim.storage.store import Store
from ecosim.tables import Column, Table
from ecosim.terrain import Terrain

if TYPE_CHECKING:
    from ecosim.runs.run import Run


class StoredTable(Table):
    """A frame's table. A column is read when it is first asked for."""

    def __init__(self, store: Store, name: str, index: int) -> None:
        self._store, self._group = store, f"frames/{name}"
        super().__init__(name, {n: c for n, c in store.columns(self._group).items() if n != "offsets"})
        self._rows = slice(*store.read(f"{self._group}/offsets", slice(index, index + 2)).tolist())
        self._read: dict[str, NDArray[Any]] = {}

    def __len__(self) -> int:
        return int(self._rows.stop - self._rows.start)

    def _column(self, name: str) -> Column:
        if isinstance(name, str) and name not in self._columns:
            hint = suggest(name, self._columns)
            raise UnknownNameError(
                f"the frames have no column {name!r} of {self.name} (see Record.columns); {hint}"
            )
        return super()._column(name)

    def _values(self, name: str) -> NDArray[Any]:
        if name not in self._read:
            self._read[name] = self._store.read(f"{self._group}/{name}", self._rows)
        return self._read[name]


class _NoRows(Table):
    """The bees, hives or flowers of a run that has none."""

    def __init__(self, name: str) -> None:
        types = {"id": np.int64, "x": np.float32, "y": np.float32}
        super().__init__(name, {column: Column(np.dtype(dtype)) for column, dtype in types.items()})

    def __len__(self) -> int:
        return 0

    def _values(self, name: str) -> NDArray[Any]:
        return np.empty(0, self._columns[name].dtype)


class Frame:
    """The world at one time, with the tables and terrain that a `Simulation` has."""

    def __init__(self, run: "Run", index: int) -> None:
        self._run, self.index = run, index
        self.time = float(run.frame_times[index])
        """Simulated seconds."""
        self.animals = StoredTable(run._store, "animals", index)
        self.bushes = StoredTable(run._store, "bushes", index)
        self.carrots = StoredTable(run._store, "carrots", index)
        self.carcasses = StoredTable(run._store, "carcasses", index)
        self.bees, self.hives, self.flowers = (
            StoredTable(run._store, name, index) if run._store.declared(f"frames/{name}") else _NoRows(name)
            for name in ("bees", "hives", "flowers")
        )

    @property
    def scenario(self) -> Scenario:
        """The numbers that the run went by at this time."""
        return self._run._history.scenario(self._run.scenario, self.time)

    @property
    def terrain(self) -> Terrain:
        """The landscape at this time."""
        return self._run._history.terrain(self._run.terrain, self.time)

    @property
    def steps(self) -> int:
        """Steps taken."""
        return self._number("steps")

    def _number(self, name: str) -> int:
        return int(self._run._store.read(f"frames/{name}", slice(self.index, self.index + 1))[0])

    def _maturities(self, ids: NDArray[np.int64]) -> NDArray[np.float32] | None:
        """For drawing: those that the animals were born with, if there is a pedigree."""
        return self._run._history.maturities(ids)

    def _deaths_within(self, seconds: float) -> dict[str, NDArray[Any]]:
        """For drawing: id, species, x, y and time of the latest natural deaths, if events were recorded."""
        store = self._run._store
        if not store.columns("events"):
            return {}
        numbers = range(store.growth()["events/time"][0])
        first, end = (
            bisect.bisect(
                numbers, time + 1e-9, key=lambda row: store.read("events/time", slice(row, row + 1))[0]
            )
            for time in (self.time - seconds, self.time)
        )
        causes = store.read("events/cause", slice(first, end))
        natural = (causes > CAUSES.index("none")) & (causes < CAUSES.index("removed"))
        names = ("id", "species", "x", "y", "time")
        return {name: store.read(f"events/{name}", slice(first, end))[natural] for name in names}

    def counts(self) -> dict[str, int]:
        """The living animals of each species."""
        names = self.animals.labels("species")
        return dict(
            zip(names, np.bincount(self.animals["species"], minlength=len(names)).tolist(), strict=True)
        )

    def totals(self) -> dict[str, int]:
        """Births, deaths, matings and kills so far, over all species."""
        return {name: self._number(name) for name in ("births", "deaths", "matings", "kills")}

    def __repr__(self) -> str:
        return f"<Frame at {self.time:g} s: {len(self.animals):,} animals>"
