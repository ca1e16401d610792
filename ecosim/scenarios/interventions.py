"""The `[[interventions]]`: changes that a scenario makes at set times."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    PlainValidator,
    StrictBool,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from ecosim._base import units
from ecosim._base.errors import ScenarioError, brief, suggest
from ecosim._base.validation import explain
from ecosim.expressions import dates
from ecosim.scenarios.fields import (
    AS_IS,
    Amount,
    Area,
    Count,
    FrozenDict,
    Number,
    Positive,
    Real,
    Section,
    Several,
    Share,
    Whole,
    at_key,
    check_places,
    key,
    problem,
    within,
)
from ecosim.scenarios.formulas import FormulaText
from ecosim.scenarios.quantities import as_stored

GroundKind = Literal["grass", "bare", "water", "blocked"]
UNSET = "none"  # TOML has no null


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested dicts as one with dotted keys."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        flat |= flatten(value, f"{prefix}{name}.") if isinstance(value, Mapping) else {prefix + name: value}
    return flat


def _frozen(value: Any) -> Any:
    if isinstance(value, Mapping):
        return FrozenDict({name: _frozen(item) for name, item in flatten(value).items()})
    return (
        tuple(map(_frozen, value)) if isinstance(value, list | tuple) else UNSET if value is None else value
    )


def _read_by(read: Callable[[Any], Any]) -> tuple[Any, Any]:
    """For a key that holds a number or a text, with one message where a union would give two."""

    def validate(value: Any) -> Any:
        with at_key():
            return read(value)

    return PlainValidator(validate), AS_IS


def _time(value: Any) -> float | str:
    if dates.is_month_day(value):
        dates.month_day(value)
    elif dates.is_date(value):
        dates.seconds_since_1970(value)
    elif isinstance(value, str) and ("/" in value or not units.looks_like_quantity(value)):
        raise ScenarioError(
            f'must be a number of seconds, a time such as "3 years", a date such as 1960-11-01, or a day'
            f' of each year such as "11-01", not {brief(value)}'
        )
    else:
        return _SECONDS.validate_python(units.number_in("s", value))
    return value.isoformat() if isinstance(value, date) else str(value)


def _end(value: Any) -> Any:
    if not (dates.is_date(value) or (isinstance(value, str) and units.looks_like_quantity(value))):
        raise ScenarioError(
            f'must be a date such as 1990-12-31, or a time such as "30 years", not {brief(value)}'
        )
    dates.simulated_time(value, dates.DEFAULT_START)
    return value.isoformat() if isinstance(value, date) else str(value)


def _interval(value: Any) -> Any:
    if not 0 < dates.interval(value) <= _LATEST:
        raise ScenarioError(f"must be more than 0, and 30,000 years at most, not {brief(value)}")
    return value


def _or_parameter(kind: Any) -> tuple[Any, Any]:
    number = TypeAdapter(kind)
    return _read_by(
        lambda one: one if isinstance(one, str) and one.isidentifier() else number.validate_python(one)
    )


_LATEST = 1e12  # s
_SECONDS: TypeAdapter[float] = TypeAdapter(Annotated[Real, within(0, _LATEST)])
Time = Annotated[float | str, *_read_by(_time)]
End = Annotated[str, *_read_by(_end)]
Repeat = Annotated[str, *_read_by(_interval)]
CountOrName = Annotated[int | str, *_or_parameter(Count)]
ShareOrName = Annotated[float | str, *_or_parameter(Share)]
Sexes = Annotated[Several[Literal["female", "male"]], Field(min_length=1)]


class Spawn(Section):
    """New animals or food."""

    species: str = key(..., 'what to add: a species, a plant, a hive, "bushes" or "carrots"')
    count: CountOrName = key(1, "how many to add, as a number or the name of a parameter")
    x: Several[Number] | None = key(
        None, "the distance east, as one number for all or one for each; unset, places are random", "m"
    )
    y: Several[Number] | None = key(None, "the distance north, which goes with `x`", "m")
    area: Area | None = key(None, "random places lie within these west, south, east and north edges", "m")
    sex: Sexes | None = key(
        None, 'their sex, "female" or "male", or a list that they take in turn; unset, it is random'
    )

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        check_places(self, self.count if isinstance(self.count, int) else None)
        return self


class Kill(Section):
    """Deaths, drawn at random."""

    species: Several[str] | None = key(
        None, 'what to kill: species, plants, hives, "bees", "bushes" or "carrots"; unset, any animal'
    )
    when: FormulaText | None = key(None, "only those for which this formula holds can die")
    count: CountOrName | None = key(
        None, "how many die, or all if there are fewer, as a number or the name of a parameter"
    )
    share: ShareOrName | None = key(
        None, "the share that dies, as a number or the name of a parameter; without it or `count`, all die"
    )
    area: Area | None = key(None, "only those within these west, south, east and north edges can die", "m")
    cause: str = key("removed", "the cause of death that the run records")
    carcass: StrictBool = key(True, "whether each animal leaves a carcass")

    @model_validator(mode="after")
    def _check_amount(self) -> Self:
        if self.count is not None and self.share is not None:
            raise problem("share", "give count or share, not both")
        return self


class Ground(Section):
    """A change to the cells whose centres meet every condition that is set."""

    to: GroundKind = key(..., "what the cells become: grass, bare, water or blocked")
    only: Several[GroundKind] | None = key(None, "only cells of these kinds change")
    area: Area | None = key(None, "only cells within these west, south, east and north edges change", "m")
    path: tuple[tuple[Number, Number], ...] | None = key(
        None,
        "only cells along the line through these points [x, y] change; one point makes a disc",
        "m",
        min_length=1,
    )
    width: Positive = key(4.0, "the width of `path`", "m")
    above: Number | None = key(None, "only cells that are higher than this change", "m")
    below: Number | None = key(None, "only cells that are no higher than this change", "m")


Id = Annotated[Whole, within(0, 2**53)]


class Flight(Section):
    """An order to one bee, which then does only as it is told. An unset key keeps its last value."""

    bee: Id = key(..., "the id of the bee that is flown")
    heading: Annotated[Real, within(0, 360)] | None = key(None, "where it flies, in degrees from north")
    speed: Amount | None = key(None, "how fast it flies, up to `bees.speed`; at 0 it stays put", "m/s")
    height: Amount | None = key(None, "how high it flies above the ground or the water", "m")
    task: Literal["nectar", "pollen"] | None = key(None, "what it collects: nectar or pollen")
    land: Id | None = key(None, "the id of a plant in sight, or of its hive, on which it lands")
    release: StrictBool | None = key(None, "true gives the bee back to its own rules")

    @model_validator(mode="after")
    def _check_agreement(self) -> Self:
        given = {name for name, value in self if value is not None}
        if self.release and given != {"bee", "release"}:
            raise problem("release", "goes with no other key than bee")
        if "land" in given and given & {"heading", "speed"}:
            raise problem("land", "sets the heading and the speed itself, so give neither")
        return self


class Intervention(Section):
    """What happens at one time, or again and again, in the order of its keys here."""

    at: Time = key(
        ..., 'it happens after the step that ends nearest to this time (s) or date; "11-01" is each year'
    )
    every: Repeat | None = key(None, 'it repeats at this interval; "year" or "2 years" keeps its date')
    until: End | None = key(
        None, "the last date or time at which it can repeat; unset, it repeats without end"
    )
    set: Annotated[dict[str, Any], AfterValidator(_frozen)] | None = key(
        None, 'the new values of some keys; "none" unsets a key'
    )
    ground: Ground | None = key(None, "a change to the ground")
    kill: Kill | None = key(None, "which animals or other things die")
    spawn: Spawn | None = key(None, "which animals or other things are added")
    fly: Flight | None = key(None, "an order to one bee")

    def settings(self) -> dict[str, Any]:
        """The changes of `set`, as `Simulation.set` takes them."""
        return {name: None if value == UNSET else value for name, value in (self.set or {}).items()}

    def named_parameters(self) -> dict[tuple[str, str], str]:
        """By part and key, each that gives a count or a share."""
        keys = (("spawn", "count"), ("kill", "count"), ("kill", "share"))
        values = {(part, name): getattr(getattr(self, part), name, None) for part, name in keys}
        return {place: value for place, value in values.items() if isinstance(value, str)}

    def with_amounts(self, parameters: Mapping[str, float]) -> Self:
        """With the value of each parameter in the place of its name."""
        one = self
        for (part, name), parameter in self.named_parameters().items():
            if parameter not in parameters:
                raise ScenarioError(
                    f"{part}.{name} must be a number or the name of one of `parameters`, not"
                    f" {brief(parameter)}; {suggest(parameter, parameters)}"
                )
            section = getattr(self, part)
            try:
                given = type(section).model_validate(section.model_dump() | {name: parameters[parameter]})
            except ValidationError as error:
                raise ScenarioError(
                    f"with parameters.{parameter} as its {name}, {part}.{explain(error)}"
                ) from None
            one = one.model_copy(update={part: given})
        return one

    @model_validator(mode="after")
    def _check_repeats(self) -> Self:
        is_yearly = dates.is_month_day(self.at)
        if is_yearly and self.every is not None and not dates.whole_years(self.every):
            raise problem(
                "every", f"must be whole years, since `at` is a day of the year, not {brief(self.every)}"
            )
        if self.until is not None and self.every is None and not is_yearly:
            raise problem("until", "has no effect without `every`")
        return self

    @model_validator(mode="after")
    def _check_does_something(self) -> Self:
        if not (self.set or self.ground or self.kill or self.spawn or self.fly):
            raise problem("", "needs set, ground, kill or spawn, or else fly")
        return self


def with_numbers(scenario: type[Section], interventions: Iterable[Intervention]) -> Iterator[Intervention]:
    """With the quantities of each `set` as the scenario's own keys would store them."""
    for index, one in enumerate(interventions):
        try:
            yield one.model_copy(update={"set": _frozen(as_stored(scenario, one.set))}) if one.set else one
        except ScenarioError as error:
            raise problem(f"[{index}].set", str(error)) from None
