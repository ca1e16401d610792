"""Quantities as the values of keys. A section holds the number, in the unit that its key declares.

A key that came after the first release takes no bare number but 0, so it is written out with its unit.
"""

import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from ecosim._base import units
from ecosim._base.errors import ScenarioError, brief
from ecosim.scenarios.first_keys import first_keys


@dataclass(frozen=True)
class KeyUnit:
    """The unit of a key that has a dimension."""

    symbol: str
    required: bool
    """Whether a bare number is refused."""
    stays_text: bool = False
    """Whether the section keeps the quantity as it was written."""

    def read(self, value: Any) -> Any:
        """With each quantity as a number. Whatever else it holds is left to the key's own checks."""
        if value is None or (type(value) is float and not self.required):
            return value
        if isinstance(value, dict):  # a gene
            return {part: self.read(numbers) for part, numbers in value.items()}
        return units.each(self._number, value)

    def written(self, value: Any) -> Any:
        """What `read` turns into this value."""
        if isinstance(value, Mapping):
            return {part: self.written(numbers) for part, numbers in value.items()}
        return units.each(self._text, value) if self.required else value

    def _number(self, value: Any) -> Any:
        if self.required and (text := self._text(value)) is not value:
            raise ScenarioError(f"needs its unit, as in {brief(text)}, not a bare {brief(value)}")
        return units.number_in(self.symbol, value)

    def _text(self, value: Any) -> Any:
        is_bare = isinstance(value, Real) and not isinstance(value, bool) and value != 0
        return f"{str(value).removesuffix('.0')} {self.symbol.removeprefix('1')}" if is_bare else value


def _kinds(annotation: Any) -> Iterator[Any]:
    yield annotation
    for inner in typing.get_args(annotation):
        yield from _kinds(inner)


@cache
def key_units(section: type[BaseModel]) -> dict[str, KeyUnit]:
    """Of its keys that have a dimension. A formula, which is text or a number, reads its own units."""
    found = {}
    for name, field in section.model_fields.items():
        symbol = field.json_schema_extra.get("unit") if isinstance(field.json_schema_extra, dict) else ""
        kinds = list(_kinds(field.annotation))
        if isinstance(symbol, str) and units.has_dimension(symbol) and not (str in kinds and float in kinds):
            found[name] = KeyUnit(symbol, name not in first_keys(section), str in kinds)
    return found


@cache
def number_units(section: type[BaseModel]) -> dict[str, KeyUnit]:
    """Of those that hold numbers."""
    return {name: unit for name, unit in key_units(section).items() if not unit.stays_text}


def section_in(annotation: Any) -> tuple[type[BaseModel], bool] | None:
    """The table that a key holds, if any, and whether it holds many by name."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation, False
    for inner in typing.get_args(annotation):
        if found := section_in(inner):
            return found[0], found[1] or typing.get_origin(annotation) is dict
    return None


def steps_along(root: type[BaseModel], key: str) -> Iterator[tuple[type[BaseModel], str, FieldInfo]]:
    """Each table that a dotted key passes through, with its next name and field, as far as they exist."""
    section: type[BaseModel] | None = root
    parts = iter(key.split("."))
    for part in parts:
        if section is None or part not in section.model_fields:
            return
        yield section, part, (field := section.model_fields[part])
        section, named = section_in(field.annotation) or (None, False)
        if named:
            next(parts, None)


def unit_at(root: type[BaseModel], key: str) -> KeyUnit | None:
    """Of a dotted key. The parts of a gene have the gene's."""
    found = (key_units(section).get(name) for section, name, _ in steps_along(root, key))
    return next(filter(None, found), None)


def as_stored(root: type[BaseModel], settings: Mapping[str, Any]) -> dict[str, Any]:
    """Values by dotted key, with quantities as numbers wherever a number will do."""
    stored = dict(settings)
    for key, value in settings.items():
        if (unit := unit_at(root, key)) and not unit.required:
            try:
                stored[key] = unit.read(value)
            except ScenarioError as error:
                raise ScenarioError(f"{key}: {error}") from None
    return stored
