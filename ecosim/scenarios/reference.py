"""Every key of a scenario with its unit, meaning and default, read from the schema."""

import typing
from collections.abc import Iterator
from functools import cache
from typing import Any

from pydantic.fields import FieldInfo

from ecosim.scenarios.fields import Section
from ecosim.scenarios.model import Scenario
from ecosim.scenarios.species import Gene
from ecosim.scenarios.toml_text import unit_of

ANY_NAME = "NAME"


def _section_in(annotation: Any) -> tuple[type[Section], bool] | None:
    """The table that a key holds, if any, and whether it holds many by name."""
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation, False
    for inner in typing.get_args(annotation):
        if found := _section_in(inner):
            return found[0], found[1] or typing.get_origin(annotation) is dict
    return None


def _walk(section: type[Section], prefix: str) -> Iterator[tuple[str, FieldInfo]]:
    for name, field in section.model_fields.items():
        table, named = _section_in(field.annotation) or (None, False)
        if table is None or table is Gene:
            yield prefix + name, field
        else:
            yield from _walk(table, f"{prefix}{name}.{f'{ANY_NAME}.' * named}")


@cache
def keys() -> dict[str, FieldInfo]:
    """By dotted key, such as "species.NAME.reach". A gene is one key."""
    return dict(_walk(Scenario, ""))


def fields_along(key: str) -> Iterator[FieldInfo]:
    """The field of each table that a dotted key passes through, and its own, as far as they exist."""
    section: type[Section] | None = Scenario
    parts = iter(key.split("."))
    for part in parts:
        if section is None or part not in section.model_fields:
            return
        yield (field := section.model_fields[part])
        section, named = _section_in(field.annotation) or (None, False)
        if named:
            next(parts, None)


def unit_of_key(key: str) -> str:
    """The unit of a key such as "species.wolf.genes.speed.values"; empty if it has none."""
    parts = key.split(".")
    if parts[0] == "species" and len(parts) > 2:
        parts = ["species", ANY_NAME, *parts[2:4]]
    field = keys().get(".".join(parts))
    return "" if field is None else unit_of(field)


def unit_of_gene(gene: str) -> str:
    """Empty for a marker."""
    return unit_of_key(f"species.{ANY_NAME}.genes.{gene}")
