"""A scenario as a methods table: a row for each key that has an effect."""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from pydantic.fields import FieldInfo

from ecosim._base.units import UNITS
from ecosim.expressions.dates import DEFAULT_START
from ecosim.scenarios.fields import Section
from ecosim.scenarios.idle_keys import overruled_keys, switched_off_keys
from ecosim.scenarios.model import Scenario
from ecosim.scenarios.reference import unit_of_key
from ecosim.scenarios.species import Gene
from ecosim.scenarios.toml_text import toml_value, unit_of

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("section", "key", "value", "unit", "meaning")
_LARGER_UNITS = {"s": ("year", "day", "hour"), "m": ("km",)}
_LOOKS = ("description", "world.trees", "columns.*.unit", "columns.*.meaning")
_LOOKS_OF_SPECIES = ("model", "color", "size")
_CARCASSES = ("processes.*.carcass", "interventions*.kill.carcass")  # wild animals leave none
_ACTIVE_WHEN_UNSET = (
    *("world.size", "world.cell_size", "world.boulders", "species.*.age"),
    *("species.*.movement.interval", "species.*.breeding.radius", "species.*.groups.leaving"),
)
# pandas leaves <, > and | as they are, which pdfLaTeX prints as ¡, ¿ and a dash.
_LATEX = str.maketrans(
    {sign: rf"\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}", "\n": " "}
    | {"×": r"$\times$", "−": "$-$", "µ": r"$\mu$", "²": "$^2$"}
)

Row = tuple[str, str, str, str, str]


def _number(value: float) -> str:
    return repr(value).removesuffix(".0")


def _quantity(value: Any, unit: str) -> tuple[str, str]:
    """In the largest unit that loses no digit. A formula, or a quantity kept as text, has its own units."""
    if isinstance(value, str):
        return value, ""
    values = value if isinstance(value, tuple) else (value,)
    if not all(isinstance(one, int | float) and not isinstance(one, bool) for one in values):
        is_words = all(isinstance(one, str) for one in values)
        return ", ".join(values) if is_words else toml_value(value), unit
    for name in _LARGER_UNITS.get(unit, ()):
        scaled = [float(f"{one / UNITS[name][0]:.6g}") for one in values]
        exact = all(
            abs(new * UNITS[name][0] - old) <= 1e-12 * old for new, old in zip(scaled, values, strict=True)
        )
        if exact and max(scaled, default=0) >= 1:
            return ", ".join(map(_number, scaled)), name + "s" * (unit == "s" and scaled != [1])
    return ", ".join(map(_number, values)), unit


class _Table:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._idle = {one.key for one in overruled_keys(scenario)}
        if not any(one.set for one in scenario.interventions):
            self._idle |= {one.key for one in switched_off_keys(scenario)}
        self._idle |= {f"species.{name}.{look}" for name in scenario.species for look in _LOOKS_OF_SPECIES}
        self._patterns = _LOOKS if scenario.model == "thesis" else (*_LOOKS, *_CARCASSES)

    def rows(self, path: tuple[str, ...], table: Section) -> Iterator[Row]:
        """Its own keys, then those of the tables within it."""
        fields = type(table).model_fields
        for name in sorted(fields, key=lambda name: _holds_tables(getattr(table, name))):
            if ".".join((*path, name)) not in self._idle and not _matches((*path, name), self._patterns):
                yield from self._entry(path, name, getattr(table, name), fields[name])

    def _entry(self, path: tuple[str, ...], name: str, value: Any, field: FieldInfo) -> Iterator[Row]:
        section, meaning = ".".join(path), field.description or ""
        if isinstance(value, Gene):
            yield from self._gene(path, name, value, field)
        elif isinstance(value, Section):
            yield from self.rows((*path, name), value)
        elif isinstance(value, Mapping):
            for inner, one in value.items():
                yield from self._entry((*path, name), inner, one, field)
        elif _holds_tables(value):
            for index, one in enumerate(value):
                yield from self.rows((*path, f"{name}[{index}]"), one)
        elif value is not None and value != ():
            yield section, name, *_quantity(value, self._unit(path, name, field)), meaning.split("; unset")[0]
        elif (*path, name) == ("start",) and self._scenario.model != "thesis":
            yield section, name, DEFAULT_START, "", meaning.split("; unset")[0]
        elif value is None and _matches((*path, name), _ACTIVE_WHEN_UNSET):
            yield section, name, "unset", "", meaning

    @staticmethod
    def _unit(path: tuple[str, ...], name: str, field: FieldInfo) -> str:
        if path and path[0].startswith("interventions["):
            if path[1:] == ("set",):
                return unit_of_key(name)
            if name == "at":
                return "s"
        return unit_of(field)

    def _gene(self, path: tuple[str, ...], name: str, gene: Gene, field: FieldInfo) -> Iterator[Row]:
        values, span = gene.pool(self._scenario.species[path[1]].founders or self._scenario.founders)
        section, unit = ".".join(path), unit_of(field)
        if not self._idle.issuperset(f"{section}.{name}.{part}" for part in ("values", "single")):
            yield section, name, *_quantity(values, unit), f"founders' values: {field.description}"
        yield section, f"{name}.range", *_quantity(span, unit), "the lowest and the highest value of the gene"


def _matches(path: tuple[str, ...], patterns: Any) -> bool:
    return any(fnmatchcase(".".join(path), pattern) for pattern in patterns)


def _holds_tables(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(isinstance(one, Section) for one in value)
    return isinstance(value, Section | Mapping)


def methods_table(scenario: Scenario) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(list(_Table(scenario).rows((), scenario)), columns=list(COLUMNS))


def as_markdown(table: "pd.DataFrame") -> str:
    """Keys and values are set as code, so that the stars of a formula stay."""

    def cell(column: str, text: str) -> str:
        text = " ".join(text.split())
        if text and column in COLUMNS[:3]:
            fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
            text = f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
        return text.replace("|", r"\|")

    rows = [[cell(*pair) for pair in zip(COLUMNS, row, strict=True)] for row in table.to_numpy().tolist()]
    return "".join(f"| {' | '.join(row)} |\n" for row in (COLUMNS, ["---"] * len(COLUMNS), *rows))


def as_latex(table: "pd.DataFrame") -> str:
    """A `longtable`, which needs that package, `array` and `booktabs`."""

    def name(text: str) -> str:
        return re.sub(r"[._]", r"\g<0>\\allowbreak{}", text.translate(_LATEX))

    shares = (0.15, 0.13, 0.26, 0.07, 0.22)
    widths = "".join(rf">{{\raggedright\arraybackslash}}p{{{share}\linewidth}}" for share in shares)
    styled = table.style.hide(axis="index").format(lambda text: str(text).translate(_LATEX))
    styled = styled.format(lambda text: name(str(text)), subset=["section", "key"])
    styled = styled.format(lambda text: rf"\texttt{{{str(text).translate(_LATEX)}}}", subset=["value"])
    return str(styled.to_latex(environment="longtable", column_format=widths, hrules=True))
