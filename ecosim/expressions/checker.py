"""Turns a formula's tree into nodes, and checks names and dimensions on the way."""

import ast
import hashlib
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce

from ecosim._base.errors import brief, suggest
from ecosim._base.units import LENGTH, PLAIN, Dimension
from ecosim.expressions.graph import Graph
from ecosim.expressions.syntax import Text
from ecosim.expressions.values import Meaning, Names, Scope, Value

Function = Callable[["Checker", ast.Call], Value]
Labels = tuple[str, ...] | None
_SUMS = {
    ast.Add: ("add", "add"),
    ast.Sub: ("subtract", "subtract"),
    ast.Mod: ("modulo", "take the remainder of"),
}
_ORDERS = {
    ast.Lt: "less",
    ast.LtE: "at_most",
    ast.Gt: "less",
    ast.GtE: "at_most",
    ast.Eq: "equal",
    ast.NotEq: "unequal",
}
_FOREIGN = {
    ast.BitXor: "a power is written **",
    ast.BitAnd: "write `and` for &",
    ast.BitOr: "write `or` for |",
    ast.Invert: "write `not` for ~",
    ast.FloorDiv: "write floor(a / b) for a // b",
}


def name_key(name: str) -> int:
    """The 64 bits by which a user's name picks its random numbers."""
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest())


