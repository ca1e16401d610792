"""A whole formula, as a key of a scenario holds it."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass

from ecosim._base import units
from ecosim._base.errors import ScenarioError, brief
from ecosim._base.units import PLAIN, Dimension
from ecosim.expressions.checker import Checker, Labels
from ecosim.expressions.functions import FUNCTIONS
from ecosim.expressions.graph import Graph
from ecosim.expressions.syntax import Text
from ecosim.expressions.values import Scope, Value

_EXAMPLE_UNITS = ("J", "kg", "m", "year")


@dataclass(frozen=True)
class Formula:
    """One that has been checked."""

    key: str
    node: int
    dimension: Dimension = PLAIN


def check(
    graph: Graph, scope: Scope, key: str, source: str | float, wanted: Dimension | None, labels: Labels = None
) -> Formula:
    """Check a formula, a quantity or a number. With None for `wanted`, it may have any dimension.

    With `labels`, its value must be one of them, which may stand bare.
    """
    if labels and source in labels:
        return Formula(key, graph.constant(labels.index(str(source))))
    text = Text(key, str(source))
    tree = _quantity(text, scope, wanted) or text.parse()
    checker = Checker(graph, scope, text, FUNCTIONS)
    if isinstance(tree, ast.expr):
        value = checker.number(tree) if labels is None else checker.value(tree, labels)
    else:
        value = Value(graph.constant(tree[0]), tree[1])
    if value.labels != labels:
        raise text.error(f"must be one of its labels, such as {brief(labels and labels[0])}")
    if wanted is not None and value.dimension not in (None, wanted):
        raise text.error(f"must be {wanted}{_remedy(text, tree, value.dimension or PLAIN, wanted)}")
    return Formula(key, value.node, value.dimension or wanted or PLAIN)


def names_in(key: str, source: str | float) -> list[str]:
    """Those that a formula reads."""
    tree = Text(key, str(source)).parse()
    parts = list(ast.walk(tree)) if isinstance(tree, ast.expr) else []
    called = {part.func for part in parts if isinstance(part, ast.Call)}
    return [part.id for part in parts if isinstance(part, ast.Name) and part not in called]


def _quantity(text: Text, scope: Scope, wanted: Dimension | None) -> tuple[float, Dimension] | None:
    """Such as "2 / s", which reads as a formula too. Its units must be no names of the user's."""
    words = set(re.findall(r"(?<![\d.])[A-Za-z]+", text.line))
    if wanted in (None, PLAIN) or any(
        len(scope.names.get(word, ())) > (word in units.UNITS) for word in words
    ):
        return None
    with suppress(ScenarioError):
        if words - units.UNITS.keys() and (found := units.quantity(text.line))[1] == wanted:
            return found
    return None


def _remedy(text: Text, tree: object, found: Dimension, wanted: Dimension) -> str:
    factors = (wanted / found).units(_EXAMPLE_UNITS if found == PLAIN else ("J", "kg", "m", "second"))
    if found != PLAIN:
        return f", but is {found}" + (
            f"; divide by its unit, as in (...){factors}" if wanted == PLAIN else ""
        )
    short = text.line if len(text.line) <= 30 else "..."
    return (
        f"; write {short if isinstance(tree, ast.Constant | ast.Name | ast.Call) else f'({short})'}{factors}"
    )
