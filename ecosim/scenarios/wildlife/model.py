"""A wildlife scenario as a whole, and the checks that span its tables."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import create_model, field_validator, model_validator

from ecosim._base import units
from ecosim._base._native import lib
from ecosim._base.errors import brief, suggest
from ecosim.scenarios import clock
from ecosim.scenarios.fields import FrozenDict, Named, Real, at_key, key, problem, within
from ecosim.scenarios.formulas import names
from ecosim.scenarios.genomes import genome_columns
from ecosim.scenarios.model import MODELS, Scenario
from ecosim.scenarios.parameters import fields_of
from ecosim.scenarios.plan import Plan
from ecosim.scenarios.wildlife.habits import WildPlan
from ecosim.scenarios.wildlife.species import THESIS_KEY, Forage, WildSpecies
from ecosim.scenarios.world import World

_PLAIN_WORLD = ("water", "relief", "trees", "boulders")
_CELLS_A_SIDE = 500

if TYPE_CHECKING:
    _WithLongSteps = Scenario
else:
    _WithLongSteps = create_model(
        "_WithLongSteps", __base__=Scenario, __cls_kwargs__={"defer_build": True}, **fields_of("wildlife")
    )


class WildlifeScenario(_WithLongSteps, defer_build=False):
    """A scenario with `model = "wildlife"`. Make one with `ecosim.scenario`."""

    model: Literal["wildlife"] = key(
        ..., 'the model that the animals follow: "thesis" or "wildlife"', start_only=""
    )
    duration: Annotated[Real, within(0, 1e13)] = key(
        10 * units.YEAR, "the length of a run, unless it is given another", "s"
    )
    species: Named[WildSpecies] = key({}, "")  # type: ignore[assignment]
    forage: Annotated[Named[Forage], names(lib.ES_MAX_FORAGES)] = key({}, "")

    if not TYPE_CHECKING:  # as class variables, the thesis model's keys are no fields
        founders: ClassVar[Any]
        mutation_rate: ClassVar[Any]
        rules: ClassVar[Any]
        food: ClassVar[Any]
        bees: ClassVar[Any]
        hives: ClassVar[Any] = FrozenDict()
        plants: ClassVar[Any] = FrozenDict()

    def gene_names(self) -> list[str]:
        """The heritable columns, and those that genomes fill."""
        heritable = [name for name, column in self.columns.items() if column.heritable]
        return [*heritable, *dict(genome_columns(self.species))]

    def kinds(self) -> dict[str, tuple[str, int]]:
        """What can be spawned and killed by name: its table, and its code there."""
        return {name: ("animals", code) for code, name in enumerate(self.species)}

    def labels(self) -> dict[str, tuple[str, ...]]:
        """The names of the codes of species and of forage."""
        return super().labels() | {"forage": tuple(self.forage)}

    def _plan(self) -> Plan:
        return WildPlan(self)

    def __repr__(self) -> str:
        founders = ", ".join(f"{one.founder_count()} {name}" for name, one in self.species.items())
        return f"<Scenario: wildlife; {founders or 'no animals'}; {clock.length_text(self, self.duration)}>"

    __str__ = __repr__

    @classmethod
    def _place_of(cls, name: str, values: Mapping[str, Any]) -> str | None:
        return THESIS_KEY if name in Scenario.model_fields else super()._place_of(name, values)

    @field_validator("world")
    @classmethod
    def _make_plain(cls, world: World) -> World:
        """Flat and open unless it asks for more, and with cells that suit its size."""
        unset = _PLAIN_WORLD[2:] if world.imported else _PLAIN_WORLD
        plain = {
            name: 0.0 for name in unset if name not in world.model_fields_set or getattr(world, name) is None
        }
        if world.size and not world.cell_size and not world.imported:
            plain["cell_size"] = min(max(max(world.size) / _CELLS_A_SIDE, 0.01), 1e5)
        return world.model_copy(update=plain)

    def _check_one_species(self, name: str, species: Any) -> None:
        for forage in species.energy.grazes if species.energy else ():
            if forage not in self.forage:
                hint = suggest(forage, self.forage) if self.forage else f"declare it under [forage.{forage}]"
                raise problem(f"species.{name}.energy.grazes.{forage}", f"unknown forage; {hint}")
        for prey in species.hunts:
            if prey not in self.species:
                raise problem(
                    f"species.{name}.hunts.{prey}", f"unknown species; {suggest(prey, self.species)}"
                )
        self._check_steps(name, species)

    def _check_steps(self, name: str, species: WildSpecies) -> None:
        step = units.readable(self.dt, "s")
        if species.movement and (interval := species.movement.interval):
            steps = interval / self.dt
            if abs(steps - round(steps)) > 1e-6 * steps:
                raise problem(
                    f"species.{name}.movement.interval",
                    f"must be dt = {step} or a multiple of it, not {units.readable(interval, 's')};"
                    " a kernel holds only at its own interval, so change dt",
                )
        for season, days in species.breeding.season_days() if species.breeding else ():
            if days * units.DAY < min(self.dt, 365 * units.DAY):
                raise problem(
                    f"species.{name}.breeding.seasons",
                    f"{brief(list(season))} is shorter than a step of {step}; lengthen it, or shorten dt",
                )

    @model_validator(mode="after")
    def _check_duration(self) -> Self:
        with at_key():
            clock.refuse_stray_number(self, "duration", self.duration)
        return self

    @model_validator(mode="after")
    def _check_rasters(self) -> Self:
        if len(self.forage) + len(self.layers) > (most := lib.ES_MAX_RASTERS - lib.ES_TERRAIN_RASTERS):
            raise problem("forage", f"there can be {most} layers and kinds of forage in all")
        return self


MODELS["wildlife"] = WildlifeScenario