class Checker:
    """Checks one formula."""

    def __init__(self, graph: Graph, scope: Scope, text: Text, functions: Mapping[str, Function]) -> None:
        self.graph, self.scope, self.text, self._functions = graph, scope, text, functions
        self._draws, self._over_pairs = 0, False

    def value(self, tree: ast.expr, labels: Labels = None) -> Value:
        """Of any part. A text in quotes is one of the `labels`."""
        match tree:
            case ast.Constant(value=str(label)):
                return self.label(tree, label, labels)
            case ast.Constant(value=int(number) | float(number)):
                return self._literal(tree, number)
            case ast.Name(id=name) if name in (labels or ()) and name not in self._names():
                raise self.text.error(f'a label is written in quotes, as "{name}"', tree)
            case ast.Name(id=name):
                return self._named(tree, name, self._names())
            case ast.Attribute(value=ast.Name(id="other"), attr=name):
                return self._of_other(tree, name)
            case ast.IfExp():
                return self._choice(tree, labels)
            case ast.Call():
                return self._call(tree)
        return self._operation(tree)

    def _operation(self, tree: ast.expr) -> Value:
        match tree:
            case ast.BinOp(op=op) | ast.UnaryOp(op=op) if type(op) in _FOREIGN:
                raise self.text.error(_FOREIGN[type(op)], tree)
            case ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mod() | ast.Mult() | ast.Div() | ast.Pow()):
                return self._arithmetic(tree)
            case ast.UnaryOp(op=ast.Not()):
                return Value(self.graph.node("equal", self.plain(tree.operand), self.graph.zero))
            case ast.UnaryOp():
                inner = self.number(tree.operand)
                return (
                    inner
                    if isinstance(tree.op, ast.UAdd)
                    else Value(self.graph.node("negate", inner.node), inner.dimension)
                )
            case ast.BoolOp():
                link = "and" if isinstance(tree.op, ast.And) else "or"
                return Value(reduce(lambda a, b: self.graph.node(link, a, b), map(self.plain, tree.values)))
            case ast.Compare():
                return self._chain(tree)
        hint = "; only `other` can stand before a dot" if isinstance(tree, ast.Attribute) else ""
        raise self.text.error(f"a formula cannot have this{hint}", tree)

    def number(self, tree: ast.expr) -> Value:
        """Of a part that is calculated with."""
        if (found := self.value(tree)).labels is not None:
            raise self._coded(tree, found.labels)
        return found

    def _coded(self, tree: ast.expr, labels: tuple[str, ...]) -> Exception:
        example = brief(next(iter(labels), "..."))
        return self.text.error(
            f"this has labels, not numbers; compare it with one, as in == {example}",
            tree,
        )

    def of_dimension(self, tree: ast.expr, wanted: Dimension) -> int:
        found = self.number(tree)
        if found.dimension not in (None, wanted):
            raise self.text.error(
                f"must be {wanted}, but is {found.dimension}{self._remedy(found, wanted)}", tree
            )
        return found.node

    def plain(self, tree: ast.expr) -> int:
        return self.of_dimension(tree, PLAIN)

    @staticmethod
    def _remedy(found: Value, wanted: Dimension) -> str:
        if PLAIN not in (found.dimension, wanted):
            return ""
        verb = "divide by its" if wanted == PLAIN else "give it a"
        return f"; {verb} unit, as in ...{(wanted / (found.dimension or PLAIN)).units()}"

    def shared_dimension(self, tree: ast.expr, verb: str, values: Sequence[Value]) -> Dimension | None:
        known = list(dict.fromkeys(value.dimension for value in values if value.dimension is not None))
        if len(known) > 1:
            raise self.text.error(f"cannot {verb} {_one_of(known[0])} and {_one_of(known[1])}", tree)
        return known[0] if known else None

    def _literal(self, tree: ast.expr, number: float) -> Value:
        if abs(number) > 1e308:
            raise self.text.error("is too large a number", tree)
        return Value(self.graph.constant(number), None if number == 0 and number is not False else PLAIN)

    def label(self, tree: ast.expr, label: str, labels: Labels) -> Value:
        if labels is None:
            raise self.text.error(
                "a text in quotes can only be compared with something that has labels", tree
            )
        if label not in labels:
            raise self.text.error(f"unknown label {brief(label)}; {suggest(label, labels)}", tree)
        return Value(self.graph.constant(labels.index(label)), labels=labels)

    def _names(self) -> Names:
        if self._over_pairs:
            kind, squared = "neighbour", self.squared_distance
        elif partner := self.scope.partner:
            kind, squared = "prey", lambda: self._squared_distance_to(partner.names)
        else:
            return self.scope.names
        distance = Meaning(
            f"the distance to the {kind}", lambda: Value(self.graph.node("sqrt", squared()), LENGTH)
        )
        return {**self.scope.names, "distance": [*self.scope.names.get("distance", ()), distance]}

    def _named(self, tree: ast.expr, name: str, names: Names) -> Value:
        if len(meanings := names.get(name, [])) == 1:
            return meanings[0].value()
        if meanings:
            kinds = " and ".join(meaning.kind for meaning in meanings)
            raise self.text.error(f"{brief(name)} is both {kinds}; rename your own", tree)
        if name in self._functions:
            raise self.text.error(f"{name} is a function; write {name}(...)", tree)
        if name in ("distance", "other") and not self._over_pairs:
            raise self._outside_search(tree, name)
        reason = self.scope.absent.get(name) or suggest(name, names)
        raise self.text.error(f"unknown name {brief(name)}; {reason}", tree)

    def _outside_search(self, tree: ast.expr, name: str) -> Exception:
        return self.text.error(
            f"`{name}` is known only in the value and the condition of count_near and its like", tree
        )

    def _of_other(self, tree: ast.expr, name: str) -> Value:
        if not self._over_pairs and (partner := self.scope.partner):
            if name not in partner.names and name in partner.absent:
                raise self.text.error(f"unknown name {brief(name)}; {partner.absent[name]}", tree)
            return self._named(tree, name, partner.names)
        if not self._over_pairs or self.scope.others is None:
            raise self._outside_search(tree, "other")
        return self._named(tree, name, self.scope.others)

    def _choice(self, tree: ast.IfExp, labels: Labels) -> Value:
        yes, test, no = self.value(tree.body, labels), self.plain(tree.test), self.value(tree.orelse, labels)
        if yes.labels != no.labels:
            raise self.text.error("the two sides must both be numbers, or have the same labels", tree)
        dimension = self.shared_dimension(tree, "choose between", (yes, no))
        return Value(self.graph.node("select", test, yes.node, no.node), dimension, yes.labels)

    def _call(self, tree: ast.Call) -> Value:
        if not isinstance(tree.func, ast.Name):
            raise self.text.error("a function is called by its bare name, as in exp(x)", tree.func)
        if tree.func.id not in self._functions:
            raise self.text.error(
                f"unknown function {brief(tree.func.id)}; {suggest(tree.func.id, self._functions)}", tree.func
            )
        return self._functions[tree.func.id](self, tree)

    def _arithmetic(self, tree: ast.BinOp) -> Value:
        a, b = self.number(tree.left), self.number(tree.right)
        if type(tree.op) in _SUMS:
            op, verb = _SUMS[type(tree.op)]
            return Value(self.graph.node(op, a.node, b.node), self.shared_dimension(tree, verb, (a, b)))
        if isinstance(tree.op, ast.Pow):
            return Value(self.graph.node("power", a.node, b.node), self._dimension_of_power(tree, a, b))
        product = isinstance(tree.op, ast.Mult)
        node = self.graph.node("multiply" if product else "divide", a.node, b.node)
        if a.dimension is None or b.dimension is None:
            return Value(node, None)
        return Value(node, a.dimension * b.dimension if product else a.dimension / b.dimension)

    def _dimension_of_power(self, tree: ast.BinOp, base: Value, exponent: Value) -> Dimension:
        if exponent.dimension not in (None, PLAIN):
            raise self.text.error(
                f"an exponent must be a plain number, but is {exponent.dimension}", tree.right
            )
        if base.dimension is None or base.dimension == PLAIN:
            return PLAIN
        power = self.graph.value_of(exponent.node)
        if (
            power is None
            or not math.isfinite(power)
            or abs(power) > 100
            or max(map(abs, vars(base.dimension).values())) > 100
        ):
            remedy = f"make it a plain number first, as in ...{(base.dimension**-1).units()}"
            raise self.text.error(
                f"{_one_of(base.dimension)} can only be raised to a small, fixed power; {remedy}", tree
            )
        return base.dimension**power

    def _chain(self, tree: ast.Compare) -> Value:
        """In plain loops, since generators would take too much of Python's stack in a deep formula."""
        values: dict[ast.expr, Value] = {}  # so that a draw in the middle of a chain is made once
        links = []
        for left, op, right in zip([tree.left, *tree.comparators], tree.ops, tree.comparators, strict=False):
            if isinstance(op, ast.In | ast.NotIn) and isinstance(right, ast.Tuple | ast.List) and right.elts:
                matches = []
                for item in right.elts:
                    matches.append(self._compare(tree, left, ast.Eq(), item, values))
                found = self.graph.any_of(matches)
                links.append(
                    found if isinstance(op, ast.In) else self.graph.node("equal", found, self.graph.zero)
                )
            else:
                links.append(self._compare(tree, left, op, right, values))
        return Value(self.graph.all_of(links))

    def _compare(
        self, tree: ast.expr, left: ast.expr, op: ast.cmpop, right: ast.expr, values: dict[ast.expr, Value]
    ) -> int:
        if type(op) not in _ORDERS:
            raise self.text.error(
                'compare with <, <=, >, >=, == or !=, or with a list, as in `in ["a", "b"]`', tree
            )
        labels = None
        for side in sorted((left, right), key=_is_written_out):
            if side not in values:
                values[side] = self.value(side, labels)
            labels = labels or values[side].labels
        a, b = values[left], values[right]
        if labels is not None and (a.labels != b.labels or not isinstance(op, ast.Eq | ast.NotEq)):
            raise self._coded(left if a.labels else right, labels)
        self.shared_dimension(tree, "compare", (a, b))
        first, second = (b, a) if isinstance(op, ast.Gt | ast.GtE) else (a, b)
        return self.graph.node(
            _ORDERS[type(op)], self.threshold(first, second), self.threshold(second, first)
        )

    def threshold(self, value: Value, against: Value) -> int:
        """In the precision of what it is compared with, so that a gene of 0.1 equals 0.1, as in NumPy."""
        g = self.graph
        if against.in_32_bits is None or g.depends_on[value.node]:
            return value.node
        return g.node("select", against.in_32_bits, g.node("single", value.node), value.node)

    def own(self, name: str) -> int:
        """The row's id, x or y."""
        return self.scope.row[name].value().node

    def of_neighbour(self, name: str) -> Value:
        """One of its built-in columns."""
        return (self.scope.others or {})[name][0].value()

    def squared_distance(self) -> int:
        return self._squared_distance_to(self.scope.others or {})

    def _squared_distance_to(self, other: Names) -> int:
        east, north = (
            self.graph.node("subtract", other[axis][0].value().node, self.own(axis)) for axis in "xy"
        )
        return self.graph.node(
            "add", self.graph.node("multiply", east, east), self.graph.node("multiply", north, north)
        )

    @contextmanager
    def over_pairs(self, inside: bool) -> Iterator[None]:
        """Whether `other` and `distance` are known within the block."""
        before, self._over_pairs = self._over_pairs, inside
        try:
            yield
        finally:
            self._over_pairs = before

    def draw(self, tree: ast.expr) -> int:
        """A number in [0, 1) of its own for each place in the scenario, each row and each neighbour."""
        if "id" not in self.scope.row:
            raise self.text.error(
                "a layer cannot be random; make such a raster beforehand, and give it as `source`", tree
            )
        self._draws += 1
        paired = self.scope.others if self._over_pairs else self.scope.partner and self.scope.partner.names
        other = paired["id"][0].value().node if paired else self.graph.zero
        return self.graph.node(
            "random", self.own("id"), other, detail=name_key(f"{self.text.key} {self._draws}")
        )


def _is_written_out(tree: ast.expr) -> bool:
    """Whether it may be a label, which only the other side of a comparison can explain."""
    return _is_written_out(tree.body) if isinstance(tree, ast.IfExp) else isinstance(tree, ast.Constant)


def _one_of(dimension: Dimension) -> str:
    return re.sub("^in ", "a number in ", str(dimension))
