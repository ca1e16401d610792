"""The functions of the language."""

import ast
import math
from collections.abc import Sequence
from functools import partial, reduce
from itertools import pairwise

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError
from ecosim._base.units import AREA, LENGTH, PLAIN, RATE, YEAR
from ecosim.expressions import dates
from ecosim.expressions.checker import Checker, Function
from ecosim.expressions.graph import OWN, Graph
from ecosim.expressions.values import Value


def _arguments(checker: Checker, call: ast.Call, *names: str) -> list[ast.expr]:
    """By place or by name. A name such as "where=1" has that number as its default."""
    parameters = dict(name.partition("=")[::2] for name in names)
    given = dict(zip(parameters, call.args, strict=False))
    named = {keyword.arg or "": keyword.value for keyword in call.keywords}
    missing = [name for name, default in parameters.items() if not default and name not in given | named]
    too_many = len(call.args) > len(names) or len(named) < len(call.keywords)
    if missing or too_many or not named.keys() <= parameters.keys() - given.keys():
        raise checker.text.error(f"is written {ast.unparse(call.func)}({', '.join(names)})", call)
    given |= named
    return [
        given.get(name) or ast.copy_location(ast.Constant(int(default)), call)
        for name, default in parameters.items()
    ]


def _of_plain(op: str, checker: Checker, call: ast.Call) -> Value:
    return Value(checker.graph.node(op, checker.plain(*_arguments(checker, call, "x"))))


def _abs(checker: Checker, call: ast.Call) -> Value:
    x = checker.number(*_arguments(checker, call, "x"))
    return Value(checker.graph.node("abs", x.node), x.dimension)


def _sqrt(checker: Checker, call: ast.Call) -> Value:
    x = checker.number(*_arguments(checker, call, "x"))
    return Value(checker.graph.node("sqrt", x.node), x.dimension and x.dimension**0.5)


def _atan2(checker: Checker, call: ast.Call) -> Value:
    y, x = map(checker.number, _arguments(checker, call, "y", "x"))
    checker.shared_dimension(call, "take the angle of", (y, x))
    return Value(checker.graph.node("atan2", y.node, x.node))


def _extreme(op: str, checker: Checker, call: ast.Call) -> Value:
    if len(call.args) < 2 or call.keywords:
        raise checker.text.error(f"is written {op}(a, b, ...)", call)
    values = [checker.number(argument) for argument in call.args]
    node = reduce(partial(checker.graph.node, op), (value.node for value in values))
    return Value(node, checker.shared_dimension(call, "compare", values))


def _clip(checker: Checker, call: ast.Call) -> Value:
    x, low, high = values = [checker.number(one) for one in _arguments(checker, call, "x", "low", "high")]
    node = checker.graph.node("min", checker.graph.node("max", x.node, low.node), high.node)
    return Value(node, checker.shared_dimension(call, "compare", values))


def _logistic(checker: Checker, call: ast.Call) -> Value:
    g, x = checker.graph, checker.plain(*_arguments(checker, call, "x"))
    return Value(g.node("divide", g.one, g.node("add", g.one, g.node("exp", g.node("negate", x)))))


def _survival(checker: Checker, call: ast.Call) -> Value:
    g, share = checker.graph, checker.plain(*_arguments(checker, call, "p"))
    if (known := g.value_of(share)) is not None and not 0 <= known <= 1:
        raise checker.text.error("the share that survives must be from 0 to 1", call)
    return Value(g.node("divide", g.node("subtract", g.zero, g.node("log", share)), g.constant(YEAR)), RATE)


def look_up(g: Graph, op: str, x: int, points: Sequence[float], values: Sequence[int]) -> int:
    """In "steps" or along "lines". Values that are no constants make it a chain of choices."""
    known = tuple(g.value_of(value) for value in values)
    if None not in known:
        return g.node(op, x, detail=(*points, *known))
    result = values[0]
    for (low, high), (first, second) in zip(pairwise(points), pairwise(values), strict=True):
        if op == "lines":
            share = g.node("divide", g.node("subtract", x, g.constant(low)), g.constant(high - low))
            between = g.node("add", first, g.node("multiply", share, g.node("subtract", second, first)))
            result = g.node("select", g.node("less", g.constant(low), x), between, result)
        result = g.node("select", g.node("at_most", g.constant(high), x), second, result)
    return g.node("select", g.node("equal", x, x), result, x)


