"""Which species a plot shows."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ecosim._base.errors import ScenarioError
from ecosim.analysis.choices import known_name, known_names
from ecosim.analysis.tracks import BEES, has_bees
from ecosim.render.coloring import BEE_COLOR

if TYPE_CHECKING:
    from ecosim.runs.run import Run

Names = str | Iterable[str] | None
BEE_HEX = "#" + bytes(BEE_COLOR).hex()


def present_species(run: "Run") -> list[str]:
    """The species that ever lived; all of them, if the run has no counts to tell by."""
    if not run.record.counts:
        return list(run.scenario.species)
    return [str(name) for name, present in run.populations.any().items() if present]


class PlotsOfRun:
    """The base of each family of plots."""

    def __init__(self, run: "Run") -> None:
        self._run = run

    def _chosen(self, species: Names) -> list[str]:
        if species is None:
            return present_species(self._run)
        return known_names("species", species, self._run.scenario.species)

    def _one(self, species: str | None) -> str:
        """For a plot of one species; by default the first that lived."""
        if species is not None:
            return known_name("species", species, self._run.scenario.species)
        if not (present := present_species(self._run)):
            raise ScenarioError("no animal lived in this run")
        return present[0]

    def _movers(self, species: Names) -> list[str]:
        """As `_chosen`, where "bees" counts as a species."""
        bees = [BEES] * has_bees(self._run)
        if species is None:
            return [*present_species(self._run), *bees]
        return known_names("species", species, [*self._run.scenario.species, *bees])

    def _mover(self, species: str | None) -> str:
        """As `_one`, where "bees" counts as a species."""
        are_bees = species == BEES or (species is None and not present_species(self._run))
        return BEES if are_bees and has_bees(self._run) else self._one(species)

    def _palette(self) -> dict[str, str]:
        return {BEES: BEE_HEX} | self._run.scenario.palette()

    def _colors(self, names: Iterable[str]) -> list[str]:
        palette = self._palette()
        return [palette[name] for name in names]
