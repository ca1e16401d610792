"""Rows of results, each a value with the bound that it should keep, and their printing."""

import json
from collections.abc import Iterable
from itertools import chain
from typing import Any

from benchmarks.timing import Timer, side_by_side

Row = dict[str, Any]


def ratio(name: str, first: Timer, second: Timer, rounds: int, **target: float) -> Row:
    value, *costs = side_by_side(first, second, rounds)
    return {"name": name, "value": value, "nanoseconds": costs} | target


def _line(row: Row) -> str:
    costs = "{:,.1f} / {:,.1f} ns".format(*row["nanoseconds"]) if "nanoseconds" in row else ""
    verdict = ""
    if "at_least" in row or "at_most" in row:
        met = row.get("at_least", 0) <= row["value"] <= row.get("at_most", row["value"])
        bound = f"at least {row['at_least']}" if "at_least" in row else f"at most {row['at_most']}"
        verdict = f"{bound}: {'met' if met else 'MISSED'}"
    return f"{row['name']:<44}{row['value']:>10,.2f}  {costs:<24}{verdict}".rstrip()


def printed(*measurements: Iterable[Row], as_json: bool) -> list[Row]:
    """Print each row as it is measured, or all of them as one JSON list, and return them."""
    rows = []
    for row in chain(*measurements):
        rows.append(row)
        if not as_json:
            print(_line(row), flush=True)
    if as_json:
        print(json.dumps(rows, indent=1))
    return rows