def _table(op: str, checker: Checker, call: ast.Call) -> Value:
    x_tree, *lists = _arguments(checker, call, "x", "points", "values")
    for one in lists:
        if not isinstance(one, ast.List | ast.Tuple) or not one.elts:
            raise checker.text.error("must be a list, such as [0, 1, 2]", one)
    x = checker.number(x_tree)
    points, values = ([checker.number(item) for item in getattr(one, "elts", ())] for one in lists)
    if len(points) != len(values):
        raise checker.text.error(f"has {len(points)} points but {len(values)} values", call)
    checker.shared_dimension(call, "compare", (x, *points))
    places = [
        math.nan if (known := checker.graph.value_of(point.node)) is None else known for point in points
    ]
    if not all(map(math.isfinite, places)) or any(a >= b for a, b in pairwise(places)):
        raise checker.text.error("the points must be fixed numbers, and rise", lists[0])
    g, results = checker.graph, [value.node for value in values]
    node = look_up(g, op, x.node, places, results)
    if op == "steps" and x.in_32_bits is not None:
        rounded = [g.value_of(g.node("single", point.node)) or 0.0 for point in points]
        if len(set(rounded)) == len(rounded):
            node = g.node("select", x.in_32_bits, look_up(g, op, x.node, rounded, results), node)
    return Value(node, checker.shared_dimension(lists[1], "mix", values))


def _random(checker: Checker, call: ast.Call) -> Value:
    _arguments(checker, call)
    return Value(checker.draw(call))


def _normal(checker: Checker, call: ast.Call) -> Value:
    """By Box and Muller's method."""
    _arguments(checker, call)
    g = checker.graph
    logarithm = g.node("log", g.node("subtract", g.one, checker.draw(call)))
    radius = g.node("sqrt", g.node("multiply", logarithm, g.constant(-2)))
    return Value(
        g.node(
            "multiply", radius, g.node("cos", g.node("multiply", checker.draw(call), g.constant(math.tau)))
        )
    )


def _during(checker: Checker, call: ast.Call) -> Value:
    g, days = checker.graph, []
    for argument in _arguments(checker, call, "first", "last"):
        try:
            days.append(
                dates.month_day(
                    getattr(argument, "value", None)
                    if isinstance(argument, ast.Constant)
                    else ast.unparse(argument)
                )
            )
        except ScenarioError as error:
            raise checker.text.error(str(error), argument) from None
    today, (first, last) = g.node("input", detail=lib.ES_INPUT_MONTH_DAY), map(g.constant, days)
    return Value(
        g.node(
            "and" if days[0] <= days[1] else "or",
            g.node("at_most", first, today),
            g.node("at_most", today, last),
        )
    )


def _crossing(kind: str, checker: Checker, call: ast.Call) -> Value:
    (layer,) = _arguments(checker, call, "layer")
    if kind not in checker.scope.crossings:
        place = (
            "a wild species' `selection`; later stages have crossed(...)"
            if kind == "crosses"
            else "formulas about wild animals"
        )
        raise checker.text.error(f"{kind} is known only in {place}", call)
    try:
        return checker.scope.crossings[kind](layer.id if isinstance(layer, ast.Name) else "")
    except ScenarioError as error:
        raise checker.text.error(str(error), layer) from None


