"""Every key of a scenario with its unit, meaning and default, read from the schema."""

from collections.abc import Iterator
from functools import cache, lru_cache

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from ecosim.scenarios.model import MODELS, Scenario
from ecosim.scenarios.quantities import KeyUnit, section_in, steps_along, unit_at
from ecosim.scenarios.species import Gene
from ecosim.scenarios.toml_text import unit_of

ANY_NAME = "NAME"


def _walk(section: type[BaseModel], prefix: str) -> Iterator[tuple[str, FieldInfo]]:
    for name, field in section.model_fields.items():
        table, named = section_in(field.annotation) or (None, False)
        if table is None or table is Gene:
            yield prefix + name, field
        else:
            yield from _walk(table, f"{prefix}{name}.{f'{ANY_NAME}.' * named}")


@cache
def keys(model: str = "thesis") -> dict[str, FieldInfo]:
    """By dotted key, such as "species.NAME.reach". A gene is one key."""
    return dict(_walk(MODELS[model], ""))


def _model_knowing(key: str) -> type[Scenario]:
    """The first that has the most parts of a dotted key."""
    return max(MODELS.values(), key=lambda model: len(list(steps_along(model, key))))


def fields_along(key: str) -> Iterator[FieldInfo]:
    """The field of each table that a dotted key passes through, and its own, as far as they exist."""
    return (field for _, _, field in steps_along(_model_knowing(key), key))


@lru_cache(maxsize=1024)
def key_unit(key: str) -> KeyUnit | None:
    """How a dotted key takes quantities, if it does."""
    return unit_at(_model_knowing(key), key)


def unit_of_key(key: str) -> str:
    """The unit of a key such as "species.wolf.genes.speed.values"; empty if it has none."""
    parts = key.split(".")
    if parts[0] in ("species", "hives", "plants") and len(parts) > 2:
        parts = [parts[0], ANY_NAME, *parts[2:4]]
    field = keys().get(".".join(parts))
    if field is None and _model_knowing(key) is not Scenario:
        *_, field = fields_along(key)
    return "" if field is None else unit_of(field)


def unit_of_gene(gene: str) -> str:
    """Empty for a marker."""
    return unit_of_key(f"species.{ANY_NAME}.genes.{gene}")
