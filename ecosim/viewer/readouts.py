"""The text beside the picture."""

import math
from collections.abc import Mapping
from typing import Any

from ecosim.rays.bodies import tables_of
from ecosim.scenarios.reference import unit_of_gene

_BODY = ("species", "sex", "state", "age", "hunger", "thirst", "stamina", "pregnant", "x", "y")


def counters(state: Any) -> list[list[str]]:
    """Rows of name, number and colour."""
    palette = state.scenario.palette()
    living = [[name, f"{count:,}", palette.get(name, "")] for name, count in state.counts().items()]
    return living + [[name, f"{count:,}", ""] for name, count in state.totals().items()]


def color_columns(state: Any) -> list[str]:
    """The columns that are worth colouring animals by."""
    return [name for name in _animal_columns(state) if name in state.animals and name not in ("x", "y")]


def _animal_columns(state: Any) -> list[str]:
    own = getattr(state.scenario, "columns", ())
    return list(dict.fromkeys([*_BODY, *own, *state.scenario.gene_names()]))


def _text(value: Any, labels: tuple[str, ...], unit: str) -> str:
    if labels and value < len(labels):
        return labels[int(value)]
    return "" if math.isnan(value) else f"{value:.4g} {unit}".strip()


def details(state: Any, id: int, inherited: Mapping[str, Any]) -> list[list[str]]:
    """Rows of name and value for an animal, bush or other thing; the first is a heading."""
    for kind, table in tables_of(state).items():
        for row in (table["id"] == id).nonzero()[0]:
            shown = _animal_columns(state) if kind == "animals" else table.columns[1:]
            values = {
                name: _text(table[name][row], table.labels(name), table.unit(name))
                for name in shown
                if name in table and table[name].ndim == 1
            }
            for gene in state.scenario.gene_names() if inherited else ():
                values.setdefault(gene, _text(inherited[gene], (), unit_of_gene(gene)))
            heading = values.pop("species") if kind == "animals" else f"{kind}:"
            return [[f"{heading} {id}", ""], *([name, text] for name, text in values.items() if text)]
    return [[f"id {id}", ""], ["state", "not in the world at this time"]]
