"""Scenarios as text for people."""

from collections.abc import Iterator, Mapping
from typing import Any

import tomli_w
from pydantic.fields import FieldInfo

from ecosim.scenarios.fields import Section, declared_of
from ecosim.scenarios.quantities import number_units
from ecosim.scenarios.species import Gene

_COMMENT_COLUMN = 32


def unit_of(field: FieldInfo) -> str:
    """The unit that a key was declared with."""
    return str(declared_of(field, "unit"))


def toml_value(value: Any) -> str:
    """A value on one line; tomli-w would spread lists and tables over many."""
    if isinstance(value, Section):
        value = value.model_dump(exclude_none=True)
    if isinstance(value, Mapping):
        return (
            "{ " + ", ".join(f"{toml_key(name)} = {toml_value(item)}" for name, item in value.items()) + " }"
        )
    if isinstance(value, tuple | list):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").strip()


def toml_key(name: str) -> str:
    return tomli_w.dumps({name: 0}).removesuffix(" = 0\n")


def _is_table(value: Any) -> bool:
    if isinstance(value, Mapping):
        return all(isinstance(item, Section) for item in value.values())
    return isinstance(value, Section) and not isinstance(value, Gene)


def _key_line(name: str, value: Any, field: FieldInfo | None) -> str:
    line = f"# {name} is unset" if value is None else f"{toml_key(name)} = {toml_value(value)}"
    if field is None:
        return line
    unit = f" [{unit_of(field)}]" if unit_of(field) else ""
    return f"{line:<{_COMMENT_COLUMN}}  # {field.description}{unit}"


def _table_lines(path: tuple[str, ...], table: Section | Mapping[str, Any]) -> Iterator[str]:
    fields = type(table).model_fields if isinstance(table, Section) else {}
    entries = dict(table)
    for name, unit in number_units(type(table)).items() if isinstance(table, Section) else ():
        entries[name] = unit.written(entries[name])
    own = [
        _key_line(name, value, fields.get(name)) for name, value in entries.items() if not _is_table(value)
    ]
    if own and path:
        yield f"\n[{'.'.join(map(toml_key, path))}]"
    yield from own
    for name, value in entries.items():
        if _is_table(value):
            yield from _table_lines((*path, name), value)


def commented_toml(scenario: Section) -> str:
    """Every key with its meaning and unit."""
    return "\n".join(_table_lines((), scenario)) + "\n"
