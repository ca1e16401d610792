"""A scenario's own formulas as text, for a report."""

from collections.abc import Mapping
from typing import Any

from ecosim.scenarios import Scenario
from ecosim.scenarios.toml_text import toml_key, toml_value


def _table(path: str, values: Mapping[str, Any]) -> str:
    lines = (f"{toml_key(key)} = {toml_value(value)}" for key, value in values.items())
    return "\n".join([f"[{path}]", *lines])


def formulas_as_toml(scenario: Scenario) -> str:
    """Only the keys that differ from their defaults; empty if it has no formulas."""
    tables = [_table("parameters", scenario.parameters)] if scenario.parameters else []
    for group in ("layers", "drivers", "processes", "series"):
        for name, section in getattr(scenario, group).items():
            tables.append(_table(f"{group}.{toml_key(name)}", section.model_dump(exclude_defaults=True)))
    return "\n\n".join(tables)
