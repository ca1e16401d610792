"""Reads a sweep's folder, for `Sweep` and for the exports, plots and reports of one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ecosim._base.errors import FileError, UnknownNameError, brief, suggest
from ecosim.scenarios import clock
from ecosim.sweeps.arrays import Gathered, dataset, gather, is_series, measures_of, own_measures_of
from ecosim.sweeps.folder import read_manifest, rows_of
from ecosim.sweeps.manifest import Manifest
from ecosim.sweeps.plan import Plan
from ecosim.sweeps.rows import Row

if TYPE_CHECKING:
    import xarray as xr


@dataclass(frozen=True)
class Contents:
    """Each call reads the rows afresh."""

    folder: Path
    manifest: Manifest
    plan: Plan

    @classmethod
    def read(cls, folder: Path) -> Self:
        manifest = read_manifest(folder)
        try:
            return cls(folder, manifest, Plan.from_json(manifest["plan"]))
        except (KeyError, TypeError) as error:
            raise FileError(f"the manifest of {folder} is damaged: {error!r}") from None

    @property
    def start_date(self) -> str | None:
        """Of time 0, if its runs go by the calendar and all begin together."""
        return None if "start" in self.plan.design.values else clock.stored_start(self.manifest["scenario"])

    def measures(self) -> tuple[str, ...]:
        names = {row["run"]: tuple(measures_of(row, self.plan.design.values)) for row in self.rows()}
        return tuple({name: None for run in sorted(names) for name in names[run]})

    def rows(self) -> Iterator[Row]:
        return rows_of(self.folder, self.manifest, bytearray(len(self.plan)))

    def gather(self, wanted: Callable[[str, Any], bool]) -> Gathered:
        gathered = gather(self.rows(), len(self.plan), self.plan.design.values, wanted)
        return replace(gathered, start=self.start_date)

    def gather_named(self, names: tuple[str, ...]) -> Gathered:
        gathered = self.gather(lambda name, _: not names or name in names)
        for name in names:
            if name not in gathered.values:
                raise UnknownNameError(
                    f"no run has a measure {brief(name)}; {suggest(name, self.measures())}"
                )
        return gathered

    def own_measures(self) -> set[str]:
        return {name for row in self.rows() for name in own_measures_of(row, self.plan.design.values)}

    def series(self) -> list[str]:
        """The measures that are too long for the table of runs."""
        parameters, own, found = self.plan.design.values, self.own_measures(), set()
        for row in self.rows():
            defaults = {name: value for name, value in row.get("measures", {}).items() if name not in own}
            found |= {
                name for name, v in (defaults | own_measures_of(row, parameters)).items() if is_series(v)
            }
        return [name for name in self.measures() if name in found]

    def default_measure(self, *measures: str) -> "xr.Dataset":
        """Default measures, also where one of the user's has taken the name."""
        rows: Iterator[Row] = (row | {"own_measures": {}} for row in self.rows())
        gathered = gather(rows, len(self.plan), (), lambda name, _: name in measures)
        for measure in measures:
            if measure not in gathered.values:
                raise UnknownNameError(f"no run has a measure {brief(measure)} yet")
        return dataset(self.plan, replace(gathered, start=self.start_date))
