"""Lays out some checked formulas as one program for C."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ecosim._base import _native
from ecosim._base._native import lib
from ecosim.expressions.formula import Formula
from ecosim.expressions.graph import AGGREGATES, OTHER, OWN, Graph, op_code
from ecosim.expressions.syntax import FormulaError


@dataclass(frozen=True)
class Layout:
    """What a program must know of one simulation."""

    columns: Mapping[str, int]
    """The number of each column of the table that it runs over."""
    others: Mapping[str, int]
    """The number of each column of the animals."""
    grid: Mapping[str, float]
    """The terrain's `columns` and `cell_size`, and "NAME in 32 bits" for each layer with a source."""


@dataclass
class _Search:
    """The aggregates over one circle that need none of each other."""

    circle: tuple[int, ...]
    sums: list[int] = field(default_factory=list)
    nearests: list[int] = field(default_factory=list)


class Program:
    """Owns an `es_program` and all that it points to. It has an output for each formula."""

    def __init__(
        self,
        graph: Graph,
        formulas: Sequence[Formula],
        layout: Layout,
        outer: Mapping[int, int] | None = None,
    ) -> None:
        """Over neighbours, `outer` has the instruction of each node in the program that searches."""
        self._graph, self._layout, self._outer = graph, layout, outer
        self._key = formulas[0].key
        self._instructions: list[dict[str, Any]] = []
        self._places: dict[int, int] = {}
        self._numbers: list[float] = []
        self._searches: list[tuple[Any, ...]] = []
        self._kept: list[object] = []
        self._lay_out([formula.node for formula in formulas])
        if len(self._instructions) > lib.ES_MAX_INSTRUCTIONS or len(formulas) > lib.ES_MAX_OUTPUTS:
            limits = f"{lib.ES_MAX_INSTRUCTIONS:,} operations and 64 neighbour functions of one radius"
            raise FormulaError(self._key, f"is too large; the formulas of one key can have {limits}")
        arrays = (
            _native.new("es_instruction[]", self._instructions),
            _native.new("int32_t[]", [self._places[formula.node] for formula in formulas]),
            _native.new("char *[]", [self._text(formula.key) for formula in formulas]),
            _native.new("double[]", self._numbers),
            _native.new("es_neighbour_search[]", self._searches),
        )
        self._kept.append(arrays)
        text = _native.new("es_program_text *", (*map(len, (arrays[0], arrays[1], *arrays[3:])), *arrays))
        self.pointer = _native.create("es_program", lib.es_program_create, lib.es_program_destroy, text)

    def _text(self, text: str) -> Any:
        self._kept.append(characters := _native.new("char[]", text.encode()))
        return characters

    def _is_outer(self, number: int) -> bool:
        """Whether the program that searches has it. The row's other values are computed from those."""
        return self._outer is not None and self._graph.depends_on[number] == OWN and number in self._outer

    def _needs(self, number: int) -> Sequence[int]:
        """The nodes that this program must have before that one."""
        g, node = self._graph, self._graph.nodes[number]
        if self._is_outer(number):
            return ()
        if node.op not in AGGREGATES:
            return node.operands
        inner = g.reach(node.operands[3:], lambda n: g.nodes[n].operands if g.depends_on[n] & OTHER else ())
        return (*node.operands[:3], *(n for n in inner if g.depends_on[n] == OWN))

    def _lay_out(self, roots: list[int]) -> None:
        """In rounds: the searches that need only earlier rounds, and then what follows from those."""
        rounds: dict[int, int] = {}
        for number in self._graph.reach(roots, self._needs):
            rounds[number] = max((rounds[n] for n in self._needs(number)), default=0) + self._searches_for(
                number
            )
        for current in range(max(rounds.values()) + 1):
            numbers = [number for number, own in rounds.items() if own == current]
            for search in self._grouped([number for number in numbers if self._searches_for(number)]):
                self._add_search(search)
            for number in numbers:
                if number not in self._places:
                    self._add(number, **self._instruction(number))

    def _searches_for(self, number: int) -> bool:
        return self._graph.nodes[number].op in AGGREGATES and not self._is_outer(number)

    def _grouped(self, aggregates: list[int]) -> Iterator[_Search]:
        searches: dict[tuple[int, ...], _Search] = {}
        for number in aggregates:
            node = self._graph.nodes[number]
            search = searches.setdefault(node.operands[:3], _Search(node.operands[:3]))
            (search.sums if node.op == "sum" else search.nearests).append(number)
        return iter(searches.values())

    def _add(self, number: int, op: str, **fields: Any) -> None:
        if self._outer is None and number in self._graph.labels:
            fields["label"] = self._text(self._graph.labels[number])
        self._places[number] = len(self._instructions)
        self._instructions.append(fields | {"op": op_code(op)})

    def _instruction(self, number: int) -> dict[str, Any]:
        op, operands, detail = self._graph.nodes[number]
        if self._outer is not None and self._is_outer(number):
            return {"op": "outer", "index": self._outer[number]}
        if op in ("column", "other"):
            return {
                "op": "column",
                "index": (self._layout.columns if op == "column" else self._layout.others)[str(detail)],
            }
        if op == "partner":
            return {"op": op, "index": self._layout.others[str(detail)]}
        if op == "grid":
            return {"op": "constant", "value": self._layout.grid[str(detail)]}
        fields: dict[str, Any] = {"op": op, "operands": [self._places[operand] for operand in operands]}
        if op == "constant":
            return fields | {"value": self._graph.value_of(number)}
        if isinstance(detail, tuple):
            self._numbers += detail
            return fields | {"index": len(self._numbers) - len(detail), "count": len(detail) // 2}
        return fields | {"key" if op == "random" else "index": detail or 0}

    def _add_search(self, search: _Search) -> None:
        g, members = self._graph, [*search.sums, *search.nearests]
        filters = list(dict.fromkeys(g.nodes[number].operands[3] for number in members))
        outputs = []
        for number in members:
            narrowing, rest, first, *more = g.nodes[number].operands[3:]
            condition = g.all_of((rest,) if len(filters) == 1 else (narrowing, rest))
            outputs += [
                (condition, first, g.constant(math.inf) if more else g.zero),
                *((g.one, n, n) for n in more),
            ]
        pairs = self._over_others([g.node("select", *choice) for choice in outputs])
        narrowed = _native.NULL if g.one in filters else self._over_others([g.any_of(filters)])
        at = len(self._instructions)
        circle = [self._places[number] for number in search.circle]
        self._instructions.append({"op": lib.ES_OP_SEARCH, "operands": circle, "index": len(self._searches)})
        self._searches.append((narrowed, pairs, len(search.sums), len(search.nearests)))
        for index, number in enumerate(members):
            self._add(number, "result", operands=[at], index=index)

    def _over_others(self, roots: list[int]) -> Any:
        formulas = [Formula(self._key, root) for root in roots]
        self._kept.append(program := Program(self._graph, formulas, self._layout, self._places))
        return program.pointer