class _Search:
    """The neighbours within a radius that meet a condition."""

    def __init__(self, checker: Checker, call: ast.Call, radius: ast.expr) -> None:
        if checker.scope.others is None:
            raise checker.text.error("only an animal or another thing with a place has neighbours", call)
        self._checker, self._graph = checker, checker.graph
        with checker.over_pairs(False):
            self.radius = checker.of_dimension(radius, LENGTH)
        if not (self._graph.value_of(self.radius) or 0) >= 0:
            raise checker.text.error("a radius cannot be negative", radius)
        self._conditions: tuple[int, ...] = self._graph.one, self._graph.one

    def require(self, condition: int) -> None:
        """What it asks of the neighbour alone is kept apart, since that can narrow the search beforehand."""
        g = self._graph
        parts = g.conjuncts(condition)
        self._conditions = tuple(
            g.all_of(p for p in parts if bool(g.depends_on[p] & OWN) == own) for own in (False, True)
        )

    def aggregate(self, op: str, *values: int) -> int:
        return self._graph.node(
            op, self._checker.own("x"), self._checker.own("y"), self.radius, *self._conditions, *values
        )

    def count(self) -> int:
        return self.aggregate("sum", self._graph.one)


def _about_neighbour(checker: Checker, tree: ast.expr, node: int) -> int:
    """`count_near(r, infected)` reads as the infected neighbours, but would ask about the row itself."""
    if checker.graph.depends_on[node] == OWN:
        raise checker.text.error(
            "reads this row, and nothing of the neighbour; write other.NAME, or move it out of the function",
            tree,
        )
    return node


def _count_near(checker: Checker, call: ast.Call) -> Value:
    radius, where = _arguments(checker, call, "radius", "where=1")
    search = _Search(checker, call, radius)
    with checker.over_pairs(True):
        search.require(_about_neighbour(checker, where, checker.plain(where)))
    return Value(search.count())


def _summary(kind: str, checker: Checker, call: ast.Call) -> Value:
    g, (summand, radius, where, default) = (
        checker.graph,
        _arguments(checker, call, "value", "radius", "where=1", "default=0"),
    )
    search = _Search(checker, call, radius)
    with checker.over_pairs(True):
        value = (checker.value if kind == "nearest" else checker.number)(summand)
        _about_neighbour(checker, summand, value.node)
        search.require(_about_neighbour(checker, where, checker.plain(where)))
    with checker.over_pairs(False):
        otherwise = checker.value(default, value.labels)
    if otherwise.labels != value.labels:
        raise checker.text.error(
            'needs a default like its value, such as default="..." for one with labels', call
        )
    dimension = checker.shared_dimension(call, "have as value and default", (value, otherwise))
    if kind == "nearest":
        found = search.aggregate(
            "nearest", checker.squared_distance(), checker.of_neighbour("id").node, value.node
        )
    else:
        found = search.aggregate("sum", value.node)
    if kind == "mean":
        found = g.node("divide", found, search.count())
    elif otherwise.node == g.zero:
        return Value(found, dimension, value.labels)
    return Value(g.node("select", search.count(), found, otherwise.node), dimension, value.labels)


def _density(checker: Checker, call: ast.Call) -> Value:
    g, (name, radius) = checker.graph, _arguments(checker, call, "species", "radius")
    search = _Search(checker, call, radius)
    species = checker.of_neighbour("species")
    with checker.over_pairs(False):
        wanted = checker.value(name, species.labels)
    if wanted.labels != species.labels:
        raise checker.text.error("must be the name of a species, in quotes", name)
    search.require(g.node("equal", species.node, wanted.node))
    area = g.node("multiply", g.node("multiply", search.radius, search.radius), g.constant(math.pi))
    return Value(g.node("divide", search.count(), area), PLAIN / AREA)


FUNCTIONS: dict[str, Function] = {
    **{name: partial(_of_plain, name) for name in ("exp", "log", "floor", "sin", "cos")},
    "sqrt": _sqrt,
    "abs": _abs,
    "atan2": _atan2,
    "min": partial(_extreme, "min"),
    "max": partial(_extreme, "max"),
    "clip": _clip,
    "logistic": _logistic,
    "table": partial(_table, "steps"),
    "interpolate": partial(_table, "lines"),
    "random": _random,
    "normal": _normal,
    "survival": _survival,
    "during": _during,
    **{name: partial(_crossing, name) for name in ("crosses", "crossed")},
    "count_near": _count_near,
    "sum_near": partial(_summary, "sum"),
    "mean_near": partial(_summary, "mean"),
    "of_nearest": partial(_summary, "nearest"),
    "density": _density,
}
