"""One stored moment of a run."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base.errors import UnknownNameError, brief, suggest
from ecosim.runs.recording import Recording, recording_of
from ecosim.scenarios import Scenario, clock
from ecosim.storage.store import Store
from ecosim.tables import Column, Table
from ecosim.terrain import Terrain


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
                f"the frames have no column {brief(name)} of {self.name} (see Record.columns); {hint}"
            )
        return super()._column(name)

    def _values(self, name: str) -> NDArray[Any]:
        if name not in self._read:
            self._read[name] = self._store.read(f"{self._group}/{name}", self._rows)
        return self._read[name]


class _NoRows(Table):
    """A table that a run has no use for, such as the bees in a world without hives."""

    def __init__(self, name: str) -> None:
        types = {"id": np.int64, "x": np.float32, "y": np.float32}
        super().__init__(name, {column: Column(np.dtype(dtype)) for column, dtype in types.items()})

    def __len__(self) -> int:
        return 0

    def _values(self, name: str) -> NDArray[Any]:
        return np.empty(0, self._columns[name].dtype)


class Frame:
    """The world at one recorded time of a run. Get one with `run.frame`.

    Attributes:
        time: The simulated time, in seconds.
        index: Its number among the run's frames.
        animals, bushes, carrots, carcasses, bees, hives, flowers, forage: Tables like those of a
            `Simulation`, with the columns that were recorded.
    """

    def __init__(self, recording: Recording, index: int) -> None:
        self._recording, self.index, store = recording, index, recording.store
        self.time = float(recording.frame_times[index])
        self.animals = StoredTable(store, "animals", index)
        self.bushes, self.carrots, self.carcasses, self.bees, self.hives, self.flowers, self.forage = (
            StoredTable(store, name, index) if store.declared(f"frames/{name}") else _NoRows(name)
            for name in ("bushes", "carrots", "carcasses", "bees", "hives", "flowers", "forage")
        )

    @property
    def date(self) -> pd.Timestamp:
        """The simulated date, which is `time` after the scenario's `start`."""
        return clock.timestamp(self._recording.scenario, self.time)

    @property
    def scenario(self) -> Scenario:
        """The scenario as it was at this time, with the changes made up to then."""
        return self._recording.scenario_at(self.time)

    @property
    def terrain(self) -> Terrain:
        """The landscape at this time."""
        return self._recording.terrain_at(self.time)

    @property
    def steps(self) -> int:
        """The number of steps that had been taken by this time."""
        return self._number("steps")

    def _number(self, name: str) -> int:
        return int(self._recording.store.read(f"frames/{name}", slice(self.index, self.index + 1))[0])

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from the first release has the run itself."""
        vars(self).update({"forage": _NoRows("forage")} | state)
        if "_run" in state:
            self._recording = recording_of(state["_run"])

    def __recording__(self) -> Recording:
        return self._recording

    def counts(self) -> dict[str, int]:
        """The number of living animals of each species."""
        names = self.animals.labels("species")
        return dict(
            zip(names, np.bincount(self.animals["species"], minlength=len(names)).tolist(), strict=True)
        )

    def totals(self) -> dict[str, int]:
        """Births, deaths, matings and kills so far, over all species."""
        return {name: self._number(name) for name in ("births", "deaths", "matings", "kills")}

    def __repr__(self) -> str:
        moment = clock.moment_text(self._recording.scenario, self.time)
        return f"<Frame at {moment}: {len(self.animals):,} animals>"
