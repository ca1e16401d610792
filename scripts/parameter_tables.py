"""Rewrites the parameter tables of the models' pages from the schema and the built-in species."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo

import ecosim
from ecosim._base import units
from ecosim.scenarios.reference import ANY_NAME, keys
from ecosim.scenarios.species import Gene
from ecosim.scenarios.toml_text import toml_value, unit_of

DOCS = Path(__file__).parents[1] / "docs"
BEGIN, END = "<!-- written by: python -m scripts.parameter_tables -->\n", "<!-- end of the written part -->\n"
_OF_SPECIES = f"species.{ANY_NAME}."
_ELSEWHERE = (
    "description",
    "columns",
    "interventions",
    "parameters",
    "layers",
    "drivers",
    "processes",
    "series",
)
_OF_BEES = {"bees": "Under `bees`", "hives": "Under `hives.NAME`", "plants": "Under `plants.NAME`"}


def _table(heading: str, columns: list[str], rows: Iterable[list[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return f"\n### {heading}\n\n" + "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def _value(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_value, value))
    if isinstance(value, float):
        return f"{value:g}"
    return "" if value in (None, {}) else value if isinstance(value, str) else toml_value(value)


def _row(key: str, values: Iterable[str], field: FieldInfo) -> list[str]:
    return [f"`{key}`", *values, unit_of(field), field.description or ""]


def _table_of_defaults(heading: str, fields: dict[str, FieldInfo]) -> str:
    rows = (_row(key, ["" if f.is_required() else _value(f.default)], f) for key, f in fields.items())
    return _table(heading, ["Key", "Default", "Unit", "Meaning"], rows)


def _gene(gene: Gene | None, founders: Any) -> str:
    if gene is None:
        return ""
    values, span = gene.pool(founders)
    return f"{_value(values)} [{_value(span)}]"


def _tables() -> Iterator[str]:
    species = ecosim.scenario({"species": {name: {} for name in ("rabbit", "deer", "wolf", "bear")}}).species
    fields = {
        key: field
        for key, field in keys().items()
        if key.split(".")[0] not in (*_ELSEWHERE, *_OF_BEES) and ".genome." not in key
    }
    shared = {key: field for key, field in fields.items() if not key.startswith(_OF_SPECIES)}
    yield _table_of_defaults("Shared by all species", shared)
    own = {key.removeprefix(_OF_SPECIES): field for key, field in fields.items() if key not in shared}
    genes = {key.removeprefix("genes."): field for key, field in own.items() if key.startswith("genes.")}
    columns = ["Key", *species, "Unit", "Meaning"]
    traits = {key: field for key, field in own.items() if not key.startswith("genes.")}
    rows = (_row(key, (_value(getattr(s, key)) for s in species.values()), f) for key, f in traits.items())
    yield _table("Under `species.NAME`", columns, rows)
    for mode in ("sets", "single"):
        rows = (
            _row(name, (_gene(getattr(s.genes, name), mode) for s in species.values()), field)
            for name, field in genes.items()
        )
        yield _table(f"Under `species.NAME.genes`, with {mode}: founders' values [range]", columns, rows)


def _bee_tables() -> Iterator[str]:
    for section, heading in _OF_BEES.items():
        own = {key: field for key, field in keys().items() if key.startswith(f"{section}.")}
        short = {key.removeprefix(f"{section}.").removeprefix(f"{ANY_NAME}."): f for key, f in own.items()}
        yield _table_of_defaults(heading, short)


def _default(field: FieldInfo) -> str:
    if field.is_required() or not field.default:
        return "required" if field.is_required() else _value(field.default)
    days = field.default / units.DAY if unit_of(field) == "s" else None
    return _value(field.default) if days is None else f"{days:g} day{'s' * (days != 1)}"


def _wildlife_tables() -> Iterator[str]:
    """The keys that the thesis model lacks, or takes otherwise."""
    fields = keys("wildlife")
    groups = {
        "At the top level, and for forage": [
            key for key in fields if key.startswith(("dt", "duration", "forage"))
        ],
        "Under `species.NAME`": [key for key in fields if key.startswith(_OF_SPECIES)],
    }
    for heading, own in groups.items():
        rows = (_row(key.removeprefix(_OF_SPECIES), [_default(fields[key])], fields[key]) for key in own)
        marked = (
            [key + " ƒ" * _takes_formula(fields[name]), *rest]
            for name, (key, *rest) in zip(own, rows, strict=True)
        )
        yield _table(heading, ["Key", "Default", "Unit", "Meaning"], marked)


def _takes_formula(field: FieldInfo) -> bool:
    return "str | float" in str(field.annotation) or "Union[str, float]" in str(field.annotation)


PAGES = {DOCS / "model.md": _tables, DOCS / "bees.md": _bee_tables, DOCS / "wildlife.md": _wildlife_tables}


def current(path: Path) -> str:
    """A page, with its tables as the code has them now."""
    page = path.read_text(encoding="utf-8")
    return f"{page[: page.index(BEGIN)]}{BEGIN}{''.join(PAGES[path]())}\n{page[page.index(END) :]}"


if __name__ == "__main__":
    for one in PAGES:
        one.write_text(current(one), encoding="utf-8")
