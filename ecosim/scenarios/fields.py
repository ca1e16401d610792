"""The building blocks of the scenario schema."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, NoReturn, TypeVar, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    SerializerFunctionWrapHandler,
    TypeAdapter,
    model_serializer,
    model_validator,
)
from pydantic.fields import FieldInfo

from ecosim._base.errors import ScenarioError, brief, figure
from ecosim._base.validation import problem as problem
from ecosim._base.validation import refuse_unknown_keys
from ecosim.scenarios.quantities import number_units

T = TypeVar("T")
BY_SPAWN, BY_EDIT = "use `spawn` or `kill`", "use `edit` to change the living"


def key(default: Any, meaning: str, unit: str = "", *, start_only: str | None = None, **bounds: Any) -> Any:
    """Declare a key. A default of `...` makes it required. With a `unit`, it also takes a quantity.

    With `start_only`, a running simulation refuses a new value, here or below. The text says what to do then.
    """
    extra: dict[str, Any] = {"unit": unit, "start_only": start_only}
    return Field(default, description=meaning, json_schema_extra=extra, **bounds)


def declared_of(field: FieldInfo, name: str) -> Any:
    """The `unit` or `start_only` that a key was declared with."""
    return field.json_schema_extra[name] if isinstance(field.json_schema_extra, dict) else None


@contextmanager
def at_key(name: str = "") -> Iterator[None]:
    """Within a validator, reports a `ScenarioError` as a fault of that key."""
    try:
        yield
    except ScenarioError as error:
        raise problem(name, str(error)) from None


def _no_text_or_flag(value: Any) -> Any:
    if isinstance(value, bool | str):
        raise problem("", f"must be a number, not {brief(value)}")
    return value


def within(low: float, high: float) -> AfterValidator:
    """Bounds for a type. `Field(ge=, le=)` would take the place of a key's own, narrower bounds."""

    def check(value: float) -> float:
        if not low <= value <= high:
            bound = f"at least {figure(low)}" if value < low else f"at most {figure(high)}"
            raise problem("", f"must be {bound}, not {figure(value)}")
        return value

    return AfterValidator(check)


def _ordered(pair: tuple[T, T]) -> tuple[T, T]:
    if pair[0] > pair[1]:  # type: ignore[operator]
        raise problem("", f"must be [low, high], not {list(pair)}")
    return pair


def _upright(area: tuple[float, ...]) -> tuple[float, ...]:
    if area[0] >= area[2] or area[1] >= area[3]:
        raise problem("", f"must be [west, south, east, north], not {list(area)}")
    return area


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def check_places(section: Any, count: int | None) -> None:
    """Within a validator, refuse an `x`, `y` and `area` that do not fit each other or the count."""
    if (section.x is None) != (section.y is None) or (section.x is not None and section.area):
        raise problem("x", "give x and y, or area, or none of them")
    for name in ("x", "y"):
        values = getattr(section, name)
        if values is not None and count is not None and len(values) not in (1, count):
            raise problem(name, f"must be one number or count = {count} numbers")


class FrozenDict(dict[str, T]):
    """A dict that refuses changes."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("a scenario is immutable; use scenario.replace({...})")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


AS_IS = PlainSerializer(lambda value: value)
"""For a type with a `PlainValidator`, whose values are written out as they are held."""
Whole = Annotated[int, BeforeValidator(_no_text_or_flag)]
Real = Annotated[float, BeforeValidator(_no_text_or_flag)]
Number = Annotated[Real, within(-1e9, 1e9)]
Amount = Annotated[Real, within(0, 1e9)]
Positive = Annotated[Real, within(1e-6, 1e9)]
Share = Annotated[Real, within(0, 1)]
Count = Annotated[Whole, within(0, 1e9)]
Span = Annotated[tuple[T, T], AfterValidator(_ordered)]
Area = Annotated[tuple[Number, Number, Number, Number], AfterValidator(_upright)]
Several = Annotated[tuple[T, ...], BeforeValidator(_listed)]
Named = Annotated[dict[str, T], AfterValidator(FrozenDict)]


def _default(field: FieldInfo) -> Any:
    """As a section holds it: a table is a section or a `FrozenDict`, and a list is a tuple."""
    return TypeAdapter(field.rebuild_annotation()).validate_python(
        field.get_default(call_default_factory=True)
    )


class Section(BaseModel):
    """A table of a scenario."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid", validate_default=True)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle lacks the keys that later releases have added, and gets their defaults."""
        saved, fields = state["__dict__"], type(self).model_fields
        values = {name: saved[name] if name in saved else _default(field) for name, field in fields.items()}
        super().__setstate__(state | {"__dict__": values | saved})

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        known = cls.model_fields
        for name in values if isinstance(values, Mapping) else ():
            if name not in known and (place := cls._place_of(name, values)):
                raise problem(name, f"unknown key; {place}")
        return refuse_unknown_keys(values, known)

    @model_validator(mode="before")
    @classmethod
    def _read_quantities(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        numbers = dict(values)
        for name, unit in number_units(cls).items():
            try:
                if name in numbers:
                    numbers[name] = unit.read(numbers[name])
            except ScenarioError as error:
                raise problem(name, str(error)) from None
        return numbers

    @model_serializer(mode="wrap")
    def _write_quantities(self, dump: SerializerFunctionWrapHandler) -> Any:
        values = dump(self)
        for name, unit in number_units(type(self)).items():
            if unit.required and name in values:
                values[name] = unit.written(values[name])
        return values

    @classmethod
    def _place_of(cls, name: str, values: Mapping[str, Any]) -> str | None:
        """Where a key belongs that was written one table too high."""
        homes = [
            f"'{table}.{name}'"
            for table, field in cls.model_fields.items()
            if name in getattr(field.annotation, "model_fields", ())
            or (
                get_origin(field.annotation) is dict
                and isinstance(values.get(table), dict)
                and name in values[table]
            )
        ]
        return f"did you mean {' or '.join(homes)}?" if homes else None
