"""The `[forage.NAME]` and `[species.NAME]` tables of the wildlife model."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from itertools import combinations
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from ecosim._base._native import lib
from ecosim.expressions import dates
from ecosim.scenarios.fields import BY_SPAWN, Named, Positive, Section, at_key, key, problem
from ecosim.scenarios.formulas import FormulaText, names
from ecosim.scenarios.genomes import GENOME, Genome
from ecosim.scenarios.parameters import Numbers, with_parameters
from ecosim.scenarios.rules import DEFAULTS
from ecosim.scenarios.species import BodyModel, Gene, Species
from ecosim.scenarios.wildlife.founders import FounderTable
from ecosim.tables.codes import check_cause

THESIS_KEY = 'it belongs to the thesis model, and this scenario has model = "wildlife"'
_FOR_NEWCOMERS = "founders, released animals and immigrants"


@with_parameters("forage", first=("capacity", "growth"))
class Forage(Numbers):
    """Plant food, as energy an area."""

    capacity: FormulaText = key(
        ..., "the energy for each unit of area that a cell holds when it is fully grown", "J/m²"
    )
    growth: FormulaText = key(..., "the rate of the forage's logistic growth", "1/s")


class StepLength(Section):
    """A gamma distribution, whose mean is shape × scale."""

    shape: FormulaText = key(..., "the shape of the gamma distribution of step lengths")
    scale: FormulaText = key(..., "the scale of that distribution; the mean length is shape × scale", "m")


@with_parameters("movement", first=("kind", "interval", "length", "concentration", "selection"))
class Movement(Numbers):
    """How a group chooses its next place."""

    length: StepLength | None = key(None, "")
    concentration: FormulaText | None = key(
        None,
        "the concentration of the von Mises distribution of turns; above 0, a group tends to keep its"
        " heading",
    )
    selection: FormulaText | None = key(
        None, "a candidate place is chosen with the weight exp(selection); unset, all weigh the same"
    )

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        needed, idle = (
            ("length", ("radius",)) if self.kind == "steps" else ("radius", ("length", "concentration"))
        )
        for name in (name for name in idle if getattr(self, name) is not None):
            raise problem(name, f'has no effect with kind = "{self.kind}", which uses `{needed}`')
        if getattr(self, needed) is None:
            raise problem(needed, f'is required with kind = "{self.kind}"')
        if self.candidates == 1 and self.kind == "resource":
            raise problem("candidates", "must be at least 2, since the present place is one of them")
        return self


class Energy(Section):
    """What an animal spends, can hold and grazes."""

    need: FormulaText = key(..., "the rate at which an animal spends its reserve of energy", "J/s")
    store: FormulaText = key(..., "the largest reserve of energy that an animal can hold", "J")
    grazes: Named[FormulaText] = key(
        {}, "for each forage, the rate at which an animal tries to eat it from its patch", "J/s"
    )


class Hunt(Section):
    """How a group kills one species of prey. Its formulas read the leader, and the prey as `other`."""

    radius: Positive = key(..., "a group can kill prey within this distance", "m")
    search: FormulaText = key(
        ..., "the search rate: the area that a group clears of prey in a unit of time", "m²/s"
    )
    handling: FormulaText = key(0, "the time for which a group does not hunt after a kill", "s")
    meal: FormulaText | None = key(None, "the energy of one kill, which the group's members share", "J")


_LEAP_YEAR = [
    100 * day.month + day.day for day in (date(2000, 1, 1) + timedelta(days) for days in range(366))
]


def _days_of(season: tuple[str, str]) -> set[int]:
    """Its days in a leap year, each as 100 times the month and the day."""
    first, last = map(dates.month_day, season)
    if first <= last:
        return {day for day in _LEAP_YEAR if first <= day <= last}
    return {day for day in _LEAP_YEAR if day >= first or day <= last}


def _one_or_several(seasons: Any) -> Any:
    is_one = isinstance(seasons, list | tuple) and seasons and isinstance(seasons[0], str)
    return [seasons] if is_one else seasons


def _check_seasons(seasons: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
    if not 0 < len(seasons) <= lib.ES_MAX_SEASONS:
        raise problem("", f"there must be from 1 to {lib.ES_MAX_SEASONS}, not {len(seasons)}")
    with at_key():
        days = {index: _days_of(season) for index, season in enumerate(seasons)}
    for first, second in combinations(days, 2):
        if days[first] & days[second]:
            raise problem(
                "", f"{list(seasons[first])} and {list(seasons[second])} overlap; both end dates count"
            )
    return seasons


Seasons = Annotated[
    tuple[tuple[str, str], ...], BeforeValidator(_one_or_several), AfterValidator(_check_seasons)
]


@with_parameters("breeding", first=("maturity", "seasons", "chance", "rate", "radius", "gestation", "litter"))
class Breeding(Numbers):
    """When females conceive, and what they bear."""

    seasons: Seasons | None = key(None, 'the first and last day of each season, as in [["09-21", "10-10"]]')
    chance: FormulaText | None = key(
        None, "the chance that a female with a mate at hand conceives within a season"
    )
    rate: FormulaText | None = key(
        None, "the rate at which a female conceives all year, in place of `chance`", "1/s"
    )
    litter: FormulaText = key(1, "the mean number of young at a birth")

    def season_days(self) -> Iterator[tuple[tuple[str, str], int]]:
        """Each season, and its days in a year with no 29 February."""
        return ((season, len(_days_of(season) - {229})) for season in self.seasons or ())

    @model_validator(mode="after")
    def _check_timing(self) -> Self:
        if (self.chance is None) == (self.rate is None):
            raise problem(
                "chance" if self.rate is None else "rate", "give `chance` with `seasons`, or `rate`"
            )
        if self.rate is not None and self.seasons:
            raise problem(
                "seasons", "go with `chance`; a `rate` holds all year, unless it has a factor during(...)"
            )
        if self.chance is not None and not self.seasons:
            raise problem("seasons", 'is required with `chance`; the whole year is [["01-01", "12-31"]]')
        return self


@with_parameters(
    "groups", first=("start_size", "breeders", "leaving", "joining", "radius", "max_size", "settling")
)
class Groups(Numbers):
    """How groups form, break up and take homes."""

    leaving: FormulaText | None = key(
        None,
        "the rate at which a member that is no leader or breeder leaves; unset, the young leave at weaning",
        "1/s",
    )
    joining: FormulaText | None = key(
        None, "the rate at which a mature, unsettled loner joins a group", "1/s"
    )
    settling: FormulaText | None = key(
        None, "the rate at which an unsettled group makes its place its home", "1/s"
    )

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if self.joining is not None and self.radius is None:
            raise problem("radius", "is required with `joining`")
        if self.max_size is not None and self.start_size > self.max_size:
            raise problem("start_size", f"is more than max_size = {self.max_size:g}")
        return self


def _check_causes(causes: dict[str, Any]) -> dict[str, Any]:
    for cause in causes:
        with at_key(cause):
            check_cause(cause)
    return causes


Mortality = Annotated[
    Named[FormulaText], names(lib.ES_MAX_MORTALITIES, in_formulas=False), AfterValidator(_check_causes)
]


@with_parameters("wildlife.species")
class WildSpecies(Numbers):
    """A species has only the sections that it lists. `like = "wolf"` starts from another of the scenario."""

    table: FounderTable | None = key(
        None,
        "the founders one by one, in place of `count`: rows or a CSV file, with any of x, y, age, sex"
        " and group",
        start_only=BY_SPAWN,
    )
    age: FormulaText | None = key(None, f"the age of {_FOR_NEWCOMERS}; unset, 0", "s")
    where: FormulaText | None = key(None, f"the weight of each cell as a place for {_FOR_NEWCOMERS}")
    immigration: FormulaText | None = key(
        None, "the rate at which animals arrive, for the whole species", "1/s"
    )
    mass: FormulaText | None = key(None, "the body mass of each animal, computed anew as it ages", "kg")
    model: BodyModel = key("deer", "the animal that it is drawn as; unset, the one of its name, or a deer")
    color: str | None = Species.model_fields["color"]  # type: ignore[assignment]
    size: Positive = key(1.0, "scales the animal in pictures; no rule uses it", le=1000)
    movement: Movement | None = key(None, "")
    energy: Energy | None = key(None, "")
    hunts: Annotated[Named[Hunt], names(lib.ES_MAX_PREY, in_formulas=False)] = key({}, "")
    mortality: Mortality = key({}, "the death rate from each cause, under a name of your own", "1/s")
    breeding: Breeding | None = key(None, "")
    groups: Groups = key(DEFAULTS, "")
    genome: Genome | None = key(None, GENOME, start_only="")

    @property
    def eats(self) -> tuple[str, ...]:
        """The forage that it grazes, and the species that it hunts."""
        return (*(self.energy.grazes if self.energy else ()), *self.hunts)

    def founder_count(self) -> int:
        return int(self.count if self.table is None else len(self.table))

    def all_genes(self) -> dict[str, Gene]:
        """None: what it inherits is in heritable columns, or in its genome."""
        return {}

    def outline(self) -> list[Any]:
        """What cannot be added or removed after the start, in the order that its results depend on."""
        return [
            self.energy is None,
            self.breeding is None,
            self.mass is None,
            self.eats,
            list(self.mortality),
        ]

    @classmethod
    def _place_of(cls, name: str, values: Mapping[str, Any]) -> str | None:
        return super()._place_of(name, values) or (THESIS_KEY if name in Species.model_fields else None)

    @model_validator(mode="after")
    def _check_sections(self) -> Self:
        if self.table is not None and self.count:
            raise problem("table", "give count or table, not both")
        for prey, hunt in self.hunts.items():
            if self.energy and hunt.meal is None:
                raise problem(f"hunts.{prey}.meal", "is required, since the species has `energy`")
            if not self.energy and hunt.meal is not None:
                raise problem(
                    f"hunts.{prey}.meal", "has no effect, since a species with no `energy` never eats"
                )
        return self
