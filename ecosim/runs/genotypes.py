"""The genotypes that a run recorded of one species."""

import bisect
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base import machine
from ecosim._base.errors import ScenarioError
from ecosim._base.units import Instant
from ecosim.runs import dated_tables
from ecosim.runs.recording import Recording
from ecosim.scenarios import clock
from ecosim.scenarios.genomes import chosen_genome
from ecosim.scenarios.loci import loci_of

if TYPE_CHECKING:
    import xarray as xr

_ALLELES_AT_ONCE = 1 << 25


class Genotypes:
    """A sample is all the living animals at one of `times`, and is read when it is asked for."""

    def __init__(self, recording: Recording, species: str | None) -> None:
        self.scenario, self._store, self._start_date = (
            recording.scenario,
            recording.store,
            recording.start_date,
        )
        self.species, self.genome = chosen_genome(self.scenario.species, species)
        self.loci = loci_of(self.genome)
        self._group = f"genotypes/{list(self.scenario.species).index(self.species)}"
        self.times: NDArray[np.float64] = self._store.read("genotypes/time")

    def by_time(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table with a row for each sample, indexed as the run's other tables are."""
        return dated_tables.by_date(table.set_axis(pd.Index(self.times, name="time")), self._start_date)

    def nearest(self, time: Instant | None) -> int:
        """The number of the sample within half an interval of a time; for None, of the last."""
        if not len(self.times):
            raise ScenarioError("this run has no samples yet")
        if time is None:
            return len(self.times) - 1
        seconds = clock.moment(
            self.scenario, "time", time, low=self.times[0] - 1e-6, high=self.times[-1] + 1e-6
        )
        sample = int(np.abs(self.times - seconds).argmin())
        if len(self.times) == 2 and abs(self.times[sample] - seconds) > self.scenario.dt:
            raise ScenarioError(
                "this run has genotypes only at its start and end; set Record.genotypes for more"
            )
        return sample

    def _rows(self, sample: int) -> slice:
        def time_of(row: int) -> Any:
            return self._store.read(f"{self._group}/time", slice(row, row + 1))[0]

        rows = range(self._store.growth()[f"{self._group}/time"][0])
        return slice(
            *(find(rows, self.times[sample], key=time_of) for find in (bisect.bisect_left, bisect.bisect))
        )

    def read(self, sample: int) -> tuple[pd.DataFrame, NDArray[np.uint8]]:
        """In the order of ids: each animal's x, y and sex, and its packed alleles."""
        rows, columns = self._rows(sample), self._store.columns(self._group)
        values = {name: self._store.read(f"{self._group}/{name}", rows) for name in columns if name != "time"}
        order = np.argsort(values["id"])
        animals = {name: columns[name].decode(values[name][order]) for name in ("id", "x", "y", "sex")}
        return pd.DataFrame(animals).set_index("id"), values["alleles"][order]

    def blocks(self, packed: NDArray[np.uint8]) -> Iterator[NDArray[np.uint8]]:
        """Some animals at a time, as (animals, loci, 2)."""
        step = _ALLELES_AT_ONCE // (2 * len(self.loci))
        return (self.loci.unpack(packed[first : first + step]) for first in range(0, len(packed), step))

    def to_xarray(self, time: Instant | None) -> "xr.DataArray":
        import xarray as xr

        animals, packed = self.read(sample := self.nearest(time))
        machine.require_memory({"genotypes": 8.0 * packed.size})
        loci, when = self.loci.to_pandas(), self.by_time(pd.DataFrame(index=self.times)).index
        coordinates: dict[Any, Any] = {
            "id": animals.index.to_numpy(),
            "locus": loci.index.to_numpy(),
            "parent": ["mother", "father"],
            when.name: when[sample],
            **{name: ("id", np.asarray(animals[name])) for name in animals},
            **{name: ("locus", np.asarray(loci[name])) for name in ("chromosome", "position", "role")},
        }
        return xr.DataArray(self.loci.unpack(packed), coordinates, ("id", "locus", "parent"), self.species)
