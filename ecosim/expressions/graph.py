"""The operations of all of a scenario's formulas, each held once and known by its number."""

from collections.abc import Callable, Hashable, Iterable
from functools import reduce
from typing import NamedTuple

from ecosim._base import _native
from ecosim._base._native import lib

# Whether a node's value depends on the row, and on its neighbour. With neither it is the same for all rows.
OWN, OTHER = 1, 2
_FOLDED = "negate abs floor sqrt exp log sin cos add subtract multiply divide modulo power min max atan2"
_FOLDABLE = frozenset(f"{_FOLDED} single less at_most equal unequal and or".split())
_LEAVES = {"column": OWN, "row": OWN, "given": OWN, "partner": OWN, "other": OTHER}
AGGREGATES = ("sum", "nearest")


class Node(NamedTuple):
    """Most operations are those of C, by name.

    Besides, "other" is a column of the neighbour, and "grid" a number of the terrain. The operands of "sum"
    are x, y, the radius, a condition on the neighbour alone, the rest of the condition, and the value.
    "nearest" has the distance and the id before its value.
    """

    op: str
    operands: tuple[int, ...] = ()
    detail: Hashable = None


def op_code(op: str) -> int:
    return int(getattr(lib, f"ES_OP_{op.upper()}"))


class Graph:
    """A node's operands have lower numbers than itself."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.depends_on: list[int] = []
        """For each node, the bits `OWN` and `OTHER`."""
        self.labels: dict[int, str] = {}
        """The names under which a message shows a formula's inputs."""
        self._numbers: dict[Node, int] = {}
        self.zero, self.one = self.constant(0), self.constant(1)

    def node(self, op: str, *operands: int, detail: Hashable = None) -> int:
        """The number of an operation. One on constants gives a constant."""
        if (simpler := self._simplify(op, operands)) is not None:
            return simpler
        if (node := Node(op, operands, detail)) not in self._numbers:
            self._numbers[node] = len(self.nodes)
            self.nodes.append(node)
            inherited = reduce(
                int.__or__, (self.depends_on[operand] for operand in operands), _LEAVES.get(op, 0)
            )
            self.depends_on.append(OWN if op in AGGREGATES else inherited)
        return self._numbers[node]

    def constant(self, value: float) -> int:
        return self.node("constant", detail=float(value).hex())  # as text, since -0.0 == 0.0 and nan != nan

    def value_of(self, number: int) -> float | None:
        """None unless the node is a constant."""
        node = self.nodes[number]
        return float.fromhex(str(node.detail)) if node.op == "constant" else None

    def _simplify(self, op: str, operands: tuple[int, ...]) -> int | None:
        values = [self.value_of(operand) for operand in operands]
        if op == "select" and values[0] is not None:
            return operands[1] if values[0] else operands[2]
        if op in _FOLDABLE and None not in values:
            # By C, whose exp and pow are the same on every machine.
            result = _native.new("double *")
            _native.check(lib.es_apply(op_code(op), False, 1, values[:1], values[-1:], result))
            return self.constant(result[0])
        if op in ("multiply", "divide", "power") and values[1] == 1:
            return operands[0]
        return self._small_power(operands[0], values[1]) if op == "power" else None

    def _small_power(self, base: int, power: float | None) -> int | None:
        if power == 2:
            return self.node("multiply", base, base)
        if power == 3:
            return self.node("multiply", self.node("multiply", base, base), base)
        if power == 4:
            return self.node("power", self.node("multiply", base, base), self.constant(2))
        if power == 0.75:  # as in every allometry of metabolism
            return self.node("multiply", root := self.node("sqrt", base), self.node("sqrt", root))
        return None

    def all_of(self, conditions: Iterable[int]) -> int:
        """1 for none. A single one stays as it is, so the result is only true or false, not 1 or 0."""
        needed = [condition for condition in conditions if condition != self.one]
        return reduce(lambda a, b: self.node("and", a, b), needed) if needed else self.one

    def conjuncts(self, condition: int) -> list[int]:
        """The parts that `and` joins."""
        parts = self.reach([condition], lambda n: self.nodes[n].operands if self.nodes[n].op == "and" else ())
        return [part for part in parts if self.nodes[part].op != "and"]

    def any_of(self, conditions: Iterable[int]) -> int:
        return reduce(lambda a, b: self.node("or", a, b), conditions)

    def substitute(self, root: int, old: int, new: int) -> int:
        """The node that is computed as `root` is, but from `new` in place of `old`."""
        twins = {old: new}
        for number in self.reach([root]):
            if number != old:
                op, operands, detail = self.nodes[number]
                twins[number] = self.node(op, *(twins[operand] for operand in operands), detail=detail)
        return twins[root]

    def reach(self, roots: Iterable[int], below: Callable[[int], Iterable[int]] | None = None) -> list[int]:
        """The roots and all that they are computed from, rising."""
        found, waiting = set[int](), list(roots)
        while waiting:
            if (number := waiting.pop()) not in found:
                found.add(number)
                waiting += below(number) if below else self.nodes[number].operands
        return sorted(found)
