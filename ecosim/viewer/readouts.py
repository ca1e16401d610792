"""The text beside the picture."""

import math
from collections.abc import Mapping
from numbers import Integral
from typing import Any

from ecosim._base.units import DAY, YEAR, readable
from ecosim.rays.bodies import tables_of
from ecosim.render import bees
from ecosim.render.coloring import BEE_COLOR
from ecosim.scenarios import Scenario, clock
from ecosim.scenarios.reference import unit_of_gene
from ecosim.tables.declarations import is_internal

BEE_HEX = "#" + bytes(BEE_COLOR).hex()
_BODY = ("species", "sex", "state", "age", "hunger", "thirst", "stamina", "pregnant", "x", "y")
_WILD_BODY = (
    *("species", "sex", "age", "mass", "condition", "pregnant"),
    *("group", "group_size", "breeder", "settled", "x", "y"),
)
_BEE_COLORS = ("state", "task", "nectar", "pollen", "dusting")
_SPEEDS = (0.25, 0.5, 1, 2, 5, 10, 30, 100)
_WILD_SPEEDS = (DAY, 7 * DAY, 30 * DAY, 90 * DAY, YEAR, 2 * YEAR)


def clock_text(scenario: Scenario, time: float) -> str:
    if not clock.is_dated(scenario):
        return f"{time:.1f} s"
    return clock.moment_text(scenario, clock.time_after(int(time / scenario.dt + 1e-6), scenario.dt))


def speeds(scenario: Scenario, present: float) -> list[list[Any]]:
    """Rows of simulated seconds a second, and their words."""
    if clock.is_dated(scenario):
        return [[speed, f"{readable(speed, 's')}/s"] for speed in sorted({*_WILD_SPEEDS, present})]
    return [[speed, f"{speed:g}×"] for speed in sorted({*_SPEEDS, present})]


def counters(state: Any) -> list[list[str]]:
    """Rows of name, number and colour."""
    palette = state.scenario.palette()
    living = [[name, f"{count:,}", palette.get(name, "")] for name, count in state.counts().items()]
    totals = dict(state.totals()) if state.scenario.species else {}  # they count animals, not bees
    if state.scenario.hives and hasattr(state, "bees"):
        living.append(["bees", f"{len(state.bees):,}", BEE_HEX])
        totals |= bees.counters(state)
    return living + [[name, f"{count:,}", ""] for name, count in totals.items()]


def color_columns(state: Any) -> list[str]:
    """The columns that are worth colouring animals by."""
    of_animals = [name for name in _animal_columns(state) if name in state.animals and name not in ("x", "y")]
    of_bees = [f"bees.{name}" for name in _BEE_COLORS if name in (getattr(state, "bees", None) or ())]
    return of_animals * bool(state.scenario.species) + of_bees


def _animal_columns(state: Any) -> list[str]:
    own = getattr(state.scenario, "columns", ())
    body = _WILD_BODY if clock.is_dated(state.scenario) else _BODY
    return list(dict.fromkeys([*body, *own, *state.scenario.gene_names()]))


def _text(value: Any, labels: tuple[str, ...], unit: str) -> str:
    if labels:
        return labels[int(value)] if value < len(labels) else ""
    if isinstance(value, Integral):
        return f"{value} {unit}".strip()
    return "" if math.isnan(value) else f"{value:.4g} {unit}".strip()


def _wild_text(value: Any, labels: tuple[str, ...], unit: str) -> str:
    if unit in ("s", "m") and not math.isnan(value):
        return readable(value, unit)
    return _text(value, labels, unit)


def _plain_columns(kind: str, table: Any) -> list[str]:
    """Without the id, and what only the model has a use for."""
    left_out = ("id", "heading_x", "heading_y")
    return [name for name in table.columns if name not in left_out and not is_internal(kind, name)]


def details(state: Any, id: int, inherited: Mapping[str, Any]) -> list[list[str]]:
    """Rows of name and value for an animal, bush or other thing; the first is a heading."""
    as_text = _wild_text if clock.is_dated(state.scenario) else _text
    for kind, table in tables_of(state).items():
        for row in (table["id"] == id).nonzero()[0]:
            shown = _animal_columns(state) if kind == "animals" else _plain_columns(kind, table)
            values = {
                name: as_text(table[name][row], table.labels(name), table.unit(name))
                for name in shown
                if name in table and table[name].ndim == 1
            }
            for gene in state.scenario.gene_names() if inherited else ():
                values.setdefault(gene, _text(inherited[gene], (), unit_of_gene(gene)))
            heading = values.pop("species") if kind == "animals" else f"{kind}:"
            return [[f"{heading} {id}", ""], *([name, text] for name, text in values.items() if text)]
    return [[f"id {id}", ""], ["state", "not in the world at this time"]]
